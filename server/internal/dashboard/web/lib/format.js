// Numbers, times and names as people read them.

const numbers = new Intl.NumberFormat("en");
const clock = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });
const calendar = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });

/**
 * The API sends 64-bit integers as strings, and may leave out a zero.
 * @typedef {string | number | undefined} Integer
 */

/** @param {Integer} value */
export function int(value) {
  return Number(value ?? 0);
}

/** @param {Integer} value */
export function count(value) {
  return numbers.format(int(value));
}

/**
 * @param {Integer} value
 * @param {string} noun
 */
export function plural(value, noun) {
  return `${count(value)} ${noun}${int(value) === 1 ? "" : "s"}`;
}

/**
 * Rounds down, so that 100% means all.
 * @param {Integer} part
 * @param {Integer} whole
 */
export function percent(part, whole) {
  return int(whole) ? `${Math.floor((1000 * int(part)) / int(whole)) / 10}%` : "–";
}

/**
 * Says a length of time in its two largest units.
 * @param {number | string | null | undefined} length Seconds, or a duration as the API sends it.
 */
export function duration(length) {
  const seconds = Math.max(0, Math.round(Number.parseFloat(String(length ?? 0))));
  const amounts = [seconds / 86_400, (seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const first = amounts.findIndex(Boolean);
  if (first < 0) return "0s";
  return [first, first + 1].flatMap((i) => (amounts[i] ? `${amounts[i]}${"dhms"[i]}` : [])).join(" ");
}

/**
 * The time of day, with the date unless it is today's.
 * @param {string | null | undefined} time
 */
export function moment(time) {
  if (!time) return "";
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return today ? clock.format(date) : `${calendar.format(date)}, ${clock.format(date).slice(0, 5)}`;
}

/**
 * An enum's value without its prefix: "no approver" for DECIDED_BY_NO_APPROVER.
 * @param {string | undefined} value
 */
export function word(value = "") {
  const bare = value.replace(/^(APPROVAL_STATE|DECIDED_BY|EVENT_KIND|PHASE|ROLE|VERDICT)_/, "");
  return bare === "UNSPECIFIED" ? "" : bare.toLowerCase().replaceAll("_", " ");
}

/** @param {api.Caller | null | undefined} caller */
export function person(caller) {
  return caller?.user || caller?.name || "";
}

/** @param {api.Caller | null | undefined} caller */
export function agent(caller) {
  return caller?.user ? `${caller.name} (${caller.user})` : (caller?.name ?? "");
}

/** @param {api.ToolCall | null | undefined} call */
export function toolName(call) {
  return call?.server ? `${call.server}/${call.tool}` : (call?.tool ?? "");
}

/** @param {api.ToolResult | null | undefined} result */
export function resultText(result) {
  return (result?.parts ?? []).map((part) => part.text ?? "").join("\n");
}
