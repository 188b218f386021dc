// The sliders that change a hand-set policy.
import { button, html, range, sumOf } from "./dom.js";
import { ACTIONS, inActionColour } from "./labels.js";

const STEPS = 100;

/**
 * Give one action a new probability. If the five would then sum to more than 1, the others shrink
 * in proportion, to whole hundredths, so that each readout is the very number that is used.
 * @param {number[]} policy
 * @param {number} moved
 * @param {number} value
 */
function withProbability(policy, moved, value) {
  const others = policy.map((probability, action) => (action === moved ? 0 : probability));
  let shares = others;
  if (sumOf(others) + value > 1 + 1e-9) {
    const room = Math.round(STEPS * (1 - value));
    const exact = others.map((probability) => (room * probability) / sumOf(others));
    const steps = exact.map(Math.floor);
    // The hundredths that rounding down has left over go to those who lost most by it.
    const byLoss = range(policy.length).sort((a, b) => (exact[b] % 1) - (exact[a] % 1));
    for (const action of byLoss.slice(0, room - sumOf(steps))) steps[action]++;
    shares = steps.map((count) => count / STEPS);
  }
  return shares.map((probability, action) => (action === moved ? value : probability));
}

/**
 * Format a probability with two decimals, or with more if it has more.
 * @param {number} probability
 */
function readout(probability) {
  const short = probability.toFixed(2);
  return Number(short) === probability ? short : String(Number(probability.toPrecision(4)));
}

/**
 * Create a slider for the probability of each action, and a button that resets them all.
 * @param {number[]} first The policy to which Reset returns.
 * @param {(policy: number[]) => void} change Called after each move, and must then call `show`.
 */
export function policySliders(first, change) {
  let shown = first;
  // Each move starts from the policy as it was when that slider was first touched, so moving the
  // slider back restores the others.
  let origin = { action: -1, policy: first };
  /** @param {number} action */
  const move = (action) => {
    if (origin.action !== action) origin = { action, policy: shown };
    change(withProbability(origin.policy, action, inputs[action].valueAsNumber));
  };
  const reset = () => {
    origin = { action: -1, policy: first };
    change(first);
  };
  const inputs = ACTIONS.map(({ name }, action) => {
    const oninput = () => move(action);
    return html("input", { type: "range", max: 1, step: 1 / STEPS, "aria-label": name, oninput });
  });
  const outputs = ACTIONS.map(() => html("output"));
  const sliders = ACTIONS.map(({ name }, action) =>
    html(
      "div",
      { class: `ha-a${action}` },
      inActionColour(action, name),
      outputs[action],
      inputs[action],
    ),
  );
  return {
    element: html("div", { class: "ha-sliders" }, sliders, button("Reset", reset)),
    /** @param {number[]} policy */
    show(policy) {
      shown = policy;
      policy.forEach((probability, action) => {
        inputs[action].value = String(probability);
        outputs[action].textContent = readout(probability);
      });
    },
  };
}
