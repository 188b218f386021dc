// Moves the selection in a lattice with the keyboard.
import { clamp, range } from "./dom.js";
import { arcOf } from "./lattice.js";

/** @import { Lattice } from "./lattice.js" */
/** @import { Cell, Place } from "./types.js" */

/** @type {Record<string, [down: number, across: number]>} */
const CELL_MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/**
 * Return the actions that have an arc in any slot of a cell, whether or not it is banned.
 * @param {Lattice} lattice
 * @param {Cell} cell
 */
export const actionsOf = (lattice, { i, j }) =>
  range(5).filter((action) =>
    range(lattice.slots).some((q) => (lattice.open[lattice.at(i, j, q)] >> action) & 1),
  );

/**
 * Return a cell's actions with the most probable first. Pins and bans do not change the order.
 * @param {Lattice} lattice
 * @param {Cell} cell
 */
export function rankedActions(lattice, cell) {
  const { whole } = lattice;
  /** @param {number} action */
  const policy = (action) => whole.logPolicy[arcOf(whole.at(cell.i, cell.j), action)];
  /** @param {number} action */
  const share = (action) => whole.share(cell.i, cell.j, action);
  return actionsOf(whole, cell).sort((a, b) => share(b) - share(a) || policy(b) - policy(a));
}

/**
 * Return the place that a key selects, or null if the key does not move the selection.
 * Shift with an arrow goes to the next cell, A to the cell's next arc, and Q to its next slot.
 * @param {Lattice} lattice
 * @param {Place} from
 * @param {KeyboardEvent} event
 * @returns {Place | null}
 */
export function placeAfterKey(lattice, from, { key, shiftKey }) {
  const [down, across] = (shiftKey && CELL_MOVES[key]) || [0, 0];
  const i = clamp(from.i + down, 0, lattice.rows - 1);
  const j = clamp(from.j + across, 0, lattice.columns - 1);
  if (down || across) return { i, j };
  if (key === "a") {
    const actions = rankedActions(lattice, { i, j });
    const next = (actions.indexOf(from.action ?? -1) + 1) % actions.length;
    return actions.length ? { ...from, i, j, action: actions[next] } : { i, j };
  }
  if (key !== "q") return null;
  // Only writing a symbol moves a path to the next slot, so q cannot be greater than j.
  const { q } = lattice.place(lattice.stateOf({ ...from, i, j }));
  return { ...from, i, j, q: (q + 1) % Math.min(lattice.slots, j + 1) };
}
