// The entry point: find out who is signed in, then show the shell or the sign-in page.

import { ApiError, call, explain, onSignedOut, signIn } from "./lib/api.js";
import { applyTheme } from "./lib/theme.js";
import { signInPage } from "./pages/signin.js";
import { shell } from "./shell.js";

const SIGN_IN_LINK = "#signin=";

let life = new AbortController();

/** Ends everything that the previous screen started. */
function reset() {
  life.abort();
  life = new AbortController();
  document.title = "sayso";
}

/** @param {string} problem */
function showSignIn(problem) {
  reset();
  document.body.replaceChildren(signInPage(problem, start));
}

async function start() {
  let problem = "";
  if (location.hash.startsWith(SIGN_IN_LINK)) {
    const code = location.hash.slice(SIGN_IN_LINK.length);
    history.replaceState(null, "", location.pathname);
    problem = await signIn({ code }).then(() => "", explain);
  }
  try {
    const { token, version = "" } = await call("TokenService/Whoami", {});
    reset();
    onSignedOut(life.signal, () => showSignIn("Your sign-in has ended. Sign in again."));
    shell(token ?? {}, version, problem, life.signal);
  } catch (error) {
    const signedOut = error instanceof ApiError && error.code === "unauthenticated";
    showSignIn(problem || (signedOut ? "" : explain(error)));
  }
}

applyTheme();
addEventListener("hashchange", () => location.hash.startsWith(SIGN_IN_LINK) && start());
start();
