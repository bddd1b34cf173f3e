// Saved watchlists, and the webhooks that use them.

import { formDialog } from "./dialog.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { notice } from "./notices.js";
import { overview, source } from "./source.js";

const KINDS = {
  places: ["Places", "Towns, rivers and roads, as people spell them."],
  terms: ["Terms", "“flood” also finds “floods” and “flooding”."],
  accounts: ["Accounts", "Their own posts, and mentions of them."],
};

function edit(name, entries = {}) {
  const field = ([kind, [label, hint]]) =>
    h(
      "label.field",
      h("b", label),
      h("span.hint", `${hint} One a line, or with commas.`),
      h("textarea", { name: kind, rows: 3 }, entries[kind]?.join("\n")),
    );
  const naming = h("input", { name: "name", required: true, maxlength: 60, autocomplete: "off" });
  formDialog({
    heading: name ? `Edit ${name}` : "New watchlist",
    fields: [!name && h("label.field", h("b", "Name"), naming), Object.entries(KINDS).map(field)],
    save(form) {
      const chosen = name ?? form.get("name").trim();
      if (!name && overview.watchlists.includes(chosen)) throw new Error("That name is taken.");
      if (!/^[\p{L}\p{N}_][^/\\]*$/u.test(chosen)) {
        throw new Error("A name starts with a letter or a digit, and has no slash.");
      }
      const split = (text) => text.split(/[\n,]/).map((entry) => entry.trim()).filter(Boolean);
      const given = Object.keys(KINDS).map((kind) => [kind, split(form.get(kind))]);
      return source.saveWatchlist(chosen, Object.fromEntries(given));
    },
    other: name && ["Delete", () => source.deleteWatchlist(name)],
  });
}

function card([name, entries]) {
  const view = (path, label) =>
    h("a.button", { href: `#/${path}?${new URLSearchParams({ watchlist: name })}` }, label);
  const line = ([kind, [label]]) =>
    entries[kind].length > 0 &&
    h("p.labels", h("span.hint", label), entries[kind].map((entry) => h("bdi.tag", entry)));
  const change = h("button", { onclick: () => edit(name, entries) }, "Edit");
  return h(
    "li",
    h(
      "article.card.post",
      h("h2", name),
      Object.entries(KINDS).map(line),
      h("div.actions", view("events", "Events"), view("queue", "Queue"), change),
    ),
  );
}

const webhook = ({ host, format, watchlist, waiting, error }) =>
  h(
    "li.card",
    h("h2", host),
    h(
      "p.facts",
      h("span", format === "slack" ? "Slack" : "JSON"),
      h("span", watchlist ? `Watchlist ${watchlist}` : "All alerts"),
      h("span", `${count(waiting, "alert")} waiting`),
      error && h("span.problem", `Failing: ${error}`),
    ),
  );

export function watchlists() {
  const element = h("div");

  async function refresh() {
    const saved = Object.entries(await source.watchlists());
    const about = "Narrow the events, the queue and each webhook to what is yours.";
    fill(
      element,
      h(
        "div.heading",
        h("div", h("h1", "Watchlists"), h("p.hint", about)),
        h("button.primary", { onclick: () => edit() }, "New watchlist"),
      ),
      saved.length
        ? h("ol.panel", saved.map(card))
        : notice("No watchlists yet", "Save the places, terms and accounts that you answer for."),
      overview.webhooks.length > 0 && [
        h("div.heading", h("h2", "Webhooks")),
        h("ul.panel", overview.webhooks.map(webhook)),
      ],
    );
  }

  return { element, refresh };
}
