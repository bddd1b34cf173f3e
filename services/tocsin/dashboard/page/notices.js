// Empty states, errors and passing messages.

import { fill, h } from "./dom.js";
import { refreshNow } from "./source.js";

export const notice = (heading, text, action) =>
  h("div.notice", h("h2", heading), h("p", text), action);

let timer;

export function toast(text) {
  const place = document.getElementById("toast");
  fill(place, h("p.message", text));
  clearTimeout(timer);
  timer = setTimeout(() => fill(place), 5000);
}

/** Wait for something that the reader asked for, and say if it failed. */
export const act = (action) => action.then(refreshNow, (error) => toast(error.message));
