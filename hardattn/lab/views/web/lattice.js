// The sums over a trace's arc weights. They run here, so that pins and bans need no kernel;
// the browser tests hold every result against Python's `Lattice`.
import { range, sumOf } from "./dom.js";
import { ACTIONS } from "./notation.js";

const ARRAY_TYPES = { u1: Uint8Array, f4: Float32Array, f8: Float64Array };

export function unpack({ type, base64, values }) {
  if (values) return values;
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new ARRAY_TYPES[type](bytes.buffer);
}

function logAdd(a, b) {
  const [high, low] = a > b ? [a, b] : [b, a];
  return low === -Infinity ? high : high + Math.log1p(Math.exp(low - high));
}

/** A state is one number, `at(i, j, q)`; the arc by which `action` leaves it is 5 * state + action. */
export class Lattice {
  #known = new Map();

  constructor(traced, constraints = []) {
    this.traced = traced;
    this.source = ["SOS", ...traced.source, "EOS"];
    this.target = traced.target;
    this.labels = JSON.stringify([traced.source, traced.target]); // equal if the axes are
    this.rows = this.source.length;
    this.columns = this.target.length + 1;
    this.slots = traced.slots;
    this.states = this.rows * this.columns * this.slots; // not counting the row beyond EOS
    this.end = this.at(this.rows, this.columns - 1, 0);
    this.logPolicy = unpack(traced.logPolicy);
    const open = unpack(traced.open); // per state, a bit for each arc that leads to the target
    this.arcs = new Float64Array(this.logPolicy.length).fill(-Infinity);
    for (let arc = 0; arc < this.arcs.length; arc++) {
      if ((open[Math.floor(arc / 5)] >> (arc % 5)) & 1) this.arcs[arc] = this.logPolicy[arc];
    }
    this.constraints = constraints;
    for (const constraint of constraints) this.#constrain(constraint);
  }

