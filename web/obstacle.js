// Explains why no path writes a target.
import { largest, range } from "./dom.js";
import { INSERTION, SUBSTITUTION, symbol } from "./labels.js";
import { arcOf } from "./lattice.js";

/** @import { Lattice } from "./lattice.js" */

/**
 * Find the first target symbol that no path writes. Return a sentence that names it, and the cell
 * before it that paths most probably reach.
 * @param {Lattice} lattice A lattice whose target is unreachable.
 */
export function obstacle(lattice) {
  const j = lattice.surprisal.indexOf(null);
  const rows = range(lattice.rows);
  const alpha = lattice.forward();
  const i = largest(rows, (row) =>
    Math.max(...alpha.subarray(lattice.at(row, j), lattice.at(row, j + 1))),
  );
  const cell = { i, j };
  if (j === lattice.target.length) return { cell, text: "No path reads the source to its end." };
  const canName = rows.some((row) =>
    [SUBSTITUTION, INSERTION].some(
      (action) => lattice.logPolicy[arcOf(lattice.at(row, j), action)] > -Infinity,
    ),
  );
  const reason = canName
    ? "the source and its slots are used up by then."
    : "Substitution and Insertion give it no probability, and there is none left to copy.";
  const named = symbol(lattice.target[j]);
  return {
    cell,
    text: ["No path can write ", named, `, symbol ${j + 1} of the target: ${reason}`],
  };
}
