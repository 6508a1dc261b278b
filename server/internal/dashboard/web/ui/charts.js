// Bar charts made of plain elements, so that they follow the theme and the width of the screen.

import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";

/** @import {Child} from "../lib/dom.js" */
/** @typedef {{tone: string, label: string, value: number}} Segment */

/** @param {Segment[]} segments */
function sum(segments) {
  return segments.reduce((total, { value }) => total + value, 0);
}

/** @param {Segment[]} segments */
function describe(segments) {
  return segments.map(({ label, value }) => `${count(value)} ${label}`).join(", ");
}

/** @param {Segment[]} segments */
function pieces(segments) {
  return segments.map(({ tone, value }) => value > 0 && h("i", { class: tone, "--value": value }));
}

/**
 * Stacked columns.
 * @param {string} summary What the chart says, for those who cannot see it.
 * @param {{label: string, segments: Segment[]}[]} data
 * @param {string[]} axis Labels to spread under the columns.
 */
export function columns(summary, data, axis) {
  const top = Math.max(1, ...data.map(({ segments }) => sum(segments)));
  const bars = data.map(({ label, segments }) =>
    h(
      "div",
      { title: `${label}: ${describe(segments)}` },
      h("div", { "--share": sum(segments) / top }, pieces(segments)),
    ),
  );
  return h(
    "div",
    { class: "chart", role: "img", "aria-label": summary },
    h("span", "top", count(top)),
    h("div", "columns", bars),
    h(
      "div",
      axis.length === data.length ? "axis each" : "axis",
      axis.map((label) => h("span", "", label)),
    ),
  );
}

/**
 * Named bars, in the order given.
 * @param {{label: Child, value: number}[]} data
 */
export function ranking(data) {
  const top = Math.max(1, ...data.map(({ value }) => value));
  return h(
    "ol",
    "ranking",
    data.map(({ label, value }) =>
      h("li", { "--share": value / top }, h("span", "clip", label), h("span", "", count(value))),
    ),
  );
}

/**
 * One bar, split into shares.
 * @param {Segment[]} segments
 */
export function shares(segments) {
  return h(
    "div",
    { class: "shares", role: "img", "aria-label": describe(segments), title: describe(segments) },
    pieces(segments),
  );
}

/** @param {Segment[]} segments */
export function legend(segments) {
  return h(
    "ul",
    "legend",
    segments.map(({ tone, label, value }) => h("li", tone, h("strong", "", count(value)), ` ${label}`)),
  );
}
