// Buttons and form fields.

import { h } from "../lib/dom.js";
import { onKeys } from "../lib/keys.js";
import { icon } from "./icons.js";

/** @import {Attributes, Child} from "../lib/dom.js" */

/**
 * @param {Child} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {string} kind More classes, such as "primary".
 */
export function button(label, onclick, kind = "") {
  return h("button", { class: `button ${kind}`, type: "button", onclick }, label);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", "field", h("span", "", label), control);
}

/**
 * A field for one line that is no prose.
 * @param {Attributes} attributes
 */
export function input(attributes) {
  return h("input", { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
}

/**
 * A field for code, which grows with its text.
 * @param {Attributes} attributes
 * @param {string} value
 */
export function codeArea(attributes, value = "") {
  const rows = Math.min(value.split("\n").length, 12);
  const area = h("textarea", { class: "mono", rows, autocapitalize: "off", spellcheck: "false", ...attributes });
  area.value = value;
  return area;
}

/**
 * @param {Attributes} attributes
 * @param {string[][]} options Each a value and its label.
 * @param {string | null} value
 */
export function select(attributes, options, value = null) {
  return h(
    "select",
    attributes,
    options.map(([each, label]) => h("option", { value: each, selected: each === value }, label)),
  );
}

/**
 * The page's search field, which "/" focuses and Escape leaves.
 * @param {AbortSignal} signal
 * @param {string} label
 * @param {Attributes} attributes
 */
export function searchBox(signal, label, attributes) {
  const box = input({ type: "search", placeholder: label, "aria-label": label, ...attributes });
  box.addEventListener("keydown", ({ key }) => key === "Escape" && box.blur());
  onKeys(signal, { "/": () => box.focus() });
  return h("div", "search", icon("search"), box, h("kbd", { "aria-hidden": "true" }, "/"));
}

/**
 * A choice of period, in hours.
 * @param {number[]} choices
 * @param {number} hours
 * @param {(hours: number) => unknown} choose
 */
export function period(choices, hours, choose) {
  const label = (/** @type {number} */ n) => (n > 24 ? `Last ${n / 24} days` : n > 1 ? `Last ${n} hours` : "Last hour");
  return select(
    { "aria-label": "Period", onchange: (event) => choose(Number(event.target.value)) },
    choices.map((each) => [String(each), label(each)]),
    String(hours),
  );
}
