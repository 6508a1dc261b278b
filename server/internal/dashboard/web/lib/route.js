// A page and its state live in the fragment, as in "#/decisions?rule=git.force_push", so that every view can be linked to.

/** @typedef {Record<string, string | undefined>} Params */

export function route() {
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
  try {
    history.replaceState(null, "", link(page, params));
  } catch {
    // Safari throws when this is done too often, as with a key held down. The address then lags behind.
  }
}
