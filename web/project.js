// What the panels of a project share. Python holds all their state: each click sends it a command,
// and it sends back what to show.
import { html } from "./dom.js";

/** @import { CorrectionsState, WidgetModel } from "./types.js" */
/** @typedef {(command: string, ...values: (string | number | boolean)[]) => () => void} Send */

/**
 * Return a function that makes listeners, each of which sends Python one command.
 * @param {Pick<WidgetModel<object>, "send">} model
 * @returns {Send}
 */
export function sender(model) {
  return (command, ...values) => () => model.send({ command, values });
}

/**
 * Draw the outcome of the last command, or its progress.
 * @param {CorrectionsState["status"]} status
 */
export function statusLine({ text, isError, progress }) {
  const bar = progress != null && html("progress", { value: progress });
  return text && html("p", { class: isError ? "ha-error" : "ha-note" }, bar, text);
}

/**
 * Call `refresh` whenever the focus comes back to the notebook that holds `el`.
 * @param {HTMLElement} el
 * @param {() => void} refresh
 * @returns {() => void} A function that stops this.
 */
export function onReturn(el, refresh) {
  /** @type {Element | null} JupyterLab takes cells out of the page while they are out of sight. */
  let notebook = null;
  let isAway = false;
  /** @param {Event} event */
  const follow = ({ type, target }) => {
    notebook = el.closest(".jp-NotebookPanel") ?? notebook;
    const isHere = target instanceof Node ? Boolean(notebook?.contains(target)) : type === "focus";
    if (isHere && isAway) refresh();
    isAway = !isHere;
  };
  const events = ["focusin", "focus", "blur"];
  for (const name of events) window.addEventListener(name, follow);
  return () => events.forEach((name) => window.removeEventListener(name, follow));
}
