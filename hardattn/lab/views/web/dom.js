// Building elements. Strings always become text nodes, so a user's symbols are never markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true && !name.startsWith("aria-")) element.setAttribute(name, "");
    else if (value != null && (value !== false || name.startsWith("aria-"))) {
      element.setAttribute(name, value);
    }
  }
  return fill(element, children);
}

/** Replace what `element` holds. Arrays are flattened; null and false are left out. */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) fragment.append(child);
  }
  element.replaceChildren(fragment);
  return element;
}

export function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

/** `rows` holds finished rows or arrays of cells. Columns from `numbersFrom` on align right. */
export function table(heading, rows, numbersFrom = 1) {
  const cells = (tag, row) =>
    row.map((cell, n) => html(tag, { class: n >= numbersFrom ? "ha-number" : null }, cell));
  const line = (row) => html("tr", row.attributes, cells("td", row.cells ?? row));
  return html(
    "table",
    { class: "ha-table" },
    html("thead", null, html("tr", null, cells("th", heading))),
    html("tbody", null, rows.map(line)),
  );
}

export const paragraph = (...children) => html("p", null, children);
export const hint = (...children) => html("p", { class: "ha-hint" }, children);
export const range = (length) => Array.from({ length }, (_, index) => index);
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
export const sumOf = (values) => values.reduce((total, value) => total + value, 0);

/** The outermost element of a view: it takes the keyboard, and keeps it when parts are redrawn. */
export function keyboardRoot(className, label, onKey) {
  const root = html("div", {
    class: `ha ${className}`,
    tabindex: 0,
    role: "group",
    "aria-label": label,
    "data-lm-suppress-shortcuts": "true", // or JupyterLab would move between cells
  });
  root.addEventListener("keydown", (event) => {
    const typing = event.target.matches("select, input:not([type=range])");
    const pressing = event.target.matches("button, summary") && [" ", "Enter"].includes(event.key);
    if (typing || pressing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (onKey(event)) {
      event.preventDefault();
      event.stopPropagation();
    }
  });
  root.addEventListener("click", (event) => {
    const byMouse = event.detail > 0 && !event.target.closest("select, input");
    if (byMouse || !event.target.isConnected) root.focus({ preventScroll: true });
  });
  return root;
}
