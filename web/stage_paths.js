// The Paths stage. It lists the most probable paths, and lets the user build another one.
import { button, hint, html, paragraph } from "./dom.js";
import {
  ACTIONS,
  DELETE,
  actionLabel,
  bar,
  figure,
  percent,
  probability,
  symbol,
  inActionColour,
} from "./labels.js";
import { actionOf } from "./lattice.js";
import { posteriorArcs } from "./lattice_view.js";
import { finishPath, pathLogProb, stateAfter, topPaths, nextArcs } from "./paths.js";

/** @import { DrawnArc } from "./geometry.js" */
/** @import { Lattice } from "./lattice.js" */
/** @import { Scene } from "./lattice_view.js" */
/** @import { Path } from "./paths.js" */
/** @import { Stage, StageContext } from "./stage.js" */
/** @import { Cell, CellArc, Place } from "./types.js" */

const LISTED_PATHS = 5;

/**
 * Show what a path has read and written so far, with one column for each action.
 * @param {Lattice} lattice
 * @param {{ i: number, action: number, symbol: string | null }[]} steps
 */
export function tape(lattice, steps) {
  /** @type {(step: (typeof steps)[number], index: number) => HTMLElement} */
  const column = ({ i, action, symbol: written }, index) => {
    const isMarker = i === 0 || i === lattice.rows - 1;
    const read = steps[index - 1]?.i === i ? "" : lattice.source[i];
    return html(
      "span",
      { class: `ha-tile ha-a${action}` },
      html("bdi", { class: isMarker ? "ha-marker" : "ha-symbol" }, read),
      inActionColour(action, ACTIONS[action].letter),
      html("bdi", { class: "ha-symbol", "data-written": true }, written),
    );
  };
  const heading = html(
    "span",
    { class: "ha-tile ha-marker" },
    ["reads", "", "writes"].map((word) => html("span", null, word)),
  );
  return html("div", { class: "ha-tape" }, html("div", null, heading, steps.map(column)));
}

/**
 * Return a scene of a path that has got as far as `cursor`.
 * @param {(CellArc & { mass?: number })[]} taken
 * @param {Cell} cursor
 * @param {DrawnArc[]} background Other arcs to draw with the path.
 * @returns {Scene}
 */
export function pathScene(taken, cursor, background) {
  const visited = new Set([...taken, cursor].map(({ i, j }) => `${i},${j}`));
  return {
    arcs: [...background, ...taken.map((step) => ({ mass: 0.75, ...step }))],
    shade: (i, j) => +visited.has(`${i},${j}`),
    written: cursor.j,
    cursor,
  };
}

/** @implements {Stage} */
export class PathsStage {
  /** @param {StageContext} context */
  constructor({ lattice, actions, go }) {
    this.lattice = lattice;
    this.go = go;
    this.listed = topPaths(lattice, LISTED_PATHS);
    /** @type {Path} */
    this.path = [];
    for (const action of actions) {
      const arc = this.#nextArcs(this.path.length).find((each) => actionOf(each) === action);
      if (arc === undefined) break;
      this.path.push(arc);
    }
    if (lattice.reachable) this.path = finishPath(lattice, this.path);
  }

  get actions() {
    return String(this.path) === String(this.listed[0]) ? [] : this.path.map(actionOf);
  }

  get length() {
    return this.path.length + 1;
  }

  get start() {
    return this.path.length;
  }

