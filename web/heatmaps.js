// Draws the posterior as heatmaps. Each square is linked to a place in the lattice.
import { clamp, fill, html, largest, range, required, sumOf, svg } from "./dom.js";
import { tagWeights } from "./inspector.js";
import { ACTIONS, DELETE, visibleLength, symbol, inActionColour } from "./labels.js";

/** @import { Attributes, Child } from "./dom.js" */
/** @import { Lattice } from "./lattice.js" */
/** @import { PointerHandlers } from "./lattice_view.js" */
/** @import { Place } from "./types.js" */

/**
 * The content of one heatmap. It has a row for each source position i, and c counts its columns.
 * @typedef {object} HeatmapData
 * @property {string} name
 * @property {Child} title
 * @property {string[]} columns The label of each column.
 * @property {number} [width] The width of a column in pixels, if it differs from a row's height.
 * @property {(c: number) => string} [columnClass] The CSS class of a column's label.
 * @property {(i: number, c: number) => number} value
 * @property {(c: number) => number | "-none"} action The action whose colour a column has.
 * @property {(i: number, c: number) => Place} place The place in the lattice that a square shows.
 * @property {(place: Place) => number | null | undefined} column The column that shows a place.
 */

/**
 * Returns a picture's pointer listeners, given a function that finds the place under the pointer.
 * @typedef {(under: (event: MouseEvent) => Place | null) => Attributes} MakeListeners
 */

/** @typedef {{ element: HTMLElement, mark: (place?: Place | null) => void }} Chart */

const MIN_SQUARE_VALUE = 0.005;
const TOP_MARGIN = 20;

/**
 * Format a value with about two digits, so that it fits into a square.
 * @param {number} value
 */
const twoDigits = (value) =>
  value >= 0.995
    ? value.toFixed(value < 9.95 ? 1 : 0).replace(".0", "")
    : value.toFixed(2).slice(1);

/**
 * Draw one heatmap. The result can `mark` a place, and `refill` its squares from new data.
 * @param {Lattice} lattice
 * @param {HeatmapData} map
 * @param {number} size The height of a row in pixels.
 * @param {MakeListeners} events
 */
function heatmap(lattice, map, size, events) {
  const columnWidth = map.width ?? size;
  const labelled = size >= 10;
  const left = labelled
    ? clamp(4 + 7 * Math.max(...lattice.source.map((label) => label.length)), 26, 70)
    : 2;
  const [width, height] = [columnWidth * map.columns.length, size * lattice.rows];
  /** @type {(x: number, y: number, text: string, room: number, className: string) => SVGElement} */
  const label = (x, y, text, room, className) =>
    svg(
      "text",
      {
        x,
        y,
        class: className,
        style: `font-size:${Math.min(12, size + (labelled ? -1 : 8), (1.55 * room) / visibleLength(text))}px`,
      },
      text,
    );
  /** @param {number} i */
  const isMarker = (i) => i === 0 || i === lattice.rows - 1;
  const squares = svg("g");
  const drawnSquares = () =>
    range(lattice.rows).flatMap((i) =>
      map.columns.map((_, c) => {
        const value = map.value(i, c);
        if (value < MIN_SQUARE_VALUE) return null;
        const [x, y] = [c * columnWidth, i * size];
        return svg(
          "g",
          {
            class: `ha-square ha-a${map.action(c)} ${value > 0.75 ? "ha-dark" : value > 0.55 ? "ha-dim" : ""}`,
            "data-square": `${i},${c}`,
            "data-value": value,
          },
          svg("rect", {
            x,
            y,
            width: columnWidth,
            height: size,
            "fill-opacity": Math.min(1, 0.06 + 0.94 * value),
          }),
          columnWidth >= 17 &&
            size >= 13 &&
            svg("text", { x: x + columnWidth / 2, y: y + size / 2 }, twoDigits(value)),
        );
      }),
    );
  /** @param {HeatmapData} next */
  const refill = (next) => {
    map = next;
    fill(squares, drawnSquares());
  };
  refill(map);
  const marks = svg("g", { class: "ha-heat-marks" });
  /** @param {MouseEvent} event */
  const under = (event) => {
    const box = background.getBoundingClientRect();
    const [i, c] = [
      Math.floor((event.clientY - box.top) / size),
      Math.floor((event.clientX - box.left) / columnWidth),
    ];
    return i >= 0 && i < lattice.rows && c >= 0 && c < map.columns.length ? map.place(i, c) : null;
  };
  const background = svg("rect", { class: "ha-heat-background", width, height });
  const picture = svg(
    "svg",
    { width: left + width + 2, height: TOP_MARGIN + height + 2, ...events(under) },
    svg(
      "g",
      { transform: `translate(${left} ${TOP_MARGIN})` },
      background,
      squares,
      labelled &&
        lattice.source.map((text, i) =>
          label(
            -left / 2,
            (i + 0.5) * size,
            text,
            isMarker(i) ? 16 : left,
            isMarker(i) ? "ha-marker" : "ha-symbol",
          ),
        ),
      columnWidth >= 10 &&
        map.columns.map((text, c) =>
          label(
            (c + 0.5) * columnWidth,
            -10,
            text,
            columnWidth,
            map.columnClass?.(c) ?? "ha-symbol",
          ),
        ),
      marks,
    ),
  );
  /** @type {Chart["mark"]} */
  const mark = (place) => {
    const c = place ? map.column(place) : null;
    fill(
      marks,
      place &&
        place.i < lattice.rows && [
          svg("rect", { class: "ha-row-mark", y: place.i * size, width, height: size }),
          c != null &&
            svg("rect", {
              x: c * columnWidth,
              y: place.i * size,
              width: columnWidth,
              height: size,
            }),
        ],
    );
  };
  return {
    element: html("figure", { "data-map": map.name }, html("figcaption", null, map.title), picture),
    mark,
    refill,
  };
}

