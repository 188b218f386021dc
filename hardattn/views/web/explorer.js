// The lattice explorer. `model` holds the trace, the stage, the selection and the constraints;
// the step and the hover live only here, so neither ever calls the kernel.
import { button, clamp, fill, html, keyboardRoot } from "./dom.js";
import { arcKey } from "./geometry.js";
import { Heatmaps } from "./heatmaps.js";
import { inspector } from "./inspector.js";
import { Lattice } from "./lattice.js";
import { LatticeView, fittingPitch } from "./lattice_view.js";
import { legend } from "./notation.js";
import { DecodeStage } from "./stage_decode.js";
import { LearnStage } from "./stage_learn.js";
import { PathsStage } from "./stage_paths.js";
import { PosteriorStage } from "./stage_posterior.js";
import { backwardStage, forwardStage } from "./stage_recurrence.js";
import { constraintBar, summary } from "./summary.js";
import { Transport } from "./transport.js";

// A stage has a `length`, a `start`, a `scene(step, selection)` and a `panel(step, hover, selection)`.
const STAGES = {
  Paths: (context) => new PathsStage(context),
  Forward: forwardStage,
  Backward: backwardStage,
  Posterior: (context) => new PosteriorStage(context),
  Decode: (context) => new DecodeStage(context),
  Learn: (context) => new LearnStage(context),
};
const SMALLEST_READABLE_PITCH = 24;
const CELL_MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

class Explorer {
  best = false; // max in place of the sum
  hover = null;
  zoomedPitch = null;

  constructor(model) {
    this.model = model;
    const pointing = {
      onHover: (place) => this.#point(place),
      onPick: (place) => this.#pick(place),
    };
    this.view = new LatticeView(pointing);
    this.heatmaps = new Heatmaps(pointing);
    this.transport = new Transport((step) => this.#go(step));
    this.parts = Object.fromEntries(
      ["summary", "tabs", "switch", "panel", "inspector", "limits"].map((name) => [
        name,
        html("div", { class: `ha-${name}` }),
      ]),
    );
    const { parts } = this;
    const zoom = (label, name, factor) =>
      button(label, () => this.#zoom(factor), { "aria-label": name, title: name });
    const zooms = html(
      "div",
      { class: "ha-zoom" },
      zoom("−", "Zoom out", 1 / 1.3),
      zoom("+", "Zoom in", 1.3),
      zoom("fit", "Fit the whole lattice"),
    );
    this.body = [
      parts.summary,
      html("div", { class: "ha-toolbar" }, parts.tabs, parts.switch, this.transport.element),
      html(
        "div",
        { class: "ha-main" },
        html(
          "div",
          { class: "ha-frame" },
          this.view.element,
          html("div", { class: "ha-foot" }, legend(), zooms),
        ),
        html("div", { class: "ha-side" }, parts.panel, parts.inspector),
      ),
      parts.limits,
      this.heatmaps.element,
    ];
    this.element = keyboardRoot("ha-explorer", "Lattice explorer", (event) => this.#press(event));
  }

  #set(name, value) {
    this.model.set(name, value);
    this.model.save_changes();
  }

  /** Catch up with `model`, redoing only what its changes call for. */
  update() {
    const [trace, constraints, stageName] = ["trace", "constraints", "stage"].map((name) =>
      this.model.get(name),
    );
    const isNewTrace = trace !== this.trace;
    const isNewSum =
      isNewTrace || JSON.stringify(constraints) !== JSON.stringify(this.lattice?.constraints);
    // Another model or other probabilities for the same pair: stay, so that the two can be compared.
    const isNewPair = trace.source !== this.trace?.source || trace.target !== this.trace?.target;
    const isNewStage = isNewPair || stageName !== this.stageName;
    Object.assign(this, { trace, stageName });
    if (trace.error) {
      this.transport.pause();
      this.stage = null;
      return fill(this.element, html("p", { class: "ha-error", role: "alert" }, trace.error));
    }
    if (isNewTrace) {
      this.free = new Lattice(trace.lattice);
      if (isNewPair) this.zoomedPitch = null;
      fill(
        this.parts.summary,
        summary(trace, this.free, (rank) => this.model.send({ choose: rank })),
      );
      if (!this.stage) fill(this.element, this.body);
    }
    if (isNewSum) {
      this.lattice = constraints.length ? new Lattice(trace.lattice, constraints) : this.free;
      const constrain = (constraint) => this.#constrain(constraint);
      fill(
        this.parts.limits,
        constraintBar(this.lattice, this.free, constrain, () => this.#set("constraints", [])),
      );
    }
    if (isNewSum || isNewStage)
      this.#openStage(isNewStage || stageName === "Paths" ? null : this.step);
    else this.draw();
  }

  #openStage(step) {
    const { trace, free, lattice, best, stageName } = this;
    this.transport.pause();
    this.hover = this.selectionElsewhere = null;
    this.stage = STAGES[stageName]({
      trace,
      free,
      lattice,
      best,
      go: (to) => this.transport.move(to - this.step),
    });
    const tab = (name) =>
      button(name, () => this.#set("stage", name), {
        role: "tab",
        "aria-selected": name === stageName,
      });
    fill(this.parts.tabs, Object.keys(STAGES).map(tab)).setAttribute("role", "tablist");
    const choice = (label, value, title) => {
      const choose = () => {
        this.best = value;
        this.#openStage(this.step);
      };
      return button(label, choose, { "aria-pressed": best === value, title });
    };
    fill(
      this.parts.switch,
      this.stage.hasMax && [
        choice("sum", false, "Add up all paths"),
        choice("max", true, "Keep the best path: Viterbi"),
      ],
    );
    this.#go(step ?? this.stage.start);
  }

  get #shown() {
    return this.stage.latticeAt?.(this.step) ?? this.stage.lattice;
  }

