/**
 * Binds single keys until the signal aborts. They rest while the person types or a dialog is open.
 * @param {AbortSignal} signal
 * @param {Record<string, (event: KeyboardEvent) => unknown>} bindings By the key's name in lower case.
 */
export function onKeys(signal, bindings) {
  /** @param {KeyboardEvent} event */
  const press = (event) => {
    const binding = bindings[event.key?.toLowerCase()];
    if (!binding || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (event.target instanceof Element && event.target.closest("form, input, textarea, select")) return;
    if (document.querySelector("dialog[open]")) return;
    event.preventDefault();
    binding(event);
  };
  addEventListener("keydown", press, { signal });
}