  /**
   * Return the arcs that the path could take at a step, in the order of their actions.
   * @param {number} step
   */
  #nextArcs(step) {
    const state = stateAfter(this.lattice, this.path.slice(0, step));
    return nextArcs(this.lattice, state)
      .map(({ arc }) => arc)
      .sort((a, b) => a - b);
  }

  /**
   * Take an arc at a step, and finish the path from there in the most probable way.
   * @param {number} arc
   * @param {number} step
   */
  #take(arc, step) {
    this.path = finishPath(this.lattice, [...this.path.slice(0, step), arc]);
    this.go(step + 1);
  }

  /**
   * Take a possible next arc if the user clicked it, or clicked the dot that it leads to.
   * @param {Place} place
   * @param {number} step
   */
  pick({ i, j, action }, step) {
    const { lattice } = this;
    /** @param {number} arc */
    const matches = (arc) => {
      const place = action == null ? lattice.place(lattice.after(arc)) : lattice.arcPlace(arc);
      return place.i === i && place.j === j && (action == null || actionOf(arc) === action);
    };
    const state = stateAfter(lattice, this.path.slice(0, step));
    const clicked = nextArcs(lattice, state).find(({ arc }) => matches(arc));
    if (clicked) this.#take(clicked.arc, step);
    return Boolean(clicked);
  }

  /** @param {number} step */
  scene(step) {
    const { lattice } = this;
    const taken = this.path.slice(0, step);
    /** @type {DrawnArc[]} */
    const faint = posteriorArcs(lattice).map((arc) => ({ ...arc, look: "faint" }));
    /** @type {DrawnArc[]} */
    const options = this.#nextArcs(step).map((arc) => ({
      ...lattice.arcPlace(arc),
      mass: 0.2,
      look: "option",
    }));
    const cursor = lattice.place(stateAfter(lattice, taken));
    return pathScene(
      taken.map((arc) => lattice.arcPlace(arc)),
      cursor,
      [...faint, ...options],
    );
  }

  /**
   * Return a path's share of the sum over all paths that are left.
   * @param {Path} path
   */
  #share(path) {
    return Math.exp(pathLogProb(this.lattice, path) - this.lattice.logProb);
  }

  /**
   * Create the button that chooses one of the listed paths.
   * @param {Path} path
   * @param {number} rank
   */
  #pathButton(path, rank) {
    /** @type {{ action: number, count: number }[]} */
    const runs = [];
    for (const action of path.map(actionOf)) {
      const last = runs.at(-1);
      if (last?.action === action) last.count++;
      else runs.push({ action, count: 1 });
    }
    const spelling = runs.map(({ action, count }) =>
      inActionColour(action, ACTIONS[action].letter, count > 1 && `×${count}`),
    );
    const choose = () => {
      this.path = path;
      this.go(path.length);
    };
    return button(
      [
        html("span", { class: "ha-letters" }, spelling),
        bar(this.#share(path)),
        figure(`path-${rank}`, percent(this.#share(path))),
      ],
      choose,
      { class: "ha-listed", "aria-pressed": String(path) === String(this.path) },
    );
  }

  /** @param {number} step */
  panel(step) {
    const { lattice } = this;
    if (!lattice.reachable) return [];
    const taken = this.path.slice(0, step);
    const steps = taken
      .map((arc) => lattice.arcPlace(arc))
      .map((each) => ({ ...each, symbol: each.action === DELETE ? "" : lattice.target[each.j] }));
    const { i, j } = lattice.place(stateAfter(lattice, taken));
    const product = figure("product", probability(pathLogProb(lattice, taken)));
    /** @param {number} arc */
    const nextButton = (arc) =>
      button(
        [actionLabel(actionOf(arc), lattice.target[j]), ` × ${probability(lattice.arcs[arc])}`],
        () => this.#take(arc, step),
      );
    const next =
      step < this.path.length
        ? [
            paragraph(
              "Probability so far: ",
              product,
              ". At ",
              symbol(lattice.source[i]),
              ", take:",
            ),
            html("div", { class: "ha-next-actions" }, this.#nextArcs(step).map(nextButton)),
            hint("Or click a dashed arc. Stepping forward takes the likeliest way to the end."),
          ]
        : [
            paragraph(
              "This path has probability ",
              product,
              ", which is ",
              figure("share", percent(this.#share(taken))),
              ` of ${lattice.probabilityName}.`,
            ),
            html(
              "div",
              { class: "ha-next-actions" },
              button("Build a path of your own", () => this.go(0)),
            ),
          ];
    return [
      html("h4", null, "The likeliest paths and their shares"),
      this.listed.map((path, rank) => this.#pathButton(path, rank)),
      tape(lattice, steps),
      next,
    ];
  }
}
