// Predicts and ranks answers to text, as the library's predictor.py does.
import { Network } from "./network.js";
import { TextCutter, joined } from "./running_text.js";
import { beamSearch, decodeGreedily } from "./search.js";
import { Spelling, splitSymbols } from "./spelling.js";

/** @import { Piece } from "./running_text.js" */
/** @import { Word } from "./search.js" */
/** @import { ExportedModel, Ranked, Sequence } from "../types.js" */

/** @param {unknown} given */
const isSequence = (given) =>
  typeof given === "string" ||
  (Array.isArray(given) && given.every((symbol) => symbol && typeof symbol === "string"));

export class Predictor {
  /** @param {ExportedModel} model */
  constructor(model) {
    this.network = new Network(model);
    this.spelling = new Spelling(model);
    this.cutter = new TextCutter(model.text);
    this.widestBeam = model.widest_beam;
    /** @type {(message: string) => void} It hears of unseen symbols and of answers that were cut. */
    this.warn = (message) => console.warn(`hardattn: ${message}`);
  }

  /**
   * Return the answer that the model's own search finds.
   * @param {Sequence} source
   * @param {Sequence} [tags]
   */
  predict(source, tags) {
    const { beam_search, num_beams } = this.network.settings;
    const [best] = this.#answers(source, tags, 1, (word) => {
      if (beam_search) return beamSearch(word, 1, num_beams);
      const symbols = decodeGreedily(word).flatMap(({ symbol }) => symbol ?? []);
      return [{ symbols, logProb: 0, certified: false, truncated: symbols.length >= word.limit }];
    });
    if (best.truncated) this.warn("The prediction was cut at max_decoding_length.");
    return best.prediction;
  }

  /**
   * Return the `n` most probable answers, best first.
   * @param {Sequence} source
   * @param {Sequence} [tags]
   */
  nbest(source, tags, n = 5) {
    if (!Number.isInteger(n) || n < 1 || n > this.widestBeam)
      throw new RangeError(`n is ${n}, but must be a whole number from 1 to ${this.widestBeam}.`);
    const width = Math.max(n, this.network.settings.num_beams);
    return this.#answers(source, tags, n, (word) => beamSearch(word, n, width));
  }

  /**
   * @param {Sequence} given
   * @param {Sequence | undefined} givenTags
   * @param {number} count
   * @param {(word: Word) => Ranked[]} search
   */
  #answers(given, givenTags, count, search) {
    const { network, spelling, cutter } = this;
    const { source_sep, target_sep, sound } = spelling.notation;
    if (!isSequence(given) || !isSequence(givenTags ?? ""))
      throw new TypeError("The source and the tags must each be a string or an array of strings.");
    const tags = spelling.readTags(spelling.tagsFor(givenTags ?? ""));

    /** @param {string[]} symbols */
    const answersTo = (symbols) => {
      const source = spelling.read(symbols, "source");
      spelling.unseen(source, tags).forEach((note) => this.warn(note));
      const limit = network.settings.max_decoding_length ?? 16 * source.length + 64;
      const found = search({ network, source, start: network.read(source, tags), limit });
      return found.map((each) => ({ ...each, symbols: spelling.forUser(each.symbols) }));
    };
    /** @type {(piece: Piece) => Ranked[]} */
    const answersToPiece = (piece) => {
      if (piece.read === undefined) {
        const symbols = target_sep ? (piece.text.match(/\S+|\s/gu) ?? []) : [...piece.text];
        return [{ symbols, logProb: 0, certified: true, truncated: false }];
      }
      const found = answersTo(splitSymbols(piece.read, source_sep));
      return found.map((each) => ({ ...each, symbols: cutter.recased(each.symbols, piece) }));
    };

    let ranked;
    if (typeof given !== "string") ranked = answersTo(given);
    else if (sound && !source_sep) ranked = answersTo([...given]); // IPA is no running text.
    else {
      const text = spelling.normal(given);
      const pieces = source_sep
        ? [{ ...cutter.word(text, tags), restoresCase: false }]
        : cutter.cut(text, tags);
      ranked = pieces.map(answersToPiece).reduce((first, second) => joined(first, second, count));
    }
    return ranked.map((each) => ({
      prediction: each.symbols.join(target_sep),
      probability: Math.exp(each.logProb),
      ...each,
    }));
  }
}
