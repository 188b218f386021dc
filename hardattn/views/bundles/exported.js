// Built by "make bundle". Edit the modules in web/.

// dom.js
var range = (length) => Array.from({ length }, (_, index) => index);
var sumOf = (values) => [...values].reduce((total, value) => total + value, 0);

// labels.js
var ACTIONS = [
  { name: "Delete", letter: "D", arrow: "\u2193", down: 1, across: 0 },
  { name: "CopyShift", letter: "CS", arrow: "\u2198", down: 1, across: 1 },
  { name: "Substitution", letter: "S", arrow: "\u2198", down: 1, across: 1 },
  { name: "Copy", letter: "C", arrow: "\u2192", down: 0, across: 1 },
  { name: "Insertion", letter: "I", arrow: "\u2192", down: 0, across: 1 }
];
var [DELETE, COPY_SHIFT, SUBSTITUTION, COPY, INSERTION] = ACTIONS.keys();

// lattice.js
var ARRAY_TYPES = { u1: Uint8Array, f4: Float32Array, f8: Float64Array };
function unpack(packed) {
  if ("values" in packed) return packed.values;
  const text = atob(packed.base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new ARRAY_TYPES[packed.type](bytes.buffer);
}
function logAdd(a, b) {
  const [high, low] = a > b ? [a, b] : [b, a];
  return low === -Infinity ? high : high + Math.log1p(Math.exp(low - high));
}

// model/layers.js
var add = (a, b) => a.map((value, k) => value + b[k]);
var relu = (vector) => vector.map((value) => Math.max(0, value));
var sigmoid = (value) => 1 / (1 + Math.exp(-value));
function dot(vector, values, start = 0) {
  let total = 0;
  for (let k = 0; k < vector.length; k++) total += vector[k] * values[start + k];
  return total;
}
function weightedSum(vectors, weight) {
  const total = new Float64Array(vectors[0].length);
  vectors.forEach((vector, index) => {
    const share = weight(index);
    for (let k = 0; k < total.length; k++) total[k] += share * vector[k];
  });
  return total;
}
function softmax(logits) {
  const shares = new Float64Array(logits.length);
  let [highest, total] = [-Infinity, 0];
  for (let k = 0; k < logits.length; k++) highest = Math.max(highest, logits[k]);
  for (let k = 0; k < logits.length; k++) total += shares[k] = Math.exp(logits[k] - highest);
  for (let k = 0; k < logits.length; k++) shares[k] /= total;
  return shares;
}
function affine(weight, bias, input) {
  const output = bias ? bias.slice() : new Float64Array(weight.length / input.length);
  for (let row = 0; row < output.length; row++)
    output[row] += dot(input, weight, row * input.length);
  return output;
}
var Layers = class {
  /** @param {Record<string, PackedArray>} packed The network's `state_dict`, flattened. */
  constructor(packed) {
    this.weights = {};
    for (const [name, array] of Object.entries(packed))
      this.weights[name] = new Float64Array(unpack(array));
  }
  /**
   * Return one row of a matrix whose rows have `size` elements.
   * @param {string} name
   * @param {number} index
   * @param {number} size
   */
  row(name, index, size) {
    return this.weights[name].subarray(index * size, (index + 1) * size);
  }
  /**
   * Apply an `nn.Linear`.
   * @param {string} name
   * @param {Vector} input
   */
  linear(name, input) {
    return affine(this.weights[`${name}.weight`], this.weights[`${name}.bias`], input);
  }
  /**
   * Let one of Python's `Lstm` modules read one input.
   * @param {string} name
   * @param {Vector} input
   * @param {LstmState} [before] By default, the module's trained initial state.
   * @returns {LstmState}
   */
  lstm(name, input, before) {
    const size = this.weights[`${name}.initial`].length / 2;
    const [hidden, cell] = before ? [before.hidden, before.cell] : [0, 1].map((part) => this.row(`${name}.initial`, part, size));
    const project = (kind, vector) => affine(
      this.weights[`${name}.lstm.weight_${kind}_l0`],
      this.weights[`${name}.lstm.bias_${kind}_l0`],
      vector
    );
    const gates = add(project("ih", input), project("hh", hidden));
    const next = cell.map(
      (kept, k) => sigmoid(gates[size + k]) * kept + sigmoid(gates[k]) * Math.tanh(gates[2 * size + k])
    );
    return { cell: next, hidden: next.map((c, k) => sigmoid(gates[3 * size + k]) * Math.tanh(c)) };
  }
  /**
   * Apply one of Python's `BiLstm` modules, which may have any number of layers.
   * @param {string} name
   * @param {Vector[]} inputs One vector for each position.
   */
  bilstm(name, inputs) {
    const run = (lstm2, sequence) => {
      let state;
      return sequence.map((input) => (state = this.lstm(lstm2, input, state)).hidden);
    };
    let states = inputs;
    for (let layer = 0; `${name}.rightward.${layer}.initial` in this.weights; layer++) {
      const leftward = run(`${name}.leftward.${layer}`, [...states].reverse()).reverse();
      states = run(`${name}.rightward.${layer}`, states).map(
        (rightward, at) => Float64Array.of(...rightward, ...leftward[at])
      );
    }
    return states;
  }
};

// model/pointer.js
var [FARTHEST, GREATEST_LEAD, LONGEST_MATCH] = [5, 10, 3];
var leadId = (i, j) => GREATEST_LEAD + Math.max(-GREATEST_LEAD, Math.min(j - i, GREATEST_LEAD));
var matchesAfter = (matches, source, symbol) => matches.map((_, k) => source[k - 2] === symbol ? matches[k - 1] + 1 : 0);
function pointerLogits(weights, i, matches) {
  const byMatch = weights.subarray(2 * FARTHEST + 1);
  const [ifFirst, ifLast, ifLongest] = byMatch.subarray(LONGEST_MATCH + 1);
  const [longest, last] = [Math.max(...matches), matches.length - 2];
  return matches.map(
    (match, k) => k < 1 || k > last ? -Infinity : weights[FARTHEST + Math.max(-FARTHEST, Math.min(k - i, FARTHEST))] + byMatch[Math.min(match, LONGEST_MATCH)] + (k === 1 ? ifFirst : 0) + (k === last ? ifLast : 0) + (match > 0 && match === longest ? ifLongest : 0)
  );
}

// model/pooling.js
var fixed = (pooled) => () => ({ pooled });
var singleHead = (score) => (tags, layers) => {
  const keys = tags.map((tag) => layers.linear("decoder.pooling.key", tag));
  return (query) => {
    const asked = layers.linear("decoder.pooling.query", query);
    const attention = softmax(Float64Array.from(keys, (key) => score(asked, key, layers)));
    return { pooled: weightedSum(tags, (tag) => attention[tag]), attention };
  };
};
function multihead(tags, layers, settings) {
  const project = (part, input) => layers.linear(`decoder.pooling.attention.${part}_linear`, input);
  const [keys, values] = ["k", "v"].map((part) => tags.map((tag) => project(part, tag)));
  const heads = settings.num_heads ?? 1;
  const size = settings.hidden_size / heads;
  return (query) => {
    const asked = project("q", query);
    const byHead = range(heads).map((head) => {
      const slice = asked.subarray(head * size, (head + 1) * size);
      return softmax(Float64Array.from(keys, (key) => dot(slice, key, head * size) / size ** 0.5));
    });
    const mixed = asked.map(
      (_, k) => values.reduce((sum, value, tag) => sum + byHead[Math.floor(k / size)][tag] * value[k], 0)
    );
    return { pooled: project("out", mixed), attention: weightedSum(byHead, () => 1 / heads) };
  };
}
var POOLINGS = {
  sum: (tags) => fixed(weightedSum(tags, () => 1)),
  mean: (tags) => fixed(weightedSum(tags, () => 1 / tags.length)),
  max: (tags) => fixed(tags[0].map((_, k) => Math.max(...tags.map((tag) => tag[k])))),
  dot: singleHead((query, key) => dot(query, key) / query.length ** 0.5),
  mlp: singleHead(
    (query, key, layers) => layers.linear("decoder.pooling.scorer", add(query, key).map(Math.tanh))[0]
  ),
  multihead
};

// model/slot_decoders.js
var LAYER_NORM_EPSILON = 1e-5;
function fixed2(symbol, slots, layers) {
  const logits = layers.linear("head.output", relu(symbol));
  const actions = logits.length / slots;
  return range(slots).map((q) => logits.subarray(q * actions, (q + 1) * actions));
}
function position(symbol, slots, layers) {
  return range(slots).map((q) => {
    const offsetsAndGains = layers.row("decoder.position", q, 2 * symbol.length);
    const state = symbol.map((x, k) => offsetsAndGains[k] + offsetsAndGains[symbol.length + k] * x);
    return layers.linear("head.output", relu(state));
  });
}
function lstm(symbol, slots, layers) {
  const size = symbol.length;
  const mean = sumOf(symbol) / size;
  const centred = symbol.map((value) => value - mean);
  const deviation = Math.sqrt(dot(centred, centred) / size + LAYER_NORM_EPSILON);
  const normalised = centred.map((value) => value / deviation);
  const fed = layers.linear("decoder.from_input", normalised);
  let [hidden, cell] = [new Float64Array(size), new Float64Array(size)];
  return range(slots).map(() => {
    const gates = add(fed, layers.linear("decoder.from_state", hidden)).map(sigmoid);
    cell = cell.map((kept, k) => gates[size + k] * kept + gates[k] * (2 * gates[3 * size + k] - 1));
    hidden = cell.map((value, k) => gates[2 * size + k] * Math.tanh(value));
    return layers.linear("head.output", hidden);
  });
}
var SLOT_DECODERS = { fixed: fixed2, position, lstm };

// model/network.js
var [UNKNOWN, SOS, EOS, RESERVED] = [1, 2, 3, 4];
var UNNAMED_ACTIONS = [DELETE, COPY_SHIFT, COPY];
var numbered = (symbols) => new Map(symbols.map((symbol, index) => [symbol, RESERVED + index]));
var Network = class {
  /** @param {ModelData} model */
  constructor({ settings, vocabularies, weights }) {
    this.settings = settings;
    this.slots = settings.slots ?? 1;
    this.layers = new Layers(weights);
    this.sourceIds = numbered(vocabularies.source);
    this.targetIds = numbered(vocabularies.target);
    this.tagIds = numbered(vocabularies.features);
    this.columns = [
      ...UNNAMED_ACTIONS.map((action) => ({ action, symbol: null })),
      ...[SUBSTITUTION, INSERTION].flatMap(
        (action) => vocabularies.target.map((symbol) => ({ action, symbol }))
      )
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
    const id = symbol === void 0 ? void 0 : this.targetIds.get(symbol);
    if (id === void 0) {
      const at = this.settings.pointer && symbol !== void 0 ? source.indexOf(symbol) : -1;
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
    let total = new Float64Array(settings.embedding_size);
    let pool = () => ({ pooled: new Float64Array(settings.hidden_size) });
    if (settings.use_features) {
      const ids2 = [SOS, ...tags.flatMap((tag) => this.tagIds.get(tag) ?? [])];
      const embedded = ids2.map((id) => this.#embed("features", id));
      const states = layers.bilstm("features.bilstm", embedded).map((state) => layers.linear("features.projection", state));
      total = weightedSum(embedded, () => 1);
      pool = POOLINGS[settings.features_pooling](states, layers, settings);
    }
    const ids = [SOS, ...source.map((symbol) => this.sourceIds.get(symbol) ?? UNKNOWN), EOS];
    const inputs = ids.map((id) => add(this.#embed("encoder", id), total));
    const rows = layers.bilstm("encoder.bilstm", inputs).map((state) => layers.linear("decoder.from_source", state));
    return settings.decoder === "autoregressive" ? this.#autoregressive(source, rows, pool, total) : this.#slotted(source, rows, pool);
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
    const after = (id, j, matches, before) => {
      const state = layers.lstm("decoder.lstm", add(this.#embed("decoder", id), total), before);
      const written = layers.linear("decoder.from_written", state.hidden);
      const policies = [];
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
      const next = /* @__PURE__ */ new Map();
      return {
        policy: (i) => policies[i] ??= compute(i),
        write: (symbol) => {
          const decoder = next.get(symbol) ?? after(
            this.targetIds.get(symbol) ?? UNKNOWN,
            j + 1,
            matchesAfter(matches, source, symbol),
            state
          );
          next.set(symbol, decoder);
          return decoder;
        }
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
    const pointing = pointed.map(
      (logit, k) => logit > -Infinity ? Math.exp(logit - logits[columns[k - 1]]) : 0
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
        attention
      }));
    });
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
      const isForbidden = copies && (read === void 0 || !allow_copy) || enforce_copy && symbol === read || mustAdvance && action >= COPY;
      if (isForbidden) logits[column] = -Infinity;
    });
    return logits;
  }
};

// model/running_text.js
var APOSTROPHES = "'\u2019\u02BC\u2018`\xB4";
var HYPHENS = "-\u2010\u2011";
var LETTER = /[\p{L}\p{M}]|\u200c|\u200d/u;
var TITLE_CASE = /^(?:\P{Cased}*[\p{Uppercase}\p{Lt}]\p{Lowercase}*(?!\p{Cased}))+\P{Cased}*$/u;
var LONGEST_ACRONYM = 3;
function caseOf(word) {
  if (!/\p{Cased}/u.test(word)) return "";
  if (!/[\p{Lowercase}\p{Lt}]/u.test(word))
    return [...word].length > LONGEST_ACRONYM ? "upper" : "acronym";
  if (!/[\p{Uppercase}\p{Lt}]/u.test(word)) return "lower";
  return TITLE_CASE.test(word) ? "title" : "mixed";
}
var TextCutter = class {
  /** @param {TextRules} rules */
  constructor(rules) {
    this.rules = rules;
    this.known = new Set(rules.known);
  }
  /**
   * @param {string} word
   * @param {string} wanted A letter case.
   */
  #inCase(word, wanted) {
    const isTurkish = this.known.has("\u0131");
    const dotless = isTurkish ? word.replaceAll("I", "\u0131") : word;
    const lower = [...dotless.replaceAll("\u0130", "i").toLowerCase()];
    const capitals = { lower: 0, title: 1 }[wanted] ?? lower.length;
    const head = lower.slice(0, capitals).join("");
    const dotted = isTurkish ? head.replaceAll("i", "\u0130") : head;
    return dotted.toUpperCase() + lower.slice(capitals).join("");
  }
  /**
   * Cut text into words and what stands between them. With tags, it is a single word.
   * @param {string} text
   * @param {string[]} tags
   * @returns {Piece[]}
   */
  cut(text, tags) {
    const { known, rules } = this;
    const typed2 = [...text];
    const spelt = typed2.map((character) => rules.respelt[character] ?? character);
    const marks = tags.length ? known : new Set(rules.marks);
    const inWord = spelt.map((character) => LETTER.test(character) || marks.has(character));
    const joining = APOSTROPHES + (rules.writes_text ? HYPHENS : "");
    const last = inWord.lastIndexOf(true);
    for (let at = inWord.indexOf(true); at < last; at++) {
      const joins = joining.includes(spelt[at]) || known.has(spelt[at]) && spelt[at] !== " ";
      inWord[at] ||= tags.length > 0 || joins && inWord[at - 1] && inWord[at + 1];
    }
    const pieces = [];
    for (let [start, end] = [0, 1]; end <= typed2.length; end++) {
      if (inWord[end] === inWord[start]) continue;
      const word = inWord[start] && this.word(spelt.slice(start, end).join(""), tags);
      pieces.push({ ...word, text: typed2.slice(start, end).join("") });
      start = end;
    }
    return pieces.length ? pieces : [{ text: "", read: "" }];
  }
  /**
   * Return a word in the letter case in which training has such words.
   * @param {string} text
   * @param {string[]} tags
   * @returns {Piece}
   */
  word(text, tags) {
    const { cases, lemmatises, writes_text } = this.rules;
    const group = tags.find((tag) => Object.hasOwn(cases, tag)) ?? "";
    const [wanted, restores] = cases[group]?.[caseOf(text)] ?? ["", null];
    const unknown = (spelling) => [...new Set(spelling)].filter((c) => !this.known.has(c)).length;
    const read = ["lower", "upper"].map((other) => this.#inCase(text, other)).reduce(
      (best, other) => unknown(other) < unknown(best) ? other : best,
      wanted ? this.#inCase(text, wanted) : text
    );
    return { text, read, restoresCase: (restores ?? !lemmatises) && writes_text && read !== text };
  }
  /**
   * Give an answer the letter case of the word as it was typed.
   * @param {string[]} answer
   * @param {Piece} word
   */
  recased(answer, { text, read = "", restoresCase }) {
    if (!restoresCase) return answer;
    const [written, typed2, own] = [[...answer.join("")], [...text], [...read]];
    if (["upper", "acronym"].includes(caseOf(text)) && typed2.length > 1)
      return [...this.#inCase(written.join(""), "upper")];
    const differing = own.findIndex((letter, at) => at < written.length && letter !== written[at]);
    const shared = differing < 0 ? Math.min(typed2.length, written.length) : differing;
    const first = this.#inCase(written[0] ?? "", /^\p{Uppercase}/u.test(text) ? "title" : "lower");
    return [...shared ? typed2.slice(0, shared) : first, ...written.slice(Math.max(1, shared))];
  }
};
function joined(firsts, seconds, count) {
  const both = (first, second) => ({
    symbols: [...first.symbols, ...second.symbols],
    logProb: first.logProb + second.logProb,
    certified: first.certified && second.certified,
    truncated: first.truncated || second.truncated
  });
  return firsts.flatMap((first, a) => seconds.slice(0, count / (a + 1)).map((second) => both(first, second))).sort((a, b) => b.logProb - a.logProb).slice(0, count);
}

// model/search.js
var LISTED_CHOICES = 5;
function decodeGreedily({ network, source, start, limit }) {
  const steps = [];
  const columns = network.columnsFor(source);
  let [decoder, i, j, q, isCut] = [start, 0, 0, 0, false];
  while (i < source.length + 2) {
    const { probabilities } = decoder.policy(i, q);
    const choices = columns.map(({ action, symbol }, column) => ({
      action,
      symbol: action === COPY_SHIFT || action === COPY ? source[i - 1] : symbol,
      probability: probabilities[column]
    }));
    const top = choices.filter(({ probability }) => probability > 0).sort((a, b) => b.probability - a.probability).slice(0, LISTED_CHOICES);
    isCut ||= j === limit && top[0].action !== DELETE;
    const taken = isCut ? choices[DELETE] : top[0];
    steps.push({ i, j, q, ...taken, top });
    if (taken.symbol !== null) decoder = decoder.write(taken.symbol);
    const { down, across } = ACTIONS[taken.action];
    [i, j, q] = [i + down, j + across, down ? 0 : Math.min(q + 1, network.slots - 1)];
  }
  return steps;
}
function extensions({ network, source }, prefix) {
  const [slots, columns] = [network.slots, network.columnsFor(source)];
  const { alpha, decoder } = prefix;
  const scale = Math.max(...alpha);
  const byColumn = new Float64Array(columns.length);
  const masses = /* @__PURE__ */ new Map();
  const gain = (symbol, mass) => masses.set(symbol, (masses.get(symbol) ?? 0) + mass);
  for (let state = 0; state < alpha.length - slots; state++) {
    if (alpha[state] === -Infinity) continue;
    const i = Math.floor(state / slots);
    const { probabilities } = decoder.policy(i, state % slots);
    const [deleting, copyShifting, copying] = probabilities;
    const below = (i + 1) * slots;
    alpha[below] = logAdd(alpha[below], alpha[state] + Math.log(deleting));
    const here = Math.exp(alpha[state] - scale);
    if (copyShifting + copying > 0) gain(source[i - 1], here * (copyShifting + copying));
    for (let k = 0; k < byColumn.length; k++) byColumn[k] += here * probabilities[k];
  }
  columns.forEach(({ symbol }, column) => symbol !== null && gain(symbol, byColumn[column]));
  return [...masses].map(([symbol, mass]) => ({ prefix, symbol, mass: scale + Math.log(mass) }));
}
function extend({ network, source }, { symbols, decoder, alpha }, symbol) {
  const { slots } = network;
  const next = new Float64Array(alpha.length).fill(-Infinity);
  const columns = network.columnsToward(symbol, source);
  for (let state = 0; state < alpha.length - slots; state++) {
    if (alpha[state] === -Infinity) continue;
    const [i, q] = [Math.floor(state / slots), state % slots];
    const { probabilities } = decoder.policy(i, q);
    columns.forEach((column, action) => {
      if (action === DELETE || column < 0) return;
      if ((action === COPY_SHIFT || action === COPY) && source[i - 1] !== symbol) return;
      const after = ACTIONS[action].down ? (i + 1) * slots : i * slots + Math.min(q + 1, slots - 1);
      next[after] = logAdd(next[after], alpha[state] + Math.log(probabilities[column]));
    });
  }
  return { symbols: [...symbols, symbol], decoder: decoder.write(symbol), alpha: next };
}
function beamSearch(word, count, width) {
  const { slots } = word.network;
  const end = (word.source.length + 2) * slots;
  const alpha = Float64Array.from(range(end + slots), (state) => state ? -Infinity : 0);
  let beam = [{ symbols: [], decoder: word.start, alpha }];
  let found = [];
  let [pruned, cut] = [-Infinity, -Infinity];
  for (let length = 0; beam.length; length++) {
    const options = beam.flatMap((prefix) => extensions(word, prefix));
    found = [...found, ...beam.map((each) => ({ symbols: each.symbols, logProb: each.alpha[end] }))].filter(({ logProb }) => logProb > -Infinity).sort((a, b) => b.logProb - a.logProb).slice(0, count);
    const least = found[count - 1]?.logProb ?? -Infinity;
    const promising = options.filter(({ mass }) => mass > least).sort((a, b) => b.mass - a.mass);
    const room = length === word.limit ? 0 : width;
    const dropped = promising[room]?.mass ?? -Infinity;
    pruned = Math.max(pruned, dropped);
    if (!room) cut = dropped;
    beam = promising.slice(0, room).map(({ prefix, symbol }) => extend(word, prefix, symbol));
  }
  return found.map((each) => ({
    ...each,
    certified: each.logProb >= pruned,
    truncated: each.logProb < cut
  }));
}

// model/spelling.js
var MAX_TYPED_CHARACTERS = 2e3;
var SPACE = "[\\p{White_Space}\\x1c-\\x1f]";
var [SPACES, OUTER_SPACES] = [`${SPACE}+`, `^${SPACE}+|${SPACE}+$`].map(
  (pattern) => new RegExp(pattern, "gu")
);
var NO_TAG = "_";
var SYLLABLE = /^[\uac00-\ud7a3]$/;
var JAMO = /^[\u1100-\u11ff]$/;
var isOneCharacter = (symbol) => [...symbol].length === 1;
function typed(text, name) {
  if (text.length > MAX_TYPED_CHARACTERS) {
    const limit = MAX_TYPED_CHARACTERS.toLocaleString("en");
    throw new Error(`The ${name} field has more than ${limit} characters. Shorten it.`);
  }
  return text.replace(OUTER_SPACES, "");
}
function refuseLong(symbols, name, limit) {
  if (limit && symbols.length > limit) {
    throw new Error(
      `The ${name} has ${symbols.length} symbols, but the limit is ${limit}. Shorten it.`
    );
  }
  return symbols;
}
var splitSymbols = (text, separator) => separator ? text.split(separator === " " ? SPACES : separator).filter(Boolean) : [...text];
function splitOutsideParentheses(text, separator) {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    depth = Math.max(0, depth + +(character === "(") - +(character === ")"));
    if (character === separator && depth === 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts;
}
var Spelling = class {
  /** @param {ModelData} model */
  constructor({ notation, settings, vocabularies }) {
    this.notation = notation;
    this.settings = settings;
    this.readable = new Set(vocabularies.source);
    this.writable = new Set(vocabularies.target);
    this.knownTags = [...vocabularies.features].sort();
  }
  /** @param {string} text */
  normal(text) {
    return this.notation.normalize ? text.normalize(this.notation.normalize) : text;
  }
  /**
   * Return a source or a target as the network reads it.
   * @param {string[]} given
   * @param {"source" | "target"} side
   */
  read(given, side) {
    let symbols = given;
    if (side === "source" || !given.every((symbol) => this.writable.has(symbol))) {
      const isText = !this.notation[`${side}_sep`] && given.every(isOneCharacter);
      symbols = isText ? [...this.normal(given.join(""))] : given.map((s) => this.normal(s));
    }
    if (this.notation.sound && !this.notation[`${side}_sep`])
      symbols = symbols.join("").match(new RegExp(this.notation.sound, "gu")) ?? [];
    refuseLong(symbols, side, this.settings.max_sequence_length);
    if (!this.settings.split_hangul) return symbols;
    return symbols.flatMap((s) => SYLLABLE.test(s) ? [...s.normalize("NFD")] : [s]);
  }
  /**
   * Cut text at semicolons or, if there are none, at bars, commas or spaces. A tag that the model
   * knows stays whole, and may be typed in any letter case.
   * @param {string} given
   */
  splitTags(given) {
    const known = this.knownTags;
    const text = this.normal(typed(given, "tags"));
    let tags = [text];
    for (const separator of text.includes("=") ? ";|" : ";|, ") {
      if (tags.length === 1 && !known.includes(text))
        tags = splitOutsideParentheses(text, separator);
    }
    if (tags.length === 1 && !known.includes(text) && !text.includes("("))
      tags = text.split(/[,\s]+(?=[^\s,=()]+=)/);
    const respelt = (tag) => known.find((each) => each.toLowerCase() === tag.toLowerCase()) ?? tag;
    tags = tags.map((tag) => tag.replace(OUTER_SPACES, "")).filter(Boolean).map((tag) => known.includes(tag) ? tag : respelt(tag));
    const names = this.notation.tag_names.filter(Boolean);
    const bare = tags.filter((tag) => !known.includes(tag));
    if (bare.length !== names.length || text.includes("=")) return tags;
    return tags.map((tag) => known.includes(tag) ? tag : respelt(`${names.shift()}=${tag}`));
  }
  /**
   * Return the tags that the user gave, which a model that reads tags cannot do without.
   * @param {string | string[]} given
   */
  tagsFor(given) {
    if (!this.settings.use_features) return [];
    if (Array.isArray(given)) return given;
    const tags = this.splitTags(given);
    if (tags.length) return tags;
    if (this.knownTags.includes(NO_TAG)) return [NO_TAG];
    const known = this.knownTags.slice(0, 12).join(", ");
    throw new Error(`This model needs tags, with ; between them. It knows ${known}.`);
  }
  /**
   * Return a warning about the symbols and tags that training never showed, if there are any.
   * @param {string[]} source
   * @param {string[]} tags
   */
  unseen(source, tags) {
    const note = (given, known, kind) => {
      const unseen = [...new Set(given)].filter((symbol) => !known.has(symbol)).sort();
      const listed = unseen.map((symbol) => `'${wordLabel([symbol])}'`).join(", ");
      return unseen.length ? [`Training never showed these ${kind}: [${listed}].`] : [];
    };
    return [
      ...note(source, this.readable, "source symbols (all are read as unknown)"),
      ...note(tags, new Set(this.knownTags), "tags (they are ignored)")
    ];
  }
  /** @param {string[]} tags */
  readTags(tags) {
    refuseLong(tags, "list of tags", this.settings.max_sequence_length);
    return tags.map((tag) => this.normal(tag));
  }
  /**
   * Join the jamo that the network wrote into Hangul syllables again.
   * @param {string[]} symbols
   */
  forUser(symbols) {
    if (!this.settings.split_hangul) return symbols;
    const joined2 = [];
    let run = "";
    for (const symbol of symbols) {
      if (JAMO.test(symbol)) run += symbol;
      else {
        joined2.push(...run.normalize("NFC"), symbol);
        run = "";
      }
    }
    return [...joined2, ...run.normalize("NFC")];
  }
};
var codePoint = (character) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
var wordLabel = (symbols, separator = symbols.every(isOneCharacter) ? "" : " ") => symbols.join(separator).replace(/[\p{Cc}\p{Cs}]/gu, codePoint);

// model/predictor.js
var isSequence = (given) => typeof given === "string" || Array.isArray(given) && given.every((symbol) => symbol && typeof symbol === "string");
var Predictor = class {
  /** @param {ExportedModel} model */
  constructor(model2) {
    this.network = new Network(model2);
    this.spelling = new Spelling(model2);
    this.cutter = new TextCutter(model2.text);
    this.widestBeam = model2.widest_beam;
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
    const answersTo = (symbols) => {
      const source = spelling.read(symbols, "source");
      spelling.unseen(source, tags).forEach((note) => this.warn(note));
      const limit = network.settings.max_decoding_length ?? 16 * source.length + 64;
      const found = search({ network, source, start: network.read(source, tags), limit });
      return found.map((each) => ({ ...each, symbols: spelling.forUser(each.symbols) }));
    };
    const answersToPiece = (piece) => {
      if (piece.read === void 0) {
        const symbols = target_sep ? piece.text.match(/\S+|\s/gu) ?? [] : [...piece.text];
        return [{ symbols, logProb: 0, certified: true, truncated: false }];
      }
      const found = answersTo(splitSymbols(piece.read, source_sep));
      return found.map((each) => ({ ...each, symbols: cutter.recased(each.symbols, piece) }));
    };
    let ranked;
    if (typeof given !== "string") ranked = answersTo(given);
    else if (sound && !source_sep) ranked = answersTo([...given]);
    else {
      const text = spelling.normal(given);
      const pieces = source_sep ? [{ ...cutter.word(text, tags), restoresCase: false }] : cutter.cut(text, tags);
      ranked = pieces.map(answersToPiece).reduce((first, second) => joined(first, second, count));
    }
    return ranked.map((each) => ({
      prediction: each.symbols.join(target_sep),
      probability: Math.exp(each.logProb),
      ...each
    }));
  }
};

// exported.js
var model = MODEL;
var predictor = new Predictor(model);
var predict = (source, tags) => (
  // Array's map passes an index as the second argument.
  predictor.predict(source, typeof tags === "number" ? void 0 : tags)
);
function nbest(source, tags, options) {
  const isOptions = tags && typeof tags === "object" && !Array.isArray(tags);
  if (isOptions) return nbest(source, void 0, tags);
  return predictor.nbest(source, tags, options?.n);
}
function answerLine(line, n) {
  if (!line.trim()) return "";
  if (/[\0\ufffd]/.test(line)) throw new Error("Its bytes are not text in UTF-8.");
  const asked = model.columns.filter((role) => role !== "target");
  let cells = line.split("	");
  while (cells.length > asked.length && !cells.at(-1)?.trim()) cells.pop();
  if (asked.length === 2) cells = cells.map((cell) => cell.replace(/^"([^"]*)"$/, "$1"));
  const { spelling } = predictor;
  const areKnown = (text) => spelling.splitTags(text).map((t) => spelling.knownTags.includes(t));
  if (cells.length === 1 && asked.length === 2) {
    const words = line.trim().split(/ +/);
    const at = words.findIndex((_, k) => k && areKnown(words.slice(k).join(" ")).every(Boolean));
    const cut = at < 0 ? Math.max(1, words.length - 1) : at;
    cells = asked.map((role) => (role === "source" ? words.slice(0, cut) : words.slice(cut)).join(" "));
  }
  const roles = cells.length === asked.length ? asked : model.columns;
  if (cells.length !== roles.length)
    throw new Error(`It has ${cells.length} columns, but should have ${asked.join(" and ")}.`);
  const given = Object.fromEntries(roles.map((role, at) => [role, cells[at]]));
  const source = given.source.trim();
  if (!source) throw new Error("It has no source.");
  if (given.features?.trim() && !areKnown(given.features).includes(true))
    throw new Error(`The model knows none of the tags ${given.features}. Is this a header?`);
  const ranked = n === void 0 ? [] : predictor.nbest(source, given.features, n);
  given.target = ranked[0]?.prediction ?? predictor.predict(source, given.features);
  const extras = Array.from({ length: n ?? 0 }, (_, rank) => [
    ranked[rank]?.prediction ?? "",
    ranked[rank] ? Number(ranked[rank].probability.toPrecision(4)) : ""
  ]);
  return [...model.columns.map((role) => given[role]), ...extras.flat().slice(1)].join("	");
}
async function answerLines(process2, readline) {
  const flags = process2.argv.slice(2).join(" ");
  const [isKnown, count] = /^$|^(?:-n|--nbest)[ =]([1-9]\d*)$/.exec(flags) ?? [];
  if (isKnown === void 0) {
    console.error("usage: node model.mjs [--nbest N] < words.txt");
    process2.exit(["-h", "--help"].includes(flags) ? 0 : 2);
  }
  process2.stdout.on("error", (error) => {
    if (error.code !== "EPIPE") console.error(`hardattn: standard output: ${error.message}`);
    process2.exit(error.code === "EPIPE" ? 0 : 1);
  });
  let number = 0;
  const say = (message) => console.error(`hardattn: line ${number}: ${message}`);
  predictor.warn = say;
  for await (const line of readline.createInterface({ input: process2.stdin, crlfDelay: Infinity })) {
    let answer = "";
    number++;
    try {
      answer = answerLine(line.replace(/^\ufeff/, ""), count ? Number(count) : void 0);
    } catch (error) {
      say(
        /** @type {Error} */
        error.message
      );
      process2.exitCode = 1;
    }
    if (!process2.stdout.write(`${answer}
`))
      await new Promise((resume) => process2.stdout.once("drain", resume));
  }
}
async function runIfMain(process2) {
  const load = (name) => import(
    /* webpackIgnore: true */
    /* @vite-ignore */
    name
  );
  const names = ["node:fs", "node:url", "node:readline"];
  const [fs, url, readline] = await Promise.all(names.map(load));
  const [started, own] = [process2.argv[1], url.fileURLToPath(import.meta.url)];
  if (!fs.existsSync(started) || fs.realpathSync(started) !== own) return;
  if (fs.readFileSync(own, "latin1").startsWith("// A model exported by hardattn"))
    await answerLines(process2, readline);
}
var { process } = (
  /** @type {any} */
  globalThis
);
if (process?.argv?.[1] && import.meta.url?.startsWith("file:")) runIfMain(process);
export {
  nbest,
  predict
};
