// The non-autoregressive decoders, as in models/fixed.py, position.py and slot_lstm.py.
import { range, sumOf } from "../dom.js";
import { add, dot, relu, sigmoid } from "./layers.js";

/** @import { Layers, Vector } from "./layers.js" */

/**
 * Maps one source symbol's vector to the logits of the actions in each of its slots.
 * @typedef {(symbol: Vector, slots: number, layers: Layers) => Vector[]} SlotDecoder
 */

const LAYER_NORM_EPSILON = 1e-5;

/** @type {SlotDecoder} */
function fixed(symbol, slots, layers) {
  const logits = layers.linear("head.output", relu(symbol));
  const actions = logits.length / slots;
  return range(slots).map((q) => logits.subarray(q * actions, (q + 1) * actions));
}

/** @type {SlotDecoder} */
function position(symbol, slots, layers) {
  return range(slots).map((q) => {
    const offsetsAndGains = layers.row("decoder.position", q, 2 * symbol.length);
    const state = symbol.map((x, k) => offsetsAndGains[k] + offsetsAndGains[symbol.length + k] * x);
    return layers.linear("head.output", relu(state));
  });
}

/** @type {SlotDecoder} */
function lstm(symbol, slots, layers) {
  const size = symbol.length;
  const mean = sumOf(symbol) / size;
  const centred = symbol.map((value) => value - mean);
  const deviation = Math.sqrt(dot(centred, centred) / size + LAYER_NORM_EPSILON);
  const normalised = centred.map((value) => value / deviation);
  const fed = layers.linear("decoder.from_input", normalised);
  let [hidden, cell] = [new Float64Array(size), new Float64Array(size)];
  return range(slots).map(() => {
    // Unlike PyTorch's own LSTM, this one stacks the gates as input, forget, output, update.
    const gates = add(fed, layers.linear("decoder.from_state", hidden)).map(sigmoid);
    cell = cell.map((kept, k) => gates[size + k] * kept + gates[k] * (2 * gates[3 * size + k] - 1));
    hidden = cell.map((value, k) => gates[2 * size + k] * Math.tanh(value));
    return layers.linear("head.output", hidden);
  });
}

/**
 * The decoders, by their names in the setting `decoder`. page_model.py lists the same names.
 * @type {Record<string, SlotDecoder>}
 */
export const SLOT_DECODERS = { fixed, position, lstm };
