// The sliders with which the reader of a saved page changes a hand-set policy.
import { html, sumOf } from "./dom.js";
import { actionOf, unpack } from "./lattice.js";
import { ACTIONS, inActionColour } from "./notation.js";

/** @import { HandSetPolicy, LatticeData } from "./types.js" */

/**
 * Create a slider for the probability of each action.
 * @param {HandSetPolicy} policy
 * @param {(lattice: LatticeData) => void} show Called with the new lattice after each move.
 */
export function policySliders({ probabilities, allowed }, show) {
  const logPolicy = unpack(allowed.logPolicy);
  const updateSliders = () =>
    probabilities.forEach((probability, action) => {
      inputs[action].value = String(probability);
      outputs[action].textContent = probability.toFixed(2);
    });
  /** @param {number} moved The action whose slider was moved. */
  const move = (moved) => {
    const value = Number(inputs[moved].value);
    // Shrink the other probabilities if necessary, so that the five never sum to more than 1.
    const others = sumOf(probabilities) - probabilities[moved];
    const shrink = others > 1 - value ? (1 - value) / others : 1;
    probabilities = probabilities.map((before, action) =>
      action === moved ? value : before * shrink,
    );
    updateSliders();
    const values = Float64Array.from(logPolicy, (weight, arc) =>
      weight > -Infinity ? Math.log(probabilities[actionOf(arc)]) : weight,
    );
    show({ ...allowed, logPolicy: { values } });
  };
  const inputs = ACTIONS.map(({ name }, action) => {
    const oninput = () => move(action);
    return html("input", { type: "range", max: 1, step: 0.01, "aria-label": name, oninput });
  });
  const outputs = ACTIONS.map(() => html("output"));
  updateSliders();
  const sliders = ACTIONS.map(({ name }, action) =>
    html(
      "label",
      { class: `ha-a${action}` },
      inActionColour(action, name),
      outputs[action],
      inputs[action],
    ),
  );
  return html("div", { class: "ha-sliders" }, sliders);
}
