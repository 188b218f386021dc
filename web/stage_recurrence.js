// The Forward and Backward stages. They fill in the table of α or β one state at a time, and write
// out the sum for each state.
import { hint, html, paragraph, range, table } from "./dom.js";
import { actionLabel, figure, probability, inActionColour } from "./labels.js";
import { actionOf, arcOf, logAdd, originOf } from "./lattice.js";
import { topPaths } from "./paths.js";

/** @import { TableRow } from "./dom.js" */
/** @import { DrawnArc } from "./geometry.js" */
/** @import { Scene } from "./lattice_view.js" */
/** @import { Stage, StageContext } from "./stage.js" */
/** @import { Place } from "./types.js" */

// With more states than this, the arcs of earlier steps are not drawn, to keep stepping fast.
const MAX_STATES_WITH_TRAIL = 700;
const MAX_TERMS = 7;

/** @implements {Stage} */
class RecurrenceStage {
  hasMax = true;
  showsValues = true;
  start = 0;

  /**
   * @param {StageContext} context
   * @param {boolean} isForward
   */
  constructor({ lattice, best }, isForward) {
    this.lattice = lattice;
    this.best = best;
    this.isForward = isForward;
    this.letter = isForward ? "α" : "β";
    this.values = isForward ? lattice.forward(best) : lattice.backward(best);
    // Skip states whose value is 0 and slots that no path reaches, but keep the start and the end.
    const arriving = lattice.forward();
    /** @param {number} state */
    const isWorthShowing = (state) =>
      this.values[state] > -Infinity &&
      (state % lattice.slots === 0 || arriving[state] > -Infinity);
    this.order = [0, ...range(lattice.states).slice(1).filter(isWorthShowing), lattice.end];
    if (!isForward) this.order.reverse();
    this.length = this.order.length;
  }

