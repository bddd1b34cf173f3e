// The four views that are one list each.

import { alertCard, eventCard, postCard } from "./cards.js";
import { h } from "./dom.js";
import { select } from "./filters.js";
import { count } from "./format.js";
import { recall, remember, seen } from "./memory.js";
import { section } from "./section.js";
import { overview, refreshNow, source } from "./source.js";

const titled = (title, about) => () => h("div", h("h1", title), h("p.hint", about));
const running = () => source.live && overview.health.state !== "finished";
const yet = () => (running() ? " yet" : "");

export const order = (first) => select("Order", "order", [["", first], ["newest", "Newest first"]]);

function keepSorted() {
  const on = Boolean(recall("sorted"));
  const onclick = () => (remember("sorted", !on), refreshNow());
  const title = "For a wall display: let events move as their rank changes";
  return h("button", { onclick, title, "aria-pressed": String(on) }, "Keep sorted");
}

export const events = () =>
  section({
    kind: "events",
    noun: "event",
    heading: titled("Events", "Ranked by priority, actionable posts, size and growth."),
    tools: () => [running() && keepSorted(), order("By rank")],
    card: (event, place) => eventCard(event, place, seen(overview.store)[event.key]),
    empty: () => [
      `No events${yet()}`,
      overview.posts
        ? `An event is listed once enough posts confirm it. Read: ${count(overview.posts, "post")}.`
        : "No post has come. Send some with “tocsin replay” or “tocsin listen”.",
    ],
  });

const posts = { kind: "posts", card: (post) => postCard(post, { showEvent: true }) };
const STATUSES = [["", "Open"], ["handled", "Handled"], ["false", "False"], ["all", "All"]];

export const queue = () =>
  section({
    ...posts,
    noun: "item",
    heading: titled("Queue", "Every High, Critical or actionable post, with its copies folded."),
    tools: () => [select("Status", "status", STATUSES), order("By priority")],
    fixed(query) {
      const status = query.get("status") ?? "open";
      return { queue: "true", status: status === "all" ? null : status };
    },
    empty: () => ["Nothing here", "High, Critical and actionable posts from all events land here."],
  });

export const allPosts = () =>
  section({
    ...posts,
    noun: "post",
    heading: titled("Posts", "Everything in the store, whether or not it is part of an event."),
    tools: () => order("By priority"),
    empty: () => [`No posts${yet()}`, "Posts are listed as soon as they have been ranked."],
  });

export const alerts = () =>
  section({
    kind: "alerts",
    noun: "alert",
    levels: ["Critical", "High"],
    heading: titled("Alerts", "Serious events, escalations and Critical posts, the latest first."),
    card: alertCard,
    empty: () => [`No alerts${yet()}`, "A Critical post raises one, and so does a serious event."],
  });
