/** How long hands must rest after a card appears or changes before it takes an answer. */
const REST_MS = 450;

/**
 * Guard keeps a press that was meant for one card from landing on another: a double click, a held key, the tail of
 * a sentence, or a click that began before the card changed. Presses during the rest start it again.
 */
export class Guard {
  #root;
  #armedAt = Number.POSITIVE_INFINITY;
  #pressedAt = 0;
  #timer = 0;

  /**
   * @param {HTMLElement} root It has the attribute data-armed while answers are taken.
   * @param {AbortSignal} signal
   */
  constructor(root, signal) {
    this.#root = root;
    /** @param {Event} event */
    const press = (event) => {
      if (event instanceof KeyboardEvent && event.key === "Tab") return;
      this.#pressedAt = event.timeStamp;
      if (!this.#accepts(event)) this.disarm();
    };
    addEventListener("keydown", press, { signal, capture: true });
    addEventListener("pointerdown", press, { signal, capture: true });
    // A card may have arrived while the tab was hidden.
    document.addEventListener("visibilitychange", () => this.disarm(), { signal });
  }

  disarm() {
    this.#armedAt = Number.POSITIVE_INFINITY;
    this.#root.toggleAttribute("data-armed", false);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#armedAt = performance.now();
      this.#root.toggleAttribute("data-armed", true);
    }, REST_MS);
  }

  /**
   * Whether a key press or a click may answer the card in front.
   * @param {Event} event
   */
  allows(event) {
    if (event instanceof KeyboardEvent && event.repeat) return false;
    const byPointer = event instanceof MouseEvent && event.detail > 0;
    if (byPointer && (event.detail > 1 || this.#pressedAt < this.#armedAt)) return false;
    return this.#accepts(event);
  }

  /**
   * An event's own time counts, not the time that it is handled: a busy page may hold it back.
   * @param {Event} event
   */
  #accepts(event) {
    return event.timeStamp >= this.#armedAt;
  }
}
