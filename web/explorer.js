// The lattice explorer, and the entry point of its widget.
//
// The trace, the stage, the selection and the constraints are shared with Python through `model`.
// The current step and the hovered place are kept only here, so changing them needs no kernel.
import { button, clamp, fill, html, keyboardRoot, required } from "./dom.js";
import { arcKey } from "./geometry.js";
import { Heatmaps } from "./heatmaps.js";
import { inspector } from "./inspector.js";
import { errorMessage, legend } from "./labels.js";
import { Lattice } from "./lattice.js";
import { LatticeView, MIN_SPACING_FOR_VALUES, fittingSpacing } from "./lattice_view.js";
import { Player } from "./player.js";
import { placeAfterKey, rankedActions } from "./selection_keys.js";
import { DecodeStage } from "./stage_decode.js";
import { LearnStage } from "./stage_learn.js";
import { PathsStage } from "./stage_paths.js";
import { PosteriorStage } from "./stage_posterior.js";
import { backwardStage, forwardStage } from "./stage_recurrence.js";
import { constraintBar, summary } from "./summary.js";

/** @import { Spacing } from "./geometry.js" */
/** @import { Stage, StageContext } from "./stage.js" */
/** @import { Constraint, ExplorerState, Place, StageName, Viewpoint } from "./types.js" */
/** @import { WidgetModel } from "./types.js" */

/** @type {Record<StageName, (context: StageContext) => Stage>} */
const STAGES = {
  Paths: (context) => new PathsStage(context),
  Forward: forwardStage,
  Backward: backwardStage,
  Posterior: (context) => new PosteriorStage(context),
  Decode: (context) => new DecodeStage(context),
  Learn: (context) => new LearnStage(context),
};
export const STAGE_NAMES = /** @type {StageName[]} */ (Object.keys(STAGES));
const SMALLEST_READABLE_SPACING = 24;
const KEYS = [
  ["1–6", "stage"],
  ["← →", "step"],
  ["space", "play"],
  ["Shift + arrows", "select a cell"],
  ["a", "next arc"],
  ["q", "next slot"],
  ["p", "pin"],
  ["b", "ban"],
  ["Esc", "leave"],
];

class Explorer {
  /**
   * The pair being shown, with its lattice. It is null while an error message is shown instead.
   * @type {Pick<StageContext, "trace" | "lattice"> | null}
   */
  pair = null;
  /** @type {Stage | null} */
  #openedStage = null;
  /** @type {StageName} */
  stageName = "Posterior";
  step = 0;
  /** Whether Forward and Backward keep only the best path, instead of summing all paths. */
  best = false;
  /** @type {Place | null} */
  hover = null;
  /** @type {Place | null} */
  otherWordSelection = null;
  /** @type {Spacing | null} */
  zoomedSpacing = null;

