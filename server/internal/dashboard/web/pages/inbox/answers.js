// The bar under a card: the answers that this person can give now, and the form of the one that they chose.

import { call, explain } from "../../lib/api.js";
import { isOpen } from "../../lib/approvals.js";
import { fill, h } from "../../lib/dom.js";
import { person, plural } from "../../lib/format.js";
import { button } from "../../ui/controls.js";
import { icon } from "../../ui/icons.js";
import { notice } from "../../ui/layout.js";
import { toast } from "../../ui/overlay.js";
import { editForm } from "./edit.js";
import { grantForm, noteForm, reasonForm } from "./forms.js";
import { outcome } from "./status.js";

/** @import {Approval, Approvals} from "../../lib/approvals.js" */
/** @import {Form} from "./forms.js" */

/**
 * What a card needs from the page.
 * @typedef {object} Desk
 * @property {api.Token} me
 * @property {Approvals} approvals
 * @property {import("./guard.js").Guard} guard
 * @property {(id: string, alsoSettled: string[]) => void} answered
 */

/** @typedef {{key: string, label: string, kind: string, icon?: "allow" | "deny", run(): unknown}} Choice */

const CHANNEL = "dashboard";

export class AnswerBar {
  #approval;
  #desk;
  #leave;
  #message = h("div");
  #controls = h("div");
  /** A form's buttons may lie where the one that opened it was, under the second half of a double click. */
  #buttons = h("div", { class: "cluster", onclick: (event) => event.detail > 1 && event.preventDefault() });
  element = h("footer", "answers", this.#message, this.#controls);
  /** The open form, with the revision whose call the person saw when they opened it. */
  #form = /** @type {(Form & {revision?: string}) | undefined} */ (undefined);
  #layout = "";
  #busy = false;
  /** @type {Promise<unknown> | undefined} */
  #holding;

  /**
   * @param {Approval} approval
   * @param {Desk} desk
   * @param {() => void} leave Takes the focus out of a form.
   */
  constructor(approval, desk, leave) {
    this.#approval = approval;
    this.#desk = desk;
    this.#leave = leave;
    this.#render();
  }

  /**
   * An open form stays, whatever happens: if it vanished, the rest of a sentence would be taken for shortcuts.
   * @param {Approval} approval
   * @param {boolean} edited Somebody changed the call.
   */
  update(approval, edited) {
    this.#approval = approval;
    if (edited && isOpen(approval))
      fill(this.#message, notice("ask", "This was just edited. Read it again before you answer."));
    this.#render();
  }

  /**
   * @param {string} key
   * @param {Event} event
   */
  press(key, event) {
    if (this.#form || this.#busy || !this.#desk.guard.allows(event)) return;
    this.#choices()
      .find((choice) => choice.key === key)
      ?.run();
  }

  /** @returns {Choice[]} */
  #choices() {
    const approval = this.#approval;
    /** @type {Choice} */
    const reject = {
      key: "x",
      label: "Reject",
      kind: "danger",
      icon: "deny",
      run: () => this.#send({ resolution: "RESOLUTION_REJECT" }),
    };
    /** @type {Choice} */
    const why = { key: "r", label: "Reject with reason", kind: "why", run: () => this.#hold() };
    if (approval.state === "APPROVAL_STATE_HELD") return this.#isMe(approval.heldBy) ? [why, reject] : [];
    if (approval.state !== "APPROVAL_STATE_PENDING") return [];
    if (!approval.canApprove) return [why, reject];
    /** @type {Choice[]} */
    const choices = [
      {
        key: "a",
        label: "Approve",
        kind: "primary",
        icon: "allow",
        run: () => this.#send({ resolution: "RESOLUTION_APPROVE" }),
      },
      { key: "n", label: "Add note", kind: "", run: () => this.#open(noteForm(approval)) },
    ];
    if (!approval.fidelity?.cut && (approval.phase === "PHASE_RESULT" || !approval.call?.completeness))
      choices.push({ key: "e", label: "Edit", kind: "", run: () => this.#open(editForm(approval)) });
    if (approval.offers?.length)
      choices.push({ key: "g", label: "Grant", kind: "", run: () => this.#open(grantForm(approval)) });
    return [...choices, why, reject];
  }

  /** @param {api.Caller | null | undefined} caller */
  #isMe(caller) {
    return person(caller) === person(this.#desk.me.caller);
  }

  /** Says why the person cannot approve, if they cannot. */
  #standing() {
    const { state, heldBy, answers = [], canApprove } = this.#approval;
    if (!isOpen(this.#approval)) return outcome(this.#approval);
    if (state === "APPROVAL_STATE_HELD") {
      return `${this.#isMe(heldBy) ? "You are" : `${person(heldBy)} is`} rejecting this. Nobody can approve it now.`;
    }
    if (canApprove) return "";
    return answers.some(({ by }) => this.#isMe(by))
      ? "You have approved. It waits for others."
      : "Somebody else must approve this.";
  }

  /** Whether the open form can still be sent. A reason is taken even after one's own hold ran out. */
  #sendable() {
    const { state, heldBy, answers = [], canApprove } = this.#approval;
    if (!this.#form?.rejects) return state === "APPROVAL_STATE_PENDING" && Boolean(canApprove);
    if (state === "APPROVAL_STATE_REJECTED")
      return answers.some(({ by, approved, text }) => !approved && !text && this.#isMe(by));
    return state === "APPROVAL_STATE_PENDING" || (state === "APPROVAL_STATE_HELD" && this.#isMe(heldBy));
  }

  #render() {
    const standing = this.#standing();
    const status = standing && h("div", { class: "standing", role: "status" }, standing);
    if (this.#form) {
      const { label, rejects } = this.#form;
      const submit = h(
        "button",
        { class: `button ${rejects ? "danger solid" : "primary"}`, type: "submit" },
        label,
        h("kbd", "", "Ctrl ↵"),
      );
      const cancel = button([rejects ? "Back" : "Cancel", h("kbd", "", "Esc")], () => this.#close(), "quiet");
      const layout = `${this.#sendable()} ${this.#approval.state}`;
      if (layout !== this.#layout) fill(this.#buttons, this.#sendable() && submit, cancel, status);
      this.#layout = layout;
      return;
    }
    // Buttons are replaced only when they change, since that drops the focus and may put another under the pointer.
    const choices = this.#choices();
    const layout = choices.map(({ key }) => key).join("") + (status ? status.textContent : "");
    if (layout === this.#layout) return;
    this.#layout = layout;
    this.#desk.guard.disarm();
    const buttons = choices.map(({ key, label, kind, icon: name }) =>
      h(
        "button",
        {
          class: `button ${kind}`,
          type: "button",
          "aria-keyshortcuts": key,
          onclick: (event) => this.press(key, event),
        },
        name && icon(name),
        label,
        h("kbd", { "aria-hidden": "true" }, key.toUpperCase()),
      ),
    );
    fill(this.#controls, h("div", "choices", status, buttons));
  }

  /** @param {Form} form */
  #open(form) {
    this.#form = { ...form, revision: this.#approval.revision };
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      if (!this.#sendable()) return;
      const request = form.read();
      if (typeof request === "string") fill(this.#message, notice("deny", request));
      else this.#send({ ...request, resolution: form.rejects ? "RESOLUTION_REJECT" : "RESOLUTION_APPROVE" });
    };
    // The key that opened the form may still be down, and must not type into it.
    let openerHeld = true;
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      openerHeld &&= event.repeat;
      if (openerHeld) event.preventDefault();
      if (openerHeld || event.isComposing) return;
      if (event.key === "Escape") this.#close();
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) onsubmit(event);
    };

    const element = h(
      "form",
      { class: "stack", onsubmit, onkeydown },
      h("div", "stack fields", form.fields),
      this.#buttons,
    );
    fill(this.#message);
    fill(this.#controls, element);
    this.#layout = "";
    this.#render();
    /** @type {HTMLElement | null} */ (
      element.querySelector("input:checked") ?? element.querySelector("textarea")
    )?.focus();
  }

  #close() {
    this.#form = undefined;
    this.#layout = "";
    fill(this.#message);
    this.#render();
    this.#leave();
  }

  /** The form opens before the server confirms the hold, so that no typed letter is lost. */
  #hold() {
    this.#open(reasonForm(this.#approval));
    if (this.#approval.state === "APPROVAL_STATE_HELD") return;
    this.#holding = call("ApprovalService/Hold", { id: this.#approval.id, channel: CHANNEL }).then(
      ({ approval }) => this.#desk.approvals.put(approval),
      (error) => fill(this.#message, notice("deny", explain(error))),
    );
  }

  /** @param {api.ResolveRequest} answer */
  async #send(answer) {
    if (this.#busy) return;
    const { id, title } = this.#approval;
    const { revision } = this.#form ?? this.#approval;
    this.#busy = true;
    this.element.ariaBusy = "true";
    try {
      await this.#holding;
      const { approval, alsoSettled = [] } = await call("ApprovalService/Resolve", {
        ...answer,
        id,
        revision,
        channel: CHANNEL,
      });
      const rejected = answer.resolution === "RESOLUTION_REJECT";
      const others = alsoSettled.length > 0 ? `, with ${plural(alsoSettled.length, "other call")}` : "";
      this.#desk.approvals.put(approval);
      if (this.element.isConnected) this.#close();
      // One that still waits for others stays in front, to show how far it has come.
      if (approval && isOpen(approval)) return;
      toast(`${rejected ? "Rejected" : "Approved"}${others}: ${title}`, rejected ? "deny" : "allow", true);
      this.#desk.answered(id, alsoSettled);
    } catch (error) {
      if (this.element.isConnected) fill(this.#message, notice("deny", explain(error)));
      else toast(`Not answered: ${title}. ${explain(error)}`, "deny");
    } finally {
      this.#busy = false;
      this.element.ariaBusy = null;
    }
  }
}
