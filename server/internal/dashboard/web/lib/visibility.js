/**
 * Runs one task while the tab is visible and another while it is hidden. Each is stopped through its signal.
 * @param {AbortSignal} signal
 * @param {(signal: AbortSignal) => unknown} visible
 * @param {(signal: AbortSignal) => unknown} [hidden]
 */
export function whileVisible(signal, visible, hidden) {
  let phase = new AbortController();
  const run = () => {
    phase.abort();
    phase = new AbortController();
    (document.hidden ? hidden : visible)?.(AbortSignal.any([signal, phase.signal]));
  };
  document.addEventListener("visibilitychange", run, { signal });
  run();
}
