// Editing a call or a result before approving it.

import { fill, h } from "../../lib/dom.js";
import { resultText } from "../../lib/format.js";
import { hasInvisible, splitInvisible } from "../../lib/invisible.js";
import { indent, members, objectProblem } from "../../lib/json.js";
import { button, codeArea, field } from "../../ui/controls.js";

/** @import {Form} from "./forms.js" */

const LABEL = "Approve as edited";

/**
 * @param {api.Approval} approval
 * @returns {Form}
 */
export function editForm({ phase, call, result, fidelity }) {
  if (phase === "PHASE_RESULT") {
    const area = codeArea({ name: "result" }, resultText(result));
    return { label: LABEL, fields: field("What the model gets instead", area), read: () => ({ result: area.value }) };
  }

  const original = call?.arguments || "{}";
  const fields = h("div", "stack");
  /** @type {() => string} */
  let json;
  const asJSON = (/** @type {string} */ text) => {
    const area = codeArea({ name: "arguments" }, objectProblem(text) ? text : escapeInvisible(indent(text)));
    json = () => area.value;
    fill(fields, field("The arguments, as JSON", area));
    whole.hidden = true;
    area.focus();
  };
  const whole = button("Edit as JSON", () => asJSON(json()), "link");

  const editors = members(original)?.map(memberEditor);
  if (editors?.length) {
    json = () => `{${editors.map(({ read }) => read()).join(",")}}`;
    fill(
      fields,
      editors.map(({ element }) => element),
    );
  } else {
    asJSON(original);
  }
  const masks = fidelity?.masked ? " A mask that you leave in place keeps its secret." : "";
  return {
    label: LABEL,
    fields: [
      fields,
      h("p", "muted small", `The rules judge it again, and the model is told what changed.${masks} `, whole),
    ],
    read: () => objectProblem(json()) || { arguments: json() },
  };
}

/**
 * A string is edited as plain text, unless a field would hide or change some of it. An untouched value keeps its bytes.
 * @param {import("../../lib/json.js").Member} member
 */
function memberEditor({ key, json, text }) {
  const plain = text !== undefined && !hasInvisible(text);
  const initial = plain ? text : escapeInvisible(indent(json));
  const area = codeArea({ name: `argument-${key}` }, initial);
  const value = () => (area.value === initial ? json : plain ? JSON.stringify(area.value) : area.value);
  return { element: field(plain ? key : `${key} (JSON)`, area), read: () => `${JSON.stringify(key)}:${value()}` };
}

/**
 * Writes invisible characters as JSON escapes, which a field does show.
 * @param {string} json
 */
function escapeInvisible(json) {
  const escapeOne = (/** @type {string} */ name) =>
    String.fromCodePoint(Number.parseInt(name.slice("U+".length), 16))
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return splitInvisible(json)
    .flatMap((piece, i) => (i % 2 ? piece.split(" ").flatMap(escapeOne) : piece))
    .join("");
}
