// The alignment as two rows of symbols, and the entry point of its widget.
//
// The user picks a symbol in each row. Python then links or unlinks them, and sends new columns.
import { button, clamp, fill, html, keyboardRoot } from "./dom.js";

/** @import { EditorState, WidgetModel } from "./types.js" */
/** @typedef {{ side: number, at: number }} Spot A symbol of the source (side 0) or the target. */

const SIDES = /** @type {const} */ (["source", "target"]);
const HELP =
  "Click a symbol in each row to link or unlink them. Keys: arrows move, Enter picks, " +
  "Shift with ← or → moves a link, Delete unlinks.";

class Editor {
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
    /** @type {(side: number, at: number | null) => HTMLElement} */
    const cell = (side, at) => {
      if (at == null) return html("span", { class: "ha-gap" }, "–");
      const label = alignment[SIDES[side]][at];
      /** @param {Spot | null} spot */
      const isHere = (spot) => spot?.side === side && spot.at === at;
      return button(label, () => this.#pick({ side, at }), {
        class: "ha-symbol",
        onfocus: () => (this.cursor = { side, at }),
        tabindex: isHere(this.cursor) ? 0 : -1,
        "aria-label": `${SIDES[side]} symbol ${at + 1}: ${label}`,
        "aria-pressed": isHere(this.picked),
      });
    };
    const columns = alignment.columns.map(([s, t]) =>
      html("div", { class: s != null && t != null ? "ha-linked" : null }, cell(0, s), cell(1, t)),
    );
    fill(
      this.element,
      html("div", { class: "ha-columns" }, columns),
      html(
        "div",
        { class: "ha-beside" },
        html("b", { role: "status" }, alignment.note),
        alignment.isEdited && button("Reset", () => this.model.send({})),
        html("p", { class: "ha-hint" }, HELP),
      ),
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
    // Draw after the click has bubbled to the root, which would take the focus from the symbol.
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
      (others) => others.find((other) => other != null),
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
}

/** @param {{ model: WidgetModel<EditorState>, el: HTMLElement }} context */
function render({ model, el }) {
  const editor = new Editor(model);
  el.append(editor.element);
  model.on("change:alignment", () => {
    editor.picked = null;
    editor.draw();
  });
  editor.draw();
}

export default { render };
