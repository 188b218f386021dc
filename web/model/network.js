// Runs a trained network on one word. This folder repeats the library's inference, so that a saved
// page needs no Python. tests/views/test_browser_live.py holds the two to the same results.
import { logAdd } from "../lattice.js";
import { COPY, COPY_SHIFT, DELETE, INSERTION, SUBSTITUTION } from "../labels.js";
import { Layers, add, relu, softmax, weightedSum } from "./layers.js";
import { leadId, matchesAfter, pointerLogits } from "./pointer.js";
import { POOLINGS } from "./pooling.js";
import { SLOT_DECODERS } from "./slot_decoders.js";

/** @import { LstmState, Vector } from "./layers.js" */
/** @import { Pooling } from "./pooling.js" */
/** @import { ModelData } from "../types.js" */

/**
 * A column of a policy: its action, and the symbol that it substitutes or inserts.
 * @typedef {{ action: number, symbol: string | null }} Column
 */

/**
 * What the network computes in one state.
 * @typedef {object} Policy
 * @property {Vector} probabilities The probability of each column.
 * @property {Vector} [attention] The attention over the tags.
 * @property {number[]} [pointing] (m+2,). Each position's share of the Insertion of its symbol.
 */

/**
 * The network after it has read a source and its tags, and has written some target symbols.
 * @typedef {object} Decoder
 * @property {(i: number, q: number) => Policy} policy Its policy at source position i, in slot q.
 * @property {(symbol: string) => Decoder} write The decoder after one more symbol.
 */

// These ids are reserved in every vocabulary, as in models/vocabulary.py.
const [UNKNOWN, SOS, EOS, RESERVED] = [1, 2, 3, 4];
const UNNAMED_ACTIONS = [DELETE, COPY_SHIFT, COPY];

/** @param {string[]} symbols */
const numbered = (symbols) => new Map(symbols.map((symbol, index) => [symbol, RESERVED + index]));

export class Network {
  /** @param {ModelData} model */
  constructor({ settings, vocabularies, weights }) {
    this.settings = settings;
    this.slots = settings.slots ?? 1;
    this.layers = new Layers(weights);
    this.sourceIds = numbered(vocabularies.source);
    this.targetIds = numbered(vocabularies.target);
    this.tagIds = numbered(vocabularies.features);
    /** @type {Column[]} The columns that the policy has for every source. */
    this.columns = [
      ...UNNAMED_ACTIONS.map((action) => ({ action, symbol: null })),
      ...[SUBSTITUTION, INSERTION].flatMap((action) =>
        vocabularies.target.map((symbol) => ({ action, symbol })),
      ),
    ];
  }

  /**
   * Return the columns of the policy for one source. A pointer adds an Insertion for each position,
   * which serves if the symbol there has no Insertion of its own.
   * @param {string[]} source
   * @returns {Column[]}
   */
  columnsFor(source) {
    if (!this.settings.pointer) return this.columns;
    return [...this.columns, ...source.map((symbol) => ({ action: INSERTION, symbol }))];
  }

  /**
   * For each of the five actions, return the column that can lead on to a symbol, or -1 if the
   * action must name that symbol and the model does not know it.
   * @param {string | undefined} symbol Undefined stands for the end of the target.
   * @param {string[]} source
   */
  columnsToward(symbol, source) {
    const id = symbol === undefined ? undefined : this.targetIds.get(symbol);
    if (id === undefined) {
      const at = this.settings.pointer && symbol !== undefined ? source.indexOf(symbol) : -1;
      return [0, 1, -1, 2, at < 0 ? -1 : this.columns.length + at];
    }
    const substitution = UNNAMED_ACTIONS.length + id - RESERVED;
    return [0, 1, substitution, 2, substitution + this.targetIds.size];
  }

