// Computes what the explorer shows for a model or for a hand-set policy, as tracers.py does.
import { range } from "../dom.js";
import { Lattice, arcOf } from "../lattice.js";
import { ACTIONS, COPY, COPY_SHIFT, DELETE } from "../labels.js";
import { confidence } from "./confidence.js";
import { Network } from "./network.js";
import { beamSearch, decodeGreedily } from "./search.js";
import { Spelling, splitField, visible, wordLabel } from "./spelling.js";

/** @import { Word } from "./search.js" */
/** @import { Choice, LatticeData, ModelData, PairInput, Trace } from "../types.js" */

// A page computes on the thread that draws it, so it takes shorter words than a notebook does.
const MAX_TYPED_SYMBOLS = 64;
const MAX_DRAWN_SYMBOLS = 200;
const HYPOTHESES = 5;

/**
 * Return the symbols of the source, and those of the target if there is one.
 * @param {PairInput} given
 * @param {string[]} separators
 * @param {number} limit
 */
function splitPair(given, separators, limit) {
  const source = splitField(given.source, separators[0], "source", limit);
  if (!source) throw new Error("The explorer needs a source word.");
  return { source, target: splitField(given.target, separators[1], "target", limit) };
}

/**
 * Build a pair's lattice. Copies of the wrong symbol keep their policy, but get no arc.
 * @param {string[]} source
 * @param {string[]} target
 * @param {number} slots
 * @param {(i: number, j: number, q: number) => number[]} policy The probabilities of the actions.
 * @returns {LatticeData}
 */
function latticeOf(source, target, slots, policy) {
  const columns = target.length + 1;
  const open = new Uint8Array((source.length + 2) * columns * slots);
  const logPolicy = new Float64Array(ACTIONS.length * open.length);
  for (let state = 0; state < open.length; state++) {
    const cell = Math.floor(state / slots);
    const [i, j] = [Math.floor(cell / columns), cell % columns];
    const canCopy = j < target.length && source[i - 1] === target[j];
    policy(i, j, state % slots).forEach((probability, action) => {
      logPolicy[arcOf(state, action)] = Math.log(probability);
      const copies = action === COPY_SHIFT || action === COPY;
      if (probability > 0 && (canCopy || !copies)) open[state] |= 1 << action;
    });
  }
  const labels = { source: source.map(visible), target: target.map(visible) };
  return { ...labels, slots, logPolicy: { values: logPolicy }, open: { values: open } };
}

/**
 * Trace a pair whose states all have the same five probabilities.
 * @param {number[]} probabilities
 * @param {PairInput} given
 * @param {string[]} separators
 * @returns {Trace}
 */
export function tracePolicy(probabilities, given, separators) {
  const { source, target } = splitPair(given, separators, MAX_DRAWN_SYMBOLS);
  if (!target) throw new Error("Hand-set probabilities predict nothing, so they need a target.");
  const lattice = latticeOf(source, target, 1, (i, j) =>
    probabilities.map((probability, action) => {
      if (action === COPY_SHIFT || action === COPY) return i - 1 in source ? probability : 0;
      return action === DELETE || j < target.length ? probability : 0;
    }),
  );
  const nothing = { tags: [], nbest: [], decode: null, snapshots: [], notes: [] };
  return { source: wordLabel(source), target: wordLabel(target), lattice, ...nothing };
}

/** @type {(a: string[], b: string[]) => boolean} */
const areEqual = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** Runs a trained model. */
export class ModelTracer {
  /** @param {ModelData} model */
  constructor(model) {
    this.network = new Network(model);
    this.spelling = new Spelling(model);
    this.calibration = model.confidence;
  }

