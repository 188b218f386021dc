// Built by "make bundle". Edit the modules in web/.

// dom.js
var EXPLORER_KEYS = /^([1-6abpq]|Arrow.*|Page.*|Home|End)$/;
function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") {
      element.addEventListener(
        name.slice("on".length),
        /** @type {EventListener} */
        value
      );
    } else if (typeof value === "boolean" && !name.startsWith("aria-")) {
      element.toggleAttribute(name, value);
    } else if (value != null) element.setAttribute(name, String(value));
  }
  return element;
}
var controlsIn = (element) => [...element.querySelectorAll("button:enabled, [tabindex='0']")].filter(
  (control) => control instanceof HTMLElement
);
function fill(element, ...children) {
  const focused = element.isConnected ? controlsIn(element).findIndex((control) => control === document.activeElement) : -1;
  const fragment = document.createDocumentFragment();
  const add = (child) => {
    if (Array.isArray(child)) child.forEach(add);
    else if (typeof child === "number") fragment.append(String(child));
    else if (child) fragment.append(child);
  };
  add(children);
  element.replaceChildren(fragment);
  if (focused >= 0) {
    const heir = controlsIn(element).slice(0, focused + 1).pop() ?? element.closest("[tabindex]");
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  }
  return element;
}
function html(tag, attributes, ...children) {
  return fill(withAttributes(document.createElement(tag), attributes), children);
}
function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}
var clamp = (value, low, high) => Math.max(low, Math.min(high, value));
function isForControl({ target, key, ctrlKey, metaKey, altKey, shiftKey }) {
  const control = (
    /** @type {Element} */
    target
  );
  const isPlain = !(ctrlKey || metaKey || altKey || shiftKey);
  if (control.matches("button, summary")) return isPlain && [" ", "Enter"].includes(key);
  if (!control.matches("select, input:not([type=range])") || key === "Escape") return false;
  return key === "Enter" ? isPlain : !((ctrlKey || metaKey) && key.toLowerCase() === "s");
}
function withOwnKeys(root, onKey = () => false) {
  root.addEventListener("keydown", (event) => {
    const target = (
      /** @type {HTMLElement} */
      event.target
    );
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
      root.closest(".jp-Cell")?.focus({ preventScroll: true });
    }
  });
  return root;
}
function keyboardRoot(className, label, onKey) {
  const attributes = { class: `ha ${className}`, tabindex: 0, role: "group", "aria-label": label };
  const root = withOwnKeys(html("div", attributes), onKey);
  root.addEventListener("click", (event) => {
    const target = (
      /** @type {Element} */
      event.target
    );
    const byMouse = event.detail > 0 && !target.closest("select, input");
    if (byMouse) root.focus({ preventScroll: true });
  });
  return root;
}

// editor.js
var SIDES = (
  /** @type {const} */
  ["source", "target"]
);
var HELP = "Click a symbol in each row to link or unlink them. Keys: arrows move, Enter picks, Shift with \u2190 or \u2192 moves a link, Delete unlinks.";
var Editor = class {
  /** @type {Spot | null} */
  picked = null;
  /** @type {Spot} The symbol that has the keyboard's focus, or had it last. */
  cursor = { side: 0, at: 0 };
  /** @param {WidgetModel<EditorState>} model */
  constructor(model) {
    this.model = model;
    this.element = keyboardRoot("ha-editor", "Alignment", (event) => this.#press(event));
  }
  /** @param {boolean} takesFocus Whether the symbol at the cursor gets the keyboard's focus. */
  draw(takesFocus = this.element.contains(document.activeElement)) {
    const alignment = this.model.get("alignment");
    this.element.hidden = !alignment;
    if (!alignment) return;
    const last = alignment[SIDES[this.cursor.side]].length - 1;
    this.cursor = { ...this.cursor, at: clamp(this.cursor.at, 0, last) };
    const cell = (side, at) => {
      if (at == null) return html("span", { class: "ha-gap" }, "\u2013");
      const label = alignment[SIDES[side]][at];
      const isHere = (spot) => spot?.side === side && spot.at === at;
      return button(label, () => this.#pick({ side, at }), {
        class: "ha-symbol",
        onfocus: () => this.cursor = { side, at },
        tabindex: isHere(this.cursor) ? 0 : -1,
        "aria-label": `${SIDES[side]} symbol ${at + 1}: ${label}`,
        "aria-pressed": isHere(this.picked)
      });
    };
    const columns = alignment.columns.map(
      ([s, t]) => html("div", { class: s != null && t != null ? "ha-linked" : null }, cell(0, s), cell(1, t))
    );
    fill(
      this.element,
      html("div", { class: "ha-columns" }, columns),
      html(
        "div",
        { class: "ha-beside" },
        html("b", { role: "status" }, alignment.note),
        alignment.isEdited && button("Reset", () => this.model.send({})),
        html("p", { class: "ha-hint" }, HELP)
      )
    );
    const focused = this.element.querySelector('button[tabindex="0"]');
    if (takesFocus && focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  }
  /**
   * Ask Python to link or unlink a symbol and one of the other row.
   * @param {Spot} spot
   * @param {number} other
   */
  #toggle({ side, at }, other) {
    this.picked = null;
    this.model.send({ toggle: side ? [other, at] : [at, other] });
  }
  /** @param {Spot} spot */
  #pick(spot) {
    const { picked } = this;
    this.cursor = spot;
    if (picked && picked.side !== spot.side) this.#toggle(spot, picked.at);
    else this.picked = picked?.at === spot.at ? null : spot;
    requestAnimationFrame(() => this.draw(true));
  }
  /**
   * Handle a key, and return whether it is one that the editor uses.
   * @param {KeyboardEvent} event
   */
  #press({ key, shiftKey }) {
    const alignment = this.model.get("alignment");
    if (!alignment) return false;
    const { side, at } = this.cursor;
    const column = alignment.columns.findIndex((each) => each[side] === at);
    const partner = alignment.columns[column]?.[1 - side];
    const across = alignment.columns.map((each) => each[1 - side]);
    const [left, right] = [across.slice(0, column).reverse(), across.slice(column + 1)].map(
      (others) => others.find((other) => other != null)
    );
    if (key === "ArrowLeft" || key === "ArrowRight") {
      const neighbour = key === "ArrowLeft" ? left : right;
      if (!shiftKey) this.cursor = { side, at: at + (key === "ArrowLeft" ? -1 : 1) };
      else if (neighbour != null) this.#toggle(this.cursor, neighbour);
    } else if (key === "ArrowUp" || key === "ArrowDown") {
      this.cursor = { side: 1 - side, at: partner ?? left ?? right ?? 0 };
    } else if (key === "Delete" || key === "Backspace") {
      if (partner != null) this.#toggle(this.cursor, partner);
    } else if (key === "Escape" && this.picked) this.picked = null;
    else return false;
    this.draw(true);
    return true;
  }
};
function render({ model, el }) {
  const editor = new Editor(model);
  el.append(editor.element);
  model.on("change:alignment", () => {
    editor.picked = null;
    editor.draw();
  });
  editor.draw();
}
var editor_default = { render };
export {
  editor_default as default
};
