// Where the data comes from, and the latest overview of it.

import { api } from "./api.js";
import { embedded } from "./embedded.js";

const report = document.getElementById("report");

export const source = report ? embedded(JSON.parse(report.textContent)) : api;
export const overview = {};
export const hasPage = (eventKey) => source.live || source.holds(eventKey);

/** Ask for everything on the page to be brought up to date now. */
export const refreshNow = () => dispatchEvent(new Event("refresh"));
