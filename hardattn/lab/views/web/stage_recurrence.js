// Forward and Backward: the table filled a state at a time, with each state's sum written out.
import { hint, html, paragraph, range, table } from "./dom.js";
import { actionLabel, figure, probability, tinted } from "./notation.js";
import { topPaths } from "./paths.js";

const MOST_TRAILED_STATES = 700;
const MOST_TERMS = 7;

class RecurrenceStage {
  hasMax = true;
  start = 0;

  constructor({ lattice, best, go }, isForward) {
    Object.assign(this, { lattice, best, go, isForward });
    this.letter = isForward ? "α" : "β";
    this.values = isForward ? lattice.forward(best) : lattice.backward(best);
    // Slots that no path can be in would only pad the walk. Both corners always show.
    const arriving = lattice.forward();
    const matters = (state) =>
      this.values[state] > -Infinity &&
      (state % lattice.slots === 0 || arriving[state] > -Infinity);
    this.order = [0, ...range(lattice.states).slice(1).filter(matters), lattice.end];
    if (!isForward) this.order.reverse();
    this.length = this.order.length;
    this.stepOf = new Map(this.order.map((state, step) => [state, step]));
  }

  /** The arcs in a state's sum, each with the state at its other end; the largest first. */
  #terms(state) {
    const { lattice, values } = this;
    return (this.isForward ? lattice.arcsInto(state) : lattice.arcsFrom(state))
      .map((arc) => {
        const other = this.isForward ? Math.floor(arc / 5) : lattice.after(arc);
        return { arc, other, term: lattice.arcs[arc] + values[other] };
      })
      .filter(({ term }) => term > -Infinity)
      .sort((a, b) => b.term - a.term);
  }

  #arcs(state) {
    const byAction = new Map();
    this.#terms(state).forEach(({ arc, term }, rank) => {
      const share = this.best ? +(rank === 0) : Math.exp(term - this.values[state]);
      const mass = share + (byAction.get(arc % 5)?.mass ?? 0);
      byAction.set(arc % 5, { ...this.lattice.arcPlace(arc), mass });
    });
    return [...byAction.values()];
  }

  pick(place) {
    const step = this.stepOf.get(this.#stateAt(place));
    if (step !== undefined) this.go(step);
    return false;
  }

  #stateAt(place) {
    const { lattice } = this;
    if (place.i === lattice.rows) return lattice.end;
    const state = lattice.stateOf(place);
    // An arc belongs to the sum of the state that it leads to, when going forward.
    return this.isForward && place.action != null ? lattice.after(5 * state + place.action) : state;
  }

  scene(step) {
    const { lattice, values, order } = this;
    const filled = new Float64Array((lattice.rows + 1) * lattice.columns).fill(NaN);
    for (let done = 0; done <= step; done++) {
      const cell = Math.floor(order[done] / lattice.slots);
      if (!(filled[cell] > values[order[done]])) filled[cell] = values[order[done]];
    }
    const at = (i, j) => filled[i * lattice.columns + j];
    const trail = (this.length > MOST_TRAILED_STATES ? [] : order.slice(0, step))
      .flatMap((state) => this.#arcs(state))
      .filter(({ mass }) => mass > 0.1)
      .map((arc) => ({ ...arc, mass: arc.mass / 4, look: "faint" }));
    const current = this.#arcs(order[step]).map((arc) => ({
      ...arc,
      look: arc.mass ? null : "option",
    }));
    const traceBack = this.best && step === this.length - 1 ? topPaths(lattice, 1).flat() : [];
    return {
      arcs: [
        ...trail,
        ...current,
        ...traceBack.map((arc) => ({ ...lattice.arcPlace(arc), mass: 1 })),
      ],
      // A root, because most cells hold tiny probabilities that would all look blank.
      shade: (i, j) => (Number.isNaN(at(i, j)) ? 0 : 0.08 + 0.92 * Math.exp(at(i, j) / 6)),
      value: (i, j) =>
        !Number.isNaN(at(i, j)) && probability(at(i, j), at(i, j) > Math.log(0.01) ? 2 : 1),
      cursor: lattice.place(order[step]),
    };
  }

  #name(state) {
    return this.letter + this.lattice.stateName(state);
  }

  #working(state) {
    const { lattice, values, letter } = this;
    const terms = this.#terms(state);
    if (state === this.order[0])
      return paragraph(this.isForward ? "Every path starts here." : "Nothing is left to do here.");
    if (!terms.length)
      return paragraph(this.isForward ? "No path arrives here." : "No path finishes from here.");
    const row = ({ arc, other, term }, rank) => {
      const { j, action } = lattice.arcPlace(arc);
      return {
        attributes: { class: this.best && rank ? "ha-beaten" : null, "data-term": Math.exp(term) },
        cells: [
          [
            actionLabel(action, lattice.target[j]),
            html("small", null, `${this.isForward ? "from" : "to"} ${lattice.stateName(other)}`),
          ],
          probability(values[other]),
          ["× ", tinted(action, probability(lattice.arcs[arc]))],
          `= ${probability(term)}`,
        ],
      };
    };
    const rest = terms.length - MOST_TERMS;
    const rows = [
      ...terms.slice(0, MOST_TERMS).map(row),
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

  panel(step, hover) {
    const state = hover ? this.#stateAt(hover) : this.order[step];
    const [who, operator] = this.best ? ["the best single path", "max"] : ["all paths", "Σ"];
    const meaning = this.isForward ? "arriving here" : "finishing the target from here";
    const whole = this.best ? "the probability of the best path (Viterbi)" : "P(target | source)";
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
        `The probability of ${meaning}, by ${who}.`,
        state === this.order.at(-1) && html("b", null, ` This last cell holds ${whole}.`),
      ),
      this.#working(state),
      step === 0 &&
        !hover &&
        hint(
          "Step on to fill the table, or point at any dot to see its sum. An arc’s width is its share of that sum.",
        ),
    ];
  }
}

export const forwardStage = (context) => new RecurrenceStage(context, true);
export const backwardStage = (context) => new RecurrenceStage(context, false);
