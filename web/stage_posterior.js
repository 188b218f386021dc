// The Posterior stage. It shows the whole posterior first, and then one source position at a time.
import { hint, html, paragraph, table } from "./dom.js";
import {
  DELETE,
  actionLabel,
  bar,
  figure,
  percent,
  probability,
  symbol,
  inActionColour,
} from "./labels.js";
import { arcOf } from "./lattice.js";
import { MIN_ARC_MASS, posteriorArcs, posteriorScene } from "./lattice_view.js";

/** @import { DrawnArc } from "./geometry.js" */
/** @import { Stage, StageContext } from "./stage.js" */
/** @import { CellArc, Place } from "./types.js" */

const MAX_LISTED_ARCS = 6;

/** @implements {Stage} */
export class PosteriorStage {
  start = 0;

  /** @param {StageContext} context */
  constructor({ lattice }) {
    this.lattice = lattice;
    this.length = lattice.reachable ? lattice.rows + 1 : 1;
  }

  /** @param {number} step */
  scene(step) {
    const scene = posteriorScene(this.lattice);
    if (step === 0) return scene;
    /** @type {DrawnArc[]} */
    const arcs = scene.arcs.map((arc) => (arc.i === step - 1 ? arc : { ...arc, look: "faint" }));
    const [{ i, j } = { i: step - 1, j: 0 }] = this.#row(step - 1);
    return { ...scene, arcs, cursor: { i, j } };
  }

  /**
   * Return the visible arcs that start in a row, most probable first.
   * @param {number} row
   */
  #row(row) {
    return posteriorArcs(this.lattice)
      .filter(({ i }) => i === row)
      .sort((a, b) => b.mass - a.mass);
  }

  /**
   * Write out an arc's posterior as α × policy × β over the sum of all paths that are left.
   * @param {Place & CellArc} place
   */
  #formula(place) {
    const { lattice } = this;
    const state = lattice.stateOf(place);
    const arc = arcOf(state, place.action);
    const next = lattice.after(arc);
    const isRuledOut = lattice.arcs[arc] < lattice.logPolicy[arc];
    /** @type {(name: string, value: Node | string) => HTMLElement} */
    const factor = (name, value) =>
      html("span", { class: "ha-factor" }, html("small", null, name), value);
    return [
      html(
        "h4",
        null,
        "The posterior of ",
        actionLabel(place.action, lattice.target[place.j]),
        ` at ${lattice.stateName(state)}`,
      ),
      html(
        "div",
        { class: "ha-formula" },
        html(
          "span",
          { class: "ha-fraction" },
          html(
            "span",
            null,
            factor(`α${lattice.stateName(state)}`, probability(lattice.forward()[state])),
            " × ",
            factor(
              isRuledOut ? "ruled out" : "policy",
              inActionColour(place.action, probability(lattice.arcs[arc])),
            ),
            " × ",
            factor(`β${lattice.stateName(next)}`, probability(lattice.backward()[next])),
          ),
          html(
            "span",
            null,
            probability(lattice.logProb),
            html("small", null, lattice.probabilityName),
          ),
        ),
        html("span", null, "= ", figure("arc", percent(lattice.posterior[arc]))),
      ),
      lattice.slots > 1 &&
        paragraph(
          `That is slot ${lattice.place(state).q} alone. All slots together, as drawn: `,
          figure("arc-total", percent(lattice.share(place.i, place.j, place.action))),
          ".",
        ),
    ];
  }

  /**
   * @param {number} step
   * @param {Place | null} hover
   * @param {Place | null} selection
   */
  panel(step, hover, selection) {
    const { lattice } = this;
    const focus = hover ?? selection;
    if (!lattice.reachable) return [];
    // In the last column the whole target has been written, so only Delete has an arc there.
    if (focus?.action != null && (focus.action === DELETE || focus.j < lattice.columns - 1)) {
      if (hover || step === 0) return this.#formula({ ...focus, action: focus.action });
    }
    if (step === 0) {
      return [
        html("h4", null, "All paths at once"),
        paragraph(
          "Each path from top left to bottom right rewrites the source as the target. An arc’s width is its ",
          html("i", null, "posterior"),
          ": the share of the probability that passes through it.",
        ),
        hint(
          `Arcs under ${percent(MIN_ARC_MASS)} are left out. Point at an arc to see its sum, or step down the source.`,
        ),
      ];
    }
    /** @param {DrawnArc} arc */
    const line = ({ j, action, mass }) => [
      actionLabel(action, lattice.target[j]),
      j,
      [bar(mass, action), html("span", null, percent(mass))],
    ];
    return [
      html("h4", null, `What happens at i = ${step - 1}, `, symbol(lattice.source[step - 1])),
      table(
        ["", "j", "posterior"],
        this.#row(step - 1)
          .slice(0, MAX_LISTED_ARCS)
          .map(line),
      ),
      hint("Every path leaves this row once, so the arcs that go down add up to 100%."),
    ];
  }
}
