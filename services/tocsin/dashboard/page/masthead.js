// The top of the page, and the warning that the data is stale.

import { fill, h } from "./dom.js";
import { count, duration, moment, number } from "./format.js";
import { recall, remember } from "./memory.js";
import { current, link } from "./route.js";
import { overview, source } from "./source.js";

const STATES = {
  live: "Live",
  finished: "Finished run",
  "catching-up": "Catching up",
  behind: "Behind",
  quiet: "Quiet",
  disconnected: "No Kafka",
  offline: "Offline",
};

function warning(state, { lag, silent_seconds: silent }) {
  const [slowest, behind] = Object.entries(lag).sort((a, b) => b[1] - a[1])[0] ?? ["", 0];
  const failing = overview.webhooks.find((hook) => hook.error);
  return (
    {
      offline: "Stale: the dashboard does not answer. Trying again.",
      disconnected: "Stale: Kafka does not answer. Trying again.",
      "catching-up": `Stale: still reading the stream, ${number(lag.dashboard ?? 0)} records to go.`,
      behind: `Stale: the ${slowest} is ${number(behind)} records behind.`,
      quiet: silent !== null && `Stale: no post has come for ${duration(silent)}.`,
    }[state] ||
    (failing && `The webhook at ${failing.host} is failing: ${failing.error}.`)
  );
}

function health(state) {
  const posts = count(overview.posts, "post");
  if (!source.live || state === "finished") {
    const until = overview.clock && h("span.until", ` to ${moment(overview.clock)} UTC`);
    return h("p.health", h("b", source.live ? STATES[state] : "Report"), h("span", posts, until));
  }
  const { rate, lag } = overview.health;
  const stages = Object.entries(lag);
  const total = stages.reduce((sum, [, records]) => sum + records, 0);
  const pace = `${number(rate < 10 ? +rate.toFixed(1) : Math.round(rate))} posts/s`;
  const title = [posts, ...stages.map(([stage, n]) => `${stage}: ${number(n)} behind`)];
  return h(
    `p.health.${state === "live" ? "well" : "unwell"}`,
    { title: title.join("\n") },
    h("b", STATES[state]),
    !["offline", "disconnected"].includes(state) && `${pace} · lag ${number(total)}`,
  );
}

const root = document.documentElement;
root.dataset.theme = recall("theme") ?? "";

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = root.dataset.theme ? "" : system === "dark" ? "light" : "dark";
  remember("theme", root.dataset.theme);
}

export function drawMasthead(views, offline) {
  const known = "posts" in overview;
  const state = offline ? "offline" : overview.health?.state;
  const open = overview.open_items;
  const short = new Intl.NumberFormat("en", { notation: "compact" }).format;
  const tab = ([path, { name }]) =>
    h(
      "a",
      { href: link(path), "aria-current": path === current().view && "page" },
      name,
      path === "queue" && open > 0 && h("span.count", { title: "Open items" }, short(open)),
    );
  const skip = () => document.getElementById("view").focus();
  const label = "Switch between light and dark";
  fill(
    document.getElementById("masthead"),
    h("button.skip", { onclick: skip }, "Skip to content"),
    h(
      "a.brand",
      { href: link("events") },
      h("img", { src: document.querySelector("link[rel=icon]").href, alt: "" }),
      "Tocsin",
      overview.name && overview.name !== "tocsin" && h("span.hint", overview.name),
    ),
    h("nav", known && Object.entries(views).map(tab)),
    known ? health(state) : h("p.health"),
    h("button.theme", { onclick: switchTheme, title: label, "aria-label": label }),
  );
  const partial =
    overview.all_posts > overview.posts &&
    `This report covers the latest ${number(overview.posts)} of ${number(overview.all_posts)} posts.`;
  const stale = known && (source.live ? warning(state, overview.health) : partial);
  fill(document.getElementById("stale"), stale && h("p.message.warning", stale));
}
