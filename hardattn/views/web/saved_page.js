// Stands in for the kernel in a saved file: the same renderer runs on answers computed beforehand.
import { html } from "./dom.js";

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
export function savedExplorer({ state, traces, shown }, el) {
  const open = (rank) =>
    model.change({ trace: traces[shown][1][rank], selection: null, constraints: [] });
  const model = new SavedModel({ ...state, trace: traces[shown][1][0] }, ({ choose }) =>
    open(choose + 1),
  );
  const onchange = ({ target }) => {
    shown = target.selectedIndex;
    open(0);
  };
  const options = traces.map(([name], index) =>
    html("option", { selected: index === shown }, name),
  );
  const reset = html(
    "button",
    { type: "button", onclick: () => open(0) },
    "Back to the saved pair",
  );
  const choice =
    traces.length > 1 && html("label", null, "Model ", html("select", { onchange }, options));
  if (choice || traces[0][1].length > 1)
    el.append(html("div", { class: "ha ha-saved" }, choice, reset));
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
