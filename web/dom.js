// Helpers that build HTML and SVG elements, and a few small helpers for numbers.
// Strings always become text nodes, so a user's symbols are never parsed as markup.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {Child[]} Children */
/** @typedef {(event: MouseEvent) => void} Listener */
/** @typedef {Record<string, string | number | boolean | null | undefined | Listener>} Attributes */
/** @typedef {{ cells: Child[], attributes?: Attributes }} TableRow */

/**
 * The most characters that a text field takes. Its text goes to Python in one message, and
 * Jupyter's server drops the connection when a message is larger than 10 MiB.
 */
export const MAX_TYPED = 100_000;

// In the sliders and rows above an explorer, its keys must not reach JupyterLab either, where 2
// would turn the cell into a heading.
const EXPLORER_KEYS = /^([1-6abpq]|Arrow.*|Page.*|Home|End)$/;

/**
 * Give an element its attributes. A function is added as a listener, as in `{ onclick }`.
 * @template {Element} E
 * @param {E} element
 * @param {Attributes | null} [attributes]
 */
function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") {
      element.addEventListener(name.slice("on".length), /** @type {EventListener} */ (value));
    } else if (typeof value === "boolean" && !name.startsWith("aria-")) {
      // HTML switches an attribute on by its presence, but ARIA needs "true" or "false".
      element.toggleAttribute(name, value);
    } else if (value != null) element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * Return the controls inside an element that can take the keyboard's focus.
 * @param {Element} element
 * @returns {HTMLElement[]}
 */
const controlsIn = (element) =>
  [...element.querySelectorAll("button:enabled, [tabindex='0']")].filter(
    (control) => control instanceof HTMLElement,
  );

/**
 * Replace an element's content. Arrays are flattened, and null, undefined and false are skipped.
 * If the old content had the focus, it passes to the control at the same place in the new one.
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const focused = element.isConnected
    ? controlsIn(element).findIndex((control) => control === document.activeElement)
    : -1;
  const fragment = document.createDocumentFragment();
  /** @param {Child} child */
  const add = (child) => {
    if (Array.isArray(child)) child.forEach(add);
    else if (typeof child === "number") fragment.append(String(child));
    else if (child) fragment.append(child);
  };
  add(children);
  element.replaceChildren(fragment);
  if (focused >= 0) {
    const heir =
      controlsIn(element)
        .slice(0, focused + 1)
        .pop() ?? element.closest("[tabindex]");
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  }
  return element;
}

/**
 * Create an HTML element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | null} [attributes]
 * @param {Child[]} children
 */
export function html(tag, attributes, ...children) {
  return fill(withAttributes(document.createElement(tag), attributes), children);
}

/**
 * Create an SVG element.
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes | null} [attributes]
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(withAttributes(element, attributes), children);
}

/**
 * Create a button.
 * @param {Child} label
 * @param {() => void} onclick
 * @param {Attributes} attributes
 */
export function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * Create a table.
 * @param {Child[]} heading
 * @param {(TableRow | Child[])[]} rows A row without attributes can be just its cells.
 * @param {number} numbersFrom The first of the columns that are aligned to the right.
 */
export function table(heading, rows, numbersFrom = 1) {
  /** @type {(tag: "th" | "td", row: Child[]) => Child} */
  const cells = (tag, row) =>
    row.map((cell, n) => html(tag, { class: n >= numbersFrom ? "ha-number" : null }, cell));
  /** @param {TableRow | Child[]} row */
  const line = (row) =>
    Array.isArray(row)
      ? html("tr", null, cells("td", row))
      : html("tr", row.attributes, cells("td", row.cells));
  return html(
    "table",
    { class: "ha-table" },
    html("thead", null, html("tr", null, cells("th", heading))),
    html("tbody", null, rows.map(line)),
  );
}

/** @param {Child[]} children */
export const paragraph = (...children) => html("p", null, children);
/** @param {Child[]} children */
export const hint = (...children) => html("p", { class: "ha-hint" }, children);
/** @param {number} length */
export const range = (length) => Array.from({ length }, (_, index) => index);
/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
/** @param {number[] | Float64Array} values */
export const sumOf = (values) => [...values].reduce((total, value) => total + value, 0);

/**
 * Return the item with the largest weight, or the first of them if several tie.
 * @type {(items: number[], weight: (item: number) => number) => number}
 */
export const largest = (items, weight) =>
  items.reduce((most, item) => (weight(item) > weight(most) ? item : most));

/**
 * Return a value that the caller knows to be present, and throw an error if it is not.
 * @template T
 * @param {T | null | undefined} value
 */
export function required(value) {
  if (value == null) throw new Error("A hardattn view needs a value that has not been set.");
  return value;
}

/**
 * Return whether the focused control itself uses a key, as a text field uses letters and Ctrl+Z.
 * @param {KeyboardEvent} event
 */
function isForControl({ target, key, ctrlKey, metaKey, altKey, shiftKey }) {
  const control = /** @type {Element} */ (target);
  const isPlain = !(ctrlKey || metaKey || altKey || shiftKey);
  if (control.matches("button, summary")) return isPlain && [" ", "Enter"].includes(key);
  if (!control.matches("select, input:not([type=range])") || key === "Escape") return false;
  return key === "Enter" ? isPlain : !((ctrlKey || metaKey) && key.toLowerCase() === "s");
}

/**
 * Keep from JupyterLab the keys that a view or its controls use, and leave it all the others.
 * Escape, unless the view uses it, gives the focus back to the notebook's cell or to the page.
 * @param {HTMLElement} root
 * @param {(event: KeyboardEvent) => boolean} onKey Returns whether it handled the key.
 */
export function withOwnKeys(root, onKey = () => false) {
  root.addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (isForControl(event)) event.stopPropagation();
    else if (isShortcut) return;
    else if (!target.matches("select, input:not([type=range])") && onKey(event)) {
      event.preventDefault();
      event.stopPropagation();
    } else if (root.closest(".ha-answered") && EXPLORER_KEYS.test(event.key)) {
      event.stopPropagation();
    } else if (event.key === "Escape") {
      target.blur();
      /** @type {HTMLElement | null} */ (root.closest(".jp-Cell"))?.focus({ preventScroll: true });
    }
  });
  return root;
}

/**
 * Create the outermost element of a view, which receives its keyboard shortcuts.
 * @param {string} className
 * @param {string} label The name that screen readers announce.
 * @param {(event: KeyboardEvent) => boolean} onKey Returns whether it handled the key.
 */
export function keyboardRoot(className, label, onKey) {
  const attributes = { class: `ha ${className}`, tabindex: 0, role: "group", "aria-label": label };
  const root = withOwnKeys(html("div", attributes), onKey);
  root.addEventListener("click", (event) => {
    // After a click by mouse, the space bar should play rather than press that button again.
    const target = /** @type {Element} */ (event.target);
    const byMouse = event.detail > 0 && !target.closest("select, input");
    if (byMouse) root.focus({ preventScroll: true });
  });
  return root;
}
