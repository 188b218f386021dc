// Draws a lattice in a scrolling frame whose axes stay visible.
import { clamp, fill, html, range, required, svg } from "./dom.js";
import { Grid, MARGIN, arcKey, towards } from "./geometry.js";
import { ACTIONS, INSERTION, visibleLength } from "./labels.js";

/** @import { Curve, DrawnArc, Spacing } from "./geometry.js" */
/** @import { Lattice } from "./lattice.js" */
/** @import { Cell, CellArc, Place } from "./types.js" */

/**
 * What to draw on a lattice.
 * @typedef {object} Scene
 * @property {DrawnArc[]} arcs
 * @property {(i: number, j: number) => number} shade How dark each dot is, from 0 to 1.
 * @property {(i: number, j: number, digits: number) => string | null} [value] The number next to
 *   each dot, with so many significant digits.
 * @property {Cell | null} [cursor] The cell that the current step is about.
 * @property {number} [written] The number of target symbols written so far. The rest are dimmed.
 */

/**
 * The functions that a picture calls when the pointer moves over it or clicks it.
 * @typedef {object} PointerHandlers
 * @property {(place: Place | null) => void} onHover
 * @property {(place: Place | null) => void} onPick
 */

export const MIN_ARC_MASS = 0.005;
export const MIN_SPACING_FOR_VALUES = 46;
const MIN_SPACING_FOR_THREE_DIGITS = 56;
const MIN_MASS_FOR_LETTER = 0.08;
const SHADES = 12;
const AXIS_HEIGHT = 46;
const MAX_SLOTS_SHOWN = 12;

/**
 * Return the arcs whose posterior is large enough to draw.
 * @param {Lattice} lattice
 */
export function posteriorArcs(lattice) {
  return lattice.remember("visible arcs", () => {
    /** @type {DrawnArc[]} */
    const arcs = [];
    lattice.cellPosterior.forEach((mass, index) => {
      if (mass < MIN_ARC_MASS) return;
      const cell = Math.floor(index / 5);
      const [i, j] = [Math.floor(cell / lattice.columns), cell % lattice.columns];
      arcs.push({ i, j, action: index % 5, mass });
    });
    return arcs;
  });
}

/**
 * Return a scene of the posterior. If no path writes the target, its dots show how far paths get.
 * @param {Lattice} lattice
 * @returns {Scene}
 */
export function posteriorScene(lattice) {
  /** @type {Scene["shade"]} */
  const shade = (i, j) => {
    if (lattice.reachable) return i < lattice.rows ? lattice.cellOccupancy(i, j) : 1;
    const alpha = lattice.forward();
    return range(lattice.slots).some((q) => alpha[lattice.at(i, j, q)] > -Infinity) ? 0.4 : 0;
  };
  return { arcs: posteriorArcs(lattice), shade };
}

/** @param {string[]} labels */
const longest = (labels) => Math.max(1, ...labels.map(visibleLength));
/** @param {Lattice} lattice */
const axisWidth = (lattice) => 34 + clamp(10 * longest(lattice.data.source), 30, 90);

/**
 * Return the widest spacing at which each of the lattices fits into a frame.
 * @param {Lattice[]} lattices
 * @param {number} width
 * @param {number} height
 * @param {number} least Columns are at least this far apart, even if the lattice must then scroll.
 * @returns {Spacing}
 */
export function fittingSpacing(lattices, width, height, least = 1) {
  /** @param {(lattice: Lattice) => number} measure */
  const room = (measure) => Math.min(...lattices.map(measure));
  // Two pixels are spare, so that rounding never brings up a scroll bar.
  const innerWidth = width - MARGIN.left - MARGIN.right - 2;
  const innerHeight = height - MARGIN.top - MARGIN.bottom - 2;
  const across = room(
    (lattice) => (innerWidth - axisWidth(lattice)) / Math.max(1, lattice.columns - 1),
  );
  const down = room((lattice) => (innerHeight - AXIS_HEIGHT) / lattice.rows);
  const dx = clamp(Math.min(across, 1.6 * down), least, 84);
  return { dx, dy: clamp(down, Math.min(0.8 * least, 26), dx) };
}

