// The whole posterior, then one source position at a time.
import { hint, html, paragraph, table } from "./dom.js";
import { FAINTEST_ARC, posteriorArcs, posteriorScene } from "./lattice_view.js";
import { actionLabel, bar, figure, percent, probability, symbol, tinted } from "./notation.js";

const MOST_LISTED_ARCS = 6;

export class PosteriorStage {
  start = 0;

  constructor({ lattice }) {
    this.lattice = lattice;
    this.length = lattice.reachable ? lattice.rows + 1 : 1;
  }

  scene(step) {
    const scene = posteriorScene(this.lattice);
    if (step === 0) return scene;
    const arcs = scene.arcs.map((arc) => (arc.i === step - 1 ? arc : { ...arc, look: "faint" }));
    const [{ i, j } = { i: step - 1, j: 0 }] = this.#row(step - 1);
    return { ...scene, arcs, cursor: { i, j } };
  }

  #row(row) {
    return posteriorArcs(this.lattice)
      .filter(({ i }) => i === row)
      .sort((a, b) => b.mass - a.mass);
  }

  #formula(place) {
    const { lattice } = this;
    const state = lattice.stateOf(place);
    const arc = 5 * state + place.action;
    const next = lattice.after(arc);
    const isRuledOut = lattice.arcs[arc] < lattice.logPolicy[arc];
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
              tinted(place.action, probability(lattice.arcs[arc])),
            ),
            " × ",
            factor(`β${lattice.stateName(next)}`, probability(lattice.backward()[next])),
          ),
          html(
            "span",
            null,
            probability(lattice.logProb),
            html("small", null, "P(target | source)"),
          ),
        ),
        html("span", null, "= ", figure("arc", percent(lattice.posterior[arc]))),
      ),
    ];
  }

  panel(step, hover, selection) {
    const { lattice } = this;
    const focus = hover ?? selection;
    if (!lattice.reachable) return [];
    const isArc = focus?.action != null && (focus.action === 0 || focus.j < lattice.columns - 1);
    if (isArc && (hover || step === 0)) return this.#formula(focus);
    if (step === 0) {
      return [
        html("h4", null, "Every explanation at once"),
        paragraph(
          "Each path from top left to bottom right rewrites the source as the target. An arc’s width is its ",
          html("i", null, "posterior"),
          ": the share of the probability that passes through it.",
        ),
        hint(
          `Arcs under ${percent(FAINTEST_ARC)} are left out. Point at an arc to see its sum, or step down the source.`,
        ),
      ];
    }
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
          .slice(0, MOST_LISTED_ARCS)
          .map(line),
      ),
      hint("Every path leaves this row once, so the arcs that go down add up to 100%."),
    ];
  }
}
