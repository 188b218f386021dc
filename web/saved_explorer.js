// The entry point that draws the explorers of a saved page. It answers the controls as explorer.py
// does in a notebook, but by running the model in the page.
import { Address } from "./address.js";
import controls from "./controls.js";
import { button, html, required } from "./dom.js";
import { STAGE_NAMES, drawExplorer } from "./explorer.js";
import {
  readConstraints,
  readCount,
  readPolicy,
  readViewpoint,
  writeConstraints,
  writeViewpoint,
} from "./explorer_address.js";
import { tracePolicy } from "./model/tracers.js";
import { failure, tracerOf } from "./saved_models.js";
import { SavedModel, drawSaved } from "./saved_page.js";

/** @import { Description } from "./address.js" */
/** @import { Constraint, ControlValues, ControlsState, ExplorerState } from "./types.js" */
/** @import { Failure, PairInput, SavedExplorer, Trace } from "./types.js" */

const FIELDS = /** @type {const} */ (["source", "target", "tags"]);
// While the user types, the page waits this many times as long as the last trace took, so that it
// is mostly free to take keys. It never waits for longer than the second number, in milliseconds.
const TYPING_PAUSE_FACTOR = 3;
const LONGEST_TYPING_PAUSE = 600;

/** @param {Trace | Failure} trace */
const pairOf = (trace) =>
  "error" in trace ? "" : JSON.stringify([trace.lattice.source, trace.lattice.target]);

class PageExplorer {
  /** @type {Map<string, Constraint[]>} A pair's pins and bans are back when that pair is. */
  constraintsByPair = new Map();
  /** @type {number | null} The rank of the n-best entry that was clicked to make it the target. */
  answer = null;
  /** @type {Address | undefined} */
  address;
  refreshes = 0;
  lastMilliseconds = 0;

  /**
   * @param {SavedExplorer} saved
   * @param {HTMLElement} el
   * @param {number} place The view's place on the page, counted from 0.
   */
  constructor(saved, el, place) {
    this.saved = saved;
    this.el = el;
    this.values = saved.values;
    /** @type {SavedModel<ControlsState>} */
    this.controls = new SavedModel({
      form: saved.form,
      request: null,
      answer: { values: saved.values, serial: 0 },
    });
    /** @type {SavedModel<ExplorerState>} */
    this.view = new SavedModel({ ...saved.state, trace: this.#tracer.trace }, ({ rank }) =>
      this.#choose(rank),
    );
    el.classList.add("ha-answered");
    controls.render({ model: this.controls, el });
    if (this.#tracer.nbest.length) {
      const back = button("Back to the saved pair", () => this.#show(saved.values, null));
      const note = "This page holds no model. To type another word, run the notebook.";
      el.append(html("p", { class: "ha-saved-note" }, back, note));
    }
    this.explorer = drawExplorer(this.view, el, () => this.address?.update()).explorer;

    this.controls.on("change:request", () =>
      this.#obey(required(this.controls.get("request")).values),
    );
    // Load the model while the reader moves to a field. A failure is shown once they type.
    el.addEventListener("focusin", () => {
      if (this.#tracer.model) tracerOf(this.#tracer.model).catch(() => {});
    });
    const first = this.#describe();
    this.address = new Address(el, place, {
      describe: () => this.#describe(),
      follow: (parts) => this.#follow(first, parts),
    });
  }

  get #tracer() {
    return required(this.saved.tracers.find(({ name }) => name === this.values.model));
  }

  /**
   * Describe everything that the explorer shows.
   * @returns {Description}
   */
  #describe() {
    const { values, view } = this;
    const { fields, models } = this.saved.form;
    const texts = FIELDS.map((name) => [name, fields.includes(name) ? values[name] : ""]);
    return {
      ...Object.fromEntries(texts),
      model: models.length > 1 ? values.model : "",
      policy: values.policy?.join("_") ?? "",
      answer: String(this.answer ?? ""),
      stage: view.get("stage"),
      arcs: writeConstraints(view.get("constraints")),
      ...writeViewpoint(this.explorer.viewpoint),
    };
  }

  /**
   * Show what a link describes. Whatever it leaves out is as it was saved.
   * @param {Description} first The description of the explorer as it was saved.
   * @param {Description} parts
   */
  async #follow(first, parts) {
    const { form, values: saved, state } = this.saved;
    const wanted = { ...first };
    wanted.step = "";
    // Pins, bans and the selection belong to their pair, and a target to its source.
    if ("source" in parts || "target" in parts) wanted.arcs = wanted.select = "";
    if ("source" in parts && !form.policy) wanted.target = "";
    Object.assign(wanted, parts);

    const values = { ...saved };
    values.policy &&= readPolicy(wanted.policy) ?? saved.policy;
    for (const name of form.fields) values[name] = wanted[name];
    if (form.models.includes(wanted.model)) values.model = wanted.model;
    const trace = await this.#show(values, readCount(wanted.answer) ?? null);
    if (!trace || "error" in trace) return;
    this.view.change({
      stage: STAGE_NAMES.find((name) => name === wanted.stage) ?? state.stage,
      constraints: readConstraints(wanted.arcs, trace.lattice),
    });
    this.explorer.viewpoint = readViewpoint(wanted);
  }

