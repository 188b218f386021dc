// The sliders of hand-set probabilities, for a page that has no kernel behind it.
import { html, sumOf } from "./dom.js";
import { unpack } from "./lattice.js";
import { ACTIONS, tinted } from "./notation.js";

/** `allowed` is the lattice in which no action is set to 0. `show` gets it with new weights. */
export function policySliders({ chances, allowed }, show) {
  const logPolicy = unpack(allowed.logPolicy);
  const label = () =>
    chances.forEach((chance, action) => {
      inputs[action].value = chance;
      outputs[action].textContent = chance.toFixed(2);
    });
  const move = (moved, chance) => {
    // The others give way, so that the five never sum to more than 1.
    const others = sumOf(chances) - chances[moved];
    const shrink = others > 1 - chance ? (1 - chance) / others : 1;
    chances = chances.map((before, action) => (action === moved ? chance : before * shrink));
    label();
    const values = Float64Array.from(logPolicy, (weight, arc) =>
      weight > -Infinity ? Math.log(chances[arc % 5]) : weight,
    );
    show({ ...allowed, logPolicy: { values } });
  };
  const inputs = ACTIONS.map(({ name }, action) => {
    const oninput = ({ target }) => move(action, Number(target.value));
    return html("input", { type: "range", max: 1, step: 0.01, "aria-label": name, oninput });
  });
  const outputs = ACTIONS.map(() => html("output"));
  label();
  const slider = ({ name }, action) =>
    html("label", { class: `ha-a${action}` }, tinted(action, name), outputs[action], inputs[action]);
  return html("div", { class: "ha-sliders" }, ACTIONS.map(slider));
}
