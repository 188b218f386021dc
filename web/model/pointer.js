// The pointer, with which an Insertion can write any source symbol, as in models/pointer.py.

/** @import { Vector } from "./layers.js" */

const [FARTHEST, GREATEST_LEAD, LONGEST_MATCH] = [5, 10, 3];

/**
 * Return the id of the embedding of j − i.
 * @type {(i: number, j: number) => number}
 */
export const leadId = (i, j) =>
  GREATEST_LEAD + Math.max(-GREATEST_LEAD, Math.min(j - i, GREATEST_LEAD));

/**
 * Count, for each source position, how many of the last symbols written stand just before it.
 * @param {number[]} matches (m+2,). The counts before `symbol` was written.
 * @param {string[]} source
 * @param {string} symbol
 */
export const matchesAfter = (matches, source, symbol) =>
  matches.map((_, k) => (source[k - 2] === symbol ? matches[k - 1] + 1 : 0));

/**
 * Return the logit of pointing at each source position. SOS and EOS get −∞.
 * @param {Vector} weights The output of the pointer's layer.
 * @param {number} i The source position that is being read.
 * @param {number[]} matches (m+2,).
 */
export function pointerLogits(weights, i, matches) {
  const byMatch = weights.subarray(2 * FARTHEST + 1);
  const [ifFirst, ifLast, ifLongest] = byMatch.subarray(LONGEST_MATCH + 1);
  const [longest, last] = [Math.max(...matches), matches.length - 2];
  return matches.map((match, k) =>
    k < 1 || k > last
      ? -Infinity
      : weights[FARTHEST + Math.max(-FARTHEST, Math.min(k - i, FARTHEST))] +
        byMatch[Math.min(match, LONGEST_MATCH)] +
        (k === 1 ? ifFirst : 0) +
        (k === last ? ifLast : 0) +
        (match > 0 && match === longest ? ifLongest : 0),
  );
}
