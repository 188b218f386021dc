// Runs a view in a saved page. The view is drawn by the same code as in a notebook, but the page
// itself answers in the kernel's place.

/** @import { WidgetModel } from "./types.js" */

/**
 * Replaces anywidget's model where there is no kernel.
 * @template {object} State
 * @implements {WidgetModel<State>}
 */
export class SavedModel {
  /** @type {[event: string, listener: () => void][]} */
  listeners = [];

  /**
   * @param {State} state
   * @param {WidgetModel<State>["send"]} onMessage Answers the messages meant for Python.
   */
  constructor(state, onMessage = () => {}) {
    this.state = state;
    this.send = onMessage;
  }

  /**
   * @template {keyof State} Name
   * @param {Name} name
   */
  get(name) {
    return this.state[name];
  }

  /**
   * @template {keyof State} Name
   * @param {Name} name
   * @param {State[Name]} value
   */
  set(name, value) {
    /** @type {Partial<State>} */
    const values = {};
    values[name] = value;
    this.change(values);
  }

  /**
   * Set several values, and only then call their listeners.
   * @param {Partial<State>} values
   */
  change(values) {
    Object.assign(this.state, values);
    for (const [event, listener] of this.listeners) {
      if (event.replace("change:", "") in values) listener();
    }
  }

  /**
   * @param {string} event
   * @param {() => void} listener
   */
  on(event, listener) {
    this.listeners.push([event, listener]);
  }

  /** Do nothing, because there is no kernel to send the changes to. */
  save_changes() {}
}

/**
 * Draw every saved view of one kind, each in place of the still picture next to its data.
 * @template Saved
 * @param {"explorer" | "browser"} view
 * @param {(saved: Saved, el: HTMLElement, place: number) => void} draw
 */
export function drawSaved(view, draw) {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const followTheme = () => document.body.classList.toggle("ha-dark-theme", dark.matches);
  dark.addEventListener("change", followTheme);
  followTheme();
  document.querySelectorAll(".ha-saved").forEach((el, place) => {
    const data = el.querySelector(`script[data-view="${view}"]`);
    if (!data || !(el instanceof HTMLElement)) return;
    el.replaceChildren();
    draw(JSON.parse(data.textContent), el, place);
    // Only a view that has the page to itself takes the focus. In a report, the space bar and the
    // arrow keys must keep scrolling the page until the reader clicks a view.
    if (el.closest(".ha-page") && el.lastChild instanceof HTMLElement) {
      el.lastChild.focus({ preventScroll: true });
    }
  });
}
