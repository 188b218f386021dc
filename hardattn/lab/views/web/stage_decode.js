// The model's own steps: greedy decoding, with the actions that it weighed at each.
import { hint, html, paragraph, sumOf, table } from "./dom.js";
import { Lattice } from "./lattice.js";
import { posteriorScene } from "./lattice_view.js";
import { ACTIONS, actionLabel, bar, figure, probability, symbol } from "./notation.js";
import { pathScene, tape } from "./stage_paths.js";

export class DecodeStage {
  start = 0;
  explainsCell = true;

  constructor({ trace, free, go }) {
    Object.assign(this, { decode: trace.decode, go });
    this.steps = this.decode?.steps ?? [];
    this.length = this.steps.length + 1;
    // The model may write something other than the target; its steps then lie in another lattice.
    this.isElsewhere = Boolean(this.decode?.lattice);
    this.lattice = this.isElsewhere ? new Lattice(this.decode.lattice) : free;
  }

  #stepAt({ i, j }) {
    return this.steps.findIndex((step) => step.i === i && step.j === j);
  }

  pick(place) {
    if (this.#stepAt(place) >= 0) this.go(this.#stepAt(place));
    return false;
  }

  scene(step) {
    const { lattice } = this;
    if (!this.decode) return posteriorScene(lattice);
    const { i, j, top = [] } = this.steps[step] ?? lattice.place(lattice.end);
    const weighed = new Map();
    for (const { action, chance } of top) {
      if (j + ACTIONS[action].across >= lattice.columns || chance < 0.005) continue;
      weighed.set(action, {
        i,
        j,
        action,
        look: "option",
        mass: chance + (weighed.get(action)?.mass ?? 0),
      });
    }
    const taken = this.steps.slice(0, step).map((each) => ({ ...each, mass: each.chance }));
    return pathScene(taken, { i, j }, [...weighed.values()]);
  }

  #choice({ i, j, q, top }, step) {
    const line = ({ action, symbol: written, chance }, rank) => [
      actionLabel(action, written),
      [bar(chance, action), figure(`choice-${rank}`, probability(Math.log(chance)))],
    ];
    const state = this.lattice.stateName(
      this.lattice.at(i, j, Math.min(q, this.lattice.slots - 1)),
    );
    return [
      paragraph(
        `Action ${step + 1}, in state ${state}, reading `,
        symbol(this.lattice.source[i]),
        ":",
      ),
      table(["", "policy"], top.map(line)),
    ];
  }

  panel(step, hover) {
    if (!this.decode) {
      return [
        html("h4", null, "No model to decode with"),
        paragraph(
          "Decode shows the steps that a trained model takes when it is not told the target. Pass one: explore(model, source).",
        ),
      ];
    }
    const shown = hover && this.#stepAt(hover) >= 0 ? this.#stepAt(hover) : step;
    const logProb = sumOf(this.steps.map(({ chance }) => Math.log(chance)));
    return [
      html("h4", null, "Without the target: the top action each time"),
      this.isElsewhere &&
        html(
          "p",
          { class: "ha-note" },
          "This way the model writes ",
          symbol(this.decode.text),
          ", which is not the target. The lattice here is that word’s.",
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
              "All paths to that word together have ",
              html("b", null, probability(this.lattice.logProb)),
              ".",
            ),
          ],
      step === 0 &&
        hint("Step on to follow it. An arc’s width is its probability under the policy."),
    ];
  }
}
