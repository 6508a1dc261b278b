// What lies over the page: brief messages and dialogs.

import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

/** The place of toasts. They take no clicks, so they cannot catch one. */
export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * @param {string} text
 * @param {"allow" | "deny"} tone
 * @param {boolean} brief It only confirms something, so it takes one line and goes soon.
 */
export function toast(text, tone = "allow", brief = tone === "allow") {
  const element = h("div", `toast ${tone}`, icon(tone), h("span", brief ? "clip" : "", text));
  toasts.replaceChildren(element);
  setTimeout(() => element.remove(), brief ? 3000 : 8000);
}

/**
 * Opens a modal dialog, which removes itself when it closes.
 * @param {"drawer" | "modal"} kind
 * @param {string} title
 * @param {import("../lib/dom.js").Child[]} children
 */
export function dialog(kind, title, ...children) {
  const close = () => element.close();
  /** @type {HTMLDialogElement} */
  const element = h(
    "dialog",
    { class: kind, "aria-label": title, closedby: "any", onclose: () => element.remove() },
    h(
      "header",
      "",
      h("h2", "", title),
      h("button", { class: "tool", type: "button", "aria-label": "Close", onclick: close }, icon("deny")),
    ),
    h("div", { class: "dialog-body", tabindex: -1, autofocus: true }, children),
  );
  document.body.append(element);
  element.showModal();
  return element;
}
