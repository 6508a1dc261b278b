import { explain, signIn, signInMethods } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { field, input } from "../ui/controls.js";
import { notice } from "../ui/layout.js";

/**
 * @param {string} problem Why the person is here, if something went wrong.
 * @param {() => unknown} done
 */
export function signInPage(problem, done) {
  const token = input({ type: "password", name: "token", required: true, autofocus: true });
  const message = h("div", "", problem && notice("deny", problem));
  const singleSignOn = h("div");
  signInMethods().then(
    ({ oidc }) =>
      fill(singleSignOn, oidc && h("a", { class: "button", href: "auth/oidc" }, "Continue with single sign-on")),
    (error) => fill(message, notice("deny", explain(error))),
  );

  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    signIn({ token: token.value.trim() }).then(done, (error) => {
      fill(message, notice("deny", explain(error)));
      token.select();
    });
  };
  return h(
    "main",
    "signin",
    h("img", { src: "icon.svg", alt: "" }),
    h("h1", "", "Sign in to sayso"),
    h("p", "muted", "See what your agents do, and answer when they ask."),
    h(
      "form",
      { class: "panel stack", onsubmit },
      message,
      singleSignOn,
      field("Approver, viewer or admin token", token),
      h("button", { class: "button primary", type: "submit" }, "Sign in"),
    ),
    h("p", "muted small", "Or run ", h("code", "", "sayso open"), " in a terminal to arrive signed in."),
  );
}
