// Shows the view that the address names, and keeps it up to date.

import { h } from "./dom.js";
import { entrance } from "./entrance.js";
import { eventPage } from "./event.js";
import { listenToKeys } from "./keyboard.js";
import { alerts, allPosts, events, queue } from "./lists.js";
import { drawMasthead } from "./masthead.js";
import { notice } from "./notices.js";
import { current } from "./route.js";
import { overview, source } from "./source.js";
import { watchlists } from "./watchlists.js";

const PAUSE = 2000;
const VIEWS = {
  events: { name: "Events", make: (id) => (id ? eventPage(id) : events()) },
  queue: { name: "Queue", make: queue },
  alerts: { name: "Alerts", make: alerts },
  ...(source.live && {
    posts: { name: "Posts", make: allPosts },
    watchlists: { name: "Watchlists", make: watchlists },
  }),
};

const main = document.getElementById("view");
let shown = {};

function show(path, make) {
  if (shown.path === path) return;
  const first = shown.path === undefined;
  shown = { path, ...make() };
  main.replaceChildren(shown.element);
  scrollTo(0, 0);
  if (!first) main.focus({ preventScroll: true });
}

function makeView({ view, id }) {
  const known = Object.hasOwn(VIEWS, view) && VIEWS[view];
  document.title = known ? `${known.name} · Tocsin` : "Tocsin";
  const home = h("a.button", { href: "#/" }, "Go to the events");
  return known ? known.make(id) : { element: notice("No such page", "Check the link.", home) };
}

async function update() {
  try {
    Object.assign(overview, await source.overview());
    drawMasthead(VIEWS, false);
    show(current().path, () => makeView(current()));
    await shown.refresh?.();
    // After a merge, an event's page has renamed its own address.
    shown.path = shown.address?.() ?? shown.path;
  } catch (error) {
    drawMasthead(VIEWS, error.status !== 401);
    if (error.status === 401) show(401, () => ({ element: entrance() }));
    else if (shown.path !== current().path) {
      const text = `${error.message} This page keeps trying.`;
      show(null, () => ({ element: notice("Cannot load the board", text) }));
    }
  }
}

// Updates take turns, so that an old answer never lands on top of a newer one.
let turn = Promise.resolve();
let timer;

function refresh() {
  turn = turn.then(update).then(() => {
    clearTimeout(timer);
    if (source.live && !document.hidden) timer = setTimeout(refresh, PAUSE);
  });
}

addEventListener("hashchange", refresh);
addEventListener("refresh", refresh);
if (source.live) document.addEventListener("visibilitychange", refresh);
listenToKeys();
refresh();
