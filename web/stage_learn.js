// The Learn stage. It shows the pair at each snapshot of training, with the gradient at one cell.
import { hint, html, paragraph, range, sumOf, svg, table } from "./dom.js";
import {
  COPY_SHIFT,
  DELETE,
  INSERTION,
  SUBSTITUTION,
  actionLabel,
  figure,
  probability,
  symbol,
} from "./labels.js";
import { Lattice, arcOf } from "./lattice.js";
import { posteriorScene } from "./lattice_view.js";
import { topPaths } from "./paths.js";

/** @import { Stage, StageContext } from "./stage.js" */
/** @import { Place } from "./types.js" */

/**
 * Return the gradient of log P on each action's logit, which is posterior − occupancy × policy.
 * The last row, whose action is null, stands for all actions that write other symbols.
 * @param {Lattice} lattice
 * @param {number} state
 * @param {boolean} [sharesRows] Whether the same logits are used for every j, as they are in a
 *   non-autoregressive decoder. The gradient is then summed over j.
 */
function gradients(lattice, state, sharesRows) {
  const { i, j, q } = lattice.place(state);
  const columns = sharesRows ? range(lattice.columns) : [j];
  const occupancy = sumOf(columns.map((column) => lattice.occupancy(lattice.at(i, column, q))));
  const named = range(5).map((action) => {
    const namesSymbol = action === SUBSTITUTION || action === INSERTION;
    // Substitution and Insertion have one logit per symbol, so only columns with this symbol count.
    const alike = columns.filter(
      (column) => !namesSymbol || lattice.target[column] === lattice.target[j],
    );
    return {
      action,
      policy: Math.exp(lattice.logPolicy[arcOf(state, action)]),
      posterior: sumOf(
        alike.map((column) => lattice.posterior[arcOf(lattice.at(i, column, q), action)]),
      ),
    };
  });
  /** @type {(key: "policy" | "posterior", whole: number) => number} */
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

/**
 * Draw a bar that grows to the right for a positive value and to the left for a negative one.
 * @param {number} value
 * @param {number | "others"} action
 */
function signedBar(value, action) {
  const width = 50 * Math.min(1, Math.abs(value));
  const style = `width:${width}%;margin-left:${value < 0 ? 50 - width : 50}%`;
  return html("span", { class: `ha-bar ha-signed ha-a${action}` }, html("span", { style }));
}

/** @implements {Stage} */
export class LearnStage {
  start = 0;
  hidesInspector = true;
  interval = 900;

  /** @param {StageContext} context */
  constructor({ trace, lattice, go }) {
    this.trace = trace;
    // Training raises the sum over all paths, whatever the user has pinned or banned.
    this.lattice = lattice.whole;
    this.ignoresConstraints = lattice.constraints.length > 0;
    this.go = go;
    const earlier = trace.snapshots ?? [];
    this.lattices = [...earlier.map((then) => new Lattice(then.lattice)), this.lattice];
    this.length = this.lattices.length;
    // Until the user selects a cell, show the first one in which the best path changes the word.
    const steps = topPaths(this.lattice, 1)
      .flat()
      .map((arc) => lattice.arcPlace(arc));
    const firstEdit = steps.find(
      ({ i, action }) => action !== COPY_SHIFT && !(action === DELETE && i === 0),
    );
    const { i, j, q } = firstEdit ?? lattice.place(0);
    this.defaultCell = { i, j, q };
  }

  /** @param {number} step */
  latticeAt(step) {
    return this.lattices[step];
  }

  /**
   * @param {number} step
   * @param {Place | null} selection
   */
  scene(step, selection) {
    return { ...posteriorScene(this.lattices[step]), cursor: selection ? null : this.defaultCell };
  }

  /**
   * Draw the pair's log-probability over the course of training.
   * @param {number} step
   */
  #curve(step) {
    const values = this.lattices.map(({ logProb }) => logProb);
    const lowest = Math.min(-1, ...values.filter(Number.isFinite));
    /** @param {number} index */
    const x = (index) => 44 + (280 * index) / (this.length - 1);
    /** @param {number} value */
    const y = (value) => 8 + 56 * Math.min(1, value / lowest);
    /** @type {(value: number, index: number) => import("./dom.js").Child} */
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
          this.trace.snapshots?.[index]?.step ?? "kept",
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

  /**
   * Say which snapshot is shown, or why there are none.
   * @param {number} step
   */
  #heading(step) {
    if (!this.trace.snapshots) {
      return this.trace.isSaved
        ? hint("This saved page has snapshots only for the pair that was saved.")
        : html("h4", null, "Computing the snapshots…");
    }
    if (this.length === 1) {
      const why = this.trace.decode
        ? "This model kept no snapshots. Train it with the setting snapshots=8 to watch it learn this word."
        : "The explorer was given probabilities and not a model, so it knows no training history.";
      return [
        html("h4", null, "No snapshots to step through"),
        paragraph(why, " Below is what training would change next."),
      ];
    }
    const snapshot = this.trace.snapshots[step];
    const when = snapshot
      ? `After ${snapshot.step.toLocaleString("en")} training steps`
      : "The model that was kept";
    const { probabilityName, logProb } = this.lattices[step];
    return [
      html("h4", null, `${when}: ${probabilityName} = `, figure("learnt", probability(logProb))),
      this.#curve(step),
    ];
  }

  /**
   * @param {number} step
   * @param {Place | null} hover
   * @param {Place | null} selection
   */
  panel(step, hover, selection) {
    const lattice = this.lattices[step];
    const place =
      [hover, selection].find((each) => each && each.i < lattice.rows) ?? this.defaultCell;
    const state = this.lattice.stateOf(place);
    const { i, j, q } = lattice.place(state);
    const { occupancy, rows } = gradients(lattice, state, this.trace.sharesRows);
    /** @param {(typeof rows)[number]} row */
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
      this.ignoresConstraints &&
        html("p", { class: "ha-note" }, "Training is not told your pins and bans."),
      this.#heading(step),
      html("h4", null, `${where}, reading `, symbol(lattice.source[i])),
      table(["", "policy", "posterior", "gradient"], rows.map(line)),
      hint(
        `The gradient of log ${lattice.probabilityName} on a logit is posterior − occupancy × policy; the occupancy here is ${occupancy.toFixed(3)}. Training raises the logits whose gradient is positive. Click any dot to see its gradients.`,
      ),
    ];
  }
}
