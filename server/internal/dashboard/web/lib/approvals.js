// The approvals that are open now, kept current by one watch that every page shares.

import { follow } from "./api.js";
import { setServerTime } from "./clock.js";

/** @typedef {api.Approval & {id: string}} Approval */

/** How many settled approvals are remembered, so that a late copy of one cannot open it again. */
const REMEMBERED = 5000;

/** @param {api.Approval} approval */
export function isOpen({ state }) {
  return state === "APPROVAL_STATE_PENDING" || state === "APPROVAL_STATE_HELD";
}

export class Approvals {
  /** @type {Map<string, Approval>} */
  open = new Map();
  /** Whether a whole snapshot has arrived yet. */
  synced = false;
  /** Why the watch is down, if it is. */
  problem = "";
  /** @type {Set<string>} */
  #settled = new Set();
  /** @type {Set<(changed: Approval[]) => void>} */
  #listeners = new Set();

  /**
   * @param {AbortSignal} signal
   * @param {(changed: Approval[]) => void} listener Also runs, with none, when the connection's state changes.
   */
  subscribe(signal, listener) {
    this.#listeners.add(listener);
    signal.addEventListener("abort", () => this.#listeners.delete(listener));
  }

  /**
   * Takes a copy from the watch or from a reply, which may overtake each other.
   * @param {api.Approval | null | undefined} copy
   */
  put(copy) {
    const approval = /** @type {Approval | undefined} */ (copy);
    if (!approval) return;
    if (Number(approval.revision) < Number(this.open.get(approval.id)?.revision)) return;
    if (isOpen(approval)) {
      if (this.#settled.has(approval.id)) return;
      this.open.set(approval.id, approval);
    } else {
      this.open.delete(approval.id);
      this.#settled.add(approval.id);
      if (this.#settled.size > REMEMBERED) this.#settled.delete(this.#settled.values().next().value ?? "");
    }
    this.#emit([approval]);
  }

  /** @param {AbortSignal} signal */
  watch(signal) {
    /** @type {Map<string, Approval> | undefined} */
    let snapshot;
    return follow("ApprovalService/Watch", signal, {
      connect: () => {
        snapshot = new Map();
        return {};
      },
      receive: ({ approval, synced, now }) => {
        if (now) setServerTime(now);
        if (!snapshot) return this.put(approval);
        if (approval?.id) snapshot.set(approval.id, { ...approval, id: approval.id });
        if (!synced) return;
        this.#replace([...snapshot.values()].filter(isOpen));
        snapshot = undefined;
      },
      fail: (error) => {
        this.problem = error.message;
        this.#emit([]);
      },
    });
  }

  /**
   * Whatever a snapshot lacks was settled while the watch was down. It is reported with no state.
   * @param {Approval[]} snapshot
   */
  #replace(snapshot) {
    const before = this.open;
    snapshot.sort((a, b) => Date.parse(a.created ?? "") - Date.parse(b.created ?? ""));
    this.open = new Map(snapshot.map((approval) => [approval.id, approval]));
    this.#settled.clear();
    this.synced = true;
    this.problem = "";
    const gone = [...before.values()].filter(({ id }) => !this.open.has(id));
    this.#emit([...gone.map((approval) => ({ ...approval, state: undefined })), ...snapshot]);
  }

  /** @param {Approval[]} changed */
  #emit(changed) {
    for (const listener of this.#listeners) listener(changed);
  }
}
