// Estimates the chance that an answer is right, as confidence.py does.

/** @import { ModelData } from "../types.js" */

const LEAST_LOG_PROB = -8;
const MOST_LOG_ODDS = 12;

/**
 * @param {ModelData["confidence"]} model The weight of each feature, and the bundles of training.
 * @param {string[]} givenTags
 * @param {number} logProb The log-probability of the answer.
 */
export function confidence({ weights, bundles }, givenTags, logProb) {
  const tags = [...new Set(givenTags)];
  const clipped = Math.min(Math.max(logProb, LEAST_LOG_PROB), -Math.exp(-MOST_LOG_ODDS));
  /** @type {(bundle: string[], wanted: string[]) => boolean} */
  const has = (bundle, wanted) => wanted.every((tag) => bundle.includes(tag));
  const pairs = tags.flatMap((first, at) => tags.slice(at).map((second) => [first, second]));
  const isSeen = bundles.some((bundle) => has(bundle, tags) && has(tags, bundle));
  const newPairs = pairs.filter((pair) => !bundles.some((bundle) => has(bundle, pair)));
  const features = {
    "any answer": 1,
    "log-probability": clipped,
    "log-odds": clipped - Math.log(-Math.expm1(clipped)),
    "new bundle": Number(bundles.length > 0 && !isSeen),
    "new pairs of tags": Math.log1p(newPairs.length),
  };
  const terms = Object.entries(features).map(([name, value]) => (weights[name] ?? 0) * value);
  return 1 / (1 + Math.exp(-terms.reduce((sum, term) => sum + term)));
}