  /**
   * Take new values of the controls. After a single key, wait a moment for the next one.
   * @param {ControlValues} values
   */
  #obey(values) {
    const isKey = FIELDS.some((f) => Math.abs(values[f].length - this.values[f].length) === 1);
    const pause = Math.min(TYPING_PAUSE_FACTOR * this.lastMilliseconds, LONGEST_TYPING_PAUSE);
    this.#show(values, null, isKey && !values.policy ? pause : 0);
  }

  /**
   * Make the hypothesis of this rank the target.
   * @param {number} rank
   */
  #choose(rank) {
    // While the page waits for more keys, the list on show is that of an earlier word.
    if (this.values !== this.controls.get("answer").values) return;
    const { symbols } = /** @type {Trace} */ (this.view.get("trace")).nbest[rank];
    this.#show({ ...this.values, target: symbols.join(this.#tracer.separators[1]) }, rank);
  }

  /** Return the trace of the current values and answer. */
  async #trace() {
    const { answer, saved, values } = this;
    // A text that is as it was saved still stands for the same symbols.
    const given = { ...saved.given };
    for (const name of saved.form.fields) {
      const isNewWord = name === "target" && values.source !== saved.values.source;
      if (isNewWord || values[name] !== saved.values[name]) given[name] = values[name];
    }
    if (answer === null) return this.#traceOf(given);
    const finished = this.#tracer.nbest[answer];
    if (finished) return finished;
    // The text of an answer may not give its symbols back, as when the answer is empty.
    const trace = await this.#traceOf(given).catch(() => this.#traceOf({ ...given, target: "" }));
    const chosen = "error" in trace ? undefined : trace.nbest[answer];
    if (!chosen) this.answer = null;
    return !chosen || chosen.isShown ? trace : this.#traceOf({ ...given, target: chosen.symbols });
  }

  /** @param {PairInput} given */
  async #traceOf(given) {
    const { values } = this;
    const { model, separators, trace: kept } = this.#tracer;
    if (values.policy) return tracePolicy(values.policy, given, separators);
    if (!model || FIELDS.every((name) => given[name] === this.saved.given[name])) return kept;
    const trace = (await tracerOf(model)).trace(given);
    // The page holds no earlier models, so Learn has snapshots only for the saved pair.
    const isKept = !("error" in kept) && `${kept.tags}` === `${trace.tags}`;
    return isKept && pairOf(kept) === pairOf(trace)
      ? { ...trace, snapshots: kept.snapshots }
      : trace;
  }

  /**
   * Trace and show an input. Another pair brings its own pins and bans, and no selection.
   * @param {ControlValues} values
   * @param {number | null} answer
   * @param {number} pause The milliseconds to wait for a later input.
   * @returns {Promise<Trace | Failure | null>} Null if a later input has come in the meantime.
   */
  async #show(values, answer, pause = 0) {
    const { view, constraintsByPair } = this;
    const number = ++this.refreshes;
    [this.values, this.answer] = [values, answer];
    if (pause) await new Promise((done) => setTimeout(done, pause));
    if (number !== this.refreshes) return null;
    const started = performance.now();
    const trace = await this.#trace().catch(failure);
    if (number !== this.refreshes) return null;
    const [before, after] = [view.get("trace"), trace].map(pairOf);
    constraintsByPair.set(before, view.get("constraints"));
    const selection = before === after ? view.get("selection") : null;
    view.change({ trace, selection, constraints: constraintsByPair.get(after) ?? [] });
    const serial = this.controls.get("request")?.serial ?? 0;
    this.controls.set("answer", { values: this.values, serial });
    this.lastMilliseconds = performance.now() - started;
    this.address?.update();
    if (!("error" in trace) && this.el.closest(".ha-page")) {
      document.title = [trace.source, trace.target]
        .map((word) => `\u2068${word}\u2069`)
        .join(" → ");
    }
    return trace;
  }
}

drawSaved("explorer", (/** @type {SavedExplorer} */ saved, el, place) => {
  new PageExplorer(saved, el, place);
});
