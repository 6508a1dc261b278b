// A page and its state live in the fragment, as in "#/decisions?rule=git.force_push", so that every view can be linked to.

/** @typedef {Record<string, string | undefined>} Params */

/** The fragment that the page on screen stands for. */
let shown = "";

/** Reads the address, for the page that is about to be shown. */
export function route() {
  shown = location.hash;
  const [, name = "", query = ""] = location.hash.match(/^#\/([^?]*)\??(.*)/) ?? [];
  return { name, params: new URLSearchParams(query) };
}

/**
 * @param {string} page
 * @param {Params} params Empty ones are left out.
 */
export function link(page, params = {}) {
  const query = new URLSearchParams(Object.entries(params).flatMap(([key, value]) => (value ? [[key, value]] : [])));
  return `#/${page}${query.size ? `?${query}` : ""}`;
}

/**
 * Writes a page's state into the address without showing the page anew.
 * @param {string} page
 * @param {Params} params
 */
export function remember(page, params) {
  // The person has followed a link, and its event is still on the way.
  if (location.hash !== shown) return;
  try {
    history.replaceState(null, "", link(page, params));
    shown = location.hash;
  } catch {
    // Safari throws when this is done too often, as with a key held down. The address then lags behind.
  }
}
