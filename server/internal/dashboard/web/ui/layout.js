// The blocks that pages are built from.

import { explain } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";

/** @import {Child} from "../lib/dom.js" */

/**
 * @param {string} title
 * @param {Child} subtitle
 * @param {Child} tools
 * @param {Child[]} children
 */
export function page(title, subtitle, tools, ...children) {
  const header = h(
    "header",
    "",
    h("div", "", h("h1", "", title), h("p", "muted", subtitle)),
    h("div", "cluster", tools),
  );
  return h("div", "page", header, children);
}

/**
 * @param {string} title
 * @param {Child} aside
 * @param {Child[]} children
 */
export function panel(title, aside, ...children) {
  return h("section", "panel", h("header", "", h("h2", "", title), h("div", "aside", aside)), children);
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function section(title, ...children) {
  return h("section", "section", h("h3", "", title), children);
}

/**
 * @param {import("./icons.js").IconName} name
 * @param {string} title
 * @param {Child} text
 */
export function empty(name, title, text) {
  return h("div", "empty", h("span", "halo", icon(name)), h("h2", "", title), h("p", "", text));
}

/**
 * @param {"ask" | "deny"} tone
 * @param {Child[]} children
 */
export function notice(tone, ...children) {
  return h(
    "div",
    { class: `notice ${tone}`, role: tone === "deny" && "alert" },
    icon("warning"),
    h("div", "", children),
  );
}

/**
 * Names with their values. Those without a value are left out.
 * @param {Record<string, Child>} entries
 */
export function facts(entries) {
  return h(
    "dl",
    "facts",
    Object.entries(entries).map(([name, value]) => value && h("div", "", h("dt", "", name), h("dd", "", value))),
  );
}

/**
 * @param {string} label
 * @param {string} value
 * @param {string} detail
 */
export function figure(label, value, detail) {
  return h("div", "figure", h("span", "muted", label), h("strong", "", value), h("span", "muted small", detail));
}

/**
 * A table whose rows turn into cards on a phone.
 * @param {string[]} columns
 * @param {Child[][]} rows
 */
export function table(columns, rows) {
  const head = columns.map((name) => h("th", { scope: "col" }, name));
  const body = rows.map((cells) =>
    h(
      "tr",
      "",
      cells.map((cell, i) => h("td", { "data-label": columns[i] }, h("div", "", cell))),
    ),
  );
  return h("table", "", h("thead", "", h("tr", "", head)), h("tbody", "", body));
}

/**
 * Makes a place for content that has to be fetched, and a function that fetches it. Of several loads the last wins.
 * @param {AbortSignal} signal
 * @param {(signal: AbortSignal) => Promise<Child>} render
 */
export function loader(signal, render) {
  const element = h("div", "stack loader");
  let attempt = new AbortController();
  const load = async () => {
    attempt.abort();
    attempt = new AbortController();
    const current = AbortSignal.any([signal, attempt.signal]);
    element.ariaBusy = "true";
    const content = await render(current).catch((error) =>
      notice("deny", explain(error), " ", button("Try again", load, "link")),
    );
    if (current.aborted) return;
    fill(element, content);
    element.ariaBusy = null;
  };
  return { element, load };
}
