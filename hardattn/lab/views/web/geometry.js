// Where the dots and arcs of a lattice lie: source down, target across.
import { ACTIONS, COPY, COPY_SHIFT, INSERTION, SUBSTITUTION } from "./notation.js";

const TWIN = {
  [COPY_SHIFT]: SUBSTITUTION,
  [SUBSTITUTION]: COPY_SHIFT,
  [COPY]: INSERTION,
  [INSERTION]: COPY,
};

export const arcKey = ({ i, j, action }) => `${i},${j},${action}`;

export class Grid {
  /** `dx` and `dy` are the distances between columns and between rows. */
  constructor(lattice, { dx, dy }) {
    Object.assign(this, { lattice, dx, dy });
    this.scale = Math.min(1, dx / 56, dy / 42);
    this.radius = 1 + 4.5 * this.scale;
    this.width = this.x(lattice.columns - 1) + 46;
    this.height = this.y(lattice.rows) + 18;
  }

  x(j) {
    return 22 + j * this.dx;
  }

  y(i) {
    return 20 + i * this.dy;
  }

  /** Arcs are straight, unless two join the same dots: those bow apart, the lighter one further. */
  curves(arcs) {
    const present = new Map(arcs.map((arc) => [arcKey(arc), arc]));
    return arcs.map((arc) => {
      const { i, j, action } = arc;
      const twin = present.get(arcKey({ i, j, action: TWIN[action] }));
      // Letters go to the lower left, which leaves a dot's upper right to its value.
      const side = twin && action < TWIN[action] ? 1 : -1;
      const [x0, y0] = [this.x(j), this.y(i)];
      const [x1, y1] = [this.x(j + ACTIONS[action].across), this.y(i + ACTIONS[action].down)];
      const length = Math.hypot(x1 - x0, y1 - y0);
      const aside = (distance) => [
        (x0 + x1) / 2 + (side * distance * (y1 - y0)) / length,
        (y0 + y1) / 2 - (side * distance * (x1 - x0)) / length,
      ];
      const bow = twin ? (30 * this.scale * (twin.mass + 0.01)) / (twin.mass + arc.mass + 0.02) : 0;
      const beside = (distance) => aside(bow / 2 + distance);
      return { arc, from: [x0, y0], control: aside(bow), to: [x1, y1], beside };
    });
  }

  /** The arc or the cell under a point, or null beyond the grid. */
  find(x, y, curves) {
    const [i, j] = [Math.round((y - this.y(0)) / this.dy), Math.round((x - this.x(0)) / this.dx)];
    const { rows, columns } = this.lattice;
    const isCell =
      (i >= 0 && i < rows && j >= 0 && j < columns) || (i === rows && j === columns - 1);
    let [found, nearest] = [isCell ? { i, j } : null, 0.27 * this.dy];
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

/** The point at `distance` from `from`, on the way to `to`. */
export function towards([x0, y0], [x1, y1], distance) {
  const share = distance / Math.hypot(x1 - x0, y1 - y0);
  return [x0 + share * (x1 - x0), y0 + share * (y1 - y0)];
}
