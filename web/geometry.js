// Computes where the dots and arcs of a lattice are drawn. The source runs down, the target across.
import { ACTIONS, COPY, COPY_SHIFT, INSERTION, SUBSTITUTION } from "./labels.js";

/** @import { Lattice } from "./lattice.js" */
/** @import { CellArc, Place } from "./types.js" */

/** @typedef {[x: number, y: number]} Point */
/** @typedef {{ dx: number, dy: number }} Spacing The pixels between columns and between rows. */

/**
 * An arc to draw. Its `mass`, from 0 to 1, sets its width. An "option" is drawn dashed.
 * @typedef {CellArc & { mass: number, look?: "faint" | "option" }} DrawnArc
 */

/**
 * The quadratic Bézier curve of an arc.
 * @typedef {object} Curve
 * @property {DrawnArc} arc
 * @property {Point} from
 * @property {Point} control
 * @property {Point} to
 * @property {(distance: number) => Point} beside The point at this distance from its middle.
 */

/**
 * The pixels around the outermost dots. A dot's value stands above it and to its right, and the
 * user's system chooses the font, so those two sides have room for the tallest and widest fonts.
 */
export const MARGIN = { top: 28, right: 62, bottom: 18, left: 22 };

/** For each action that has a twin, the other action that joins the same two dots. */
const TWIN = {
  [COPY_SHIFT]: SUBSTITUTION,
  [SUBSTITUTION]: COPY_SHIFT,
  [COPY]: INSERTION,
  [INSERTION]: COPY,
};

/**
 * Return a string that identifies an arc, for comparisons and as a key.
 * @param {CellArc} arc
 */
export const arcKey = ({ i, j, action }) => `${i},${j},${action}`;

/** Converts between places in a lattice and pixels. */
export class Grid {
  /**
   * @param {Lattice} lattice
   * @param {Spacing} spacing
   */
  constructor(lattice, { dx, dy }) {
    this.lattice = lattice;
    this.dx = dx;
    this.dy = dy;
    this.scale = Math.min(1, dx / 56, dy / 42);
    this.radius = 1 + 4.5 * this.scale;
    this.width = this.x(lattice.columns - 1) + MARGIN.right;
    this.height = this.y(lattice.rows) + MARGIN.bottom;
  }

  /** @param {number} j */
  x(j) {
    return MARGIN.left + j * this.dx;
  }

  /** @param {number} i */
  y(i) {
    return MARGIN.top + i * this.dy;
  }

  /**
   * Return a curve for each arc. An arc is straight unless its twin is drawn too. Twins bend
   * apart, and the one with less mass bends further.
   * @param {DrawnArc[]} arcs
   * @returns {Curve[]}
   */
  curves(arcs) {
    const present = new Map(arcs.map((arc) => [arcKey(arc), arc]));
    return arcs.map((arc) => {
      const { i, j, action } = arc;
      const twin = present.get(arcKey({ i, j, action: TWIN[action] }));
      // An arc's letter normally goes to its lower left, to keep clear of the dots' values.
      const side = twin && action < TWIN[action] ? 1 : -1;
      const [x0, y0] = [this.x(j), this.y(i)];
      const [x1, y1] = [this.x(j + ACTIONS[action].across), this.y(i + ACTIONS[action].down)];
      const length = Math.hypot(x1 - x0, y1 - y0);
      /** @type {(distance: number) => Point} */
      const aside = (distance) => [
        (x0 + x1) / 2 + (side * distance * (y1 - y0)) / length,
        (y0 + y1) / 2 - (side * distance * (x1 - x0)) / length,
      ];
      const bow = twin ? (30 * this.scale * (twin.mass + 0.01)) / (twin.mass + arc.mass + 0.02) : 0;
      /** @param {number} distance */
      const beside = (distance) => aside(bow / 2 + distance);
      return { arc, from: [x0, y0], control: aside(bow), to: [x1, y1], beside };
    });
  }

  /**
   * Return the arc or the cell under a point, or null if the point is outside the grid.
   * @param {number} x
   * @param {number} y
   * @param {Curve[]} curves
   * @returns {Place | null}
   */
  find(x, y, curves) {
    const [i, j] = [Math.round((y - this.y(0)) / this.dy), Math.round((x - this.x(0)) / this.dx)];
    const { rows, columns } = this.lattice;
    const isCell =
      (i >= 0 && i < rows && j >= 0 && j < columns) || (i === rows && j === columns - 1);
    /** @type {Place | null} */
    let found = isCell ? { i, j } : null;
    let nearest = 0.27 * this.dy;
    if (isCell && Math.hypot(x - this.x(j), y - this.y(i)) < 2 * this.radius) return found;
    for (const { arc, beside } of curves) {
      const [middleX, middleY] = beside(0);
      const distance = Math.hypot(x - middleX, y - middleY);
      if (distance < nearest)
        [found, nearest] = [{ i: arc.i, j: arc.j, action: arc.action }, distance];
    }
    return found;
  }
}

/**
 * Return the point that lies `distance` pixels from the first point, towards the second.
 * @param {Point} from
 * @param {Point} to
 * @param {number} distance
 * @returns {Point}
 */
export function towards([x0, y0], [x1, y1], distance) {
  const share = distance / Math.hypot(x1 - x0, y1 - y0);
  return [x0 + share * (x1 - x0), y0 + share * (y1 - y0)];
}