/** The picture of a lattice. Call `draw` before any other method. */
export class LatticeView {
  /** @type {Grid | null} */
  #grid = null;
  /** @type {Scene} */
  scene = { arcs: [], shade: () => 0 };
  /** @type {Curve[]} */
  curves = [];
  /** @type {SVGElement[]} */
  sourceLabels = [];
  /** @type {SVGElement[]} */
  targetLabels = [];
  /** The cell whose slots are being shown. */
  opened = { i: 0, j: 0 };

  /** @param {PointerHandlers} handlers */
  constructor({ onHover, onPick }) {
    this.left = svg("svg", { class: "ha-axis-left" });
    this.top = svg("svg", { class: "ha-axis-top" });
    // Later layers are painted over earlier ones.
    this.layers = {
      bands: svg("g"),
      mesh: svg("g"),
      arcs: svg("g"),
      dots: svg("g"),
      marks: svg("g"),
    };
    this.plot = svg(
      "svg",
      {
        class: "ha-plot",
        role: "img",
        "aria-label": "Edit lattice: source down, target across",
        onpointermove: (event) => onHover(this.#placeUnder(event)),
        onpointerleave: () => onHover(null),
        onclick: (event) => onPick(this.#placeUnder(event)),
      },
      Object.values(this.layers),
    );
    const corner = html("div", { class: "ha-corner" }, "i ↓  j →");
    const sheet = html("div", { class: "ha-sheet" }, corner, this.top, this.left, this.plot);
    this.element = html("div", { class: "ha-lattice" }, sheet);
  }

  get grid() {
    return required(this.#grid);
  }

  /**
   * Return the slot, arc or cell under the pointer.
   * @param {MouseEvent} event
   */
  #placeUnder(event) {
    const slot = /** @type {Element} */ (event.target).closest("[data-slot]");
    if (slot) return { ...this.opened, q: Number(slot.getAttribute("data-slot")) };
    const box = this.plot.getBoundingClientRect();
    return this.grid.find(event.clientX - box.left, event.clientY - box.top, this.curves);
  }

  /**
   * Draw a scene. The axes are laid out again only if their symbols or the spacing have changed.
   * @param {Lattice} lattice
   * @param {Scene} scene
   * @param {Spacing} spacing
   * @param {Place | null} selection
   */
  draw(lattice, scene, spacing, selection) {
    const { lattice: drawn, dx, dy } = this.#grid ?? {};
    if (drawn?.axesKey === lattice.axesKey && dx === spacing.dx && dy === spacing.dy) {
      this.grid.lattice = lattice;
    } else this.#layOut(lattice, spacing);
    const arcs = new Map(scene.arcs.map((arc) => [arcKey(arc), arc]));
    /** @param {CellArc} arc */
    const addAsOption = (arc) =>
      arcs.has(arcKey(arc)) || arcs.set(arcKey(arc), { ...arc, mass: 0, look: "option" });
    // Draw every arc of the selected cell, so that even the faintest can be clicked.
    if (selection && selection.i < lattice.rows) {
      for (const arc of lattice.arcsFrom(lattice.stateOf(selection)))
        addAsOption(lattice.arcPlace(arc));
    }
    lattice.constraints.forEach(addAsOption);
    this.curves = this.grid.curves([...arcs.values()].sort((a, b) => a.mass - b.mass));
    fill(
      this.layers.arcs,
      this.curves.map(({ arc }) => this.#pointer(arc)),
      this.curves.map((curve) => this.#arc(curve)),
      this.#badges(),
    );
    fill(this.layers.dots, this.#dots(scene));
    const { written = Infinity } = scene;
    this.targetLabels.forEach((label, j) => label.classList.toggle("ha-unwritten", j >= written));
    this.scene = scene;
  }

  /**
   * Size the picture, and draw its axes and grid lines.
   * @param {Lattice} lattice
   * @param {Spacing} spacing
   */
  #layOut(lattice, spacing) {
    const grid = (this.#grid = new Grid(lattice, spacing));
    const left = axisWidth(lattice);
    /** @type {(element: Element, width: number, height: number) => void} */
    const resize = (element, width, height) => {
      element.setAttribute("width", String(width));
      element.setAttribute("height", String(height));
    };
    resize(this.plot, grid.width, grid.height);
    resize(this.top, grid.width, AXIS_HEIGHT);
    resize(this.left, left, grid.height);
    /**
     * @param {number} x
     * @param {number} y
     * @param {string | number} content
     * @param {string} className
     * @param {number} [size]
     */
    const text = (x, y, content, className, size) =>
      svg("text", { x, y, class: className, style: size && `font-size:${size}px` }, content);
    /** @param {number} index */
    const isNumbered = (index) => index % (grid.dy < 10 ? 10 : grid.dy < 18 ? 5 : 1) === 0;
    /** @param {string} label */
    const sourceFontSize = (label) =>
      Math.min(19, 0.85 * grid.dy, (1.6 * (left - 34)) / visibleLength(label));
    /** @param {string} label */
    const targetFontSize = (label) =>
      Math.min(19, grid.dx * Math.min(1, 1.5 / visibleLength(label)));
    this.sourceLabels = [...lattice.source, "end"].map((label, i) => {
      const isSymbol = i > 0 && i < lattice.rows - 1;
      const size = isSymbol ? sourceFontSize(label) : Math.min(11, 0.85 * grid.dy + 2);
      return text(left / 2 + 12, grid.y(i), label, isSymbol ? "ha-symbol" : "ha-marker", size);
    });
    // A target symbol stands between two columns, above the arcs that write it.
    this.targetLabels = lattice.target.map((label, j) =>
      text(grid.x(j + 0.5), 18, label, "ha-symbol", targetFontSize(label)),
    );
    const [rows, columns] = [range(lattice.rows + 1), range(lattice.columns)];
    fill(
      this.left,
      this.sourceLabels,
      rows.filter(isNumbered).map((i) => text(13, grid.y(i), i, "ha-index")),
    );
    fill(
      this.top,
      this.targetLabels,
      columns.filter(isNumbered).map((j) => text(grid.x(j), 39, j, "ha-index")),
    );
    const lines = [
      ...rows.slice(0, -1).map((i) => `M${grid.x(0)} ${grid.y(i)}H${grid.x(lattice.columns - 1)}`),
      ...columns.map((j) => `M${grid.x(j)} ${grid.y(0)}V${grid.y(lattice.rows - 1)}`),
    ];
    fill(this.layers.mesh, svg("path", { class: "ha-mesh", d: lines.join("") }));
  }

  /**
   * Draw one arc, with its arrowhead and its letter if there is room for them.
   * @param {Curve} curve
   */
  #arc({ arc, from, control, to, beside }) {
    const { scale, radius } = this.grid;
    const width = (0.9 + 6.1 * Math.min(1, arc.mass)) * Math.max(0.4, scale);
    const headLength = (4.5 + 6 * Math.min(1, arc.mass)) * scale;
    const [tip, neck] = [radius + 1, radius + headLength].map((gap) => towards(to, control, gap));
    const spread = (width / 2 + 2.2 * scale) / Math.max(1, headLength - 1);
    const [wingX, wingY] = [(tip[1] - neck[1]) * spread, (neck[0] - tip[0]) * spread];
    const wings = [1, -1].map((side) => [neck[0] + side * wingX, neck[1] + side * wingY]);
    const { letter } = ACTIONS[arc.action];
    const lettered =
      scale > 0.45 &&
      arc.look !== "faint" &&
      (arc.mass >= MIN_MASS_FOR_LETTER || (arc.look && scale > 0.75));
    const [x, y] = beside(width / 2 + (ACTIONS[arc.action].down ? 5 + 2.5 * letter.length : 8));
    return svg(
      "g",
      {
        class: `ha-arc ha-a${arc.action} ha-${arc.look ?? "solid"}`,
        "data-arc": arcKey(arc),
        "data-mass": arc.mass,
        style: `--mass:${Math.min(1, arc.mass).toFixed(2)}`,
      },
      svg("path", {
        d: `M${towards(from, control, radius)}Q${control} ${neck}`,
        "stroke-width": width,
      }),
      scale > 0.25 && svg("polygon", { points: [tip, ...wings].join(" ") }),
      lettered && svg("text", { x, y }, letter),
    );
  }

  /**
   * Draw a dotted line from a probable Insertion to the source row at which it points.
   * @param {DrawnArc} arc
   */
  #pointer(arc) {
    const { grid } = this;
    const isShown = arc.action === INSERTION && arc.mass >= MIN_MASS_FOR_LETTER;
    const pointed = isShown && grid.lattice.pointedAt(arc);
    if (!pointed) return null;
    const [x, y] = [grid.x(arc.j + 0.5), grid.y(pointed.k)];
    return svg(
      "g",
      { class: `ha-pointer ha-a${INSERTION}`, "data-pointer": [arc.i, arc.j, pointed.k].join() },
      svg("path", { d: `M${x} ${grid.y(arc.i)}V${y}` }),
      svg("circle", { cx: x, cy: y, r: grid.radius }),
    );
  }

  /** Draw a tick on each pinned arc and a cross on each banned arc. */
  #badges() {
    return this.grid.lattice.constraints.map((constraint) => {
      const [x, y] = required(this.#curveOf(constraint)).beside(0);
      const d = constraint.kind === "ban" ? "M-3-3L3 3M3-3L-3 3" : "M-3.5 0L-1 3L3.5-3";
      const attributes = {
        class: `ha-badge ha-${constraint.kind}`,
        transform: `translate(${x} ${y})`,
      };
      return svg("g", attributes, svg("circle", { r: 7.5 }), svg("path", { d }));
    });
  }

  /**
   * Return the curve of a place, if that place is an arc that has been drawn.
   * @param {Place} place
   */
  #curveOf({ i, j, action }) {
    return this.curves.find(({ arc }) => arc.i === i && arc.j === j && arc.action === action);
  }

  /**
   * Draw the dots, and the values next to them.
   * @param {Scene} scene
   */
  #dots({ shade, value }) {
    const { grid } = this;
    const { rows, columns } = grid.lattice;
    // All dots of one shade share one SVG path, because a long pair has ten thousand dots.
    /** @type {string[][]} */
    const levels = range(SHADES + 1).map(() => []);
    const values = [];
    const digits = grid.dx >= MIN_SPACING_FOR_THREE_DIGITS ? 3 : 2;
    for (let i = 0; i <= rows; i++) {
      for (let j = i < rows ? 0 : columns - 1; j < columns; j++) {
        const level = Math.round(SHADES * Math.min(1, shade(i, j)));
        if (level || rows * columns < 2500) levels[level].push(`M${grid.x(j)} ${grid.y(i)}h0`);
        const text = grid.dx >= MIN_SPACING_FOR_VALUES && value?.(i, j, digits);
        if (text)
          values.push(
            svg("text", { x: grid.x(j) + 5, y: grid.y(i) - 12, class: "ha-value" }, text),
          );
      }
    }
    const dots = levels.map((points, level) =>
      svg("path", {
        class: "ha-dots",
        d: points.join(""),
        "stroke-width": level ? grid.radius * (1.2 + (0.8 * level) / SHADES) : grid.radius * 0.8,
        style: `--shade:${Math.round(18 + (82 * level) / SHADES)}%`,
      }),
    );
    return [dots, values];
  }

  /**
   * Highlight the hovered and the selected place. This is fast enough for every pointer move.
   * @param {Place | null} hover
   * @param {Place | null} selection
   */
  mark(hover, selection) {
    const { grid } = this;
    const { cursor } = this.scene;
    const focus = hover ?? cursor ?? selection;
    /**
     * @param {Place | null | undefined} place
     * @param {string} className
     */
    const ring = (place, className) => {
      if (!place) return [];
      const curve = this.#curveOf(place);
      return [
        curve &&
          svg("path", {
            class: `ha-halo ${className}`,
            d: `M${curve.from}Q${curve.control} ${curve.to}`,
            "stroke-width": 6 + 14 * grid.scale,
          }),
        svg("circle", {
          class: `ha-ring ${className}`,
          cx: grid.x(place.j),
          cy: grid.y(place.i),
          r: grid.radius + 4,
        }),
      ];
    };
    const rings = [
      ring(cursor, "ha-cursor"),
      ring(selection, "ha-locked"),
      ring(hover, "ha-hovered"),
    ];
    const bands = focus && [
      svg("rect", {
        class: "ha-band",
        y: grid.y(focus.i - 0.4),
        width: grid.width,
        height: 0.8 * grid.dy,
      }),
      focus.j < grid.lattice.columns - 1 &&
        svg("rect", { class: "ha-band", x: grid.x(focus.j), width: grid.dx, height: grid.height }),
    ];
    fill(
      this.layers.bands,
      bands,
      rings.map(([halo]) => halo),
    );
    fill(
      this.layers.marks,
      rings.map(([, circle]) => circle),
      this.#slotPicker(selection),
    );
    this.sourceLabels.forEach((label, i) => label.classList.toggle("ha-focused", i === focus?.i));
    this.targetLabels.forEach((label, j) => label.classList.toggle("ha-focused", j === focus?.j));
  }

  /**
   * Draw a circle for each slot of the selected cell. A more probable slot is darker.
   * @param {Place | null} selection
   */
  #slotPicker(selection) {
    const { grid } = this;
    const { lattice } = grid;
    if (!selection || lattice.slots === 1 || selection.i >= lattice.rows) return null;
    const { i, j } = (this.opened = { i: selection.i, j: selection.j });
    // Only writing a symbol moves a path to the next slot, so q cannot be greater than j.
    const count = Math.min(lattice.slots, j + 1, MAX_SLOTS_SHOWN);
    const chosen = lattice.place(lattice.stateOf(selection)).q;
    const width = 24 + 22 * count;
    const x = clamp(grid.x(j) - 12, 1, Math.max(1, grid.width - width - 1));
    const y = grid.y(i) + (i ? -42 : 15);
    /** @param {number} q */
    const slotCircle = (q) => {
      const share = lattice.occupancy(lattice.at(i, j, q));
      const className = `${q === chosen ? "ha-chosen" : ""} ${share > 0.5 ? "ha-dark" : ""}`;
      return svg(
        "g",
        { "data-slot": q, class: className, transform: `translate(${31 + 22 * q} 13)` },
        svg("circle", { r: 9, style: `--shade:${Math.round(100 * share)}%` }),
        svg("text", null, q),
      );
    };
    return svg(
      "g",
      { class: "ha-slot-picker", transform: `translate(${x} ${y})` },
      svg("path", {
        d: `M${grid.x(j) - x} 13V${grid.y(i) - y + (i ? -1 : 1) * (grid.radius + 4)}`,
      }),
      svg("rect", { width, height: 26, rx: 13 }),
      svg("text", { x: 13, y: 12, class: "ha-marker" }, "q"),
      range(count).map(slotCircle),
    );
  }

  /**
   * Scroll the frame, but never the page, until a cell is visible.
   * @param {Cell} cell
   * @param {number} margin The pixels to keep between the cell and the frame's edge.
   */
  reveal({ i, j }, margin = 2 * this.grid.dx) {
    const { element, grid } = this;
    const [width, height] = [
      element.clientWidth - axisWidth(grid.lattice),
      element.clientHeight - AXIS_HEIGHT,
    ];
    element.scrollLeft = clamp(element.scrollLeft, grid.x(j) + margin - width, grid.x(j) - margin);
    element.scrollTop = clamp(element.scrollTop, grid.y(i) + margin - height, grid.y(i) - margin);
  }
}
