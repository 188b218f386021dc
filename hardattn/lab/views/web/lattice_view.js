// Draws a scene on a lattice, in a scrolling frame whose axes stay in sight.
//
// A scene has `arcs` ({i, j, action, mass, look}), and may have `shade(i, j)` from 0 to 1,
// `value(i, j)` as text, a `cursor` cell, and the number of target symbols `written`.
import { clamp, fill, html, range, svg } from "./dom.js";
import { Grid, arcKey, towards } from "./geometry.js";
import { ACTIONS, letters } from "./notation.js";

export const FAINTEST_ARC = 0.005;
const FAINTEST_LETTER = 0.08;
const SHADES = 12;
const AXIS_HEIGHT = 46;
const MOST_BEADS = 12;

/** The arcs that carry a visible share of the posterior. */
export function posteriorArcs(lattice) {
  return lattice.remember("visible arcs", () => {
    const arcs = [];
    lattice.cellPosterior.forEach((mass, index) => {
      if (mass < FAINTEST_ARC) return;
      const cell = Math.floor(index / 5);
      const [i, j] = [Math.floor(cell / lattice.columns), cell % lattice.columns];
      arcs.push({ i, j, action: index % 5, mass });
    });
    return arcs;
  });
}

/** With no path to the target, the dots show how far the paths get. */
export function posteriorScene(lattice) {
  const arriving = (i, j) =>
    range(lattice.slots).some((q) => lattice.forward()[lattice.at(i, j, q)] > -Infinity);
  const passing = (i, j) => (i < lattice.rows ? lattice.cellOccupancy(i, j) : 1);
  const shade = lattice.reachable ? passing : (i, j) => 0.4 * arriving(i, j);
  return { arcs: posteriorArcs(lattice), shade };
}

const longest = (labels) => Math.max(1, ...labels.map(letters));
const axisWidth = (lattice) => 34 + clamp(10 * longest(lattice.traced.source), 30, 90);

/** The distances between columns and rows at which lattices fill a frame, but `least` or more. */
export function fittingPitch(lattices, width, height, least = 1) {
  const room = (measure) => Math.min(...lattices.map(measure));
  const across = room(
    (lattice) => (width - axisWidth(lattice) - 70) / Math.max(1, lattice.columns - 1),
  );
  const down = room((lattice) => (height - AXIS_HEIGHT - 40) / lattice.rows);
  const dx = clamp(Math.min(across, 1.6 * down), least, 84);
  return { dx, dy: clamp(down, 0.8 * least, dx) };
}

export class LatticeView {
  constructor({ onHover, onPick }) {
    this.left = svg("svg", { class: "ha-axis-left" });
    this.top = svg("svg", { class: "ha-axis-top" });
    this.layers = Object.fromEntries(
      ["bands", "mesh", "arcs", "dots", "marks"].map((name) => [name, svg("g")]),
    );
    this.plot = svg(
      "svg",
      {
        class: "ha-plot",
        role: "img",
        "aria-label": "Edit lattice: source down, target across",
        onpointermove: (event) => onHover(this.#under(event)),
        onpointerleave: () => onHover(null),
        onclick: (event) => onPick(this.#under(event)),
      },
      Object.values(this.layers),
    );
    const corner = html("div", { class: "ha-corner" }, "i ↓  j →");
    const sheet = html("div", { class: "ha-sheet" }, corner, this.top, this.left, this.plot);
    this.element = html("div", { class: "ha-lattice" }, sheet);
  }

  #under(event) {
    const bead = event.target.closest("[data-slot]");
    if (bead) return { ...this.opened, q: Number(bead.dataset.slot) };
    const box = this.plot.getBoundingClientRect();
    return this.grid.find(event.clientX - box.left, event.clientY - box.top, this.curves);
  }

  draw(lattice, scene, pitch, selection) {
    const { lattice: drawn, dx, dy } = this.grid ?? {};
    if (drawn?.labels === lattice.labels && dx === pitch.dx && dy === pitch.dy) {
      this.grid.lattice = lattice;
    } else this.#layOut(lattice, pitch);
    const arcs = new Map(scene.arcs.map((arc) => [arcKey(arc), arc]));
    const offer = (arc) =>
      arcs.has(arcKey(arc)) || arcs.set(arcKey(arc), { ...arc, mass: 0, look: "option" });
    // Arcs too faint to be drawn can still be reached, by selecting their cell.
    if (selection && selection.i < lattice.rows) {
      for (const arc of lattice.arcsFrom(lattice.stateOf(selection))) offer(lattice.arcPlace(arc));
    }
    lattice.constraints.forEach(offer);
    this.curves = this.grid.curves([...arcs.values()].sort((a, b) => a.mass - b.mass));
    fill(
      this.layers.arcs,
      this.curves.map((curve) => this.#arc(curve)),
      this.#badges(),
    );
    fill(this.layers.dots, this.#dots(scene));
    this.targetLabels.forEach((label, j) => label.classList.toggle("ha-ahead", j >= scene.written));
    this.scene = scene;
  }

  #layOut(lattice, pitch) {
    const grid = (this.grid = new Grid(lattice, pitch));
    const left = axisWidth(lattice);
    const resize = (element, width, height) => {
      element.setAttribute("width", width);
      element.setAttribute("height", height);
    };
    resize(this.plot, grid.width, grid.height);
    resize(this.top, grid.width, AXIS_HEIGHT);
    resize(this.left, left, grid.height);
    const text = (x, y, content, className, size) =>
      svg("text", { x, y, class: className, style: size && `font-size:${size}px` }, content);
    const numbered = (index) => index % (grid.dy < 10 ? 10 : grid.dy < 18 ? 5 : 1) === 0;
    const downSize = (label) => Math.min(19, 0.85 * grid.dy, (1.6 * (left - 34)) / letters(label));
    const acrossSize = (label) => Math.min(19, grid.dx * Math.min(1, 1.5 / letters(label)));
    this.sourceLabels = [...lattice.source, "end"].map((label, i) => {
      const isSymbol = i > 0 && i < lattice.rows - 1;
      const size = isSymbol ? downSize(label) : Math.min(11, 0.85 * grid.dy + 2);
      return text(left / 2 + 12, grid.y(i), label, isSymbol ? "ha-symbol" : "ha-marker", size);
    });
    // A target symbol stands between two columns, above the arcs that write it.
    this.targetLabels = lattice.target.map((label, j) =>
      text(grid.x(j + 0.5), 18, label, "ha-symbol", acrossSize(label)),
    );
    const [rows, columns] = [range(lattice.rows + 1), range(lattice.columns)];
    fill(
      this.left,
      this.sourceLabels,
      rows.filter(numbered).map((i) => text(13, grid.y(i), i, "ha-index")),
    );
    fill(
      this.top,
      this.targetLabels,
      columns.filter(numbered).map((j) => text(grid.x(j), 39, j, "ha-index")),
    );
    const lines = [
      ...rows.slice(0, -1).map((i) => `M${grid.x(0)} ${grid.y(i)}H${grid.x(lattice.columns - 1)}`),
      ...columns.map((j) => `M${grid.x(j)} ${grid.y(0)}V${grid.y(lattice.rows - 1)}`),
    ];
    fill(this.layers.mesh, svg("path", { class: "ha-mesh", d: lines.join("") }));
  }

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
      (arc.mass >= FAINTEST_LETTER || (arc.look && scale > 0.75));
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

  #badges() {
    return this.grid.lattice.constraints.map((constraint) => {
      const [x, y] = this.#curveOf(constraint).beside(0);
      const d = constraint.kind === "ban" ? "M-3-3L3 3M3-3L-3 3" : "M-3.5 0L-1 3L3.5-3";
      const attributes = {
        class: `ha-badge ha-${constraint.kind}`,
        transform: `translate(${x} ${y})`,
      };
      return svg("g", attributes, svg("circle", { r: 7.5 }), svg("path", { d }));
    });
  }

  #curveOf(arc) {
    return this.curves.find((curve) => arcKey(curve.arc) === arcKey(arc));
  }

