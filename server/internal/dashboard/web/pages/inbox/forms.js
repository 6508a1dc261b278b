// The answers that take more than one key.

import { hoursFromNow, now } from "../../lib/clock.js";
import { fill, h } from "../../lib/dom.js";
import { agent, count } from "../../lib/format.js";
import { field } from "../../ui/controls.js";

/** @import {Approval} from "../../lib/approvals.js" */

/**
 * @typedef {object} Form
 * @property {string} label What its button says.
 * @property {boolean} [rejects]
 * @property {import("../../lib/dom.js").Child} fields
 * @property {() => api.ResolveRequest | string} read Gives the answer, or says what is wrong with it.
 */

/** The server's limit on a note or a reason. The field takes more and refuses to send it, so that nothing is cut. */
const MAX_TEXT = 2000;

/** The reason or note last typed, which outlasts a look at another card or page. */
const drafts = { note: { id: "", text: "" }, reason: { id: "", text: "" } };

/**
 * @param {keyof typeof drafts} name
 * @param {string} id
 * @param {string} label
 * @param {string} placeholder
 * @returns {Pick<Form, "fields" | "read">}
 */
function textField(name, id, label, placeholder) {
  const counter = h("p", "muted small");
  const length = () => [...area.value].length;
  const oninput = () => {
    drafts[name] = { id, text: area.value };
    fill(counter, length() > MAX_TEXT * 0.8 && `${count(length())} of ${count(MAX_TEXT)} characters`);
  };
  const area = h("textarea", { name, rows: 3, placeholder, oninput });
  if (drafts[name].id === id) area.value = drafts[name].text;
  return {
    fields: [field(label, area), counter],
    read: () =>
      length() > MAX_TEXT
        ? `The ${name} has ${count(length())} characters. The limit is ${count(MAX_TEXT)}.`
        : { text: area.value.trim() },
  };
}

/**
 * @param {Approval} approval
 * @returns {Form}
 */
export function noteForm({ id }) {
  return {
    label: "Approve with note",
    ...textField("note", id, "A note for the model", "Go ahead, then run the tests."),
  };
}

/**
 * @param {Approval} approval
 * @returns {Form}
 */
export function reasonForm({ id }) {
  const text = textField("reason", id, "Why not? The model reads this", "Say what it should do instead.");
  return { label: "Send rejection", rejects: true, ...text };
}

/**
 * @param {Approval} approval
 * @returns {Form}
 */
export function grantForm({ offers = [], call, caller, title }) {
  const spans = [
    ...(call?.sessionId ? [["session", "This session"]] : []),
    ["1", "1 hour"],
    ["24", "1 day"],
    ["168", "1 week"],
    ["time", "Until…"],
    ["revoked", "Until revoked"],
  ];
  const widths = offers.map(({ width, description }, i) => {
    const [name, covers] =
      width === "GRANT_WIDTH_PATTERN" ? ["A wider pattern", description] : ["This exact call", title];
    return radio("width", String(i), i === 0, [h("strong", "", name), h("span", "mono small", covers)]);
  });
  const lengths = spans.map(([value, label], i) => radio("span", value, i === 0, label));
  const time = h("input", { type: "datetime-local", name: "until", "aria-label": "When the grant ends", hidden: true });
  const chosen = (/** @type {HTMLElement[]} */ radios) => radios.findIndex((each) => each.querySelector(":checked"));
  const span = () => spans[chosen(lengths)][0];
  const onchange = () => {
    time.hidden = span() !== "time";
  };

  return {
    label: "Approve and grant",
    fields: [
      h("fieldset", "options", h("legend", "", "Do not ask again for"), widths),
      h("fieldset", { class: "cluster", onchange }, h("legend", "", "For how long"), lengths, time),
      h(
        "p",
        "muted small",
        `Only for ${agent(caller)} in ${call?.workspace || call?.cwd || "this workspace"}. A grant never beats a deny.`,
      ),
    ],
    read() {
      const { width } = offers[chosen(widths)];
      if (span() === "session") return { grant: { width, session: true } };
      if (span() === "revoked") return { grant: { width } };
      if (span() !== "time") return { grant: { width, until: hoursFromNow(Number(span())) } };
      const until = new Date(time.value);
      return until.getTime() > now() ? { grant: { width, until: until.toISOString() } } : "Pick a time in the future.";
    },
  };
}

/**
 * @param {string} name
 * @param {string} value
 * @param {boolean} checked
 * @param {import("../../lib/dom.js").Child} label
 */
function radio(name, value, checked, label) {
  return h("label", "option", h("input", { type: "radio", name, value, checked }), h("span", "", label));
}
