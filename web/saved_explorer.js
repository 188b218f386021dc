// The entry point that draws the explorers of a saved page. It answers the controls as explorer.py
// does in a notebook, but by running the model in the page.
import { readAddress, writeAddress } from "./address.js";
import controls from "./controls.js";
import { button, html, required } from "./dom.js";
import explorer, { STAGE_NAMES } from "./explorer.js";
import { tracePolicy } from "./model/tracers.js";
import { failure, tracerOf } from "./saved_models.js";
import { SavedModel, drawSaved } from "./saved_page.js";

/** @import { Address } from "./address.js" */
/** @import { Constraint, ControlValues, ControlsState, ExplorerState } from "./types.js" */
/** @import { Failure, SavedExplorer, Trace } from "./types.js" */

const FIELDS = /** @type {const} */ (["source", "target", "tags"]);

/** @param {Trace | Failure} trace */
const pairOf = (trace) =>
  "error" in trace ? "" : JSON.stringify([trace.lattice.source, trace.lattice.target]);

class PageExplorer {
  /** @type {Map<string, Constraint[]>} A pair's pins and bans are back when that pair is. */
  constraintsByPair = new Map();
  refreshes = 0;

  /**
   * @param {SavedExplorer} saved
   * @param {HTMLElement} el
   * @param {number} place The explorer's place on the page, counted from 0.
   */
  constructor(saved, el, place) {
    this.saved = saved;
    this.el = el;
    this.place = place;
    this.values = saved.values;
    this.given = saved.given;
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
      const back = button("Back to the saved pair", () => this.#obey(saved.values));
      const note = "This page holds no model. To type another word, run the notebook.";
      el.append(html("p", { class: "ha-saved-note" }, back, note));
    }
    explorer.render({ model: this.view, el });

    this.controls.on("change:request", () =>
      this.#obey(required(this.controls.get("request")).values),
    );
    this.view.on("change:stage", () => this.#writeAddress());
    // Load the model while the reader moves to a field. A failure is shown once they type.
    el.addEventListener("focusin", () => {
      if (this.#tracer.model) tracerOf(this.#tracer.model).catch(() => {});
    });
    addEventListener("hashchange", () => this.#follow(readAddress(place)));
    this.#follow(readAddress(place));
  }

  get #tracer() {
    return required(this.saved.tracers.find(({ name }) => name === this.values.model));
  }

  /**
   * Show what an address names. Whatever it gets wrong or leaves out stays as it was saved.
   * @param {Address | null} address
   */
  #follow(address) {
    if (!address) return;
    const { form, values, state } = this.saved;
    const wanted = { ...values, policy: this.values.policy };
    // A target belongs to its source, so an address with only a source asks for the prediction.
    if (address.source !== undefined && form.fields.length && !form.policy) wanted.target = "";
    for (const name of form.fields) wanted[name] = address[name] ?? wanted[name];
    wanted.model = form.models.find((name) => name === address.model) ?? values.model;
    this.#obey(wanted);
    this.view.set("stage", STAGE_NAMES.find((name) => name === address.stage) ?? state.stage);
    if (!this.el.closest(".ha-page")) this.el.scrollIntoView();
  }

  #writeAddress() {
    const { form } = this.saved;
    const texts = Object.fromEntries(form.fields.map((name) => [name, this.values[name]]));
    const model = form.models.length > 1 ? this.values.model : "";
    writeAddress(this.place, { ...texts, model, stage: this.view.get("stage") });
  }

  /**
   * Take new values of the controls. A text that is unchanged still stands for the same symbols.
   * @param {ControlValues} values
   */
  #obey(values) {
    const { saved } = this;
    const canType = saved.form.fields.length > 0;
    const given = { ...this.given };
    for (const name of FIELDS) {
      /** @param {ControlValues} other */
      const isAsIn = (other) =>
        values[name] === other[name] && (name !== "target" || values.source === other.source);
      if (!canType || isAsIn(saved.values)) given[name] = saved.given[name];
      else if (!isAsIn(this.values)) given[name] = values[name];
    }
    [this.values, this.given] = [values, given];
    this.#refresh(() => this.#trace());
  }

  /**
   * Make the hypothesis of this rank the target.
   * @param {number} rank
   */
  #choose(rank) {
    const { nbest, separators } = this.#tracer;
    const { symbols } = /** @type {Trace} */ (this.view.get("trace")).nbest[rank];
    this.given = { ...this.given, target: symbols };
    this.values = { ...this.values, target: symbols.join(separators[1]) };
    this.#refresh(async () => nbest[rank] ?? this.#trace());
  }

  /** Return the trace of the current input. */
  async #trace() {
    const { given, values } = this;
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
   * Show a new trace. Another pair brings its own pins and bans, and no selection.
   * @param {() => Promise<Trace | Failure>} compute
   */
  async #refresh(compute) {
    const { view, constraintsByPair } = this;
    const number = ++this.refreshes;
    const trace = await compute().catch(failure);
    if (number !== this.refreshes) return; // The user went on while a model was loading.
    const [before, after] = [view.get("trace"), trace].map(pairOf);
    constraintsByPair.set(before, view.get("constraints"));
    const selection = before === after ? view.get("selection") : null;
    view.change({ trace, selection, constraints: constraintsByPair.get(after) ?? [] });
    const serial = this.controls.get("request")?.serial ?? 0;
    this.controls.set("answer", { values: this.values, serial });
    if ("error" in trace) return;
    if (this.el.closest(".ha-page")) {
      document.title = [trace.source, trace.target]
        .map((word) => `\u2068${word}\u2069`)
        .join(" → ");
    }
    this.#writeAddress();
  }
}

drawSaved("explorer", (/** @type {SavedExplorer} */ saved, el, place) => {
  new PageExplorer(saved, el, place);
});