  /**
   * Encode a source and its tags, and return the decoder that has written nothing yet.
   * @param {string[]} source
   * @param {string[]} tags Those that the model does not know are ignored.
   * @returns {Decoder}
   */
  read(source, tags) {
    const { layers, settings } = this;
    /** @type {Vector} The sum of the tags' embeddings, which joins the input of both LSTMs. */
    let total = new Float64Array(settings.embedding_size);
    /** @type {Pooling} */
    let pool = () => ({ pooled: new Float64Array(settings.hidden_size) });
    if (settings.use_features) {
      const ids = [SOS, ...tags.flatMap((tag) => this.tagIds.get(tag) ?? [])];
      const embedded = ids.map((id) => this.#embed("features", id));
      const states = layers
        .bilstm("features.bilstm", embedded)
        .map((state) => layers.linear("features.projection", state));
      total = weightedSum(embedded, () => 1);
      pool = POOLINGS[settings.features_pooling](states, layers, settings);
    }
    const ids = [SOS, ...source.map((symbol) => this.sourceIds.get(symbol) ?? UNKNOWN), EOS];
    const inputs = ids.map((id) => add(this.#embed("encoder", id), total));
    const rows = layers
      .bilstm("encoder.bilstm", inputs)
      .map((state) => layers.linear("decoder.from_source", state));
    return settings.decoder === "autoregressive"
      ? this.#autoregressive(source, rows, pool, total)
      : this.#slotted(source, rows, pool);
  }

  /**
   * @param {string} module
   * @param {number} id
   */
  #embed(module, id) {
    return this.layers.row(`${module}.embedding.weight`, id, this.settings.embedding_size);
  }

  /**
   * Return a decoder whose policy depends on the symbols that it has written.
   * @param {string[]} source
   * @param {Vector[]} rows (m+2, hidden).
   * @param {Pooling} pool
   * @param {Vector} total (embedding,).
   */
  #autoregressive(source, rows, pool, total) {
    const { layers } = this;
    /** @type {(id: number, j: number, matches: number[], before?: LstmState) => Decoder} */
    const after = (id, j, matches, before) => {
      const state = layers.lstm("decoder.lstm", add(this.#embed("decoder", id), total), before);
      const written = layers.linear("decoder.from_written", state.hidden);
      /** @type {Policy[]} */
      const policies = [];
      /** @param {number} i */
      const compute = (i) => {
        let query = add(rows[i], written);
        if (this.settings.pointer) query = add(query, layers.row("pointer.embedding.weight", leadId(i, j), query.length));
        const { pooled, attention } = pool(query);
        const hidden = relu(add(query, pooled));
        const logits = this.#masked(layers.linear("head.output", hidden), source[i - 1], false);
        if (!this.settings.pointer) return { probabilities: softmax(logits), attention };
        const pointed = pointerLogits(layers.linear("pointer.output", hidden), i, matches);
        return { ...this.#withPointer(logits, pointed, source, i), attention };
      };
      /** @type {Map<string, Decoder>} Both searches and the lattice share these. */
      const next = new Map();
      return {
        policy: (i) => (policies[i] ??= compute(i)),
        write: (symbol) => {
          const decoder =
            next.get(symbol) ??
            after(
              this.targetIds.get(symbol) ?? UNKNOWN,
              j + 1,
              matchesAfter(matches, source, symbol),
              state,
            );
          next.set(symbol, decoder);
          return decoder;
        },
      };
    };
    return after(SOS, 0, Array(rows.length).fill(0));
  }

  /**
   * Return the policy in which each source position adds to the Insertion of its symbol.
   * @param {Vector} named The masked logits of `columns`.
   * @param {number[]} pointed (m+2,). The pointer's logits.
   * @param {string[]} source
   * @param {number} i
   * @returns {Policy}
   */
  #withPointer(named, pointed, source, i) {
    const logits = Float64Array.of(...named, ...source.map(() => -Infinity));
    const columns = source.map((symbol) => this.columnsToward(symbol, source)[INSERTION]);
    columns.forEach((column, at) => {
      if (this.settings.enforce_copy && source[at] === source[i - 1]) pointed[at + 1] = -Infinity;
      logits[column] = logAdd(logits[column], pointed[at + 1]);
    });
    const pointing = pointed.map((logit, k) =>
      logit > -Infinity ? Math.exp(logit - logits[columns[k - 1]]) : 0,
    );
    return { probabilities: softmax(logits), pointing };
  }

  /**
   * Return a decoder whose policy depends on the slot, and never on what it has written.
   * @param {string[]} source
   * @param {Vector[]} rows (m+2, hidden).
   * @param {Pooling} pool
   */
  #slotted(source, rows, pool) {
    const { slots, layers, settings } = this;
    const policies = rows.map((row, i) => {
      const { pooled, attention } = pool(row);
      return SLOT_DECODERS[settings.decoder](add(row, pooled), slots, layers).map((logits, q) => ({
        probabilities: softmax(this.#masked(logits, source[i - 1], q === slots - 1)),
        attention,
      }));
    });
    /** @type {Decoder} */
    const decoder = { policy: (i, q) => policies[i][q], write: () => decoder };
    return decoder;
  }

  /**
   * Mask the forbidden actions in place, and return the logits.
   * @param {Vector} logits (columns,).
   * @param {string | undefined} read The source symbol, which is undefined at SOS and EOS.
   * @param {boolean} mustAdvance Whether this is the last slot.
   */
  #masked(logits, read, mustAdvance) {
    const { allow_copy, enforce_copy } = this.settings;
    this.columns.forEach(({ action, symbol }, column) => {
      const copies = action === COPY_SHIFT || action === COPY;
      const isForbidden =
        (copies && (read === undefined || !allow_copy)) ||
        (enforce_copy && symbol === read) ||
        (mustAdvance && action >= COPY);
      if (isForbidden) logits[column] = -Infinity;
    });
    return logits;
  }
}
