// Draws the explorers of a saved page, where there is no kernel to ask.
import { button, html } from "./dom.js";
import explorer from "./explorer.js";
import { SavedModel, drawSaved } from "./saved_page.js";
import { policySliders } from "./saved_sliders.js";

const NEEDS_KERNEL = "This is a saved copy. To type another word, run the notebook.";

/** `traces` holds, for each model, the pair as it was asked and then the n-best list. */
function savedExplorer({ state, traces, shown, policy }, el) {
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

drawSaved("explorer", savedExplorer, explorer.render);
