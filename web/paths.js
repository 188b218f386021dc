// Finds single paths through a lattice.
import { sumOf } from "./dom.js";

/** @import { Lattice } from "./lattice.js" */

/** @typedef {number[]} Path The numbers of a path's arcs, in order from the start. */

/**
 * Return the arcs from a state that can lead to the end, best first. An arc's `bestLogProb` is the
 * log-probability of the best way to finish that begins with that arc.
 * @param {Lattice} lattice
 * @param {number} state
 */
export function nextArcs(lattice, state) {
  const best = lattice.backward(true);
  return lattice
    .arcsFrom(state)
    .map((arc) => ({ arc, bestLogProb: lattice.arcs[arc] + best[lattice.after(arc)] }))
    .filter(({ bestLogProb }) => bestLogProb > -Infinity)
    .sort((a, b) => b.bestLogProb - a.bestLogProb);
}

/** @type {(lattice: Lattice, path: Path) => number} */
export const stateAfter = (lattice, path) =>
  path.length ? lattice.after(path[path.length - 1]) : 0;
/** @type {(lattice: Lattice, path: Path) => number} */
export const pathLogProb = (lattice, path) => sumOf(path.map((arc) => lattice.arcs[arc]));

/**
 * Return the most probable complete path that begins with `prefix`.
 * @param {Lattice} lattice
 * @param {Path} prefix
 * @param {(branch: Path, loss: number) => void} [onBranch] Called for each arc that was not taken,
 *   with the path up to and including that arc, and the log-probability that taking it would lose.
 */
export function finishPath(lattice, prefix, onBranch) {
  const path = [...prefix];
  for (let state = stateAfter(lattice, path); state !== lattice.end;) {
    const [taken, ...others] = nextArcs(lattice, state);
    for (const other of others)
      onBranch?.([...path, other.arc], taken.bestLogProb - other.bestLogProb);
    path.push(taken.arc);
    state = lattice.after(taken.arc);
  }
  return path;
}

/**
 * Return the `count` most probable paths, best first.
 * @param {Lattice} lattice
 * @param {number} count
 */
export function topPaths(lattice, count) {
  // Every further path branches off a path that was already found. The queue holds those
  // branches, each with the log-probability that it loses against the best path.
  /** @type {{ prefix: Path, loss: number }[]} */
  const queue = lattice.reachable ? [{ prefix: [], loss: 0 }] : [];
  const found = [];
  while (queue.length && found.length < count) {
    const [{ prefix, loss }] = queue.sort((a, b) => a.loss - b.loss).splice(0, 1);
    found.push(
      finishPath(lattice, prefix, (branch, more) =>
        queue.push({ prefix: branch, loss: loss + more }),
      ),
    );
  }
  return found;
}
