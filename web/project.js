// Tells a view when its project may have been changed in another notebook.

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