  /**
   * Let the network read a source and its tags.
   * @param {string[]} givenSource
   * @param {string[]} givenTags
   * @returns {Word & { tags: string[] }}
   */
  #read(givenSource, givenTags) {
    const { network, spelling } = this;
    const source = spelling.read(givenSource, "source");
    const tags = network.settings.use_features ? spelling.readTags(givenTags) : [];
    const ownLimit = network.settings.max_decoding_length ?? 16 * source.length + 64;
    const limit = Math.min(ownLimit, MAX_DRAWN_SYMBOLS);
    return { network, source, tags, start: network.read(source, tags), limit };
  }

  /**
   * Return the lattice from a word that the network has read to a target.
   * @param {Word & { tags: string[] }} word
   * @param {string[]} givenTarget
   */
  #latticeTo({ network, source, tags, start }, givenTarget) {
    const target = this.spelling.read(givenTarget, "target");
    const decoders = [start];
    for (const [j, symbol] of target.entries()) decoders.push(decoders[j].write(symbol));
    const columns = decoders.map((_, j) => network.columnsToward(target[j], source));
    // Reaching slot q takes q writes, so n+1 slots are enough for a target of n symbols.
    const slots = Math.min(network.slots, decoders.length);
    const lattice = latticeOf(source, target, slots, (i, j, q) => {
      const { probabilities } = decoders[j].policy(i, q);
      return columns[j].map((column) => (column < 0 ? 0 : probabilities[column]));
    });
    if (start.policy(0, 0).attention) {
      const weights = range(source.length + 2).flatMap((i) =>
        decoders.flatMap((decoder) => [...(decoder.policy(i, 0).attention ?? [])]),
      );
      const labels = ["no tag", ...tags.filter((tag) => network.tagIds.has(tag)).map(visible)];
      lattice.attention = { labels, weights: { values: Float64Array.from(weights) } };
    }
    if (network.settings.pointer) {
      const cells = range(source.length + 2).flatMap((i) =>
        decoders.map((decoder, j) =>
          (decoder.policy(i, 0).pointing ?? []).map((p, k) => (source[k - 1] === target[j] ? p : 0)),
        ),
      );
      const shares = Float64Array.from(cells, (cell) => Math.max(...cell));
      const places = shares.map((share, cell) => cells[cell].indexOf(share));
      lattice.pointer = { places: { values: places }, shares: { values: shares } };
    }
    return lattice;
  }

  /**
   * Return the lattice of one pair.
   * @param {string[]} source
   * @param {string[]} target
   * @param {string[]} tags
   */
  lattice(source, target, tags) {
    return this.#latticeTo(this.#read(source, tags), target);
  }

  /**
   * Compute everything that the explorer shows for one input, except for the snapshots.
   * @param {PairInput} given
   * @returns {Trace}
   */
  trace(given) {
    const { network, spelling } = this;
    const { beam_search, num_beams, decoder } = network.settings;
    const { source_sep, target_sep } = spelling.notation;
    const tags = spelling.tagsFor(given.tags ?? "");
    const pair = splitPair(given, [source_sep, target_sep], MAX_TYPED_SYMBOLS);
    const word = this.#read(pair.source, tags);
    const steps = decodeGreedily(word);
    const written = steps.flatMap(({ symbol }) => symbol ?? []);
    const prediction = spelling.forUser(
      beam_search ? beamSearch(word, 1, num_beams)[0].symbols : written,
    );
    const target = pair.target ?? prediction;
    const lattice = this.#latticeTo(word, target);
    /** @type {<C extends Choice>(choice: C) => C} */
    const labelled = (choice) => ({ ...choice, symbol: choice.symbol && visible(choice.symbol) });
    const writesTarget = areEqual(written, spelling.read(target, "target"));
    const cutOff = `Greedy decoding was cut off after ${word.limit} symbols.`;
    return {
      source: wordLabel(pair.source),
      target: wordLabel(target, target_sep),
      tags: tags.map((tag) => wordLabel([tag])),
      isPrediction: !pair.target,
      sharesRows: decoder !== "autoregressive",
      lattice,
      confidence: areEqual(target, prediction)
        ? confidence(this.calibration, word.tags, new Lattice(lattice).logProb)
        : undefined,
      nbest: beamSearch(word, HYPOTHESES, Math.max(HYPOTHESES, num_beams)).map((found) => {
        const symbols = spelling.forUser(found.symbols);
        const text = wordLabel(symbols, target_sep);
        return { ...found, symbols, text, isShown: areEqual(symbols, target) };
      }),
      decode: {
        text: wordLabel(spelling.forUser(written), target_sep),
        steps: steps.map((step) => ({ ...labelled(step), top: step.top.map(labelled) })),
        lattice: writesTarget ? null : this.#latticeTo(word, written),
      },
      snapshots: null,
      isSaved: true,
      notes: [...spelling.unseen(word.source, word.tags), ...(written.length >= word.limit ? [cutOff] : [])],
    };
  }
}
