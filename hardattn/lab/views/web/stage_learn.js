// This word through the snapshots of training, with the gradient at one cell.
import { hint, html, paragraph, range, sumOf, svg, table } from "./dom.js";
import { Lattice } from "./lattice.js";
import { posteriorScene } from "./lattice_view.js";
import {
  COPY_SHIFT,
  DELETE,
  INSERTION,
  SUBSTITUTION,
  actionLabel,
  figure,
  probability,
  symbol,
} from "./notation.js";
import { topPaths } from "./paths.js";

/**
 * Per action, the gradient of log P on its logit: posterior − occupancy × policy, summed over
 * the states that read this policy row. A non-autoregressive decoder reads it at every j.
 */
function gradients(lattice, state, sharesRows) {
  const { i, j, q } = lattice.place(state);
  const columns = sharesRows ? range(lattice.columns) : [j];
  const occupancy = sumOf(columns.map((column) => lattice.occupancy(lattice.at(i, column, q))));
  const named = range(5).map((action) => {
    const namesSymbol = action === SUBSTITUTION || action === INSERTION;
    const alike = columns.filter(
      (column) => !namesSymbol || lattice.target[column] === lattice.target[j],
    );
    return {
      action,
      policy: Math.exp(lattice.logPolicy[5 * state + action]),
      posterior: sumOf(
        alike.map((column) => lattice.posterior[5 * lattice.at(i, column, q) + action]),
      ),
    };
  });
  const rest = (key, whole) => Math.max(0, whole - sumOf(named.map((row) => row[key])));
  const others = {
    action: null,
    policy: rest("policy", 1),
    posterior: rest("posterior", occupancy),
  };
  const rows = [...named.filter(({ policy }) => policy > 0), others];
  return {
    occupancy,
    rows: rows.map((row) => ({ ...row, gradient: row.posterior - occupancy * row.policy })),
  };
}

function signedBar(value, action) {
  const width = 50 * Math.min(1, Math.abs(value));
  const style = `width:${width}%;margin-left:${value < 0 ? 50 - width : 50}%`;
  return html("span", { class: `ha-bar ha-signed ha-a${action}` }, html("span", { style }));
}

export class LearnStage {
  start = 0;
  explainsCell = true;
  interval = 900;

  constructor({ trace, free, go }) {
    Object.assign(this, { trace, free, go });
    this.lattices = [...(trace.snapshots ?? []).map(({ lattice }) => new Lattice(lattice)), free];
    this.length = this.lattices.length;
    // Until a cell is selected: the first one in which the model does more than copy.
    const steps = topPaths(free, 1)
      .flat()
      .map((arc) => free.arcPlace(arc));
    const edits = ({ i, action }) => action !== COPY_SHIFT && !(action === DELETE && i === 0);
    const { i, j, q } = steps.find(edits) ?? free.place(0);
    this.usual = { i, j, q };
  }

  latticeAt(step) {
    return this.lattices[step];
  }

  scene(step, selection) {
    return { ...posteriorScene(this.lattices[step]), cursor: selection ? null : this.usual };
  }

  #curve(step) {
    const values = this.lattices.map(({ logProb }) => logProb);
    const lowest = Math.min(-1, ...values.filter(Number.isFinite));
    const x = (index) => 44 + (280 * index) / (this.length - 1);
    const y = (value) => 8 + 56 * Math.min(1, value / lowest);
    const point = (value, index) => [
      svg("circle", {
        cx: x(index),
        cy: y(value),
        r: index === step ? 5.5 : 3.5,
        class: index === step ? "ha-chosen" : null,
        onclick: () => this.go(index),
      }),
      (this.length <= 10 || index === step) &&
        svg(
          "text",
          { x: x(index), y: 80, class: "ha-index" },
          this.trace.snapshots[index]?.step ?? "kept",
        ),
    ];
    return svg(
      "svg",
      {
        class: "ha-curve",
        viewBox: "0 0 344 88",
        role: "img",
        "aria-label": "log P by training step",
      },
      [0, lowest].map((value) => [
        svg("path", { class: "ha-mesh", d: `M36 ${y(value)}H332` }),
        svg("text", { x: 16, y: y(value), class: "ha-index" }, value.toFixed(0).replace("-", "−")),
      ]),
      svg("text", { x: 16, y: 36, class: "ha-index" }, "log P"),
      svg("text", { x: 16, y: 80, class: "ha-index" }, "step"),
      svg("polyline", {
        points: values.map((value, index) => `${x(index)},${y(value)}`).join(" "),
      }),
      values.map(point),
    );
  }

  #heading(step) {
    if (!this.trace.snapshots) {
      return this.trace.isSaved
        ? hint("This copy has room for the snapshots of the saved pair only.")
        : html("h4", null, "Asking the kernel for the snapshots…");
    }
    if (this.length === 1) {
      const why = this.trace.decode
        ? "This model kept no snapshots. Train it with the setting snapshots=8 to watch it learn this word."
        : "Hand-set probabilities have no training history.";
      return [
        html("h4", null, "No snapshots to step through"),
        paragraph(why, " Below is what training would change next."),
      ];
    }
    const snapshot = this.trace.snapshots[step];
    const when = snapshot
      ? `After ${snapshot.step.toLocaleString("en")} training steps`
      : "The model that was kept";
    return [
      html("h4", null, `${when}: P = `, figure("learnt", probability(this.lattices[step].logProb))),
      this.#curve(step),
    ];
  }

  panel(step, hover, selection) {
    const lattice = this.lattices[step];
    const place = [hover, selection, this.usual].find((each) => each && each.i < lattice.rows);
    const state = this.free.stateOf(place);
    const { i, j, q } = lattice.place(state);
    const { occupancy, rows } = gradients(lattice, state, this.trace.sharesRows);
    const line = ({ action, policy, posterior, gradient }) => {
      const name = action ?? "others";
      const written = action === SUBSTITUTION || action === INSERTION ? lattice.target[j] : null;
      const signed = `${gradient < -0.0005 ? "−" : "+"}${Math.abs(gradient).toFixed(3)}`;
      return [
        action === null ? "other symbols" : actionLabel(action, written),
        figure(`policy-${name}`, policy.toFixed(3)),
        figure(`posterior-${name}`, posterior.toFixed(3)),
        [signedBar(gradient, name), figure(`gradient-${name}`, signed)],
      ];
    };
    const where = this.trace.sharesRows
      ? `Row i = ${i}, slot ${q}, over all j`
      : `State ${lattice.stateName(state)}`;
    return [
      this.#heading(step),
      html("h4", null, `${where}, reading `, symbol(lattice.source[i])),
      table(["", "policy", "posterior", "gradient"], rows.map(line)),
      hint(
        `The gradient of log P on a logit is posterior − occupancy × policy; the occupancy here is ${occupancy.toFixed(3)}. Training raises what is positive. Click any dot to follow it.`,
      ),
    ];
  }
}