  /** Python's selection is a cell of the target's lattice, so one in any other stays here. */
  get #selection() {
    return this.stage.isElsewhere ? this.selectionElsewhere : this.model.get("selection");
  }

  #select(place) {
    if (!this.stage.isElsewhere) return this.#set("selection", place);
    this.selectionElsewhere = place;
    this.draw();
  }

  #go(step) {
    this.step = clamp(step, 0, this.stage.length - 1);
    this.hover = null;
    this.draw();
    if (this.view.scene.cursor) this.view.reveal(this.view.scene.cursor);
  }

  #fit(least) {
    const { offsetWidth, offsetHeight } = this.view.element;
    // Both are 0 while JupyterLab keeps an output off screen.
    return fittingPitch([this.#shown], offsetWidth || 560, offsetHeight || 500, least);
  }

  /** Without a factor, to where the whole lattice is in sight. */
  #zoom(factor) {
    const { dx, dy } = this.view.grid;
    const wider = factor && clamp(factor * dx, 2, 120);
    this.zoomedPitch = factor ? { dx: wider, dy: (dy * wider) / dx } : this.#fit();
    this.draw();
    this.view.reveal(this.#selection ?? this.view.scene.cursor ?? { i: 0, j: 0 });
  }

  draw() {
    if (!this.stage) return;
    const pitch = this.zoomedPitch ?? this.#fit(SMALLEST_READABLE_PITCH);
    const width = this.element.clientWidth || 900;
    this.view.draw(
      this.#shown,
      this.stage.scene(this.step, this.#selection),
      pitch,
      this.#selection,
    );
    this.heatmaps.draw(this.#shown, width);
    this.transport.show(this.step, this.stage.length, this.stage.interval);
    this.#drawFocus();
  }

  #drawFocus() {
    const { hover, stage } = this;
    const selection = this.#selection;
    const place = hover ?? selection ?? this.view.scene.cursor;
    this.view.mark(hover, selection);
    this.heatmaps.mark(place);
    fill(this.parts.panel, stage.panel(this.step, hover, selection));
    const handlers = {
      select: (chosen) => this.#select(chosen),
      constrain: (constraint) => this.#constrain(constraint),
    };
    fill(this.parts.inspector, !stage.explainsCell && inspector(this.#shown, place, handlers));
  }

  #point(place) {
    if (JSON.stringify(place) === JSON.stringify(this.hover)) return;
    this.hover = place;
    this.#drawFocus();
  }

  #pick(place) {
    if (place && this.stage.pick?.(place, this.step)) return;
    const isAgain = JSON.stringify(place) === JSON.stringify(this.#selection);
    this.#select(!place || isAgain || place.i >= this.#shown.rows ? null : place);
    if (place) this.view.reveal(place, 0);
  }

  /** Set a constraint, in place of any other on that arc; or lift it if it is set. */
  #constrain(constraint) {
    const { constraints } = this.lattice;
    const others = constraints.filter((other) => arcKey(other) !== arcKey(constraint));
    const isSet = constraints.some(
      (other) => !others.includes(other) && other.kind === constraint.kind,
    );
    this.#set("constraints", isSet ? others : [...others, constraint]);
  }

  #press({ key, shiftKey }) {
    if (!this.stage) return false;
    const { i, j, action } = this.#selection ?? this.view.scene.cursor ?? { i: 0, j: 0 };
    const { rows, columns } = this.#shown;
    if (shiftKey && key in CELL_MOVES) {
      const [down, across] = CELL_MOVES[key];
      this.hover = null;
      this.#select({ i: clamp(i + down, 0, rows - 1), j: clamp(j + across, 0, columns - 1) });
      this.view.reveal(this.#selection);
    } else if (key === "Escape" && this.#selection) this.#select(null);
    else if ((key === "p" || key === "b") && action != null && !this.stage.explainsCell) {
      this.#constrain({ kind: key === "p" ? "pin" : "ban", i, j, action });
    } else return this.transport.press(key);
    return true;
  }
}

function render({ model, el }) {
  const explorer = new Explorer(model);
  el.append(explorer.element);
  const update = () => explorer.update();
  for (const name of ["trace", "constraints", "stage", "selection"])
    model.on(`change:${name}`, update);
  update();
  // A frame later, as drawing changes the height that is being observed.
  let width = explorer.element.clientWidth;
  const resizes = new ResizeObserver(() => {
    if (width !== explorer.element.clientWidth) requestAnimationFrame(() => explorer.draw());
    width = explorer.element.clientWidth;
  });
  resizes.observe(explorer.element);
  return () => {
    resizes.disconnect();
    explorer.transport.pause();
  };
}

export default { render };