/**
 * Return a heatmap of the expected number of times that each action is taken at each position.
 * @param {Lattice} lattice
 * @returns {HeatmapData}
 */
function actionCounts(lattice) {
  const columns = range(lattice.columns);
  return {
    name: "counts",
    title: "Expected count of each action",
    width: 32,
    columns: ACTIONS.map(({ letter }) => letter),
    columnClass: (action) => `ha-ink ha-a${action}`,
    value: (i, action) => sumOf(columns.map((j) => lattice.share(i, j, action))),
    action: (action) => action,
    place: (i, action) => ({ i, j: largest(columns, (j) => lattice.share(i, j, action)), action }),
    column: ({ action }) => action,
  };
}

/**
 * Return a heatmap of one action's posterior in each cell.
 * @param {Lattice} lattice
 * @param {number} action
 * @returns {HeatmapData}
 */
function actionPosterior(lattice, action) {
  return {
    name: ACTIONS[action].name,
    title: inActionColour(action, `${ACTIONS[action].arrow} ${ACTIONS[action].name}`),
    columns: action === DELETE ? [...lattice.target, "end"] : lattice.target,
    columnClass: (j) => (j < lattice.target.length ? "ha-symbol" : "ha-marker"),
    value: (i, j) => lattice.share(i, j, action),
    action: () => action,
    place: (i, j) => ({ i, j, action }),
    column: ({ j }) => (j < lattice.target.length + (action === DELETE ? 1 : 0) ? j : null),
  };
}

/**
 * Return a heatmap of the attention over the tags. Attention differs from cell to cell, so each
 * row shows the mean of its cells, weighted by their occupancy.
 * @param {Lattice} lattice
 * @returns {HeatmapData}
 */
function tagAttention(lattice) {
  const columns = range(lattice.columns);
  const { labels } = required(lattice.data.attention);
  /** @type {(i: number, weight: (j: number) => number) => number} */
  const weighted = (i, weight) =>
    sumOf(columns.map((j) => lattice.cellOccupancy(i, j) * weight(j)));
  return {
    name: "attention",
    title: "Attention over the tags",
    width: clamp(7 * Math.max(...labels.map((label) => label.length)), 30, 64),
    columns: labels,
    value: (i, tag) =>
      weighted(i, (j) => required(tagWeights(lattice, i, j))[tag]) / (weighted(i, () => 1) || 1),
    action: () => "-none",
    place: (i) => ({ i, j: largest(columns, (j) => lattice.cellOccupancy(i, j)) }),
    column: () => null,
  };
}

/**
 * Draw the surprisal of each target symbol as a bar chart.
 * @param {Lattice} lattice
 * @param {number} size The height of a row in the neighbouring heatmaps.
 * @param {MakeListeners} events
 * @returns {Chart}
 */
