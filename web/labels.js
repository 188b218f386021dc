// Formats actions, symbols and numbers in the same way for every view.
import { html } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** The actions, in the order of Python's `Action`. `down` and `across` are added to i and to j. */
export const ACTIONS = [
  { name: "Delete", letter: "D", arrow: "↓", down: 1, across: 0 },
  { name: "CopyShift", letter: "CS", arrow: "↘", down: 1, across: 1 },
  { name: "Substitution", letter: "S", arrow: "↘", down: 1, across: 1 },
  { name: "Copy", letter: "C", arrow: "→", down: 0, across: 1 },
  { name: "Insertion", letter: "I", arrow: "→", down: 0, across: 1 },
];
export const [DELETE, COPY_SHIFT, SUBSTITUTION, COPY, INSERTION] = ACTIONS.keys();

const SMALLEST_DECIMAL = 0.0009995; // This rounds to 0.001. A smaller number gets an exponent.

/**
 * Format a log-probability as a probability, even one that is too small for a float.
 * @param {number | null} logProb Null stands for −∞.
 * @param {number} digits The number of significant digits.
 */
export function probability(logProb, digits = 3) {
  if (logProb === -Infinity || logProb === null) return "0";
  if (logProb > Math.log(SMALLEST_DECIMAL))
    return String(Number(Math.exp(logProb).toPrecision(digits)));
  const exponent = Math.floor(logProb / Math.LN10);
  const [mantissa, carry] = (10 ** (logProb / Math.LN10 - exponent))
    .toExponential(digits - 1)
    .split("e");
  return `${mantissa}e${exponent + Number(carry)}`;
}

/**
 * Format a share as a percentage. A share that is only near 0 or 1 is not shown as 0% or 100%.
 * @param {number} share
 */
export function percent(share) {
  if (share > 1 - 1e-9) return "100%";
  if (share > 0.9995) return ">99.9%";
  if (share === 0) return "0%";
  return share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

/**
 * Format a confidence, which is too rough an estimate for decimals, and is never certain.
 * @param {number} chance
 */
export const wholePercent = (chance) => `${Math.min(99, Math.round(100 * chance))}%`;

/**
 * Format a count with its noun, as in "1 path" or "1,200 paths".
 * @param {number} count
 * @param {string} noun
 */
export function countWithNoun(count, noun) {
  const number =
    count < 1e12 ? count.toLocaleString("en") : count.toExponential(1).replace("+", "");
  return `${Number.isFinite(count) ? number : "over 1e308"} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Count the characters of a label that take up room, which combining marks do not.
 * @param {string} text
 */
export const visibleLength = (text) => Math.max(1, [...text.replace(/\p{M}/gu, "")].length);

/**
 * Show a user's text, isolated so that a right-to-left script cannot reorder its neighbours.
 * @param {string} text
 */
export const symbol = (text) => html("bdi", { class: "ha-symbol" }, text);

const RIGHT_TO_LEFT_RUN =
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]+/gu;

/**
 * Isolate each right-to-left word in a list, an edit or a message, so that the whole still reads
 * from left to right. Otherwise a→b would appear as b→a in Arabic or Hebrew letters.
 * @param {string} text
 */
export const inOrder = (text) => text.replace(RIGHT_TO_LEFT_RUN, "\u2068$&\u2069");

/**
 * Show an edit such as a→b.
 * @param {string} edit
 */
export const editLabel = (edit) => html("bdi", { class: "ha-symbol", dir: "ltr" }, inOrder(edit));

/**
 * Show text in an action's colour.
 * @type {(action: number, ...text: Child[]) => HTMLElement}
 */
export const inActionColour = (action, ...text) =>
  html("span", { class: `ha-ink ha-a${action}` }, text);
/**
 * Show a number in bold, with a name by which tests can find it, and perhaps its unrounded log.
 * @type {(name: string, text: string, log?: number) => HTMLElement}
 */
export const figure = (name, text, log) =>
  html("b", { "data-figure": name, "data-log": log }, text);

/**
 * Show the message that stands in place of a result.
 * @param {string} message
 */
export const errorMessage = (message) =>
  html("p", { class: "ha-error", role: "alert" }, inOrder(message));

/**
 * Show an action's name in its colour, followed by the symbol that it writes.
 * @param {number} action
 * @param {string | null} [written]
 */
export function actionLabel(action, written) {
  return html(
    "span",
    { class: "ha-action" },
    inActionColour(action, `${ACTIONS[action].arrow} ${ACTIONS[action].name}`),
    action !== DELETE && written != null && [" ", symbol(written)],
  );
}

/**
 * Draw a small horizontal bar.
 * @param {number} share The part of the bar to fill, from 0 to 1.
 * @param {number} [action] The action whose colour to use.
 */
export function bar(share, action) {
  const colour = action == null ? "" : `ha-a${action}`;
  const width = `width:${(100 * Math.min(1, share)).toFixed(1)}%`;
  return html("span", { class: `ha-bar ${colour}` }, html("span", { style: width }));
}

/** Show the arrow, letter and name of every action. */
export function legend() {
  const entries = ACTIONS.map(({ arrow, name, letter }, action) =>
    html("span", null, inActionColour(action, `${arrow} ${letter}`), ` ${name}`),
  );
  return html("div", { class: "ha-legend" }, entries);
}
