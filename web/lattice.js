// The forward and backward algorithms, and the quantities that follow from them.
//
// This repeats Python's `Lattice`, so that pinning and banning arcs needs no kernel. The browser
// tests compare the results of the two.
import { largest, range, sumOf } from "./dom.js";
import { ACTIONS } from "./labels.js";

/** @import { Constraint, LatticeData, PackedArray, Place } from "./types.js" */

const ARRAY_TYPES = { u1: Uint8Array, f4: Float32Array, f8: Float64Array };
const LEAST_POINTED_SHARE = 0.3;

/**
 * Decode an array that Python has packed.
 * @param {PackedArray} packed
 */
export function unpack(packed) {
  if ("values" in packed) return packed.values;
  const text = atob(packed.base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new ARRAY_TYPES[packed.type](bytes.buffer);
}

/**
 * Return log(exp(a) + exp(b)) without underflow.
 * @param {number} a
 * @param {number} b
 */
export function logAdd(a, b) {
  const [high, low] = a > b ? [a, b] : [b, a];
  return low === -Infinity ? high : high + Math.log1p(Math.exp(low - high));
}

/**
 * Return the number of the arc by which an action leaves a state.
 * @type {(state: number, action: number) => number}
 */
export const arcOf = (state, action) => 5 * state + action;

/**
 * Return the state that an arc leaves.
 * @param {number} arc
 */
export const originOf = (arc) => Math.floor(arc / 5);

/**
 * Return the action of an arc.
 * @param {number} arc
 */
export const actionOf = (arc) => arc % 5;

/**
 * All edit paths from one source to one target.
 *
 * States and arcs are numbered, by `at(i, j, q)` and by `arcOf(state, action)`. Every arc leads to
 * a state with a higher number, so one pass over the arcs in order computes a whole table.
 */
export class Lattice {
  /** @type {Map<string, unknown>} */
  #cache = new Map();

  /**
   * @param {LatticeData} data
   * @param {Constraint[]} constraints
   */
  constructor(data, constraints = []) {
    this.data = data;
    this.source = ["SOS", ...data.source, "EOS"];
    this.target = data.target;
    /** Two lattices have the same key if their axes have the same symbols. */
    this.axesKey = JSON.stringify([data.source, data.target]);
    this.rows = this.source.length;
    this.columns = this.target.length + 1;
    this.slots = data.slots;
    /** The number of states, without the row after EOS in which paths end. */
    this.states = this.rows * this.columns * this.slots;
    this.end = this.at(this.rows, this.columns - 1, 0);
    this.logPolicy = unpack(data.logPolicy);
    /** For each state, one bit per action, which is set if that arc exists before pins and bans. */
    this.open = unpack(data.open);
    /** Each arc's log-probability, or −∞ if the arc does not exist or a constraint closed it. */
    this.arcs = new Float64Array(this.logPolicy.length).fill(-Infinity);
    for (let arc = 0; arc < this.arcs.length; arc++) {
      if ((this.open[originOf(arc)] >> actionOf(arc)) & 1) this.arcs[arc] = this.logPolicy[arc];
    }
    this.constraints = constraints;
    for (const constraint of constraints) this.#constrain(constraint);
  }

  /**
   * Return the source position k at which a cell's Insertion points, and its share of the
   * Insertion's probability. The result is null if the Insertion does not point anywhere.
   * @param {{ i: number, j: number }} cell
   */
  pointedAt({ i, j }) {
    const { pointer } = this.data;
    if (!pointer || i >= this.rows) return null;
    const [k, share] = this.remember("pointer", () =>
      [pointer.places, pointer.shares].map(unpack),
    ).map((values) => values[i * this.columns + j]);
    return share >= LEAST_POINTED_SHARE ? { k, share } : null;
  }

  /**
   * Close the arcs that a pin or a ban rules out.
   * @param {Constraint} constraint
   */
  #constrain({ kind, i, j, action }) {
    /** @type {(row: number, column: number, closed: number) => void} */
    const close = (row, column, closed) => {
      for (let q = 0; q < this.slots; q++)
        this.arcs[arcOf(this.at(row, column, q), closed)] = -Infinity;
    };
    if (kind === "ban") {
      close(i, j, action);
      return;
    }
    // Every path leaves row i exactly once and column j exactly once. Closing all the other ways
    // out of that row or column therefore forces every path through the pinned arc.
    const { down } = ACTIONS[action];
    for (const other of range(down ? this.columns : this.rows)) {
      const [row, column] = down ? [i, other] : [other, j];
      ACTIONS.forEach((move, rival) => {
        const isPinned = row === i && column === j && rival === action;
        if ((down ? move.down : move.across) && !isPinned) close(row, column, rival);
      });
    }
  }

  /**
   * Return the result of `compute`, which runs only the first time that `key` is used.
   * @template T
   * @param {string} key
   * @param {() => T} compute
   */
  remember(key, compute) {
    if (!this.#cache.has(key)) this.#cache.set(key, compute());
    return /** @type {T} */ (this.#cache.get(key));
  }

  /**
   * Return the number of the state (i, j, q).
   * @param {number} i
   * @param {number} j
   */
  at(i, j, q = 0) {
    return (i * this.columns + j) * this.slots + q;
  }

  /**
   * Return a state's i, j and q.
   * @param {number} state
   */
  place(state) {
    const cell = Math.floor(state / this.slots);
    return { i: Math.floor(cell / this.columns), j: cell % this.columns, q: state % this.slots };
  }

  /**
   * Return an arc's action, with the i, j and q of the state that it leaves.
   * @param {number} arc
   */
  arcPlace(arc) {
    return { ...this.place(originOf(arc)), action: actionOf(arc) };
  }

  /**
   * Format a state as "(i, j)", or as "(i, j, q)" if cells have several slots.
   * @param {number} state
   */
  stateName(state) {
    const { i, j, q } = this.place(state);
    return this.slots > 1 ? `(${i}, ${j}, ${q})` : `(${i}, ${j})`;
  }

  /**
   * Return the state that an arc leads to. Moving down resets the slot to 0. Any other action
   * moves to the next slot, or stays in the last one.
   * @param {number} arc
   */
  after(arc) {
    const state = originOf(arc);
    const q = state % this.slots;
    const { down, across } = ACTIONS[actionOf(arc)];
    const slot = down ? 0 : Math.min(q + 1, this.slots - 1);
    return state - q + (down * this.columns + across) * this.slots + slot;
  }

  /**
   * Return the open arcs that leave a state.
   * @param {number} state
   */
  arcsFrom(state) {
    return range(5)
      .map((action) => arcOf(state, action))
      .filter((arc) => this.arcs[arc] > -Infinity);
  }

  /**
   * Return the open arcs that lead to a state.
   * @param {number} state
   */
  arcsInto(state) {
    const { i, j } = this.place(state);
    return ACTIONS.flatMap(({ down, across }, action) =>
      i < down || j < across
        ? []
        : range(this.slots).map((q) => arcOf(this.at(i - down, j - across, q), action)),
    ).filter((arc) => this.arcs[arc] > -Infinity && this.after(arc) === state);
  }

  /**
   * Return a table with one entry per state: 0 at the state `first`, and `value` everywhere else.
   * @param {number} first
   * @param {number} value
   */
  #table(first, value) {
    const values = new Float64Array(this.states + this.columns * this.slots).fill(value);
    values[first] = 0;
    return values;
  }

  /** Return α: the log-probability of reaching each state, by all paths or by the best. */
  forward(best = false) {
    return this.remember(`forward ${best}`, () => {
      const [alpha, combine] = [this.#table(0, -Infinity), best ? Math.max : logAdd];
      for (let arc = 0; arc < this.arcs.length; arc++) {
        const arriving = alpha[originOf(arc)] + this.arcs[arc];
        if (arriving === -Infinity) continue;
        const next = this.after(arc);
        alpha[next] = combine(alpha[next], arriving);
      }
      return alpha;
    });
  }

  /** Return β: the log-probability of finishing from each state, by all paths or by the best. */
  backward(best = false) {
    return this.remember(`backward ${best}`, () => {
      const [beta, combine] = [this.#table(this.end, -Infinity), best ? Math.max : logAdd];
      for (let arc = this.arcs.length - 1; arc >= 0; arc--) {
        if (this.arcs[arc] === -Infinity) continue;
        const state = originOf(arc);
        beta[state] = combine(beta[state], this.arcs[arc] + beta[this.after(arc)]);
      }
      return beta;
    });
  }

  /** log P(target | source), summed over all paths. */
  get logProb() {
    return this.backward()[0];
  }

  /** What to call `logProb`'s sum, which pins and bans make smaller than P(target | source). */
  get probabilityName() {
    return this.constraints.length ? "P(paths left)" : "P(target | source)";
  }

  /**
   * This lattice without its pins and bans.
   * @returns {Lattice}
   */
  get whole() {
    return this.constraints.length ? this.remember("whole", () => new Lattice(this.data)) : this;
  }

  /** Whether any path writes the target. */
  get reachable() {
    return this.logProb > -Infinity;
  }

  /** For each arc, the probability that a path to the target takes it. It is 0 if none exists. */
  get posterior() {
    return this.remember("posterior", () => {
      const [alpha, beta] = [this.forward(), this.backward()];
      const shares = new Float64Array(this.arcs.length);
      for (let arc = 0; beta[0] > -Infinity && arc < shares.length; arc++) {
        const arriving = alpha[originOf(arc)] + this.arcs[arc];
        if (arriving > -Infinity)
          shares[arc] = Math.exp(arriving + beta[this.after(arc)] - beta[0]);
      }
      return shares;
    });
  }

  /** The posterior summed over slots, as a flat array of the shape (rows, columns, 5). */
  get cellPosterior() {
    return this.remember("cell posterior", () => {
      const shares = new Float64Array(5 * this.rows * this.columns);
      this.posterior.forEach((share, arc) => {
        shares[5 * Math.floor(arc / (5 * this.slots)) + actionOf(arc)] += share;
      });
      return shares;
    });
  }

  /**
   * Return the posterior probability that a path takes this action in cell (i, j).
   * @param {number} i
   * @param {number} j
   * @param {number} action
   */
  share(i, j, action) {
    return this.cellPosterior[5 * (i * this.columns + j) + action];
  }

  /**
   * Return the posterior probability that a path passes through a state.
   * @param {number} state
   */
  occupancy(state) {
    return sumOf(this.posterior.subarray(5 * state, 5 * state + 5));
  }

  /**
   * Return the posterior probability that a path passes through cell (i, j).
   * @param {number} i
   * @param {number} j
   */
  cellOccupancy(i, j) {
    const first = 5 * (i * this.columns + j);
    return sumOf(this.cellPosterior.subarray(first, first + 5));
  }

  /**
   * Return the state that a place refers to. If it names no slot, the most probable slot is used.
   * @param {Place} place
   */
  stateOf({ i, j, q, action }) {
    if (q != null) return this.at(i, j, Math.min(q, this.slots - 1));
    const states = range(this.slots).map((slot) => this.at(i, j, slot));
    return largest(states, (state) =>
      action == null ? this.occupancy(state) : this.posterior[arcOf(state, action)],
    );
  }

  /** The entropy of the posterior over paths, in nats. */
  get entropy() {
    if (!this.reachable) return 0;
    /** @type {(total: number, share: number, arc: number) => number} */
    const term = (total, share, arc) => (share > 0 ? total + share * this.arcs[arc] : total);
    return Math.max(0, this.logProb - this.posterior.reduce(term, 0));
  }

  /**
   * For each target symbol and for the end, −log P given the symbols before it, or null if it
   * cannot be written. Pins and bans are ignored.
   * @returns {(number | null)[]}
   */
  get surprisal() {
    if (this.constraints.length) return this.whole.surprisal;
    const alpha = this.forward();
    // masses[j] is the log-probability that the output begins with the first j target symbols.
    const masses = new Float64Array(this.columns + 1).fill(-Infinity);
    this.arcs.forEach((weight, arc) => {
      if (weight === -Infinity || !ACTIONS[actionOf(arc)].across) return;
      const state = originOf(arc);
      const written = this.place(state).j + 1;
      masses[written] = logAdd(masses[written], alpha[state] + weight);
    });
    [masses[0], masses[this.columns]] = [0, this.logProb];
    return range(this.columns).map((j) => {
      if (masses[j] === -Infinity) return 0;
      return masses[j + 1] === -Infinity ? null : Math.max(0, masses[j] - masses[j + 1]);
    });
  }

  /** The number of paths that write the target. */
  get pathCount() {
    const ways = this.#table(0, 0);
    ways[0] = 1;
    this.arcs.forEach((weight, arc) => {
      if (weight > -Infinity) ways[this.after(arc)] += ways[originOf(arc)];
    });
    return ways[this.end];
  }
}