  /** One path for each shade, since a long pair has ten thousand dots. */
  #dots({ shade, value }) {
    const { grid } = this;
    const { rows, columns } = grid.lattice;
    const [levels, values] = [range(SHADES + 1).map(() => []), []];
    for (let i = 0; i <= rows; i++) {
      for (let j = i < rows ? 0 : columns - 1; j < columns; j++) {
        const level = Math.round(SHADES * Math.min(1, shade(i, j)));
        if (level || rows * columns < 2500) levels[level].push(`M${grid.x(j)} ${grid.y(i)}h0`);
        const text = grid.dx >= 40 && value?.(i, j);
        if (text)
          values.push(
            svg("text", { x: grid.x(j) + 5, y: grid.y(i) - 15, class: "ha-value" }, text),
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

  /** Show what is hovered and what is selected. Cheap enough for every move of the pointer. */
  mark(hover, selection) {
    const { grid } = this;
    const { cursor } = this.scene;
    const focus = hover ?? cursor ?? selection;
    const ring = (place, className) => {
      const curve = place.action != null && this.#curveOf(place);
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
      [cursor, "ha-cursor"],
      [selection, "ha-locked"],
      [hover, "ha-hovered"],
    ]
      .filter(([place]) => place)
      .map(([place, className]) => ring(place, className));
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
      this.#beads(selection),
    );
    this.sourceLabels.forEach((label, i) => label.classList.toggle("ha-read", i === focus?.i));
    this.targetLabels.forEach((label, j) => label.classList.toggle("ha-read", j === focus?.j));
  }

  /** The selected cell opened up: a bead for each slot, darker the more paths pass through it. */
  #beads(selection) {
    const { grid } = this;
    const { lattice } = grid;
    if (!selection || lattice.slots === 1 || selection.i >= lattice.rows) return null;
    const { i, j } = (this.opened = { i: selection.i, j: selection.j });
    // A slot is entered by writing, so column j has none beyond slot j.
    const count = Math.min(lattice.slots, j + 1, MOST_BEADS);
    const chosen = lattice.place(lattice.stateOf(selection)).q;
    const width = 24 + 22 * count;
    const x = clamp(grid.x(j) - 12, 1, Math.max(1, grid.width - width - 1));
    const y = grid.y(i) + (i ? -42 : 15);
    const bead = (q) => {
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
      { class: "ha-beads", transform: `translate(${x} ${y})` },
      svg("path", {
        d: `M${grid.x(j) - x} 13V${grid.y(i) - y + (i ? -1 : 1) * (grid.radius + 4)}`,
      }),
      svg("rect", { width, height: 26, rx: 13 }),
      svg("text", { x: 13, y: 12, class: "ha-marker" }, "q"),
      range(count).map(bead),
    );
  }

  /** Scroll the frame, and never the page, until a cell is in sight. */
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
