// Greedy decoding and beam search for one word, as in the library's search/ and lattice/prefix.py.
import { range } from "../dom.js";
import { logAdd } from "../lattice.js";
import { ACTIONS, COPY, COPY_SHIFT, DELETE } from "../labels.js";

/** @import { Decoder, Network } from "./network.js" */
/** @import { DecodeStep } from "../types.js" */

/**
 * A source that a network has read.
 * @typedef {object} Word
 * @property {Network} network
 * @property {string[]} source
 * @property {Decoder} start
 * @property {number} limit The most symbols that may be written.
 */

/**
 * The beginning of a target, with its column of the lattice.
 * @typedef {object} Prefix
 * @property {string[]} symbols
 * @property {Decoder} decoder
 * @property {Float64Array} alpha (m+3, slots). The log-probability of all paths into each state.
 */

const LISTED_CHOICES = 5;

/**
 * Always take the most probable action. At the length limit, delete the rest of the source.
 * @param {Word} word
 * @returns {DecodeStep[]}
 */
export function decodeGreedily({ network, source, start, limit }) {
  const steps = [];
  const columns = network.columnsFor(source);
  let [decoder, i, j, q, isCut] = [start, 0, 0, 0, false];
  while (i < source.length + 2) {
    const { probabilities } = decoder.policy(i, q);
    const choices = columns.map(({ action, symbol }, column) => ({
      action,
      symbol: action === COPY_SHIFT || action === COPY ? source[i - 1] : symbol,
      probability: probabilities[column],
    }));
    const top = choices
      .filter(({ probability }) => probability > 0)
      .sort((a, b) => b.probability - a.probability)
      .slice(0, LISTED_CHOICES);
    isCut ||= j === limit && top[0].action !== DELETE;
    const taken = isCut ? choices[DELETE] : top[0];
    steps.push({ i, j, q, ...taken, top });
    if (taken.symbol !== null) decoder = decoder.write(taken.symbol);
    const { down, across } = ACTIONS[taken.action];
    [i, j, q] = [i + down, j + across, down ? 0 : Math.min(q + 1, network.slots - 1)];
  }
  return steps;
}

/**
 * Complete a prefix's column by following the Deletes. Return each symbol that can come next, with
 * the log-probability that the target begins with the prefix and that symbol.
 * @param {Word} word
 * @param {Prefix} prefix
 */
function extensions({ network, source }, prefix) {
  const [slots, columns] = [network.slots, network.columnsFor(source)];
  const { alpha, decoder } = prefix;
  const scale = Math.max(...alpha);
  const byColumn = new Float64Array(columns.length);
  /** @type {Map<string, number>} */
  const masses = new Map();
  /** @type {(symbol: string, mass: number) => unknown} */
  const gain = (symbol, mass) => masses.set(symbol, (masses.get(symbol) ?? 0) + mass);
  for (let state = 0; state < alpha.length - slots; state++) {
    if (alpha[state] === -Infinity) continue;
    const i = Math.floor(state / slots);
    const { probabilities } = decoder.policy(i, state % slots);
    const [deleting, copyShifting, copying] = probabilities;
    const below = (i + 1) * slots;
    alpha[below] = logAdd(alpha[below], alpha[state] + Math.log(deleting));
    const here = Math.exp(alpha[state] - scale);
    if (copyShifting + copying > 0) gain(source[i - 1], here * (copyShifting + copying));
    for (let k = 0; k < byColumn.length; k++) byColumn[k] += here * probabilities[k];
  }
  columns.forEach(({ symbol }, column) => symbol !== null && gain(symbol, byColumn[column]));
  return [...masses].map(([symbol, mass]) => ({ prefix, symbol, mass: scale + Math.log(mass) }));
}

/**
 * Return the prefix that has written one more symbol.
 * @param {Word} word
 * @param {Prefix} prefix
 * @param {string} symbol
 * @returns {Prefix}
 */
function extend({ network, source }, { symbols, decoder, alpha }, symbol) {
  const { slots } = network;
  const next = new Float64Array(alpha.length).fill(-Infinity);
  const columns = network.columnsToward(symbol, source);
  for (let state = 0; state < alpha.length - slots; state++) {
    if (alpha[state] === -Infinity) continue;
    const [i, q] = [Math.floor(state / slots), state % slots];
    const { probabilities } = decoder.policy(i, q);
    columns.forEach((column, action) => {
      if (action === DELETE || column < 0) return;
      if ((action === COPY_SHIFT || action === COPY) && source[i - 1] !== symbol) return;
      const after = ACTIONS[action].down ? (i + 1) * slots : i * slots + Math.min(q + 1, slots - 1);
      next[after] = logAdd(next[after], alpha[state] + Math.log(probabilities[column]));
    });
  }
  return { symbols: [...symbols, symbol], decoder: decoder.write(symbol), alpha: next };
}

/**
 * Return the `count` most probable strings that a beam of `width` prefixes finds, best first.
 * @param {Word} word
 * @param {number} count
 * @param {number} width
 */
export function beamSearch(word, count, width) {
  const { slots } = word.network;
  const end = (word.source.length + 2) * slots;
  const alpha = Float64Array.from(range(end + slots), (state) => (state ? -Infinity : 0));
  /** @type {Prefix[]} */
  let beam = [{ symbols: [], decoder: word.start, alpha }];
  /** @type {{ symbols: string[], logProb: number }[]} */
  let found = [];
  // These are the highest log-masses that the beam and the length limit have dropped.
  let [pruned, cut] = [-Infinity, -Infinity];
  for (let length = 0; beam.length; length++) {
    const options = beam.flatMap((prefix) => extensions(word, prefix));
    found = [...found, ...beam.map((each) => ({ symbols: each.symbols, logProb: each.alpha[end] }))]
      .filter(({ logProb }) => logProb > -Infinity)
      .sort((a, b) => b.logProb - a.logProb)
      .slice(0, count);
    // A prefix with less mass than the last string of a full list cannot lead to a better one.
    const least = found[count - 1]?.logProb ?? -Infinity;
    const promising = options.filter(({ mass }) => mass > least).sort((a, b) => b.mass - a.mass);
    const room = length === word.limit ? 0 : width;
    const dropped = promising[room]?.mass ?? -Infinity;
    pruned = Math.max(pruned, dropped);
    if (!room) cut = dropped;
    beam = promising.slice(0, room).map(({ prefix, symbol }) => extend(word, prefix, symbol));
  }
  return found.map((each) => ({
    ...each,
    certified: each.logProb >= pruned,
    truncated: each.logProb < cut,
  }));
}
