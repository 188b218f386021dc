// The Decode stage. It follows greedy decoding, and shows the most probable actions at each step.
import { hint, html, paragraph, sumOf, table } from "./dom.js";
import { pointerHint } from "./inspector.js";
import { ACTIONS, INSERTION, actionLabel, bar, figure, probability, symbol } from "./labels.js";
import { Lattice } from "./lattice.js";
import { posteriorScene } from "./lattice_view.js";
import { pathScene, tape } from "./stage_paths.js";

/** @import { DrawnArc } from "./geometry.js" */
/** @import { Stage, StageContext } from "./stage.js" */
/** @import { Cell, DecodeStep, Place } from "./types.js" */

/** @implements {Stage} */
export class DecodeStage {
  start = 0;
  hidesInspector = true;

  /** @param {StageContext} context */
  constructor({ trace, lattice }) {
    this.decode = trace.decode;
    this.steps = this.decode?.steps ?? [];
    this.length = this.steps.length + 1;
    // If the model writes a word other than the target, its steps lie in that word's lattice.
    this.showsOtherWord = Boolean(this.decode?.lattice);
    this.lattice = this.decode?.lattice ? new Lattice(this.decode.lattice) : lattice.whole;
    this.ignoresConstraints = lattice.constraints.length > 0;
  }

  /**
   * Return the step that decoding took in a cell, or -1 if it did not pass through that cell.
   * @param {Cell} cell
   */
  stepAt({ i, j }) {
    return this.steps.findIndex((step) => step.i === i && step.j === j);
  }

  /** @param {number} step */
  scene(step) {
    const { lattice } = this;
    if (!this.decode) return posteriorScene(lattice);
    const { i, j, top = [] } = this.steps[step] ?? lattice.place(lattice.end);
    /** @type {Map<number, DrawnArc>} */
    const options = new Map();
    for (const { action, probability: p } of top) {
      if (j + ACTIONS[action].across >= lattice.columns || p < 0.005) continue;
      options.set(action, {
        i,
        j,
        action,
        look: "option",
        mass: p + (options.get(action)?.mass ?? 0),
      });
    }
    const taken = this.steps.slice(0, step).map((each) => ({ ...each, mass: each.probability }));
    return pathScene(taken, { i, j }, [...options.values()]);
  }

  /**
   * List the most probable actions at one step.
   * @param {DecodeStep} taken
   * @param {number} step
   */
  #choice({ i, j, q, action: chosen, top }, step) {
    const lines = top.map(({ action, symbol: written, probability: p }, rank) => [
      actionLabel(action, written),
      [bar(p, action), figure(`choice-${rank}`, probability(Math.log(p)))],
    ]);
    const state = this.lattice.stateName(
      this.lattice.at(i, j, Math.min(q, this.lattice.slots - 1)),
    );
    return [
      paragraph(
        `Action ${step + 1}, in state ${state}, reading `,
        symbol(this.lattice.source[i]),
        ":",
      ),
      table(["", "policy"], lines),
      chosen === INSERTION && pointerHint(this.lattice, { i, j }),
    ];
  }

  /**
   * @param {number} step
   * @param {Place | null} hover
   */
  panel(step, hover) {
    if (!this.decode) {
      return [
        html("h4", null, "No model to decode with"),
        paragraph(
          "Decode shows the steps that a trained model takes when it is not told the target. Pass one: explore(model, source).",
        ),
      ];
    }
    const shown = hover && this.stepAt(hover) >= 0 ? this.stepAt(hover) : step;
    const logProb = sumOf(this.steps.map((each) => Math.log(each.probability)));
    return [
      html("h4", null, "Greedy decoding: always the most probable action"),
      this.ignoresConstraints &&
        html("p", { class: "ha-note" }, "Decoding is not told the target, nor your pins and bans."),
      this.showsOtherWord &&
        html(
          "p",
          { class: "ha-note" },
          "Greedy decoding writes ",
          symbol(this.decode.text),
          ", which is not the target. The lattice shown is for that word.",
        ),
      tape(this.lattice, this.steps.slice(0, step)),
      this.steps[shown]
        ? this.#choice(this.steps[shown], shown)
        : [
            paragraph(
              "It wrote ",
              symbol(this.decode.text),
              " by a path of probability ",
              figure("product", probability(logProb)),
              ".",
            ),
            paragraph(
              "The sum over all paths to that word is ",
              html("b", null, probability(this.lattice.logProb)),
              ".",
            ),
          ],
      step === 0 &&
        hint(
          "Step forward to follow the decoding. An arc’s width is its probability under the policy.",
        ),
    ];
  }
}
