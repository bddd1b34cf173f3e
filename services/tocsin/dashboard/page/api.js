// The live board's data. The token goes in a header, never a cookie, which other ports would get.

import { h } from "./dom.js";
import { recall } from "./memory.js";

async function request(path, method = "GET", body = undefined, signal = undefined) {
  const token = recall("token");
  const headers = {
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(body && { "Content-Type": "application/json" }),
  };
  const options = { method, headers, signal, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The dashboard does not answer.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const error = new Error(detail ?? `The dashboard answered with error ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

const get = async (path) =>
  (await request(path, "GET", undefined, AbortSignal.timeout(20_000))).json();
const watchlist = (name) => `watchlists/${encodeURIComponent(name)}`;

export const api = {
  live: true,
  overview: () => get("overview"),
  list: (kind, query) => get(`${kind}?${query}`),
  event: (key) => get(`events/${encodeURIComponent(key)}`),
  mark: (key, status) => request(`posts/${key}/mark`, "PUT", { status }),
  correct: (key, labels) => request(`posts/${key}/correction`, labels ? "PUT" : "DELETE", labels),
  watchlists: () => get("watchlists"),
  saveWatchlist: (name, entries) => request(watchlist(name), "PUT", entries),
  deleteWatchlist: (name) => request(watchlist(name), "DELETE"),

  async download(name, query = "") {
    const href = URL.createObjectURL(await (await request(`${name}?${query}`)).blob());
    h("a", { href, download: `tocsin-${name}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },
};
