// The top paths, and a path of the user's own, taken an action at a time.
import { button, hint, html, paragraph } from "./dom.js";
import { posteriorArcs } from "./lattice_view.js";
import {
  ACTIONS,
  DELETE,
  actionLabel,
  bar,
  figure,
  percent,
  probability,
  symbol,
  tinted,
} from "./notation.js";
import { finishPath, pathLogProb, stateAfter, topPaths, turnsFrom } from "./paths.js";

const LISTED_PATHS = 5;

/** What has been read and written so far: a column for each {i, action, symbol}. */
export function tape(lattice, steps) {
  const column = ({ i, action, symbol: written }, index) => {
    const isMarker = i === 0 || i === lattice.rows - 1;
    const read = steps[index - 1]?.i === i ? "" : lattice.source[i];
    return html(
      "span",
      { class: `ha-tile ha-a${action}` },
      html("bdi", { class: isMarker ? "ha-marker" : "ha-symbol" }, read),
      tinted(action, ACTIONS[action].letter),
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

export function pathScene(taken, cursor, background) {
  const visited = new Set([...taken, cursor].map(({ i, j }) => `${i},${j}`));
  return {
    arcs: [...background, ...taken.map((step) => ({ mass: 0.75, ...step }))],
    shade: (i, j) => +visited.has(`${i},${j}`),
    written: cursor.j,
    cursor,
  };
}

export class PathsStage {
  constructor({ lattice, go }) {
    Object.assign(this, { lattice, go });
    this.listed = topPaths(lattice, LISTED_PATHS);
    this.path = this.listed[0] ?? [];
  }

  get length() {
    return this.path.length + 1;
  }

  get start() {
    return this.path.length;
  }

  #turns(step) {
    const state = stateAfter(this.lattice, this.path.slice(0, step));
    return turnsFrom(this.lattice, state)
      .map(({ arc }) => arc)
      .sort((a, b) => a - b);
  }

  #take(arc, step) {
    this.path = finishPath(this.lattice, [...this.path.slice(0, step), arc]);
    this.go(step + 1);
  }

  /** A click on one of the offered arcs, or on the dot that it leads to, takes it. */
  pick({ i, j, action }, step) {
    const { lattice } = this;
    const matches = (arc) => {
      const place = action == null ? lattice.place(lattice.after(arc)) : lattice.arcPlace(arc);
      return place.i === i && place.j === j && (action == null || place.action === action);
    };
    const state = stateAfter(lattice, this.path.slice(0, step));
    const turn = turnsFrom(lattice, state).find(({ arc }) => matches(arc));
    if (turn) this.#take(turn.arc, step);
    return Boolean(turn);
  }

  scene(step) {
    const { lattice } = this;
    const taken = this.path.slice(0, step);
    const background = [
      ...posteriorArcs(lattice).map((arc) => ({ ...arc, look: "faint" })),
      ...this.#turns(step).map((arc) => ({ ...lattice.arcPlace(arc), mass: 0.2, look: "option" })),
    ];
    const cursor = lattice.place(stateAfter(lattice, taken));
    return pathScene(
      taken.map((arc) => lattice.arcPlace(arc)),
      cursor,
      background,
    );
  }

  #share(path) {
    return Math.exp(pathLogProb(this.lattice, path) - this.lattice.logProb);
  }

  #listing(path, rank) {
    const runs = [];
    for (const action of path.map((arc) => arc % 5)) {
      if (runs.at(-1)?.action === action) runs.at(-1).count++;
      else runs.push({ action, count: 1 });
    }
    const spelling = runs.map(({ action, count }) =>
      tinted(action, ACTIONS[action].letter, count > 1 && `×${count}`),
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

  panel(step) {
    const { lattice } = this;
    if (!lattice.reachable) return [];
    const taken = this.path.slice(0, step);
    const steps = taken.map((arc) => lattice.arcPlace(arc));
    for (const each of steps) each.symbol = each.action === DELETE ? "" : lattice.target[each.j];
    const { i, j } = lattice.place(stateAfter(lattice, taken));
    const product = figure("product", probability(pathLogProb(lattice, taken)));
    const offer = (arc) =>
      button(
        [actionLabel(arc % 5, lattice.target[j]), ` × ${probability(lattice.arcs[arc])}`],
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
            html("div", { class: "ha-offers" }, this.#turns(step).map(offer)),
            hint("Or click a dashed arc. Stepping on takes the likeliest way to the end."),
          ]
        : [
            paragraph(
              "This path has probability ",
              product,
              ", which is ",
              figure("share", percent(this.#share(taken))),
              " of the sum.",
            ),
            html(
              "div",
              { class: "ha-offers" },
              button("Click out a path of your own", () => this.go(0)),
            ),
          ];
    return [
      html("h4", null, "The likeliest paths and their shares"),
      this.listed.map((path, rank) => this.#listing(path, rank)),
      tape(lattice, steps),
      next,
    ];
  }
}
