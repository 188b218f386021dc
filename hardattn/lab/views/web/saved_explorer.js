// The entry point that draws the explorers of a saved page, where there is no kernel to ask.
import { button, html } from "./dom.js";
import explorer from "./explorer.js";
import { SavedModel, drawSaved } from "./saved_page.js";
import { policySliders } from "./saved_sliders.js";

/** @import { ExplorerState, SavedExplorer } from "./types.js" */

const NEEDS_KERNEL = "This is a saved copy. To type another word, run the notebook.";

/**
 * Return a model that answers from the saved traces, and add controls that choose among them.
 * @param {SavedExplorer} saved
 * @param {HTMLElement} el
 */
function savedExplorer({ state, traces, shown, policy }, el) {
  const savedPair = () => traces[shown][1][0];
  /** @param {ExplorerState["trace"]} trace */
  const targetOf = (trace) => ("error" in trace ? null : trace.target);
  /** @param {number} index 0 for the saved pair, or 1 plus the rank of an n-best entry. */
  const open = (index) => {
    // An n-best entry is null if it is the saved pair, so that its trace is not stored twice.
    const trace = traces[shown][1][index] ?? savedPair();
    const isSamePair = targetOf(trace) === targetOf(model.get("trace"));
    reset.hidden = trace === savedPair();
    model.change(isSamePair ? { trace } : { trace, selection: null, constraints: [] });
  };
  const first = savedPair();
  /** @type {SavedModel<ExplorerState>} */
  const model = new SavedModel({ ...state, trace: first }, ({ choose }) => open(choose + 1));
  const onchange = () => {
    shown = modelMenu.selectedIndex;
    open(0);
  };
  const options = traces.map(([name], index) =>
    html("option", { selected: index === shown }, name),
  );
  const modelMenu = html("select", { onchange }, options);
  const reset = button("Back to the saved pair", () => open(0), { hidden: true });
  const controls = [
    traces.length > 1 && html("label", null, "Model ", modelMenu),
    policy && policySliders(policy, (lattice) => model.set("trace", { ...savedPair(), lattice })),
    ("error" in first || first.decode !== null) && [
      reset,
      html("span", { class: "ha-hint" }, NEEDS_KERNEL),
    ],
  ];
  if (controls.some(Boolean)) el.append(html("div", { class: "ha ha-saved" }, controls));
  return model;
}

drawSaved("explorer", savedExplorer, explorer.render);