  /**
   * Return the terms of a state's sum, largest first, each with its arc and that arc's other end.
   * @param {number} state
   */
  #terms(state) {
    const { lattice, values } = this;
    return (this.isForward ? lattice.arcsInto(state) : lattice.arcsFrom(state))
      .map((arc) => {
        const other = this.isForward ? originOf(arc) : lattice.after(arc);
        return { arc, other, term: lattice.arcs[arc] + values[other] };
      })
      .filter(({ term }) => term > -Infinity)
      .sort((a, b) => b.term - a.term);
  }

  /**
   * Return the arcs to draw for a state. Each arc's mass is its share of the state's sum.
   * @param {number} state
   */
  #arcs(state) {
    /** @type {Map<number, DrawnArc>} */
    const byAction = new Map();
    this.#terms(state).forEach(({ arc, term }, rank) => {
      const share = this.best ? +(rank === 0) : Math.exp(term - this.values[state]);
      const mass = share + (byAction.get(actionOf(arc))?.mass ?? 0);
      byAction.set(actionOf(arc), { ...this.lattice.arcPlace(arc), mass });
    });
    return [...byAction.values()];
  }

  /**
   * Return the step that computes a place's state or, if that state is skipped, the step before.
   * @param {Place} place
   */
  stepAt(place) {
    const state = this.#stateAt(place);
    return this.order.filter((each) => (this.isForward ? each <= state : each >= state)).length - 1;
  }

  /**
   * Return the state whose sum a place belongs to.
   * @param {Place} place
   */
  #stateAt(place) {
    const { lattice } = this;
    if (place.i === lattice.rows) return lattice.end;
    const state = lattice.stateOf(place);
    // In the forward algorithm, an arc is a term in the sum of the state that it leads to.
    return this.isForward && place.action != null
      ? lattice.after(arcOf(state, place.action))
      : state;
  }

  /**
   * @param {number} step
   * @returns {Scene}
   */
  scene(step) {
    const { lattice, values, order } = this;
    // Each cell holds the value of its finished slots, or NaN if there is none yet.
    const filled = new Float64Array((lattice.rows + 1) * lattice.columns).fill(NaN);
    for (const state of order.slice(0, step + 1)) {
      const cell = Math.floor(state / lattice.slots);
      // A β is conditional on its slot, so the βs of a cell do not add up to a probability.
      if (!this.isForward && state % lattice.slots) continue;
      const before = Number.isNaN(filled[cell]) ? -Infinity : filled[cell];
      filled[cell] = this.#combine(before, values[state]);
    }
    /** @type {(i: number, j: number) => number} */
    const at = (i, j) => filled[i * lattice.columns + j];
    /** @type {DrawnArc[]} */
    const trail = (this.length > MAX_STATES_WITH_TRAIL ? [] : order.slice(0, step))
      .flatMap((state) => this.#arcs(state))
      .filter(({ mass }) => mass > 0.1)
      .map((arc) => ({ ...arc, mass: arc.mass / 4, look: "faint" }));
    /** @type {DrawnArc[]} */
    const current = this.#arcs(order[step]).map((arc) => ({
      ...arc,
      look: arc.mass ? undefined : "option",
    }));
    const traceBack = this.best && step === this.length - 1 ? topPaths(lattice, 1).flat() : [];
    return {
      arcs: [
        ...trail,
        ...current,
        ...traceBack.map((arc) => ({ ...lattice.arcPlace(arc), mass: 1 })),
      ],
      // Shade by the sixth root, because most probabilities are too small to see otherwise.
      shade: (i, j) => (Number.isNaN(at(i, j)) ? 0 : 0.08 + 0.92 * Math.exp(at(i, j) / 6)),
      value: (i, j, digits) => (Number.isNaN(at(i, j)) ? null : probability(at(i, j), digits)),
      cursor: lattice.place(order[step]),
    };
  }

  /** @type {(a: number, b: number) => number} */
  #combine = (a, b) => (this.best ? Math.max(a, b) : logAdd(a, b));

  /**
   * Say what the dot of a state's cell shows, since it stands for all the cell's slots.
   * @param {number} state
   */
  #dotNote(state) {
    const { slots } = this.lattice;
    if (!this.isForward)
      return hint("A dot shows slot 0, in which a path enters its cell from above.");
    const first = state - (state % slots);
    const total = this.values.subarray(first, first + slots).reduce(this.#combine);
    return hint(
      `A dot shows the ${this.best ? "largest" : "sum"} of its finished slots. With all of them, `,
      "this one shows ",
      figure("cell", probability(total)),
      ".",
    );
  }

  /** @param {number} state */
  #name(state) {
    return this.letter + this.lattice.stateName(state);
  }

  /**
   * Write out a state's sum as a table of terms.
   * @param {number} state
   */
  #termTable(state) {
    const { lattice, values, letter } = this;
    const terms = this.#terms(state);
    if (state === this.order[0])
      return paragraph(this.isForward ? "Every path starts here." : "Every path ends here.");
    if (!terms.length)
      return paragraph(this.isForward ? "No path arrives here." : "No path finishes from here.");
    /** @type {(term: (typeof terms)[number], rank: number) => TableRow} */
    const row = ({ arc, other, term }, rank) => {
      const { j, action } = lattice.arcPlace(arc);
      return {
        attributes: {
          class: this.best && rank ? "ha-not-best" : null,
          "data-term": Math.exp(term),
        },
        cells: [
          [
            actionLabel(action, lattice.target[j]),
            html("small", null, `${this.isForward ? "from" : "to"} ${lattice.stateName(other)}`),
          ],
          probability(values[other]),
          ["× ", inActionColour(action, probability(lattice.arcs[arc]))],
          `= ${probability(term)}`,
        ],
      };
    };
    const rest = terms.length - MAX_TERMS;
    const rows = [
      ...terms.slice(0, MAX_TERMS).map(row),
      ...(rest > 0 ? [[`and ${rest} smaller`, "", "", ""]] : []),
      {
        attributes: { class: "ha-total" },
        cells: [this.best ? "largest" : "sum", "", "", probability(values[state])],
      },
    ];
    return table(
      ["", `${letter}(${this.isForward ? "previous" : "next"})`, "policy", "term"],
      rows,
    );
  }

  /**
   * @param {number} step
   * @param {Place | null} hover
   * @param {Place | null} selection
   */
  panel(step, hover, selection) {
    const place = hover ?? (selection && this.stepAt(selection) === step ? selection : null);
    const state = place ? this.#stateAt(place) : this.order[step];
    const [paths, operator] = this.best ? ["the best single path", "max"] : ["all paths", "Σ"];
    const meaning = this.isForward ? "arriving here" : "finishing the target from here";
    const { probabilityName, slots } = this.lattice;
    const whole = this.best ? "the probability of the best path (Viterbi)" : probabilityName;
    return [
      html(
        "h4",
        null,
        `${this.letter}(here) = ${operator} ${this.letter}(${this.isForward ? "previous" : "next"}) × policy`,
      ),
      html(
        "p",
        { class: "ha-equation" },
        figure("state", this.#name(state)),
        " = ",
        figure("value", probability(this.values[state])),
      ),
      paragraph(
        `The probability of ${meaning}, by ${paths}.`,
        state === this.order.at(-1) && html("b", null, ` This last cell holds ${whole}.`),
      ),
      this.#termTable(state),
      slots > 1 && this.#dotNote(state),
      step === 0 &&
        !hover &&
        hint(
          "Step forward to fill the table, or point at any dot to see its sum. An arc’s width is its share of that sum.",
        ),
    ];
  }
}

/** @param {StageContext} context */
export const forwardStage = (context) => new RecurrenceStage(context, true);
/** @param {StageContext} context */
export const backwardStage = (context) => new RecurrenceStage(context, false);
