// Single paths through a lattice. A path is a list of arcs.
import { sumOf } from "./dom.js";

/** The arcs from `state` that can still finish, the most promising first. */
export function turnsFrom(lattice, state) {
  const best = lattice.backward(true);
  return lattice
    .arcsFrom(state)
    .map((arc) => ({ arc, promise: lattice.arcs[arc] + best[lattice.after(arc)] }))
    .filter(({ promise }) => promise > -Infinity)
    .sort((a, b) => b.promise - a.promise);
}

export const stateAfter = (lattice, path) => (path.length ? lattice.after(path.at(-1)) : 0);
export const pathLogProb = (lattice, path) => sumOf(path.map((arc) => lattice.arcs[arc]));

/** `prefix`, finished in the most probable way. `onTurn` hears of each turn not taken. */
export function finishPath(lattice, prefix, onTurn) {
  const path = [...prefix];
  for (let state = stateAfter(lattice, path); state !== lattice.end;) {
    const [taken, ...others] = turnsFrom(lattice, state);
    for (const other of others) onTurn?.([...path, other.arc], taken.promise - other.promise);
    path.push(taken.arc);
    state = lattice.after(taken.arc);
  }
  return path;
}

/** The `count` most probable paths, best first. */
export function topPaths(lattice, count) {
  const queue = lattice.reachable ? [{ prefix: [], regret: 0 }] : [];
  const found = [];
  while (queue.length && found.length < count) {
    const { prefix, regret } = queue.sort((a, b) => a.regret - b.regret).shift();
    const keep = (turn, loss) => queue.push({ prefix: turn, regret: regret + loss });
    found.push(finishPath(lattice, prefix, keep));
  }
  return found;
}
