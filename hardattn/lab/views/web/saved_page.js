// Runs a view in a saved page. The view is drawn by the same code as in a notebook, but its data
// was computed beforehand and stored in the page.

import { required } from "./dom.js";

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
 * @template Saved, State
 * @param {"explorer" | "browser"} view
 * @param {(saved: Saved, el: HTMLElement) => WidgetModel<State>} modelOf
 * @param {(context: { model: WidgetModel<State>, el: HTMLElement }) => unknown} render
 */
export function drawSaved(view, modelOf, render) {
  for (const data of document.querySelectorAll(`script[data-view="${view}"]`)) {
    const el = required(data.parentElement);
    el.replaceChildren();
    render({ model: modelOf(JSON.parse(data.textContent), el), el });
    // Only a view that has the page to itself takes the focus. In a report, the space bar and the
    // arrow keys must keep scrolling the page until the reader clicks a view.
    if (el.matches(".ha-page") && el.lastChild instanceof HTMLElement) {
      el.lastChild.focus({ preventScroll: true });
    }
  }
}
