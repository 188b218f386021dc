// Stands in for the kernel in a saved file: the same renderer runs on answers computed beforehand.
import { button, html } from "./dom.js";
import { policySliders } from "./saved_sliders.js";

const NEEDS_KERNEL = "This is a saved copy. To type another word, run the notebook.";

class SavedModel {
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

/** `traces` holds, for each model, the pair as it was asked and then the n-best list. */
export function savedExplorer({ state, traces, shown, policy }, el) {
  const asked = () => traces[shown][1][0];
  const open = (rank) => {
    // A hypothesis that is the pair as it was asked is not saved twice.
    const trace = traces[shown][1][rank] ?? asked();
    const isSamePair = trace.target === model.get("trace").target;
    reset.hidden = trace === asked();
    model.change(isSamePair ? { trace } : { trace, selection: null, constraints: [] });
  };
  const model = new SavedModel({ ...state, trace: asked() }, ({ choose }) => open(choose + 1));
  const onchange = ({ target }) => {
    shown = target.selectedIndex;
    open(0);
  };
  const options = traces.map(([name], index) =>
    html("option", { selected: index === shown }, name),
  );
  const reset = button("Back to the saved pair", () => open(0), { hidden: true });
  const controls = [
    traces.length > 1 && html("label", null, "Model ", html("select", { onchange }, options)),
    policy && policySliders(policy, (lattice) => model.set("trace", { ...asked(), lattice })),
    asked().decode !== null && [reset, html("span", { class: "ha-hint" }, NEEDS_KERNEL)],
  ];
  if (controls.some(Boolean)) el.append(html("div", { class: "ha ha-saved" }, controls));
  return model;
}

/** `details` holds the opened form of each row, as far as the file had room. */
export function savedBrowser({ state, details }) {
  const model = new SavedModel(state);
  const missing = {
    error: "This file had no room for this row’s lattices. Open it in the notebook.",
  };
  model.on("change:_opened", () => {
    const opened = model.get("_opened");
    model.set("_detail", opened && { ...(details[opened.side][opened.row] ?? missing), ...opened });
  });
  return model;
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
