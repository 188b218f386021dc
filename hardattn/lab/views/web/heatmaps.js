// The posterior as heatmaps. Each maps its squares to cells of the lattice, and back.
import { clamp, fill, html, range, sumOf, svg } from "./dom.js";
import { tagWeights } from "./inspector.js";
import { ACTIONS, DELETE, letters, symbol, tinted } from "./notation.js";

const FAINTEST_SQUARE = 0.005;
const HEAT_TOP = 20;

const largest = (items, weight) =>
  items.reduce((most, item) => (weight(item) > weight(most) ? item : most));
const twoDigits = (value) =>
  value >= 0.995
    ? value.toFixed(value < 9.95 ? 1 : 0).replace(".0", "")
    : value.toFixed(2).slice(1);

/** `map` has a `name`, `title`, `columns`, `value(i, c)`, `action(c)`, `place(i, c)`, `column(place)`. */
function heatmap(lattice, map, size, events) {
  const wide = map.width ?? size;
  const labelled = size >= 10;
  const left = labelled
    ? clamp(4 + 7 * Math.max(...lattice.source.map((label) => label.length)), 26, 70)
    : 2;
  const [width, height] = [wide * map.columns.length, size * lattice.rows];
  const label = (x, y, text, room, className) =>
    svg(
      "text",
      {
        x,
        y,
        class: className,
        style: `font-size:${Math.min(12, size - 1 + 9 * !labelled, (1.55 * room) / letters(text))}px`,
      },
      text,
    );
  const squares = svg("g");
  const drawnSquares = () =>
    range(lattice.rows).flatMap((i) =>
      map.columns.map((_, c) => {
        const value = map.value(i, c);
        if (value < FAINTEST_SQUARE) return null;
        const [x, y] = [c * wide, i * size];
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
            width: wide,
            height: size,
            "fill-opacity": Math.min(1, 0.06 + 0.94 * value),
          }),
          wide >= 17 &&
            size >= 13 &&
            svg("text", { x: x + wide / 2, y: y + size / 2 }, twoDigits(value)),
        );
      }),
    );
  const refill = (next) => {
    map = next;
    fill(squares, drawnSquares());
  };
  refill(map);
  const marks = svg("g", { class: "ha-heat-marks" });
  const under = (event) => {
    const box = ground.getBoundingClientRect();
    const [i, c] = [
      Math.floor((event.clientY - box.top) / size),
      Math.floor((event.clientX - box.left) / wide),
    ];
    return i >= 0 && i < lattice.rows && c >= 0 && c < map.columns.length ? map.place(i, c) : null;
  };
  const ground = svg("rect", { class: "ha-ground", width, height });
  const picture = svg(
    "svg",
    { width: left + width + 2, height: HEAT_TOP + height + 2, ...events(under) },
    svg(
      "g",
      { transform: `translate(${left} ${HEAT_TOP})` },
      ground,
      squares,
      labelled &&
        lattice.source.map((text, i) =>
          label(
            -left / 2,
            (i + 0.5) * size,
            text,
            i % (lattice.rows - 1) ? left : 16,
            i % (lattice.rows - 1) ? "ha-symbol" : "ha-marker",
          ),
        ),
      wide >= 10 &&
        map.columns.map((text, c) =>
          label((c + 0.5) * wide, -10, text, wide, map.columnClass?.(c) ?? "ha-symbol"),
        ),
      marks,
    ),
  );
  const mark = (place) => {
    const c = place ? map.column(place) : null;
    fill(
      marks,
      place &&
        place.i < lattice.rows && [
          svg("rect", { class: "ha-row-mark", y: place.i * size, width, height: size }),
          c != null && svg("rect", { x: c * wide, y: place.i * size, width: wide, height: size }),
        ],
    );
  };
  return {
    element: html("figure", { "data-map": map.name }, html("figcaption", null, map.title), picture),
    mark,
    refill,
  };
}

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

function actionPosterior(lattice, action) {
  return {
    name: ACTIONS[action].name,
    title: tinted(action, `${ACTIONS[action].arrow} ${ACTIONS[action].name}`),
    columns: action === DELETE ? [...lattice.target, "end"] : lattice.target,
    columnClass: (j) => (j < lattice.target.length ? "ha-symbol" : "ha-marker"),
    value: (i, j) => lattice.share(i, j, action),
    action: () => action,
    place: (i, j) => ({ i, j, action }),
    column: ({ j }) => (j < lattice.target.length + (action === DELETE) ? j : null),
  };
}

