// Pools a word's tags into one vector, as models/pooling.py does.
import { range } from "../dom.js";
import { add, dot, softmax, weightedSum } from "./layers.js";

/** @import { Layers, Vector } from "./layers.js" */
/** @import { ModelSettings } from "../types.js" */

/**
 * Maps a query to the pooled tags and, if the pooling attends, to the weight of each tag.
 * @typedef {(query: Vector) => { pooled: Vector, attention?: Vector }} Pooling
 */
/** @typedef {(tags: Vector[], layers: Layers, settings: ModelSettings) => Pooling} MakePooling */

/** @type {(pooled: Vector) => Pooling} */
const fixed = (pooled) => () => ({ pooled });

/**
 * Return a pooling by one head of attention, which compares a query and a key by `score`.
 * @param {(query: Vector, key: Vector, layers: Layers) => number} score
 * @returns {MakePooling}
 */
const singleHead = (score) => (tags, layers) => {
  const keys = tags.map((tag) => layers.linear("decoder.pooling.key", tag));
  return (query) => {
    const asked = layers.linear("decoder.pooling.query", query);
    const attention = softmax(Float64Array.from(keys, (key) => score(asked, key, layers)));
    return { pooled: weightedSum(tags, (tag) => attention[tag]), attention };
  };
};

/** @type {MakePooling} */
function multihead(tags, layers, settings) {
  /** @type {(part: string, input: Vector) => Vector} */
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
    const mixed = asked.map((_, k) =>
      values.reduce((sum, value, tag) => sum + byHead[Math.floor(k / size)][tag] * value[k], 0),
    );
    return { pooled: project("out", mixed), attention: weightedSum(byHead, () => 1 / heads) };
  };
}

/**
 * The poolings, by their names in the setting `features_pooling`.
 * @type {Record<string, MakePooling>}
 */
export const POOLINGS = {
  sum: (tags) => fixed(weightedSum(tags, () => 1)),
  mean: (tags) => fixed(weightedSum(tags, () => 1 / tags.length)),
  max: (tags) => fixed(tags[0].map((_, k) => Math.max(...tags.map((tag) => tag[k])))),
  dot: singleHead((query, key) => dot(query, key) / query.length ** 0.5),
  mlp: singleHead(
    (query, key, layers) =>
      layers.linear("decoder.pooling.scorer", add(query, key).map(Math.tanh))[0],
  ),
  multihead,
};