  #constrain({ kind, i, j, action }) {
    const close = (row, column, closed) => {
      for (let q = 0; q < this.slots; q++)
        this.arcs[5 * this.at(row, column, q) + closed] = -Infinity;
    };
    if (kind === "ban") return close(i, j, action);
    // Every path leaves row i once and column j once, so closing the rivals forces this arc.
    const { down } = ACTIONS[action];
    for (const other of range(down ? this.columns : this.rows)) {
      const [row, column] = down ? [i, other] : [other, j];
      ACTIONS.forEach((move, rival) => {
        const isPinned = row === i && column === j && rival === action;
        if ((down ? move.down : move.across) && !isPinned) close(row, column, rival);
      });
    }
  }

  remember(key, compute) {
    if (!this.#known.has(key)) this.#known.set(key, compute());
    return this.#known.get(key);
  }

  at(i, j, q = 0) {
    return (i * this.columns + j) * this.slots + q;
  }

  place(state) {
    const cell = Math.floor(state / this.slots);
    return { i: Math.floor(cell / this.columns), j: cell % this.columns, q: state % this.slots };
  }

  arcPlace(arc) {
    return { ...this.place(Math.floor(arc / 5)), action: arc % 5 };
  }

  stateName(state) {
    const { i, j, q } = this.place(state);
    return this.slots > 1 ? `(${i}, ${j}, ${q})` : `(${i}, ${j})`;
  }

  /** The state that an arc leads to. The last slot leads back to itself. */
  after(arc) {
    const state = Math.floor(arc / 5);
    const q = state % this.slots;
    const { down, across } = ACTIONS[arc % 5];
    const slot = down ? 0 : Math.min(q + 1, this.slots - 1);
    return state - q + (down * this.columns + across) * this.slots + slot;
  }

  arcsFrom(state) {
    return range(5)
      .map((action) => 5 * state + action)
      .filter((arc) => this.arcs[arc] > -Infinity);
  }

  arcsInto(state) {
    const { i, j } = this.place(state);
    return ACTIONS.flatMap(({ down, across }, action) =>
      i < down || j < across
        ? []
        : range(this.slots).map((q) => 5 * this.at(i - down, j - across, q) + action),
    ).filter((arc) => this.arcs[arc] > -Infinity && this.after(arc) === state);
  }

  #table(first, value) {
    const values = new Float64Array(this.states + this.columns * this.slots).fill(value);
    values[first] = 0;
    return values;
  }

  /** log P(arriving at each state), by all paths or by the best one. */
  forward(best = false) {
    return this.remember(`forward ${best}`, () => {
      const [alpha, combine] = [this.#table(0, -Infinity), best ? Math.max : logAdd];
      for (let arc = 0; arc < this.arcs.length; arc++) {
        const arriving = alpha[Math.floor(arc / 5)] + this.arcs[arc];
        if (arriving === -Infinity) continue;
        const next = this.after(arc);
        alpha[next] = combine(alpha[next], arriving);
      }
      return alpha;
    });
  }

  /** log P(finishing the target from each state), by all paths or by the best one. */
  backward(best = false) {
    return this.remember(`backward ${best}`, () => {
      const [beta, combine] = [this.#table(this.end, -Infinity), best ? Math.max : logAdd];
      for (let arc = this.arcs.length - 1; arc >= 0; arc--) {
        if (this.arcs[arc] === -Infinity) continue;
        const state = Math.floor(arc / 5);
        beta[state] = combine(beta[state], this.arcs[arc] + beta[this.after(arc)]);
      }
      return beta;
    });
  }

  get logProb() {
    return this.backward()[0];
  }

  get reachable() {
    return this.logProb > -Infinity;
  }

  /** P(arc | target), for each arc; all zero for an unreachable target. */
  get posterior() {
    return this.remember("posterior", () => {
      const [alpha, beta] = [this.forward(), this.backward()];
      const shares = new Float64Array(this.arcs.length);
      for (let arc = 0; beta[0] > -Infinity && arc < shares.length; arc++) {
        const arriving = alpha[Math.floor(arc / 5)] + this.arcs[arc];
        if (arriving > -Infinity)
          shares[arc] = Math.exp(arriving + beta[this.after(arc)] - beta[0]);
      }
      return shares;
    });
  }

  /** The same with the slots summed out, at 5 * (i * columns + j) + action. */
  get cellPosterior() {
    return this.remember("cell posterior", () => {
      const shares = new Float64Array(5 * this.rows * this.columns);
      this.posterior.forEach((share, arc) => {
        shares[5 * Math.floor(arc / (5 * this.slots)) + (arc % 5)] += share;
      });
      return shares;
    });
  }

  share(i, j, action) {
    return this.cellPosterior[5 * (i * this.columns + j) + action];
  }

  /** P(a path passes through the state | target). */
  occupancy(state) {
    return sumOf(this.posterior.subarray(5 * state, 5 * state + 5));
  }

  cellOccupancy(i, j) {
    const first = 5 * (i * this.columns + j);
    return sumOf(this.cellPosterior.subarray(first, first + 5));
  }

  /** The state that a selection means: its own slot, or else its cell's busiest. */
  stateOf({ i, j, q, action }) {
    if (q != null) return this.at(i, j, Math.min(q, this.slots - 1));
    const weight = (state) =>
      action == null ? this.occupancy(state) : this.posterior[5 * state + action];
    const states = range(this.slots).map((slot) => this.at(i, j, slot));
    return states.reduce((most, state) => (weight(state) > weight(most) ? state : most));
  }

  get entropy() {
    if (!this.reachable) return 0;
    const term = (total, share, arc) => (share > 0 ? total + share * this.arcs[arc] : total);
    return Math.max(0, this.logProb - this.posterior.reduce(term, 0));
  }

  /** −log P of each target symbol, and of ending; null where it cannot be written. */
  get surprisal() {
    if (this.constraints.length) return new Lattice(this.traced).surprisal;
    const alpha = this.forward();
    const masses = new Float64Array(this.columns + 1).fill(-Infinity); // of each prefix
    this.arcs.forEach((weight, arc) => {
      if (weight === -Infinity || !ACTIONS[arc % 5].across) return;
      const state = Math.floor(arc / 5);
      const written = this.place(state).j + 1;
      masses[written] = logAdd(masses[written], alpha[state] + weight);
    });
    [masses[0], masses[this.columns]] = [0, this.logProb];
    return range(this.columns).map((j) => {
      if (masses[j] === -Infinity) return 0;
      return masses[j + 1] === -Infinity ? null : Math.max(0, masses[j] - masses[j + 1]);
    });
  }

  get pathCount() {
    const ways = this.#table(0, 0);
    ways[0] = 1;
    this.arcs.forEach((weight, arc) => {
      if (weight > -Infinity) ways[this.after(arc)] += ways[Math.floor(arc / 5)];
    });
    return ways[this.end];
  }
}