function surprisalChart(lattice, size, events) {
  const values = lattice.surprisal;
  const columnWidth = size < 10 ? size : 22;
  const height = clamp(size * lattice.rows - 18, 40, 110);
  const top = Math.max(1, ...values.map((value) => value ?? 0));
  /** @type {(value: number | null, j: number) => SVGElement} */
  const column = (value, j) => {
    const [x, barHeight] = [
      (j + 0.5) * columnWidth,
      Math.max(1, height * (value === null ? 1 : value / top)),
    ];
    return svg(
      "g",
      { "data-square": j, "data-value": value, class: value === null ? "ha-impossible" : null },
      svg("rect", {
        x: x - 0.38 * columnWidth,
        y: TOP_MARGIN + height - barHeight,
        width: 0.76 * columnWidth,
        height: barHeight,
      }),
      columnWidth >= 20 &&
        svg(
          "text",
          { x, y: TOP_MARGIN + height - barHeight - 8, class: "ha-index" },
          value === null ? "∞" : twoDigits(value),
        ),
    );
  };
  const labels = [...lattice.target, "end"].map((text, j) => {
    const style = `font-size:${Math.min(12, (1.3 * columnWidth) / visibleLength(text))}px`;
    return (
      columnWidth >= 10 &&
      svg(
        "text",
        {
          x: (j + 0.5) * columnWidth,
          y: TOP_MARGIN + height + 11,
          style,
          class: j < lattice.target.length ? "ha-symbol" : "ha-marker",
        },
        text,
      )
    );
  });
  /** @type {(event: MouseEvent) => Place} */
  const under = (event) => {
    const j = clamp(
      Math.floor((event.clientX - picture.getBoundingClientRect().left) / columnWidth),
      0,
      lattice.columns - 1,
    );
    // A bar stands for a whole column, so point at the row that most probably writes its symbol.
    /** @param {number} i */
    const leaving = (i) =>
      lattice.cellOccupancy(i, j) - (j < lattice.target.length ? lattice.share(i, j, DELETE) : 0);
    return { i: largest(range(lattice.rows), leaving), j };
  };
  const marks = svg("g", { class: "ha-heat-marks" });
  const frame = {
    class: "ha-surprisal",
    width: columnWidth * lattice.columns + 2,
    height: TOP_MARGIN + height + 22,
    ...events(under),
  };
  const picture = svg("svg", frame, values.map(column), labels, marks);
  const caption = html(
    "figcaption",
    { title: "−log P(symbol | source, the symbols before it), without pins and bans" },
    "Surprisal, in nats",
    lattice.constraints.length > 0 && ", without pins and bans",
  );
  return {
    element: html("figure", { "data-map": "surprisal" }, caption, picture),
    mark: (place) =>
      fill(
        marks,
        place &&
          svg("rect", {
            class: "ha-row-mark",
            x: place.j * columnWidth + 1,
            y: 1,
            width: columnWidth - 1,
            height: TOP_MARGIN + height + 20,
          }),
      ),
  };
}

/** The section of heatmaps below the lattice. Call `draw` before `mark`. */
export class Heatmaps {
  /** @type {{ lattice: Lattice, size: number, layoutKey: string } | null} */
  drawn = null;
  /** @type {ReturnType<typeof heatmap>[]} */
  panels = [];
  /** @type {Chart | null} */
  chart = null;

  /** @param {PointerHandlers} handlers */
  constructor({ onHover, onPick }) {
    /** @type {MakeListeners} */
    this.events = (under) => ({
      onpointermove: (event) => onHover(under(event)),
      onpointerleave: () => onHover(null),
      onclick: (event) => onPick(under(event)),
    });
    this.readout = html("span", { class: "ha-hint" });
    this.maps = html("div", { class: "ha-maps" });
    this.element = html(
      "section",
      { class: "ha-heat" },
      html("h4", null, "The posterior by action ", this.readout),
      this.maps,
    );
  }

  /**
   * Draw the heatmaps of a lattice.
   * @param {Lattice} lattice
   * @param {number} width The available width in pixels.
   */
  draw(lattice, width) {
    const span = Math.max(lattice.rows, lattice.columns);
    /** @param {number} count */
    const squareSizeFor = (count) => (width - 36 - count * 42) / (count * lattice.columns);
    const fitting = squareSizeFor(5) >= 13 ? squareSizeFor(5) : squareSizeFor(3);
    const size =
      span > 32
        ? Math.max(1, Math.floor(Math.min(280, width / 3 - 30) / span))
        : Math.floor(clamp(fitting, 13, span > 12 ? 16 : 22));
    if (lattice === this.drawn?.lattice && size === this.drawn.size) return;
    const maps = [
      ...ACTIONS.map((_, action) => actionPosterior(lattice, action)),
      actionCounts(lattice),
      ...(lattice.data.attention ? [tagAttention(lattice)] : []),
    ];
    const chart = surprisalChart(lattice, size, this.events);
    // Laying out the labels is the slow part. Snapshots, pins and bans do not change the labels,
    // so for those only the squares are redrawn.
    const layoutKey = JSON.stringify([lattice.axesKey, lattice.data.attention?.labels, size]);
    if (layoutKey === this.drawn?.layoutKey) {
      maps.forEach((map, index) => this.panels[index].refill(map));
      this.chart?.element.replaceWith(chart.element);
    } else {
      this.panels = maps.map((map) => heatmap(lattice, map, size, this.events));
      fill(
        this.maps,
        [...this.panels, chart].map(({ element }) => element),
      );
    }
    this.chart = chart;
    this.drawn = { lattice, size, layoutKey };
  }

  /**
   * Highlight a place in every heatmap.
   * @param {Place | null} [place]
   */
  mark(place) {
    const { source, target, rows } = required(this.drawn).lattice;
    for (const panel of this.panels) panel.mark(place);
    this.chart?.mark(place);
    const where = place &&
      place.i < rows && [
        "reading ",
        symbol(source[place.i]),
        ", with ",
        symbol(target[place.j] ?? "the end"),
        " next",
      ];
    fill(this.readout, where || "source down, next target symbol across");
  }
}
