// The sparkline and the timeline.

import { h } from "./dom.js";
import { LEVELS, count, duration, levelName, moment, number } from "./format.js";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const stretched = (width, label) => ({
  viewBox: `0 0 ${width} 100`,
  preserveAspectRatio: "none",
  role: "img",
  "aria-label": label,
});

export function sparkline(counts) {
  const most = Math.max(1, ...counts);
  const bars = counts.map((posts, x) => {
    const height = posts ? Math.max(9, (100 * posts) / most) : 3;
    return `M${x + 0.12} 100v${-height}h0.76v${height}z`;
  });
  const label = "Posts over the event's life";
  return h("svg.sparkline", stretched(counts.length, label), h("path", { d: bars.join("") }));
}

export function timeline({ start, step_seconds: step, counts }) {
  const most = Math.max(1, ...counts.map(sum));
  const at = (x) => moment(Date.parse(start) + 1000 * step * x);
  const width = Math.max(counts.length, 24);
  const bars = counts.map((rising, x) => {
    let y = 100;
    const levels = rising.toReversed();
    const parts = levels.map((posts, place) => {
      const height = (100 * posts) / most;
      y -= height;
      return posts > 0 && h(`rect.${LEVELS[place]}`, { x: x + 0.1, y, width: 0.8, height });
    });
    const named = levels.flatMap((n, place) => (n ? `${n} ${levelName(LEVELS[place])}` : []));
    return h("g", h("title", `${at(x)}: ${named.join(", ") || "no posts"}`), parts);
  });
  const peak = `peak ${count(most, "post")} in ${duration(step)}`;
  const totals = LEVELS.map((level, place) => [level, sum(counts.map((c) => c.at(-1 - place)))]);
  return h(
    "figure.timeline",
    h("figcaption", h("h2", "Timeline"), h("span.hint", peak)),
    h("svg", stretched(width, `Posts over time, ${peak}`), bars),
    h("div.axis.hint", h("span", at(0)), h("span", `${at(width)} UTC`)),
    h(
      "ul.legend",
      totals.map(([level, n]) => n > 0 && h(`li.${level}`, `${levelName(level)} ${number(n)}`)),
    ),
  );
}
