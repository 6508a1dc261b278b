// Deadlines are the server's, so they are counted by its clock.

let skew = 0;

/** @param {string} time */
export function setServerTime(time) {
  skew = Date.parse(time) - Date.now();
}

export function now() {
  return Date.now() + skew;
}

/**
 * The seconds from now until a time; negative once it has passed.
 * @param {string | null | undefined} time
 */
export function secondsUntil(time) {
  return (Date.parse(time ?? "") - now()) / 1000;
}

/**
 * The time some hours from now, as the API takes it.
 * @param {number} hours
 */
export function hoursFromNow(hours) {
  return new Date(now() + hours * 3_600_000).toISOString();
}

/**
 * Repeats a task while the tab is visible, until the signal aborts.
 * @param {number} seconds
 * @param {AbortSignal} signal
 * @param {() => void} task
 */
export function every(seconds, signal, task) {
  const timer = setInterval(() => document.hidden || task(), seconds * 1000);
  signal.addEventListener("abort", () => clearInterval(timer));
}