/** Attention depends on the cell, so a row shows its cells' mean, weighted by their occupancy. */
function tagAttention(lattice) {
  const columns = range(lattice.columns);
  const { labels } = lattice.traced.attention;
  const weighted = (i, weight) =>
    sumOf(columns.map((j) => lattice.cellOccupancy(i, j) * weight(j)));
  return {
    name: "attention",
    title: "Attention over the tags",
    width: clamp(7 * Math.max(...labels.map((label) => label.length)), 30, 64),
    columns: labels,
    value: (i, tag) =>
      weighted(i, (j) => tagWeights(lattice, i, j)[tag]) / (weighted(i, () => 1) || 1),
    action: () => "-none",
    place: (i) => ({ i, j: largest(columns, (j) => lattice.cellOccupancy(i, j)) }),
    column: () => null,
  };
}

function surprisalChart(lattice, size, events) {
  const values = lattice.surprisal;
  const wide = size < 10 ? size : 22;
  const height = clamp(size * lattice.rows - 18, 40, 110);
  const top = Math.max(1, ...values);
  const column = (value, j) => {
    const [x, tall] = [(j + 0.5) * wide, Math.max(1, height * (value === null ? 1 : value / top))];
    return svg(
      "g",
      { "data-square": j, "data-value": value, class: value === null ? "ha-impossible" : null },
      svg("rect", {
        x: x - 0.38 * wide,
        y: HEAT_TOP + height - tall,
        width: 0.76 * wide,
        height: tall,
      }),
      wide >= 20 &&
        svg(
          "text",
          { x, y: HEAT_TOP + height - tall - 8, class: "ha-index" },
          value === null ? "∞" : twoDigits(value),
        ),
    );
  };
  const labels = [...lattice.target, "end"].map((text, j) => {
    const style = `font-size:${Math.min(12, (1.3 * wide) / letters(text))}px`;
    return (
      wide >= 10 &&
      svg(
        "text",
        {
          x: (j + 0.5) * wide,
          y: HEAT_TOP + height + 11,
          style,
          class: j < lattice.target.length ? "ha-symbol" : "ha-marker",
        },
        text,
      )
    );
  });
  const under = (event) => {
    const j = clamp(
      Math.floor((event.clientX - picture.getBoundingClientRect().left) / wide),
      0,
      lattice.columns - 1,
    );
    const leaving = (i) =>
      lattice.cellOccupancy(i, j) - (j < lattice.target.length ? lattice.share(i, j, DELETE) : 0);
    return { i: largest(range(lattice.rows), leaving), j };
  };
  const marks = svg("g", { class: "ha-heat-marks" });
  const frame = {
    class: "ha-surprisal",
    width: wide * lattice.columns + 2,
    height: HEAT_TOP + height + 22,
    ...events(under),
  };
  const picture = svg("svg", frame, values.map(column), labels, marks);
  const caption = html(
    "figcaption",
    { title: "−log P(symbol | source, the symbols before it), without pins and bans" },
    "Surprisal, in nats",
  );
  return {
    element: html("figure", { "data-map": "surprisal" }, caption, picture),
    mark: (place) =>
      fill(
        marks,
        place &&
          svg("rect", {
            class: "ha-row-mark",
            x: place.j * wide + 1,
            y: 1,
            width: wide - 1,
            height: HEAT_TOP + height + 20,
          }),
      ),
  };
}

export class Heatmaps {
  constructor({ onHover, onPick }) {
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

  draw(lattice, width) {
    const span = Math.max(lattice.rows, lattice.columns);
    const abreast = (count) => (width - 36 - count * 42) / (count * lattice.columns);
    const fitting = abreast(5) >= 13 ? abreast(5) : abreast(3);
    const size =
      span > 32
        ? Math.max(1, Math.floor(Math.min(280, width / 3 - 30) / span))
        : Math.floor(clamp(fitting, 13, span > 12 ? 16 : 22));
    if (lattice === this.lattice && size === this.size) return;
    const maps = [
      ...ACTIONS.map((_, action) => actionPosterior(lattice, action)),
      actionCounts(lattice),
      ...(lattice.traced.attention ? [tagAttention(lattice)] : []),
    ];
    const chart = surprisalChart(lattice, size, this.events);
    // Laying out the labels takes longest, and snapshots, pins and bans leave them as they are.
    const frames = JSON.stringify([lattice.labels, lattice.traced.attention?.labels, size]);
    if (frames === this.frames) {
      maps.forEach((map, index) => this.panels[index].refill(map));
      this.panels.pop().element.replaceWith(chart.element);
      this.panels.push(chart);
    } else {
      this.panels = [...maps.map((map) => heatmap(lattice, map, size, this.events)), chart];
      fill(
        this.maps,
        this.panels.map(({ element }) => element),
      );
    }
    Object.assign(this, { lattice, size, frames });
  }

  mark(place) {
    const { source, target, rows } = this.lattice;
    for (const panel of this.panels) panel.mark(place);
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