  /**
   * @param {WidgetModel<ExplorerState>} model
   * @param {() => void} onDraw Called whenever the picture may have changed.
   */
  constructor(model, onDraw) {
    this.model = model;
    this.onDraw = onDraw;
    /** @type {import("./lattice_view.js").PointerHandlers} */
    const pointerHandlers = {
      onHover: (place) => this.#point(place),
      onPick: (place) => this.#pick(place),
    };
    this.view = new LatticeView({
      ...pointerHandlers,
      onPick: (place) => {
        this.#pick(place);
        this.#revealButtons();
      },
    });
    this.heatmaps = new Heatmaps(pointerHandlers);
    this.player = new Player((step) => this.#go(step));
    this.parts = Object.fromEntries(
      ["summary", "tabs", "switch", "panel", "inspector", "constraint-bar"].map((name) => [
        name,
        html("div", { class: `ha-${name}` }),
      ]),
    );
    const { parts } = this;
    /** @type {(label: string, name: string, factor?: number) => HTMLElement} */
    const zoom = (label, name, factor) =>
      button(label, () => this.#zoom(factor), { "aria-label": name, title: name });
    const zooms = html(
      "div",
      { class: "ha-zoom" },
      zoom("−", "Zoom out", 1 / 1.3),
      zoom("+", "Zoom in", 1.3),
      zoom("fit", "Fit the whole lattice"),
    );
    const beside = [parts.panel, parts.inspector, parts["constraint-bar"]];
    this.side = html("div", { class: "ha-side" }, beside);
    this.body = [
      parts.summary,
      html("div", { class: "ha-toolbar" }, parts.tabs, parts.switch, this.player.element),
      html(
        "div",
        { class: "ha-main" },
        html(
          "div",
          { class: "ha-frame" },
          this.view.element,
          html("div", { class: "ha-foot" }, legend(), zooms),
        ),
        this.side,
      ),
      html(
        "p",
        { class: "ha-hint ha-keys" },
        KEYS.map(([key, does]) => html("span", null, html("kbd", null, key), ` ${does}`)),
      ),
      this.heatmaps.element,
    ];
    this.element = keyboardRoot("ha-explorer", "Lattice explorer", (event) => this.#press(event));
  }

  get #stage() {
    return required(this.#openedStage);
  }

  /** @returns {Viewpoint} */
  get viewpoint() {
    const stage = this.#openedStage;
    return {
      step: stage && this.step,
      best: this.best,
      path: stage?.actions ?? [],
      selection: stage && this.#selection,
      zoom: this.zoomedSpacing,
    };
  }

  /** Show a viewpoint, as far as it lies in the current stage. */
  set viewpoint({ step, best, path, selection, zoom }) {
    [this.best, this.zoomedSpacing] = [best, zoom];
    this.#openStage(step, path);
    const { rows, columns } = this.#shown;
    this.#select(selection && selection.i < rows && selection.j < columns ? selection : null);
    if (this.#selection && !this.view.scene.cursor) this.view.reveal(this.#selection);
  }

  /**
   * Change a shared value, and send it to Python.
   * @template {keyof ExplorerState} Name
   * @param {Name} name
   * @param {ExplorerState[Name]} value
   */
  #set(name, value) {
    this.model.set(name, value);
    this.model.save_changes();
  }

  /** Redraw the parts that depend on whatever has changed in `model`. */
  update() {
    const trace = this.model.get("trace");
    if ("error" in trace) {
      this.player.pause();
      this.pair = this.#openedStage = null;
      fill(this.element, errorMessage(trace.error));
      return;
    }
    const before = this.pair;
    const constraints = this.model.get("constraints");
    const stageName = this.model.get("stage");
    const isNewTrace = trace !== before?.trace;
    const isNewLattice =
      isNewTrace || JSON.stringify(constraints) !== JSON.stringify(before.lattice.constraints);
    // If only the model or the probabilities have changed, the step and the zoom are kept, so that
    // the user can compare the new picture with the old one.
    const isNewPair = trace.source !== before?.trace.source || trace.target !== before.trace.target;
    const isNewStage = isNewPair || stageName !== this.stageName;
    this.stageName = stageName;
    if (isNewPair) this.zoomedSpacing = null;

    const lattice = isNewLattice ? new Lattice(trace.lattice, constraints) : before.lattice;
    this.pair = { trace, lattice };
    this.element.style.setProperty("--rows", String(lattice.rows));
    if (isNewTrace) {
      fill(
        this.parts.summary,
        summary(trace, lattice.whole, (rank) => this.model.send({ rank })),
      );
      if (!before) fill(this.element, this.body);
    }
    if (isNewLattice || isNewStage)
      this.#openStage(isNewStage || stageName === "Paths" ? null : this.step);
    else this.draw();
  }

  /**
   * Build the current stage and its tabs, and show one of its steps.
   * @param {number | null} step Null shows the step at which the stage starts.
   * @param {number[]} actions How the path in Paths begins.
   */
  #openStage(step, actions = []) {
    const { best, stageName } = this;
    const pair = required(this.pair);
    this.player.pause();
    this.hover = this.otherWordSelection = null;
    this.#openedStage = STAGES[stageName]({
      ...pair,
      best,
      actions,
      go: (to) => this.player.move(to - this.step),
    });
    /** @param {Constraint} constraint */
    const constrain = (constraint) => this.#constrain(constraint);
    fill(
      this.parts["constraint-bar"],
      !this.#stage.ignoresConstraints &&
        constraintBar(pair.lattice, constrain, () => this.#set("constraints", [])),
    );
    /** @param {StageName} name */
    const tab = (name) =>
      button(name, () => this.#set("stage", name), {
        role: "tab",
        "aria-selected": name === stageName,
      });
    fill(this.parts.tabs, STAGE_NAMES.map(tab)).setAttribute("role", "tablist");
    /** @type {(label: string, value: boolean, title: string) => HTMLElement} */
    const choice = (label, value, title) => {
      const choose = () => {
        this.best = value;
        this.#openStage(this.step);
      };
      return button(label, choose, { "aria-pressed": best === value, title });
    };
    fill(
      this.parts.switch,
      this.#stage.hasMax && [
        choice("sum", false, "Add up all paths"),
        choice("max", true, "Keep the best path: Viterbi"),
      ],
    );
    this.#go(step ?? this.#stage.start);
  }

  /** The lattice that is drawn at the current step. */
  get #shown() {
    return this.#stage.latticeAt?.(this.step) ?? this.#stage.lattice;
  }

  /**
   * The selected place. Python's selection always refers to the target's lattice, so a selection
   * in any other lattice is kept here instead.
   */
  get #selection() {
    return this.#stage.showsOtherWord ? this.otherWordSelection : this.model.get("selection");
  }

  /** @param {Place | null} place */
  #select(place) {
    if (this.#stage.showsOtherWord) {
      this.otherWordSelection = place;
      this.draw();
    } else this.#set("selection", place);
  }

  /**
   * Select a place, and go to the step that is about it, if the stage has one.
   * @param {Place} place
   */
  #visit(place) {
    const step = this.#stage.stepAt?.(place) ?? -1;
    if (step >= 0) this.player.move(step - this.step);
    this.#select(place.i < this.#shown.rows ? place : null);
  }

  /** On a touch screen, which has no keys for them, scroll to the selection's pin and ban. */
  #revealButtons() {
    const ban = [".ha-current .ha-ban", ".ha-ban"].map((each) => this.side.querySelector(each));
    // In a stage that has steps to visit, a tap asks for the panel, which must stay in view.
    const asksForPanel = this.#stage.stepAt || this.#stage.pick;
    if (!this.#selection || asksForPanel || !matchMedia("(pointer: coarse)").matches) return;
    for (const part of [this.side, ban.find(Boolean)]) part?.scrollIntoView({ block: "nearest" });
  }

  /**
   * Show a step of the current stage.
   * @param {number} step
   */
  #go(step) {
    this.step = clamp(step, 0, this.#stage.length - 1);
    this.hover = null;
    this.draw();
    if (this.view.scene.cursor) this.view.reveal(this.view.scene.cursor);
  }

  /**
   * Return the spacing at which the lattice fits into its frame.
   * @param {number} [least] The smallest distance between columns to accept.
   */
  #fit(least) {
    const { offsetWidth, offsetHeight } = this.view.element;
    // The frame's width and height are 0 while JupyterLab keeps the output off screen.
    return fittingSpacing([this.#shown], offsetWidth || 560, offsetHeight || 500, least);
  }

  /**
   * Zoom by a factor or, without one, until the whole lattice is visible.
   * @param {number} [factor]
   */
  #zoom(factor) {
    const { dx, dy } = this.view.grid;
    const newDx = clamp((factor ?? 1) * dx, 2, 120);
    const exact = factor ? { dx: newDx, dy: (dy * newDx) / dx } : this.#fit();
    // Hundredths of a pixel are fine enough, and keep a link short.
    this.zoomedSpacing = { dx: +exact.dx.toFixed(2), dy: +exact.dy.toFixed(2) };
    this.draw();
    this.view.reveal(this.#selection ?? this.view.scene.cursor ?? { i: 0, j: 0 });
  }

  /** Draw the current step. */
  draw() {
    if (!this.pair) return;
    const least = this.#stage.showsValues ? MIN_SPACING_FOR_VALUES : SMALLEST_READABLE_SPACING;
    const spacing = this.zoomedSpacing ?? this.#fit(least);
    const width = this.element.clientWidth || 900;
    this.view.draw(
      this.#shown,
      this.#stage.scene(this.step, this.#selection),
      spacing,
      this.#selection,
    );
    this.heatmaps.draw(this.#shown, width);
    this.player.show(this.step, this.#stage.length, this.#stage.interval);
    this.#drawFocus();
    this.onDraw();
  }

  /** Redraw only the parts that depend on the hovered or the selected place. */
  #drawFocus() {
    const { hover } = this;
    const stage = this.#stage;
    const selection = this.#selection;
    const place = hover ?? selection ?? this.view.scene.cursor;
    this.view.mark(hover, selection);
    this.heatmaps.mark(place);
    const isLocked = this.stageName === "Posterior" && this.step === 0 && selection !== null;
    this.side.classList.toggle("ha-is-locked", isLocked);
    fill(this.parts.panel, stage.panel(this.step, hover, selection));
    const handlers = { select: this.#visit.bind(this), constrain: this.#constrain.bind(this) };
    fill(this.parts.inspector, !stage.hidesInspector && inspector(this.#shown, place, handlers));
  }

  /**
   * Handle a move of the pointer.
   * @param {Place | null} place
   */
  #point(place) {
    if (JSON.stringify(place) === JSON.stringify(this.hover)) return;
    this.hover = place;
    this.#drawFocus();
  }

  /**
   * Handle a click. It selects the place, or clears the selection if that place was selected.
   * @param {Place | null} place
   */
  #pick(place) {
    if (place && this.#stage.pick?.(place, this.step)) return;
    const isAgain = JSON.stringify(place) === JSON.stringify(this.#selection);
    if (place) this.#visit(place);
    if (!place || isAgain) this.#select(null);
    if (place) this.view.reveal(place, 0);
  }

  /**
   * Add a constraint in place of any other on its arc, or remove it if it is already there.
   * @param {Constraint} constraint
   */
  #constrain(constraint) {
    const { constraints } = required(this.pair).lattice;
    const others = constraints.filter((other) => arcKey(other) !== arcKey(constraint));
    const isSet = constraints.some(
      (other) => !others.includes(other) && other.kind === constraint.kind,
    );
    this.#set("constraints", isSet ? others : [...others, constraint]);
  }

  /**
   * Handle a key, and return whether it is one that the explorer uses.
   * @param {KeyboardEvent} event
   */
  #press(event) {
    if (!this.pair) return false;
    const { key } = event;
    /** @type {Place} */
    const from = this.#selection ?? this.view.scene.cursor ?? { i: 0, j: 0 };
    const moved = placeAfterKey(this.#shown, from, event);
    if (moved) {
      this.hover = null;
      this.#visit(moved);
      this.view.reveal(moved);
    } else if (/^[1-6]$/.test(key)) this.#set("stage", STAGE_NAMES[Number(key) - 1]);
    else if (key === "Escape" && this.#selection) this.#select(null);
    else if (key === "p" || key === "b") {
      // If only a cell is selected, its most probable arc is meant.
      const { i, j, action = rankedActions(this.#shown, from).at(0) } = from;
      if (action === undefined || this.#stage.hidesInspector) return false;
      this.#select({ ...from, action });
      this.#constrain({ kind: key === "p" ? "pin" : "ban", i, j, action });
    } else return this.player.press(key);
    return true;
  }
}

/**
 * Draw an explorer into `el`. Return it, with a function that cleans up when it is removed.
 * @param {WidgetModel<ExplorerState>} model
 * @param {HTMLElement} el
 */
export function drawExplorer(model, el, onDraw = () => {}) {
  const explorer = new Explorer(model, onDraw);
  el.append(explorer.element);
  const update = () => explorer.update();
  for (const name of /** @type {const} */ (["trace", "constraints", "stage", "selection"]))
    model.on(`change:${name}`, update);
  update();
  // Redraw in the next frame, because drawing changes the size that the observer is watching.
  const frame = explorer.view.element;
  const sizeOfFrame = () => `${frame.offsetWidth} ${frame.offsetHeight}`;
  let size = ""; // The first drawing may bring up a scroll bar, which makes the frame narrower.
  const resizes = new ResizeObserver(() => {
    if (size !== sizeOfFrame()) requestAnimationFrame(() => explorer.draw());
    size = sizeOfFrame();
  });
  resizes.observe(frame);
  const remove = () => {
    resizes.disconnect();
    explorer.player.pause();
  };
  return { explorer, remove };
}

/** @param {{ model: WidgetModel<ExplorerState>, el: HTMLElement }} context */
const render = ({ model, el }) => drawExplorer(model, el).remove;

export default { render };
