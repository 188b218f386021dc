// Keeps an explorer's word, tags, model and stage in the page's address, after the #.

/** @typedef {Partial<Record<(typeof NAMES)[number], string>>} Address */

const NAMES = /** @type {const} */ (["source", "target", "tags", "model", "stage"]);

/**
 * Return what the address says about one of the page's explorers, or null if it says nothing.
 * @param {number} view The explorer's place on the page, counted from 0.
 * @returns {Address | null}
 */
export function readAddress(view) {
  const parts = new URLSearchParams(location.hash.slice(1));
  const found = NAMES.filter((name) => parts.has(name));
  if (!found.length || Number(parts.get("view")) !== view) return null;
  return Object.fromEntries(found.map((name) => [name, parts.get(name)]));
}

/**
 * Describe an explorer in the address, without adding to the browser's history.
 * @param {number} view
 * @param {Address} address
 */
export function writeAddress(view, address) {
  const parts = new URLSearchParams(view ? { view: String(view) } : {});
  for (const name of NAMES) if (address[name]) parts.set(name, address[name]);
  const url = new URL(location.href);
  url.hash = String(parts);
  // Browsers limit how often a page may do this, which a dragged slider would exceed.
  if (url.href !== location.href) history.replaceState(null, "", url);
}
