// Arguments are handled as JSON text. A round trip through JSON.parse would round large integers, reorder keys and
// drop a repeated one, and then the person would see another call than the one that runs.

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s{}[\],:"]+/g;

/** Deeper nesting is not indented further, so that the output stays in proportion to the input. */
const MAX_INDENT = 12;

/**
 * One member of an object.
 * @typedef {object} Member
 * @property {string} key
 * @property {string} json Its value as JSON text.
 * @property {string | undefined} text Its value, if that is a string.
 */

/**
 * Says what is wrong with text that should be a JSON object, or nothing.
 * @param {string} json
 */
export function objectProblem(json) {
  try {
    JSON.parse(json);
  } catch (error) {
    return `That is not valid JSON: ${/** @type {Error} */ (error).message}`;
  }
  return json.trimStart().startsWith("{") ? "" : "The arguments must be a JSON object, in braces.";
}

/**
 * Lists an object's members in their order, or gives undefined if the text is no object, as when it was cut.
 * @param {string} json
 * @returns {Member[] | undefined}
 */
export function members(json) {
  if (objectProblem(json)) return undefined;
  /** @type {string[][]} */
  const groups = [[]];
  let depth = 0;
  for (const token of (json.match(TOKEN) ?? []).slice(1, -1)) {
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    if (token === "," && depth === 0) groups.push([]);
    else groups[groups.length - 1].push(token);
  }
  return groups
    .filter((tokens) => tokens.length > 0)
    .map(([key, , ...value]) => ({
      key: JSON.parse(key),
      json: value.join(""),
      text: value[0].startsWith('"') ? JSON.parse(value[0]) : undefined,
    }));
}

/**
 * Indents valid JSON text, and changes nothing else.
 * @param {string} json
 */
export function indent(json) {
  let depth = 0;
  const newline = () => `\n${"  ".repeat(Math.min(depth, MAX_INDENT))}`;
  return (json.match(TOKEN) ?? [])
    .map((token, i, tokens) => {
      if (token === "{" || token === "[") {
        depth++;
        return "}]".includes(tokens[i + 1]) ? token : token + newline();
      }
      if (token === "}" || token === "]") {
        depth--;
        return "{[".includes(tokens[i - 1]) ? token : newline() + token;
      }
      if (token === ",") return token + newline();
      return token === ":" ? ": " : token;
    })
    .join("");
}
