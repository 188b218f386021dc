// Stands in for the kernel in a saved file: the same renderer runs on answers computed beforehand.

export class SavedModel {
  listeners = [];

  constructor(state, onMessage) {
    Object.assign(this, { state, send: onMessage });
  }

  get(name) {
    return this.state[name];
  }

  set(name, value) {
    this.change({ [name]: value });
  }

  change(values) {
    Object.assign(this.state, values);
    for (const [event, listener] of this.listeners) {
      if (event.replace("change:", "") in values) listener();
    }
  }

  on(event, listener) {
    this.listeners.push([event, listener]);
  }

  save_changes() {}
}

/** Draw every saved `view` of the page, each in place of the still picture beside its data. */
export function drawSaved(view, modelOf, render) {
  for (const data of document.querySelectorAll(`script[data-view="${view}"]`)) {
    const el = data.parentElement;
    el.replaceChildren();
    render({ model: modelOf(JSON.parse(data.textContent), el), el });
    // Among prose, the space bar and the arrow keys must go on scrolling until a view is clicked.
    if (el.matches(".ha-page")) el.lastChild.focus({ preventScroll: true });
  }
}
