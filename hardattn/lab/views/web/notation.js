// How actions, symbols and numbers are written. The order of actions is that of `Action`.
import { html } from "./dom.js";

export const ACTIONS = [
  { name: "Delete", letter: "D", arrow: "↓", down: 1, across: 0 },
  { name: "CopyShift", letter: "CS", arrow: "↘", down: 1, across: 1 },
  { name: "Substitution", letter: "S", arrow: "↘", down: 1, across: 1 },
  { name: "Copy", letter: "C", arrow: "→", down: 0, across: 1 },
  { name: "Insertion", letter: "I", arrow: "→", down: 0, across: 1 },
];
export const [DELETE, COPY_SHIFT, SUBSTITUTION, COPY, INSERTION] = ACTIONS.keys();

/** Three digits, also for probabilities too small for a float. JSON's null stands for log 0. */
export function probability(logProb, digits = 3) {
  if (logProb === -Infinity || logProb === null) return "0";
  if (logProb > Math.log(1e-3)) return String(Number(Math.exp(logProb).toPrecision(digits)));
  const exponent = Math.floor(logProb / Math.LN10);
  const [mantissa, carry] = (10 ** (logProb / Math.LN10 - exponent))
    .toExponential(digits - 1)
    .split("e");
  return `${mantissa}e${exponent + Number(carry)}`;
}

/** Never rounds a possibility to 0% or a doubt to 100%. */
export function percent(share) {
  if (share > 1 - 1e-9) return "100%";
  if (share > 0.9995) return ">99.9%";
  if (share === 0) return "0%";
  return share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

export function counted(count, noun) {
  const number =
    count < 1e12 ? count.toLocaleString("en") : count.toExponential(1).replace("+", "");
  return `${Number.isFinite(count) ? number : "over 1e308"} ${noun}${count === 1 ? "" : "s"}`;
}

/** How many letters wide a label is: combining marks take no room. */
export const letters = (text) => Math.max(1, [...text.replace(/\p{M}/gu, "")].length);

export const symbol = (text) => html("bdi", { class: "ha-symbol" }, text);
export const tinted = (action, ...text) => html("span", { class: `ha-ink ha-a${action}` }, text);
export const figure = (name, text) => html("b", { "data-figure": name }, text);

/** An action's name in its colour, with the symbol that it writes. */
export function actionLabel(action, written) {
  return html(
    "span",
    { class: "ha-action" },
    tinted(action, `${ACTIONS[action].arrow} ${ACTIONS[action].name}`),
    action !== DELETE && written != null && [" ", symbol(written)],
  );
}

export function bar(share, action) {
  const colour = action == null ? "" : `ha-a${action}`;
  const width = `width:${(100 * Math.min(1, share)).toFixed(1)}%`;
  return html("span", { class: `ha-bar ${colour}` }, html("span", { style: width }));
}

export function legend() {
  const entry = ({ arrow, name, letter }, action) =>
    html("span", null, tinted(action, `${arrow} ${letter}`), ` ${name}`);
  return html("div", { class: "ha-legend" }, ACTIONS.map(entry));
}
