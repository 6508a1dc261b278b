// The entry point: find out who is signed in, then show the shell or the sign-in page.

import { ApiError, call, explain, onSignedOut, signIn } from "./lib/api.js";
import { applyTheme } from "./lib/theme.js";
import { signInPage } from "./pages/signin.js";
import { shell } from "./shell.js";

/** A one-time link, or the end of single sign-on, arrives as "#signin=CODE" or "#error=TEXT". */
const ARRIVAL = /^#(signin|error)=/;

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
  if (ARRIVAL.test(location.hash)) {
    const arrival = new URLSearchParams(location.hash.slice(1));
    const code = arrival.get("signin");
    reset();
    history.replaceState(null, "", location.pathname);
    // Anybody can write such a link, so its text is quoted as a report and kept short.
    problem = code
      ? await signIn({ code }).then(() => "", explain)
      : `Single sign-on reported: ${arrival.get("error")?.slice(0, 300)}`;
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
addEventListener("hashchange", () => ARRIVAL.test(location.hash) && start());
start();
