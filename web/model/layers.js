// The layers of which the networks are made. A vector is a Float64Array, and a layer is found by
// its name in the PyTorch module, such as "decoder.from_source".
import { unpack } from "../lattice.js";

/** @import { PackedArray } from "../types.js" */
/** @typedef {Float64Array} Vector */
/** @typedef {{ hidden: Vector, cell: Vector }} LstmState */

/** @type {(a: Vector, b: Vector) => Vector} */
export const add = (a, b) => a.map((value, k) => value + b[k]);
/** @type {(vector: Vector) => Vector} */
export const relu = (vector) => vector.map((value) => Math.max(0, value));
/** @type {(value: number) => number} */
export const sigmoid = (value) => 1 / (1 + Math.exp(-value));

/**
 * Return the dot product of `vector` with as many of `values`, from the index `start` on.
 * @param {Vector} vector
 * @param {Vector} values
 */
export function dot(vector, values, start = 0) {
  let total = 0;
  for (let k = 0; k < vector.length; k++) total += vector[k] * values[start + k];
  return total;
}

/**
 * Return the sum of the vectors, each multiplied by its weight.
 * @param {Vector[]} vectors
 * @param {(index: number) => number} weight
 */
export function weightedSum(vectors, weight) {
  const total = new Float64Array(vectors[0].length);
  vectors.forEach((vector, index) => {
    const share = weight(index);
    for (let k = 0; k < total.length; k++) total[k] += share * vector[k];
  });
  return total;
}

/**
 * Turn logits into probabilities. A logit of −∞ gets the probability 0.
 * @param {Vector} logits
 */
export function softmax(logits) {
  const shares = new Float64Array(logits.length);
  let [highest, total] = [-Infinity, 0];
  for (let k = 0; k < logits.length; k++) highest = Math.max(highest, logits[k]);
  for (let k = 0; k < logits.length; k++) total += shares[k] = Math.exp(logits[k] - highest);
  for (let k = 0; k < logits.length; k++) shares[k] /= total;
  return shares;
}

/**
 * Return weight × input + bias.
 * @param {Vector} weight (outputs, inputs), flattened.
 * @param {Vector | undefined} bias (outputs,).
 * @param {Vector} input (inputs,).
 */
function affine(weight, bias, input) {
  const output = bias ? bias.slice() : new Float64Array(weight.length / input.length);
  for (let row = 0; row < output.length; row++)
    output[row] += dot(input, weight, row * input.length);
  return output;
}

/** A network's weights, and the layers that they define. */
export class Layers {
  /** @param {Record<string, PackedArray>} packed The network's `state_dict`, flattened. */
  constructor(packed) {
    /** @type {Record<string, Vector>} */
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
    const [hidden, cell] = before
      ? [before.hidden, before.cell]
      : [0, 1].map((part) => this.row(`${name}.initial`, part, size));
    /** @type {(kind: string, vector: Vector) => Vector} */
    const project = (kind, vector) =>
      affine(
        this.weights[`${name}.lstm.weight_${kind}_l0`],
        this.weights[`${name}.lstm.bias_${kind}_l0`],
        vector,
      );
    // PyTorch stacks the gates in the order input, forget, update, output.
    const gates = add(project("ih", input), project("hh", hidden));
    const next = cell.map(
      (kept, k) =>
        sigmoid(gates[size + k]) * kept + sigmoid(gates[k]) * Math.tanh(gates[2 * size + k]),
    );
    return { cell: next, hidden: next.map((c, k) => sigmoid(gates[3 * size + k]) * Math.tanh(c)) };
  }

  /**
   * Apply one of Python's `BiLstm` modules, which may have any number of layers.
   * @param {string} name
   * @param {Vector[]} inputs One vector for each position.
   */
  bilstm(name, inputs) {
    /** @type {(lstm: string, sequence: Vector[]) => Vector[]} */
    const run = (lstm, sequence) => {
      /** @type {LstmState | undefined} */
      let state;
      return sequence.map((input) => (state = this.lstm(lstm, input, state)).hidden);
    };
    let states = inputs;
    for (let layer = 0; `${name}.rightward.${layer}.initial` in this.weights; layer++) {
      const leftward = run(`${name}.leftward.${layer}`, [...states].reverse()).reverse();
      states = run(`${name}.rightward.${layer}`, states).map((rightward, at) =>
        Float64Array.of(...rightward, ...leftward[at]),
      );
    }
    return states;
  }
}
