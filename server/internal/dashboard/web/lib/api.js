// The client of the public API: JSON for calls, Connect streaming JSON for watches.

/** @typedef {keyof api.Methods} Method */

/** A watch that has been silent for this long, keep-alives included, is taken for dead. */
const SILENCE_MS = 45_000;
const END_OF_STREAM = 2;
const UNREACHABLE = "The server cannot be reached.";

/**
 * A sign-in has two halves. Browsers hand a cookie to every port of its host, so the server takes it only together
 * with a key, which stays in this origin's storage.
 */
const KEY = "sayso-key";

const session = new EventTarget();

export class ApiError extends Error {
  /**
   * @param {string} code The gRPC code as Connect spells it, such as "failed_precondition".
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/**
 * Says an error as a sentence.
 * @param {unknown} error
 */
export function explain(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.replace(/^[a-z]+ /, (first) => first[0].toUpperCase() + first.slice(1)).replace(/(?<![.?!"])$/, ".");
}

/**
 * @param {AbortSignal} signal
 * @param {() => void} listener Runs when the server no longer takes the sign-in.
 */
export function onSignedOut(signal, listener) {
  session.addEventListener("signedout", listener, { signal });
}

/** @param {{code?: string, message?: string}} status */
function failure({ code = "unknown", message }) {
  if (code === "unauthenticated") session.dispatchEvent(new Event("signedout"));
  return new ApiError(code, message || code);
}

/**
 * @param {string} path Relative, so that a proxy may serve the dashboard under a prefix.
 * @param {RequestInit & {headers?: Record<string, string>}} init
 */
async function send(path, init) {
  const headers = { ...init.headers, "Sayso-Key": localStorage.getItem(KEY) ?? "" };
  const response = await fetch(path, { ...init, headers }).catch((error) => {
    throw init.signal?.aborted ? error : new ApiError("unavailable", UNREACHABLE);
  });
  if (response.ok) return response;
  const body = await response.text();
  const type = response.headers.get("Content-Type") ?? "";
  /** @type {{code?: string, message?: string}} */
  const status = type.includes("json")
    ? JSON.parse(body)
    : { message: type.startsWith("text/plain") ? body.trim() : "" };
  throw failure({
    code: response.status === 401 ? "unauthenticated" : status.code,
    message: status.message || `The server answered with status ${response.status}.`,
  });
}

/** @param {{token: string} | {code: string}} credential */
export async function signIn(credential) {
  const headers = { "Content-Type": "application/json" };
  const response = await send("auth/session", { method: "POST", headers, body: JSON.stringify(credential) });
  localStorage.setItem(KEY, (await response.json()).key);
}

export async function signOut() {
  await send("auth/session", { method: "DELETE" });
  localStorage.removeItem(KEY);
}

/** @returns {Promise<{oidc?: boolean}>} */
export async function signInMethods() {
  return (await send("auth/methods", {})).json();
}

/**
 * @template {Method} M
 * @param {M} method
 * @param {api.Methods[M]["request"]} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<api.Methods[M]["response"]>}
 */
export async function call(method, request, signal) {
  const headers = { "Content-Type": "application/json", "Connect-Protocol-Version": "1" };
  return (await send(`sayso.v1.${method}`, { method: "POST", headers, body: JSON.stringify(request), signal })).json();
}

/**
 * Yields the messages of one stream. Each travels in an envelope: a byte of flags, four of length, then JSON.
 * @param {Method} method
 * @param {object} request
 * @param {AbortSignal} signal
 */
async function* stream(method, request, signal) {
  const json = new TextEncoder().encode(JSON.stringify(request));
  const body = new Uint8Array(5 + json.length);
  new DataView(body.buffer).setUint32(1, json.length);
  body.set(json, 5);
  const headers = { "Content-Type": "application/connect+json", "Connect-Protocol-Version": "1" };
  const response = await send(`sayso.v1.${method}`, { method: "POST", headers, body, signal });
  const reader = /** @type {ReadableStream<Uint8Array>} */ (response.body).getReader();
  const decoder = new TextDecoder();
  let pending = new Uint8Array();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const joined = new Uint8Array(pending.length + chunk.value.length);
    joined.set(pending);
    joined.set(chunk.value, pending.length);
    pending = joined;
    while (pending.length >= 5) {
      const end = 5 + new DataView(pending.buffer, pending.byteOffset).getUint32(1);
      if (pending.length < end) break;
      const message = JSON.parse(decoder.decode(pending.subarray(5, end)));
      if (pending[0] & END_OF_STREAM) {
        if (message.error) throw failure(message.error);
        return;
      }
      pending = pending.subarray(end);
      yield message;
    }
  }
}

/**
 * Keeps a watch open until the signal aborts, reconnecting after every failure.
 * @template {Method} M
 * @param {M} method
 * @param {AbortSignal} signal
 * @param {object} watcher
 * @param {() => api.Methods[M]["request"]} watcher.connect Gives the request for each new connection.
 * @param {(message: api.Methods[M]["response"]) => void} watcher.receive
 * @param {(error: ApiError) => void} watcher.fail
 */
export async function follow(method, signal, { connect, receive, fail }) {
  for (let failures = 0; !signal.aborted; failures++) {
    const connection = new AbortController();
    let watchdog = setTimeout(() => connection.abort(), SILENCE_MS);
    let problem = new ApiError("unavailable", UNREACHABLE);
    try {
      for await (const message of stream(method, connect(), AbortSignal.any([signal, connection.signal]))) {
        if (signal.aborted) break;
        clearTimeout(watchdog);
        watchdog = setTimeout(() => connection.abort(), SILENCE_MS);
        failures = 0;
        receive(message);
      }
    } catch (error) {
      if (error instanceof ApiError) problem = error;
    }
    clearTimeout(watchdog);
    connection.abort();
    if (signal.aborted) return;
    fail(problem);
    const delay = Math.min(250 * 2 ** failures, 4000) * (0.5 + Math.random() / 2);
    await new Promise((resolve) => setTimeout(resolve, delay));
  }
}
