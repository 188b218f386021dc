// Writes the explorer's viewpoint, pins and bans as the texts of an address, and reads them back.
import { sumOf } from "./dom.js";
import { ACTIONS } from "./labels.js";

/** @import { Description } from "./address.js" */
/** @import { Constraint, LatticeData, Viewpoint } from "./types.js" */

/** @param {string} text */
export const readCount = (text) => (/^\d{1,9}$/.test(text) ? Number(text) : undefined);

/** @param {Constraint[]} constraints */
export const writeConstraints = (constraints) =>
  constraints.map(({ kind, i, j, action }) => [kind, i, j, action].join("_")).join(" ");

/**
 * Return those pins and bans of a text that lie in a lattice.
 * @param {string} text
 * @param {LatticeData} lattice
 * @returns {Constraint[]}
 */
export function readConstraints(text, { source, target }) {
  return [...new Set(text.split(" "))].flatMap((word) => {
    const [, kind, ...numbers] = word.match(/^(pin|ban)_(\d+)_(\d+)_([0-4])$/) ?? [];
    const [i, j, action] = numbers.map(Number);
    const isInside = i < source.length + 2 && j <= target.length;
    return isInside ? { kind: /** @type {Constraint["kind"]} */ (kind), i, j, action } : [];
  });
}

/**
 * Return the probabilities of the five actions, or null if the text does not hold a policy.
 * @param {string} text
 */
export function readPolicy(text) {
  const policy = text.split("_").map(Number);
  const isWhole = policy.length === ACTIONS.length && policy.every((each) => each >= 0);
  return isWhole && sumOf(policy) <= 1 + 1e-6 ? policy : null;
}

/**
 * @param {Viewpoint} viewpoint
 * @returns {Description}
 */
export function writeViewpoint({ step, best, path, selection, zoom }) {
  const { i, j, q, action } = selection ?? {};
  return {
    step: String(step ?? ""),
    max: best ? "1" : "",
    path: path.join(""),
    select: [i, j, q, action].join("_").replace(/_+$/, ""),
    zoom: zoom ? `${zoom.dx}_${zoom.dy}` : "",
  };
}

/**
 * @param {Description} description
 * @returns {Viewpoint}
 */
export function readViewpoint({ step, max, path, select, zoom }) {
  const [i, j, q, action] = select.split("_").map(readCount);
  const [dx, dy] = zoom.split("_").map(Number);
  const isPlace = i != null && j != null && (action ?? 0) < ACTIONS.length;
  return {
    step: readCount(step) ?? null,
    best: max === "1",
    path: [...path].map(Number),
    selection: isPlace ? { i, j, q, action } : null,
    zoom: [dx, dy].every((pixels) => pixels > 0 && pixels <= 120) ? { dx, dy } : null,
  };
}
