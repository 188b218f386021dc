// Built by "make bundle". Edit the modules in the folder above.

// dom.js
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true && !name.startsWith("aria-")) element.setAttribute(name, "");
    else if (value != null && (value !== false || name.startsWith("aria-"))) {
      element.setAttribute(name, value);
    }
  }
  return fill(element, children);
}
function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) fragment.append(child);
  }
  element.replaceChildren(fragment);
  return element;
}
function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}
function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}
function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}
function table(heading, rows, numbersFrom = 1) {
  const cells = (tag, row) => row.map((cell, n) => html(tag, { class: n >= numbersFrom ? "ha-number" : null }, cell));
  const line = (row) => html("tr", row.attributes, cells("td", row.cells ?? row));
  return html(
    "table",
    { class: "ha-table" },
    html("thead", null, html("tr", null, cells("th", heading))),
    html("tbody", null, rows.map(line))
  );
}
var paragraph = (...children) => html("p", null, children);
var hint = (...children) => html("p", { class: "ha-hint" }, children);
var range = (length) => Array.from({ length }, (_, index) => index);
var clamp = (value, low, high) => Math.max(low, Math.min(high, value));
var sumOf = (values) => values.reduce((total, value) => total + value, 0);
function keyboardRoot(className, label, onKey) {
  const root = html("div", {
    class: `ha ${className}`,
    tabindex: 0,
    role: "group",
    "aria-label": label,
    "data-lm-suppress-shortcuts": "true"
    // or JupyterLab would move between cells
  });
  root.addEventListener("keydown", (event) => {
    const typing = event.target.matches("select, input:not([type=range])");
    const pressing = event.target.matches("button, summary") && [" ", "Enter"].includes(event.key);
    if (typing || pressing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (onKey(event)) {
      event.preventDefault();
      event.stopPropagation();
    }
  });
  root.addEventListener("click", (event) => {
    const byMouse = event.detail > 0 && !event.target.closest("select, input");
    if (byMouse || !event.target.isConnected) root.focus({ preventScroll: true });
  });
  return root;
}

// notation.js
var ACTIONS = [
  { name: "Delete", letter: "D", arrow: "\u2193", down: 1, across: 0 },
  { name: "CopyShift", letter: "CS", arrow: "\u2198", down: 1, across: 1 },
  { name: "Substitution", letter: "S", arrow: "\u2198", down: 1, across: 1 },
  { name: "Copy", letter: "C", arrow: "\u2192", down: 0, across: 1 },
  { name: "Insertion", letter: "I", arrow: "\u2192", down: 0, across: 1 }
];
var [DELETE, COPY_SHIFT, SUBSTITUTION, COPY, INSERTION] = ACTIONS.keys();
function probability(logProb, digits = 3) {
  if (logProb === -Infinity || logProb === null) return "0";
  if (logProb > Math.log(1e-3)) return String(Number(Math.exp(logProb).toPrecision(digits)));
  const exponent = Math.floor(logProb / Math.LN10);
  const [mantissa, carry] = (10 ** (logProb / Math.LN10 - exponent)).toExponential(digits - 1).split("e");
  return `${mantissa}e${exponent + Number(carry)}`;
}
function percent(share) {
  if (share > 1 - 1e-9) return "100%";
  if (share > 0.9995) return ">99.9%";
  if (share === 0) return "0%";
  return share < 5e-4 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}
function counted(count, noun) {
  const number = count < 1e12 ? count.toLocaleString("en") : count.toExponential(1).replace("+", "");
  return `${Number.isFinite(count) ? number : "over 1e308"} ${noun}${count === 1 ? "" : "s"}`;
}
var letters = (text) => Math.max(1, [...text.replace(/\p{M}/gu, "")].length);
var symbol = (text) => html("bdi", { class: "ha-symbol" }, text);
var tinted = (action, ...text) => html("span", { class: `ha-ink ha-a${action}` }, text);
var figure = (name, text) => html("b", { "data-figure": name }, text);
function actionLabel(action, written) {
  return html(
    "span",
    { class: "ha-action" },
    tinted(action, `${ACTIONS[action].arrow} ${ACTIONS[action].name}`),
    action !== DELETE && written != null && [" ", symbol(written)]
  );
}
function bar(share, action) {
  const colour = action == null ? "" : `ha-a${action}`;
  const width = `width:${(100 * Math.min(1, share)).toFixed(1)}%`;
  return html("span", { class: `ha-bar ${colour}` }, html("span", { style: width }));
}
function legend() {
  const entry = ({ arrow, name, letter }, action) => html("span", null, tinted(action, `${arrow} ${letter}`), ` ${name}`);
  return html("div", { class: "ha-legend" }, ACTIONS.map(entry));
}

// geometry.js
var TWIN = {
  [COPY_SHIFT]: SUBSTITUTION,
  [SUBSTITUTION]: COPY_SHIFT,
  [COPY]: INSERTION,
  [INSERTION]: COPY
};
var arcKey = ({ i, j, action }) => `${i},${j},${action}`;
var Grid = class {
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
      const side = twin && action < TWIN[action] ? 1 : -1;
      const [x0, y0] = [this.x(j), this.y(i)];
      const [x1, y1] = [this.x(j + ACTIONS[action].across), this.y(i + ACTIONS[action].down)];
      const length = Math.hypot(x1 - x0, y1 - y0);
      const aside = (distance) => [
        (x0 + x1) / 2 + side * distance * (y1 - y0) / length,
        (y0 + y1) / 2 - side * distance * (x1 - x0) / length
      ];
      const bow = twin ? 30 * this.scale * (twin.mass + 0.01) / (twin.mass + arc.mass + 0.02) : 0;
      const beside = (distance) => aside(bow / 2 + distance);
      return { arc, from: [x0, y0], control: aside(bow), to: [x1, y1], beside };
    });
  }
  /** The arc or the cell under a point, or null beyond the grid. */
  find(x, y, curves) {
    const [i, j] = [Math.round((y - this.y(0)) / this.dy), Math.round((x - this.x(0)) / this.dx)];
    const { rows, columns } = this.lattice;
    const isCell = i >= 0 && i < rows && j >= 0 && j < columns || i === rows && j === columns - 1;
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
};
function towards([x0, y0], [x1, y1], distance) {
  const share = distance / Math.hypot(x1 - x0, y1 - y0);
  return [x0 + share * (x1 - x0), y0 + share * (y1 - y0)];
}

// lattice.js
var ARRAY_TYPES = { u1: Uint8Array, f4: Float32Array, f8: Float64Array };
function unpack({ type, base64, values }) {
  if (values) return values;
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new ARRAY_TYPES[type](bytes.buffer);
}
function logAdd(a, b) {
  const [high, low] = a > b ? [a, b] : [b, a];
  return low === -Infinity ? high : high + Math.log1p(Math.exp(low - high));
}
var Lattice = class _Lattice {
  #known = /* @__PURE__ */ new Map();
  constructor(traced, constraints = []) {
    this.traced = traced;
    this.source = ["SOS", ...traced.source, "EOS"];
    this.target = traced.target;
    this.labels = JSON.stringify([traced.source, traced.target]);
    this.rows = this.source.length;
    this.columns = this.target.length + 1;
    this.slots = traced.slots;
    this.states = this.rows * this.columns * this.slots;
    this.end = this.at(this.rows, this.columns - 1, 0);
    this.logPolicy = unpack(traced.logPolicy);
    const open = unpack(traced.open);
    this.arcs = new Float64Array(this.logPolicy.length).fill(-Infinity);
    for (let arc = 0; arc < this.arcs.length; arc++) {
      if (open[Math.floor(arc / 5)] >> arc % 5 & 1) this.arcs[arc] = this.logPolicy[arc];
    }
    this.constraints = constraints;
    for (const constraint of constraints) this.#constrain(constraint);
  }
  #constrain({ kind, i, j, action }) {
    const close = (row, column, closed) => {
      for (let q = 0; q < this.slots; q++)
        this.arcs[5 * this.at(row, column, q) + closed] = -Infinity;
    };
    if (kind === "ban") return close(i, j, action);
    const { down } = ACTIONS[action];
    for (const other of range(down ? this.columns : this.rows)) {
      const [row, column] = down ? [i, other] : [other, j];
      ACTIONS.forEach((move, rival) => {
        const isPinned = row === i && column === j && rival === action;
        if ((down ? move.down : move.across) && !isPinned) close(row, column, rival);
      });
    }
  }
  remember(key, compute) {
    if (!this.#known.has(key)) this.#known.set(key, compute());
    return this.#known.get(key);
  }
  at(i, j, q = 0) {
    return (i * this.columns + j) * this.slots + q;
  }
  place(state) {
    const cell = Math.floor(state / this.slots);
    return { i: Math.floor(cell / this.columns), j: cell % this.columns, q: state % this.slots };
  }
  arcPlace(arc) {
    return { ...this.place(Math.floor(arc / 5)), action: arc % 5 };
  }
  stateName(state) {
    const { i, j, q } = this.place(state);
    return this.slots > 1 ? `(${i}, ${j}, ${q})` : `(${i}, ${j})`;
  }
  /** The state that an arc leads to. The last slot leads back to itself. */
  after(arc) {
    const state = Math.floor(arc / 5);
    const q = state % this.slots;
    const { down, across } = ACTIONS[arc % 5];
    const slot = down ? 0 : Math.min(q + 1, this.slots - 1);
    return state - q + (down * this.columns + across) * this.slots + slot;
  }
  arcsFrom(state) {
    return range(5).map((action) => 5 * state + action).filter((arc) => this.arcs[arc] > -Infinity);
  }
  arcsInto(state) {
    const { i, j } = this.place(state);
    return ACTIONS.flatMap(
      ({ down, across }, action) => i < down || j < across ? [] : range(this.slots).map((q) => 5 * this.at(i - down, j - across, q) + action)
    ).filter((arc) => this.arcs[arc] > -Infinity && this.after(arc) === state);
  }
  #table(first, value) {
    const values = new Float64Array(this.states + this.columns * this.slots).fill(value);
    values[first] = 0;
    return values;
  }
  /** log P(arriving at each state), by all paths or by the best one. */
  forward(best = false) {
    return this.remember(`forward ${best}`, () => {
      const [alpha, combine] = [this.#table(0, -Infinity), best ? Math.max : logAdd];
      for (let arc = 0; arc < this.arcs.length; arc++) {
        const arriving = alpha[Math.floor(arc / 5)] + this.arcs[arc];
        if (arriving === -Infinity) continue;
        const next = this.after(arc);
        alpha[next] = combine(alpha[next], arriving);
      }
      return alpha;
    });
  }
  /** log P(finishing the target from each state), by all paths or by the best one. */
  backward(best = false) {
    return this.remember(`backward ${best}`, () => {
      const [beta, combine] = [this.#table(this.end, -Infinity), best ? Math.max : logAdd];
      for (let arc = this.arcs.length - 1; arc >= 0; arc--) {
        if (this.arcs[arc] === -Infinity) continue;
        const state = Math.floor(arc / 5);
        beta[state] = combine(beta[state], this.arcs[arc] + beta[this.after(arc)]);
      }
      return beta;
    });
  }
  get logProb() {
    return this.backward()[0];
  }
  get reachable() {
    return this.logProb > -Infinity;
  }
  /** P(arc | target), for each arc; all zero for an unreachable target. */
  get posterior() {
    return this.remember("posterior", () => {
      const [alpha, beta] = [this.forward(), this.backward()];
      const shares = new Float64Array(this.arcs.length);
      for (let arc = 0; beta[0] > -Infinity && arc < shares.length; arc++) {
        const arriving = alpha[Math.floor(arc / 5)] + this.arcs[arc];
        if (arriving > -Infinity)
          shares[arc] = Math.exp(arriving + beta[this.after(arc)] - beta[0]);
      }
      return shares;
    });
  }
  /** The same with the slots summed out, at 5 * (i * columns + j) + action. */
  get cellPosterior() {
    return this.remember("cell posterior", () => {
      const shares = new Float64Array(5 * this.rows * this.columns);
      this.posterior.forEach((share, arc) => {
        shares[5 * Math.floor(arc / (5 * this.slots)) + arc % 5] += share;
      });
      return shares;
    });
  }
  share(i, j, action) {
    return this.cellPosterior[5 * (i * this.columns + j) + action];
  }
  /** P(a path passes through the state | target). */
  occupancy(state) {
    return sumOf(this.posterior.subarray(5 * state, 5 * state + 5));
  }
  cellOccupancy(i, j) {
    const first = 5 * (i * this.columns + j);
    return sumOf(this.cellPosterior.subarray(first, first + 5));
  }
  /** The state that a selection means: its own slot, or else its cell's busiest. */
  stateOf({ i, j, q, action }) {
    if (q != null) return this.at(i, j, Math.min(q, this.slots - 1));
    const weight = (state) => action == null ? this.occupancy(state) : this.posterior[5 * state + action];
    const states = range(this.slots).map((slot) => this.at(i, j, slot));
    return states.reduce((most, state) => weight(state) > weight(most) ? state : most);
  }
  get entropy() {
    if (!this.reachable) return 0;
    const term = (total, share, arc) => share > 0 ? total + share * this.arcs[arc] : total;
    return Math.max(0, this.logProb - this.posterior.reduce(term, 0));
  }
  /** −log P of each target symbol, and of ending; null where it cannot be written. */
  get surprisal() {
    if (this.constraints.length) return new _Lattice(this.traced).surprisal;
    const alpha = this.forward();
    const masses = new Float64Array(this.columns + 1).fill(-Infinity);
    this.arcs.forEach((weight, arc) => {
      if (weight === -Infinity || !ACTIONS[arc % 5].across) return;
      const state = Math.floor(arc / 5);
      const written = this.place(state).j + 1;
      masses[written] = logAdd(masses[written], alpha[state] + weight);
    });
    [masses[0], masses[this.columns]] = [0, this.logProb];
    return range(this.columns).map((j) => {
      if (masses[j] === -Infinity) return 0;
      return masses[j + 1] === -Infinity ? null : Math.max(0, masses[j] - masses[j + 1]);
    });
  }
  get pathCount() {
    const ways = this.#table(0, 0);
    ways[0] = 1;
    this.arcs.forEach((weight, arc) => {
      if (weight > -Infinity) ways[this.after(arc)] += ways[Math.floor(arc / 5)];
    });
    return ways[this.end];
  }
};

// inspector.js
function tagWeights(lattice, i, j) {
  const { attention } = lattice.traced;
  if (!attention) return null;
  const weights = lattice.remember("attention", () => unpack(attention.weights));
  const first = (i * lattice.columns + j) * attention.labels.length;
  return weights.subarray(first, first + attention.labels.length);
}
function slotChoice(lattice, place, chosen, select) {
  const { i, j } = place;
  const slot = (q) => button([`${q}: `, percent(lattice.occupancy(lattice.at(i, j, q)))], () => select({ i, j, q }), {
    "aria-pressed": q === chosen,
    "aria-label": `slot ${q}`
  });
  return html(
    "div",
    { class: "ha-slots" },
    "slot",
    range(Math.min(lattice.slots, j + 1)).map(slot)
  );
}
function inspector(lattice, place, { select, constrain }) {
  if (!place || place.i >= lattice.rows) {
    return hint(
      "Point at a dot or an arc to look at it. Click to lock it",
      constrain && ", and then pin or ban it",
      "."
    );
  }
  const state = lattice.stateOf(place);
  const { i, j, q } = lattice.place(state);
  const toggle = (kind, action) => {
    const isSet = lattice.constraints.some(
      (set) => set.kind === kind && arcKey(set) === arcKey({ i, j, action })
    );
    return button(kind, () => constrain({ kind, i, j, action }), {
      "aria-pressed": isSet,
      class: `ha-${kind}`
    });
  };
  const open = lattice.remember("open", () => unpack(lattice.traced.open))[state];
  const line = (action) => ({
    attributes: { class: action === place.action ? "ha-current" : null, "data-action": action },
    cells: [
      actionLabel(action, action === DELETE ? null : lattice.target[j]),
      figure(`policy-${action}`, probability(lattice.logPolicy[5 * state + action])),
      figure(`posterior-${action}`, percent(lattice.posterior[5 * state + action])),
      constrain && [toggle("pin", action), toggle("ban", action)]
    ]
  });
  const actions = range(5).filter((action) => open >> action & 1);
  const weights = tagWeights(lattice, i, j);
  const weight = (label, tag) => [tag ? ", " : "", symbol(label), ` ${percent(weights[tag])}`];
  return [
    html(
      "h4",
      null,
      `State ${lattice.stateName(state)}: reading `,
      symbol(lattice.source[i]),
      j < lattice.columns - 1 ? [", with ", symbol(lattice.target[j]), " next"] : ", with all written"
    ),
    lattice.slots > 1 && slotChoice(lattice, place, q, select),
    actions.length ? table(["", "policy", "posterior", ""], actions.map(line)) : hint("No action here leads on to the target."),
    weights && hint("Attention: ", lattice.traced.attention.labels.map(weight))
  ];
}

// heatmaps.js
var FAINTEST_SQUARE = 5e-3;
var HEAT_TOP = 20;
var largest = (items, weight) => items.reduce((most, item) => weight(item) > weight(most) ? item : most);
var twoDigits = (value) => value >= 0.995 ? value.toFixed(value < 9.95 ? 1 : 0).replace(".0", "") : value.toFixed(2).slice(1);
function heatmap(lattice, map, size, events) {
  const wide = map.width ?? size;
  const labelled = size >= 10;
  const left = labelled ? clamp(4 + 7 * Math.max(...lattice.source.map((label2) => label2.length)), 26, 70) : 2;
  const [width, height] = [wide * map.columns.length, size * lattice.rows];
  const label = (x, y, text, room, className) => svg(
    "text",
    {
      x,
      y,
      class: className,
      style: `font-size:${Math.min(12, size - 1 + 9 * !labelled, 1.55 * room / letters(text))}px`
    },
    text
  );
  const squares = svg("g");
  const drawnSquares = () => range(lattice.rows).flatMap(
    (i) => map.columns.map((_, c) => {
      const value = map.value(i, c);
      if (value < FAINTEST_SQUARE) return null;
      const [x, y] = [c * wide, i * size];
      return svg(
        "g",
        {
          class: `ha-square ha-a${map.action(c)} ${value > 0.75 ? "ha-dark" : value > 0.55 ? "ha-dim" : ""}`,
          "data-square": `${i},${c}`,
          "data-value": value
        },
        svg("rect", {
          x,
          y,
          width: wide,
          height: size,
          "fill-opacity": Math.min(1, 0.06 + 0.94 * value)
        }),
        wide >= 17 && size >= 13 && svg("text", { x: x + wide / 2, y: y + size / 2 }, twoDigits(value))
      );
    })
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
      Math.floor((event.clientX - box.left) / wide)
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
      labelled && lattice.source.map(
        (text, i) => label(
          -left / 2,
          (i + 0.5) * size,
          text,
          i % (lattice.rows - 1) ? left : 16,
          i % (lattice.rows - 1) ? "ha-symbol" : "ha-marker"
        )
      ),
      wide >= 10 && map.columns.map(
        (text, c) => label((c + 0.5) * wide, -10, text, wide, map.columnClass?.(c) ?? "ha-symbol")
      ),
      marks
    )
  );
  const mark = (place) => {
    const c = place ? map.column(place) : null;
    fill(
      marks,
      place && place.i < lattice.rows && [
        svg("rect", { class: "ha-row-mark", y: place.i * size, width, height: size }),
        c != null && svg("rect", { x: c * wide, y: place.i * size, width: wide, height: size })
      ]
    );
  };
  return {
    element: html("figure", { "data-map": map.name }, html("figcaption", null, map.title), picture),
    mark,
    refill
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
    column: ({ action }) => action
  };
}
function actionPosterior(lattice, action) {
  return {
    name: ACTIONS[action].name,
    title: tinted(action, `${ACTIONS[action].arrow} ${ACTIONS[action].name}`),
    columns: action === DELETE ? [...lattice.target, "end"] : lattice.target,
    columnClass: (j) => j < lattice.target.length ? "ha-symbol" : "ha-marker",
    value: (i, j) => lattice.share(i, j, action),
    action: () => action,
    place: (i, j) => ({ i, j, action }),
    column: ({ j }) => j < lattice.target.length + (action === DELETE) ? j : null
  };
}
function tagAttention(lattice) {
  const columns = range(lattice.columns);
  const { labels } = lattice.traced.attention;
  const weighted = (i, weight) => sumOf(columns.map((j) => lattice.cellOccupancy(i, j) * weight(j)));
  return {
    name: "attention",
    title: "Attention over the tags",
    width: clamp(7 * Math.max(...labels.map((label) => label.length)), 30, 64),
    columns: labels,
    value: (i, tag) => weighted(i, (j) => tagWeights(lattice, i, j)[tag]) / (weighted(i, () => 1) || 1),
    action: () => "-none",
    place: (i) => ({ i, j: largest(columns, (j) => lattice.cellOccupancy(i, j)) }),
    column: () => null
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
        height: tall
      }),
      wide >= 20 && svg(
        "text",
        { x, y: HEAT_TOP + height - tall - 8, class: "ha-index" },
        value === null ? "\u221E" : twoDigits(value)
      )
    );
  };
  const labels = [...lattice.target, "end"].map((text, j) => {
    const style = `font-size:${Math.min(12, 1.3 * wide / letters(text))}px`;
    return wide >= 10 && svg(
      "text",
      {
        x: (j + 0.5) * wide,
        y: HEAT_TOP + height + 11,
        style,
        class: j < lattice.target.length ? "ha-symbol" : "ha-marker"
      },
      text
    );
  });
  const under = (event) => {
    const j = clamp(
      Math.floor((event.clientX - picture.getBoundingClientRect().left) / wide),
      0,
      lattice.columns - 1
    );
    const leaving = (i) => lattice.cellOccupancy(i, j) - (j < lattice.target.length ? lattice.share(i, j, DELETE) : 0);
    return { i: largest(range(lattice.rows), leaving), j };
  };
  const marks = svg("g", { class: "ha-heat-marks" });
  const frame = {
    class: "ha-surprisal",
    width: wide * lattice.columns + 2,
    height: HEAT_TOP + height + 22,
    ...events(under)
  };
  const picture = svg("svg", frame, values.map(column), labels, marks);
  const caption = html(
    "figcaption",
    { title: "\u2212log P(symbol | source, the symbols before it), without pins and bans" },
    "Surprisal, in nats"
  );
  return {
    element: html("figure", { "data-map": "surprisal" }, caption, picture),
    mark: (place) => fill(
      marks,
      place && svg("rect", {
        class: "ha-row-mark",
        x: place.j * wide + 1,
        y: 1,
        width: wide - 1,
        height: HEAT_TOP + height + 20
      })
    )
  };
}
var Heatmaps = class {
  constructor({ onHover, onPick }) {
    this.events = (under) => ({
      onpointermove: (event) => onHover(under(event)),
      onpointerleave: () => onHover(null),
      onclick: (event) => onPick(under(event))
    });
    this.readout = html("span", { class: "ha-hint" });
    this.maps = html("div", { class: "ha-maps" });
    this.element = html(
      "section",
      { class: "ha-heat" },
      html("h4", null, "The posterior by action ", this.readout),
      this.maps
    );
  }
  draw(lattice, width) {
    const span = Math.max(lattice.rows, lattice.columns);
    const abreast = (count) => (width - 36 - count * 42) / (count * lattice.columns);
    const fitting = abreast(5) >= 13 ? abreast(5) : abreast(3);
    const size = span > 32 ? Math.max(1, Math.floor(Math.min(280, width / 3 - 30) / span)) : Math.floor(clamp(fitting, 13, span > 12 ? 16 : 22));
    if (lattice === this.lattice && size === this.size) return;
    const maps = [
      ...ACTIONS.map((_, action) => actionPosterior(lattice, action)),
      actionCounts(lattice),
      ...lattice.traced.attention ? [tagAttention(lattice)] : []
    ];
    const chart = surprisalChart(lattice, size, this.events);
    const frames = JSON.stringify([lattice.labels, lattice.traced.attention?.labels, size]);
    if (frames === this.frames) {
      maps.forEach((map, index) => this.panels[index].refill(map));
      this.panels.pop().element.replaceWith(chart.element);
      this.panels.push(chart);
    } else {
      this.panels = [...maps.map((map) => heatmap(lattice, map, size, this.events)), chart];
      fill(
        this.maps,
        this.panels.map(({ element }) => element)
      );
    }
    Object.assign(this, { lattice, size, frames });
  }
  mark(place) {
    const { source, target, rows } = this.lattice;
    for (const panel of this.panels) panel.mark(place);
    const where = place && place.i < rows && [
      "reading ",
      symbol(source[place.i]),
      ", with ",
      symbol(target[place.j] ?? "the end"),
      " next"
    ];
    fill(this.readout, where || "source down, next target symbol across");
  }
};

// lattice_view.js
var FAINTEST_ARC = 5e-3;
var FAINTEST_LETTER = 0.08;
var SHADES = 12;
var AXIS_HEIGHT = 46;
var MOST_BEADS = 12;
function posteriorArcs(lattice) {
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
function posteriorScene(lattice) {
  const arriving = (i, j) => range(lattice.slots).some((q) => lattice.forward()[lattice.at(i, j, q)] > -Infinity);
  const passing = (i, j) => i < lattice.rows ? lattice.cellOccupancy(i, j) : 1;
  const shade = lattice.reachable ? passing : (i, j) => 0.4 * arriving(i, j);
  return { arcs: posteriorArcs(lattice), shade };
}
var longest = (labels) => Math.max(1, ...labels.map(letters));
var axisWidth = (lattice) => 34 + clamp(10 * longest(lattice.traced.source), 30, 90);
function fittingPitch(lattices, width, height, least = 1) {
  const room = (measure) => Math.min(...lattices.map(measure));
  const across = room(
    (lattice) => (width - axisWidth(lattice) - 70) / Math.max(1, lattice.columns - 1)
  );
  const down = room((lattice) => (height - AXIS_HEIGHT - 40) / lattice.rows);
  const dx = clamp(Math.min(across, 1.6 * down), least, 84);
  return { dx, dy: clamp(down, 0.8 * least, dx) };
}
var LatticeView = class {
  constructor({ onHover, onPick }) {
    this.left = svg("svg", { class: "ha-axis-left" });
    this.top = svg("svg", { class: "ha-axis-top" });
    this.layers = Object.fromEntries(
      ["bands", "mesh", "arcs", "dots", "marks"].map((name) => [name, svg("g")])
    );
    this.plot = svg(
      "svg",
      {
        class: "ha-plot",
        role: "img",
        "aria-label": "Edit lattice: source down, target across",
        onpointermove: (event) => onHover(this.#under(event)),
        onpointerleave: () => onHover(null),
        onclick: (event) => onPick(this.#under(event))
      },
      Object.values(this.layers)
    );
    const corner = html("div", { class: "ha-corner" }, "i \u2193  j \u2192");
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
    const offer = (arc) => arcs.has(arcKey(arc)) || arcs.set(arcKey(arc), { ...arc, mass: 0, look: "option" });
    if (selection && selection.i < lattice.rows) {
      for (const arc of lattice.arcsFrom(lattice.stateOf(selection))) offer(lattice.arcPlace(arc));
    }
    lattice.constraints.forEach(offer);
    this.curves = this.grid.curves([...arcs.values()].sort((a, b) => a.mass - b.mass));
    fill(
      this.layers.arcs,
      this.curves.map((curve) => this.#arc(curve)),
      this.#badges()
    );
    fill(this.layers.dots, this.#dots(scene));
    this.targetLabels.forEach((label, j) => label.classList.toggle("ha-ahead", j >= scene.written));
    this.scene = scene;
  }
  #layOut(lattice, pitch) {
    const grid = this.grid = new Grid(lattice, pitch);
    const left = axisWidth(lattice);
    const resize = (element, width, height) => {
      element.setAttribute("width", width);
      element.setAttribute("height", height);
    };
    resize(this.plot, grid.width, grid.height);
    resize(this.top, grid.width, AXIS_HEIGHT);
    resize(this.left, left, grid.height);
    const text = (x, y, content, className, size) => svg("text", { x, y, class: className, style: size && `font-size:${size}px` }, content);
    const numbered = (index) => index % (grid.dy < 10 ? 10 : grid.dy < 18 ? 5 : 1) === 0;
    const downSize = (label) => Math.min(19, 0.85 * grid.dy, 1.6 * (left - 34) / letters(label));
    const acrossSize = (label) => Math.min(19, grid.dx * Math.min(1, 1.5 / letters(label)));
    this.sourceLabels = [...lattice.source, "end"].map((label, i) => {
      const isSymbol = i > 0 && i < lattice.rows - 1;
      const size = isSymbol ? downSize(label) : Math.min(11, 0.85 * grid.dy + 2);
      return text(left / 2 + 12, grid.y(i), label, isSymbol ? "ha-symbol" : "ha-marker", size);
    });
    this.targetLabels = lattice.target.map(
      (label, j) => text(grid.x(j + 0.5), 18, label, "ha-symbol", acrossSize(label))
    );
    const [rows, columns] = [range(lattice.rows + 1), range(lattice.columns)];
    fill(
      this.left,
      this.sourceLabels,
      rows.filter(numbered).map((i) => text(13, grid.y(i), i, "ha-index"))
    );
    fill(
      this.top,
      this.targetLabels,
      columns.filter(numbered).map((j) => text(grid.x(j), 39, j, "ha-index"))
    );
    const lines = [
      ...rows.slice(0, -1).map((i) => `M${grid.x(0)} ${grid.y(i)}H${grid.x(lattice.columns - 1)}`),
      ...columns.map((j) => `M${grid.x(j)} ${grid.y(0)}V${grid.y(lattice.rows - 1)}`)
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
    const lettered = scale > 0.45 && arc.look !== "faint" && (arc.mass >= FAINTEST_LETTER || arc.look && scale > 0.75);
    const [x, y] = beside(width / 2 + (ACTIONS[arc.action].down ? 5 + 2.5 * letter.length : 8));
    return svg(
      "g",
      {
        class: `ha-arc ha-a${arc.action} ha-${arc.look ?? "solid"}`,
        "data-arc": arcKey(arc),
        "data-mass": arc.mass,
        style: `--mass:${Math.min(1, arc.mass).toFixed(2)}`
      },
      svg("path", {
        d: `M${towards(from, control, radius)}Q${control} ${neck}`,
        "stroke-width": width
      }),
      scale > 0.25 && svg("polygon", { points: [tip, ...wings].join(" ") }),
      lettered && svg("text", { x, y }, letter)
    );
  }
  #badges() {
    return this.grid.lattice.constraints.map((constraint) => {
      const [x, y] = this.#curveOf(constraint).beside(0);
      const d = constraint.kind === "ban" ? "M-3-3L3 3M3-3L-3 3" : "M-3.5 0L-1 3L3.5-3";
      const attributes = {
        class: `ha-badge ha-${constraint.kind}`,
        transform: `translate(${x} ${y})`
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
            svg("text", { x: grid.x(j) + 5, y: grid.y(i) - 15, class: "ha-value" }, text)
          );
      }
    }
    const dots = levels.map(
      (points, level) => svg("path", {
        class: "ha-dots",
        d: points.join(""),
        "stroke-width": level ? grid.radius * (1.2 + 0.8 * level / SHADES) : grid.radius * 0.8,
        style: `--shade:${Math.round(18 + 82 * level / SHADES)}%`
      })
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
        curve && svg("path", {
          class: `ha-halo ${className}`,
          d: `M${curve.from}Q${curve.control} ${curve.to}`,
          "stroke-width": 6 + 14 * grid.scale
        }),
        svg("circle", {
          class: `ha-ring ${className}`,
          cx: grid.x(place.j),
          cy: grid.y(place.i),
          r: grid.radius + 4
        })
      ];
    };
    const rings = [
      [cursor, "ha-cursor"],
      [selection, "ha-locked"],
      [hover, "ha-hovered"]
    ].filter(([place]) => place).map(([place, className]) => ring(place, className));
    const bands = focus && [
      svg("rect", {
        class: "ha-band",
        y: grid.y(focus.i - 0.4),
        width: grid.width,
        height: 0.8 * grid.dy
      }),
      focus.j < grid.lattice.columns - 1 && svg("rect", { class: "ha-band", x: grid.x(focus.j), width: grid.dx, height: grid.height })
    ];
    fill(
      this.layers.bands,
      bands,
      rings.map(([halo]) => halo)
    );
    fill(
      this.layers.marks,
      rings.map(([, circle]) => circle),
      this.#beads(selection)
    );
    this.sourceLabels.forEach((label, i) => label.classList.toggle("ha-read", i === focus?.i));
    this.targetLabels.forEach((label, j) => label.classList.toggle("ha-read", j === focus?.j));
  }
  /** The selected cell opened up: a bead for each slot, darker the more paths pass through it. */
  #beads(selection) {
    const { grid } = this;
    const { lattice } = grid;
    if (!selection || lattice.slots === 1 || selection.i >= lattice.rows) return null;
    const { i, j } = this.opened = { i: selection.i, j: selection.j };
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
        svg("text", null, q)
      );
    };
    return svg(
      "g",
      { class: "ha-beads", transform: `translate(${x} ${y})` },
      svg("path", {
        d: `M${grid.x(j) - x} 13V${grid.y(i) - y + (i ? -1 : 1) * (grid.radius + 4)}`
      }),
      svg("rect", { width, height: 26, rx: 13 }),
      svg("text", { x: 13, y: 12, class: "ha-marker" }, "q"),
      range(count).map(bead)
    );
  }
  /** Scroll the frame, and never the page, until a cell is in sight. */
  reveal({ i, j }, margin = 2 * this.grid.dx) {
    const { element, grid } = this;
    const [width, height] = [
      element.clientWidth - axisWidth(grid.lattice),
      element.clientHeight - AXIS_HEIGHT
    ];
    element.scrollLeft = clamp(element.scrollLeft, grid.x(j) + margin - width, grid.x(j) - margin);
    element.scrollTop = clamp(element.scrollTop, grid.y(i) + margin - height, grid.y(i) - margin);
  }
};

// paths.js
function turnsFrom(lattice, state) {
  const best = lattice.backward(true);
  return lattice.arcsFrom(state).map((arc) => ({ arc, promise: lattice.arcs[arc] + best[lattice.after(arc)] })).filter(({ promise }) => promise > -Infinity).sort((a, b) => b.promise - a.promise);
}
var stateAfter = (lattice, path) => path.length ? lattice.after(path.at(-1)) : 0;
var pathLogProb = (lattice, path) => sumOf(path.map((arc) => lattice.arcs[arc]));
function finishPath(lattice, prefix, onTurn) {
  const path = [...prefix];
  for (let state = stateAfter(lattice, path); state !== lattice.end; ) {
    const [taken, ...others] = turnsFrom(lattice, state);
    for (const other of others) onTurn?.([...path, other.arc], taken.promise - other.promise);
    path.push(taken.arc);
    state = lattice.after(taken.arc);
  }
  return path;
}
function topPaths(lattice, count) {
  const queue = lattice.reachable ? [{ prefix: [], regret: 0 }] : [];
  const found = [];
  while (queue.length && found.length < count) {
    const { prefix, regret } = queue.sort((a, b) => a.regret - b.regret).shift();
    const keep = (turn, loss) => queue.push({ prefix: turn, regret: regret + loss });
    found.push(finishPath(lattice, prefix, keep));
  }
  return found;
}

// stage_paths.js
var LISTED_PATHS = 5;
function tape(lattice, steps) {
  const column = ({ i, action, symbol: written }, index) => {
    const isMarker = i === 0 || i === lattice.rows - 1;
    const read = steps[index - 1]?.i === i ? "" : lattice.source[i];
    return html(
      "span",
      { class: `ha-tile ha-a${action}` },
      html("bdi", { class: isMarker ? "ha-marker" : "ha-symbol" }, read),
      tinted(action, ACTIONS[action].letter),
      html("bdi", { class: "ha-symbol", "data-written": true }, written)
    );
  };
  const heading = html(
    "span",
    { class: "ha-tile ha-marker" },
    ["reads", "", "writes"].map((word) => html("span", null, word))
  );
  return html("div", { class: "ha-tape" }, html("div", null, heading, steps.map(column)));
}
function pathScene(taken, cursor, background) {
  const visited = new Set([...taken, cursor].map(({ i, j }) => `${i},${j}`));
  return {
    arcs: [...background, ...taken.map((step) => ({ mass: 0.75, ...step }))],
    shade: (i, j) => +visited.has(`${i},${j}`),
    written: cursor.j,
    cursor
  };
}
var PathsStage = class {
  constructor({ lattice, go }) {
    Object.assign(this, { lattice, go });
    this.listed = topPaths(lattice, LISTED_PATHS);
    this.path = this.listed[0] ?? [];
  }
  get length() {
    return this.path.length + 1;
  }
  get start() {
    return this.path.length;
  }
  #turns(step) {
    const state = stateAfter(this.lattice, this.path.slice(0, step));
    return turnsFrom(this.lattice, state).map(({ arc }) => arc).sort((a, b) => a - b);
  }
  #take(arc, step) {
    this.path = finishPath(this.lattice, [...this.path.slice(0, step), arc]);
    this.go(step + 1);
  }
  /** A click on one of the offered arcs, or on the dot that it leads to, takes it. */
  pick({ i, j, action }, step) {
    const { lattice } = this;
    const matches = (arc) => {
      const place = action == null ? lattice.place(lattice.after(arc)) : lattice.arcPlace(arc);
      return place.i === i && place.j === j && (action == null || place.action === action);
    };
    const state = stateAfter(lattice, this.path.slice(0, step));
    const turn = turnsFrom(lattice, state).find(({ arc }) => matches(arc));
    if (turn) this.#take(turn.arc, step);
    return Boolean(turn);
  }
  scene(step) {
    const { lattice } = this;
    const taken = this.path.slice(0, step);
    const background = [
      ...posteriorArcs(lattice).map((arc) => ({ ...arc, look: "faint" })),
      ...this.#turns(step).map((arc) => ({ ...lattice.arcPlace(arc), mass: 0.2, look: "option" }))
    ];
    const cursor = lattice.place(stateAfter(lattice, taken));
    return pathScene(
      taken.map((arc) => lattice.arcPlace(arc)),
      cursor,
      background
    );
  }
  #share(path) {
    return Math.exp(pathLogProb(this.lattice, path) - this.lattice.logProb);
  }
  #listing(path, rank) {
    const runs = [];
    for (const action of path.map((arc) => arc % 5)) {
      if (runs.at(-1)?.action === action) runs.at(-1).count++;
      else runs.push({ action, count: 1 });
    }
    const spelling = runs.map(
      ({ action, count }) => tinted(action, ACTIONS[action].letter, count > 1 && `\xD7${count}`)
    );
    const choose = () => {
      this.path = path;
      this.go(path.length);
    };
    return button(
      [
        html("span", { class: "ha-letters" }, spelling),
        bar(this.#share(path)),
        figure(`path-${rank}`, percent(this.#share(path)))
      ],
      choose,
      { class: "ha-listed", "aria-pressed": String(path) === String(this.path) }
    );
  }
  panel(step) {
    const { lattice } = this;
    if (!lattice.reachable) return [];
    const taken = this.path.slice(0, step);
    const steps = taken.map((arc) => lattice.arcPlace(arc));
    for (const each of steps) each.symbol = each.action === DELETE ? "" : lattice.target[each.j];
    const { i, j } = lattice.place(stateAfter(lattice, taken));
    const product = figure("product", probability(pathLogProb(lattice, taken)));
    const offer = (arc) => button(
      [actionLabel(arc % 5, lattice.target[j]), ` \xD7 ${probability(lattice.arcs[arc])}`],
      () => this.#take(arc, step)
    );
    const next = step < this.path.length ? [
      paragraph(
        "Probability so far: ",
        product,
        ". At ",
        symbol(lattice.source[i]),
        ", take:"
      ),
      html("div", { class: "ha-offers" }, this.#turns(step).map(offer)),
      hint("Or click a dashed arc. Stepping on takes the likeliest way to the end.")
    ] : [
      paragraph(
        "This path has probability ",
        product,
        ", which is ",
        figure("share", percent(this.#share(taken))),
        " of the sum."
      ),
      html(
        "div",
        { class: "ha-offers" },
        button("Click out a path of your own", () => this.go(0))
      )
    ];
    return [
      html("h4", null, "The likeliest paths and their shares"),
      this.listed.map((path, rank) => this.#listing(path, rank)),
      tape(lattice, steps),
      next
    ];
  }
};

// stage_decode.js
var DecodeStage = class {
  start = 0;
  explainsCell = true;
  constructor({ trace, free, go }) {
    Object.assign(this, { decode: trace.decode, go });
    this.steps = this.decode?.steps ?? [];
    this.length = this.steps.length + 1;
    this.isElsewhere = Boolean(this.decode?.lattice);
    this.lattice = this.isElsewhere ? new Lattice(this.decode.lattice) : free;
  }
  #stepAt({ i, j }) {
    return this.steps.findIndex((step) => step.i === i && step.j === j);
  }
  pick(place) {
    if (this.#stepAt(place) >= 0) this.go(this.#stepAt(place));
    return false;
  }
  scene(step) {
    const { lattice } = this;
    if (!this.decode) return posteriorScene(lattice);
    const { i, j, top = [] } = this.steps[step] ?? lattice.place(lattice.end);
    const weighed = /* @__PURE__ */ new Map();
    for (const { action, chance } of top) {
      if (j + ACTIONS[action].across >= lattice.columns || chance < 5e-3) continue;
      weighed.set(action, {
        i,
        j,
        action,
        look: "option",
        mass: chance + (weighed.get(action)?.mass ?? 0)
      });
    }
    const taken = this.steps.slice(0, step).map((each) => ({ ...each, mass: each.chance }));
    return pathScene(taken, { i, j }, [...weighed.values()]);
  }
  #choice({ i, j, q, top }, step) {
    const line = ({ action, symbol: written, chance }, rank) => [
      actionLabel(action, written),
      [bar(chance, action), figure(`choice-${rank}`, probability(Math.log(chance)))]
    ];
    const state = this.lattice.stateName(
      this.lattice.at(i, j, Math.min(q, this.lattice.slots - 1))
    );
    return [
      paragraph(
        `Action ${step + 1}, in state ${state}, reading `,
        symbol(this.lattice.source[i]),
        ":"
      ),
      table(["", "policy"], top.map(line))
    ];
  }
  panel(step, hover) {
    if (!this.decode) {
      return [
        html("h4", null, "No model to decode with"),
        paragraph(
          "Decode shows the steps that a trained model takes when it is not told the target. Pass one: explore(model, source)."
        )
      ];
    }
    const shown = hover && this.#stepAt(hover) >= 0 ? this.#stepAt(hover) : step;
    const logProb = sumOf(this.steps.map(({ chance }) => Math.log(chance)));
    return [
      html("h4", null, "Without the target: the top action each time"),
      this.isElsewhere && html(
        "p",
        { class: "ha-note" },
        "This way the model writes ",
        symbol(this.decode.text),
        ", which is not the target. The lattice here is that word\u2019s."
      ),
      tape(this.lattice, this.steps.slice(0, step)),
      this.steps[shown] ? this.#choice(this.steps[shown], shown) : [
        paragraph(
          "It wrote ",
          symbol(this.decode.text),
          " by a path of probability ",
          figure("product", probability(logProb)),
          "."
        ),
        paragraph(
          "All paths to that word together have ",
          html("b", null, probability(this.lattice.logProb)),
          "."
        )
      ],
      step === 0 && hint("Step on to follow it. An arc\u2019s width is its probability under the policy.")
    ];
  }
};

// stage_learn.js
function gradients(lattice, state, sharesRows) {
  const { i, j, q } = lattice.place(state);
  const columns = sharesRows ? range(lattice.columns) : [j];
  const occupancy = sumOf(columns.map((column) => lattice.occupancy(lattice.at(i, column, q))));
  const named = range(5).map((action) => {
    const namesSymbol = action === SUBSTITUTION || action === INSERTION;
    const alike = columns.filter(
      (column) => !namesSymbol || lattice.target[column] === lattice.target[j]
    );
    return {
      action,
      policy: Math.exp(lattice.logPolicy[5 * state + action]),
      posterior: sumOf(
        alike.map((column) => lattice.posterior[5 * lattice.at(i, column, q) + action])
      )
    };
  });
  const rest = (key, whole) => Math.max(0, whole - sumOf(named.map((row) => row[key])));
  const others = {
    action: null,
    policy: rest("policy", 1),
    posterior: rest("posterior", occupancy)
  };
  const rows = [...named.filter(({ policy }) => policy > 0), others];
  return {
    occupancy,
    rows: rows.map((row) => ({ ...row, gradient: row.posterior - occupancy * row.policy }))
  };
}
function signedBar(value, action) {
  const width = 50 * Math.min(1, Math.abs(value));
  const style = `width:${width}%;margin-left:${value < 0 ? 50 - width : 50}%`;
  return html("span", { class: `ha-bar ha-signed ha-a${action}` }, html("span", { style }));
}
var LearnStage = class {
  start = 0;
  explainsCell = true;
  interval = 900;
  constructor({ trace, free, go }) {
    Object.assign(this, { trace, free, go });
    this.lattices = [...(trace.snapshots ?? []).map(({ lattice }) => new Lattice(lattice)), free];
    this.length = this.lattices.length;
    const steps = topPaths(free, 1).flat().map((arc) => free.arcPlace(arc));
    const edits = ({ i: i2, action }) => action !== COPY_SHIFT && !(action === DELETE && i2 === 0);
    const { i, j, q } = steps.find(edits) ?? free.place(0);
    this.usual = { i, j, q };
  }
  latticeAt(step) {
    return this.lattices[step];
  }
  scene(step, selection) {
    return { ...posteriorScene(this.lattices[step]), cursor: selection ? null : this.usual };
  }
  #curve(step) {
    const values = this.lattices.map(({ logProb }) => logProb);
    const lowest = Math.min(-1, ...values.filter(Number.isFinite));
    const x = (index) => 44 + 280 * index / (this.length - 1);
    const y = (value) => 8 + 56 * Math.min(1, value / lowest);
    const point = (value, index) => [
      svg("circle", {
        cx: x(index),
        cy: y(value),
        r: index === step ? 5.5 : 3.5,
        class: index === step ? "ha-chosen" : null,
        onclick: () => this.go(index)
      }),
      (this.length <= 10 || index === step) && svg(
        "text",
        { x: x(index), y: 80, class: "ha-index" },
        this.trace.snapshots[index]?.step ?? "kept"
      )
    ];
    return svg(
      "svg",
      {
        class: "ha-curve",
        viewBox: "0 0 344 88",
        role: "img",
        "aria-label": "log P by training step"
      },
      [0, lowest].map((value) => [
        svg("path", { class: "ha-mesh", d: `M36 ${y(value)}H332` }),
        svg("text", { x: 16, y: y(value), class: "ha-index" }, value.toFixed(0).replace("-", "\u2212"))
      ]),
      svg("text", { x: 16, y: 36, class: "ha-index" }, "log P"),
      svg("text", { x: 16, y: 80, class: "ha-index" }, "step"),
      svg("polyline", {
        points: values.map((value, index) => `${x(index)},${y(value)}`).join(" ")
      }),
      values.map(point)
    );
  }
  #heading(step) {
    if (!this.trace.snapshots) {
      return this.trace.isSaved ? hint("This copy has room for the snapshots of the saved pair only.") : html("h4", null, "Asking the kernel for the snapshots\u2026");
    }
    if (this.length === 1) {
      const why = this.trace.decode ? "This model kept no snapshots. Train it with the setting snapshots=8 to watch it learn this word." : "Hand-set probabilities have no training history.";
      return [
        html("h4", null, "No snapshots to step through"),
        paragraph(why, " Below is what training would change next.")
      ];
    }
    const snapshot = this.trace.snapshots[step];
    const when = snapshot ? `After ${snapshot.step.toLocaleString("en")} training steps` : "The model that was kept";
    return [
      html("h4", null, `${when}: P = `, figure("learnt", probability(this.lattices[step].logProb))),
      this.#curve(step)
    ];
  }
  panel(step, hover, selection) {
    const lattice = this.lattices[step];
    const place = [hover, selection, this.usual].find((each) => each && each.i < lattice.rows);
    const state = this.free.stateOf(place);
    const { i, j, q } = lattice.place(state);
    const { occupancy, rows } = gradients(lattice, state, this.trace.sharesRows);
    const line = ({ action, policy, posterior, gradient }) => {
      const name = action ?? "others";
      const written = action === SUBSTITUTION || action === INSERTION ? lattice.target[j] : null;
      const signed = `${gradient < -5e-4 ? "\u2212" : "+"}${Math.abs(gradient).toFixed(3)}`;
      return [
        action === null ? "other symbols" : actionLabel(action, written),
        figure(`policy-${name}`, policy.toFixed(3)),
        figure(`posterior-${name}`, posterior.toFixed(3)),
        [signedBar(gradient, name), figure(`gradient-${name}`, signed)]
      ];
    };
    const where = this.trace.sharesRows ? `Row i = ${i}, slot ${q}, over all j` : `State ${lattice.stateName(state)}`;
    return [
      this.#heading(step),
      html("h4", null, `${where}, reading `, symbol(lattice.source[i])),
      table(["", "policy", "posterior", "gradient"], rows.map(line)),
      hint(
        `The gradient of log P on a logit is posterior \u2212 occupancy \xD7 policy; the occupancy here is ${occupancy.toFixed(3)}. Training raises what is positive. Click any dot to follow it.`
      )
    ];
  }
};

// stage_posterior.js
var MOST_LISTED_ARCS = 6;
var PosteriorStage = class {
  start = 0;
  constructor({ lattice }) {
    this.lattice = lattice;
    this.length = lattice.reachable ? lattice.rows + 1 : 1;
  }
  scene(step) {
    const scene = posteriorScene(this.lattice);
    if (step === 0) return scene;
    const arcs = scene.arcs.map((arc) => arc.i === step - 1 ? arc : { ...arc, look: "faint" });
    const [{ i, j } = { i: step - 1, j: 0 }] = this.#row(step - 1);
    return { ...scene, arcs, cursor: { i, j } };
  }
  #row(row) {
    return posteriorArcs(this.lattice).filter(({ i }) => i === row).sort((a, b) => b.mass - a.mass);
  }
  #formula(place) {
    const { lattice } = this;
    const state = lattice.stateOf(place);
    const arc = 5 * state + place.action;
    const next = lattice.after(arc);
    const isRuledOut = lattice.arcs[arc] < lattice.logPolicy[arc];
    const factor = (name, value) => html("span", { class: "ha-factor" }, html("small", null, name), value);
    return [
      html(
        "h4",
        null,
        "The posterior of ",
        actionLabel(place.action, lattice.target[place.j]),
        ` at ${lattice.stateName(state)}`
      ),
      html(
        "div",
        { class: "ha-formula" },
        html(
          "span",
          { class: "ha-fraction" },
          html(
            "span",
            null,
            factor(`\u03B1${lattice.stateName(state)}`, probability(lattice.forward()[state])),
            " \xD7 ",
            factor(
              isRuledOut ? "ruled out" : "policy",
              tinted(place.action, probability(lattice.arcs[arc]))
            ),
            " \xD7 ",
            factor(`\u03B2${lattice.stateName(next)}`, probability(lattice.backward()[next]))
          ),
          html(
            "span",
            null,
            probability(lattice.logProb),
            html("small", null, "P(target | source)")
          )
        ),
        html("span", null, "= ", figure("arc", percent(lattice.posterior[arc])))
      )
    ];
  }
  panel(step, hover, selection) {
    const { lattice } = this;
    const focus = hover ?? selection;
    if (!lattice.reachable) return [];
    const isArc = focus?.action != null && (focus.action === 0 || focus.j < lattice.columns - 1);
    if (isArc && (hover || step === 0)) return this.#formula(focus);
    if (step === 0) {
      return [
        html("h4", null, "Every explanation at once"),
        paragraph(
          "Each path from top left to bottom right rewrites the source as the target. An arc\u2019s width is its ",
          html("i", null, "posterior"),
          ": the share of the probability that passes through it."
        ),
        hint(
          `Arcs under ${percent(FAINTEST_ARC)} are left out. Point at an arc to see its sum, or step down the source.`
        )
      ];
    }
    const line = ({ j, action, mass }) => [
      actionLabel(action, lattice.target[j]),
      j,
      [bar(mass, action), html("span", null, percent(mass))]
    ];
    return [
      html("h4", null, `What happens at i = ${step - 1}, `, symbol(lattice.source[step - 1])),
      table(
        ["", "j", "posterior"],
        this.#row(step - 1).slice(0, MOST_LISTED_ARCS).map(line)
      ),
      hint("Every path leaves this row once, so the arcs that go down add up to 100%.")
    ];
  }
};

// stage_recurrence.js
var MOST_TRAILED_STATES = 700;
var MOST_TERMS = 7;
var RecurrenceStage = class {
  hasMax = true;
  start = 0;
  constructor({ lattice, best, go }, isForward) {
    Object.assign(this, { lattice, best, go, isForward });
    this.letter = isForward ? "\u03B1" : "\u03B2";
    this.values = isForward ? lattice.forward(best) : lattice.backward(best);
    const arriving = lattice.forward();
    const matters = (state) => this.values[state] > -Infinity && (state % lattice.slots === 0 || arriving[state] > -Infinity);
    this.order = [0, ...range(lattice.states).slice(1).filter(matters), lattice.end];
    if (!isForward) this.order.reverse();
    this.length = this.order.length;
    this.stepOf = new Map(this.order.map((state, step) => [state, step]));
  }
  /** The arcs in a state's sum, each with the state at its other end; the largest first. */
  #terms(state) {
    const { lattice, values } = this;
    return (this.isForward ? lattice.arcsInto(state) : lattice.arcsFrom(state)).map((arc) => {
      const other = this.isForward ? Math.floor(arc / 5) : lattice.after(arc);
      return { arc, other, term: lattice.arcs[arc] + values[other] };
    }).filter(({ term }) => term > -Infinity).sort((a, b) => b.term - a.term);
  }
  #arcs(state) {
    const byAction = /* @__PURE__ */ new Map();
    this.#terms(state).forEach(({ arc, term }, rank) => {
      const share = this.best ? +(rank === 0) : Math.exp(term - this.values[state]);
      const mass = share + (byAction.get(arc % 5)?.mass ?? 0);
      byAction.set(arc % 5, { ...this.lattice.arcPlace(arc), mass });
    });
    return [...byAction.values()];
  }
  pick(place) {
    const step = this.stepOf.get(this.#stateAt(place));
    if (step !== void 0) this.go(step);
    return false;
  }
  #stateAt(place) {
    const { lattice } = this;
    if (place.i === lattice.rows) return lattice.end;
    const state = lattice.stateOf(place);
    return this.isForward && place.action != null ? lattice.after(5 * state + place.action) : state;
  }
  scene(step) {
    const { lattice, values, order } = this;
    const filled2 = new Float64Array((lattice.rows + 1) * lattice.columns).fill(NaN);
    for (let done = 0; done <= step; done++) {
      const cell = Math.floor(order[done] / lattice.slots);
      if (!(filled2[cell] > values[order[done]])) filled2[cell] = values[order[done]];
    }
    const at = (i, j) => filled2[i * lattice.columns + j];
    const trail = (this.length > MOST_TRAILED_STATES ? [] : order.slice(0, step)).flatMap((state) => this.#arcs(state)).filter(({ mass }) => mass > 0.1).map((arc) => ({ ...arc, mass: arc.mass / 4, look: "faint" }));
    const current = this.#arcs(order[step]).map((arc) => ({
      ...arc,
      look: arc.mass ? null : "option"
    }));
    const traceBack = this.best && step === this.length - 1 ? topPaths(lattice, 1).flat() : [];
    return {
      arcs: [
        ...trail,
        ...current,
        ...traceBack.map((arc) => ({ ...lattice.arcPlace(arc), mass: 1 }))
      ],
      // A root, because most cells hold tiny probabilities that would all look blank.
      shade: (i, j) => Number.isNaN(at(i, j)) ? 0 : 0.08 + 0.92 * Math.exp(at(i, j) / 6),
      value: (i, j) => !Number.isNaN(at(i, j)) && probability(at(i, j), at(i, j) > Math.log(0.01) ? 2 : 1),
      cursor: lattice.place(order[step])
    };
  }
  #name(state) {
    return this.letter + this.lattice.stateName(state);
  }
  #working(state) {
    const { lattice, values, letter } = this;
    const terms = this.#terms(state);
    if (state === this.order[0])
      return paragraph(this.isForward ? "Every path starts here." : "Nothing is left to do here.");
    if (!terms.length)
      return paragraph(this.isForward ? "No path arrives here." : "No path finishes from here.");
    const row = ({ arc, other, term }, rank) => {
      const { j, action } = lattice.arcPlace(arc);
      return {
        attributes: { class: this.best && rank ? "ha-beaten" : null, "data-term": Math.exp(term) },
        cells: [
          [
            actionLabel(action, lattice.target[j]),
            html("small", null, `${this.isForward ? "from" : "to"} ${lattice.stateName(other)}`)
          ],
          probability(values[other]),
          ["\xD7 ", tinted(action, probability(lattice.arcs[arc]))],
          `= ${probability(term)}`
        ]
      };
    };
    const rest = terms.length - MOST_TERMS;
    const rows = [
      ...terms.slice(0, MOST_TERMS).map(row),
      ...rest > 0 ? [[`and ${rest} smaller`, "", "", ""]] : [],
      {
        attributes: { class: "ha-total" },
        cells: [this.best ? "largest" : "sum", "", "", probability(values[state])]
      }
    ];
    return table(
      ["", `${letter}(${this.isForward ? "previous" : "next"})`, "policy", "term"],
      rows
    );
  }
  panel(step, hover) {
    const state = hover ? this.#stateAt(hover) : this.order[step];
    const [who, operator] = this.best ? ["the best single path", "max"] : ["all paths", "\u03A3"];
    const meaning = this.isForward ? "arriving here" : "finishing the target from here";
    const whole = this.best ? "the probability of the best path (Viterbi)" : "P(target | source)";
    return [
      html(
        "h4",
        null,
        `${this.letter}(here) = ${operator} ${this.letter}(${this.isForward ? "previous" : "next"}) \xD7 policy`
      ),
      html(
        "p",
        { class: "ha-equation" },
        figure("state", this.#name(state)),
        " = ",
        figure("value", probability(this.values[state]))
      ),
      paragraph(
        `The probability of ${meaning}, by ${who}.`,
        state === this.order.at(-1) && html("b", null, ` This last cell holds ${whole}.`)
      ),
      this.#working(state),
      step === 0 && !hover && hint(
        "Step on to fill the table, or point at any dot to see its sum. An arc\u2019s width is its share of that sum."
      )
    ];
  }
};
var forwardStage = (context) => new RecurrenceStage(context, true);
var backwardStage = (context) => new RecurrenceStage(context, false);

// summary.js
var LONGEST_WHOLE = 24;
var LONGEST_HEADLINE = 70;
function telling(texts) {
  const words = texts.map((text) => [...text]);
  if (words.length < 2 || words.every((word) => word.length <= LONGEST_WHOLE)) return texts;
  const parting = words[0].findIndex((letter, at) => words.some((word) => word[at] !== letter));
  const cut = (parting < 0 ? words[0].length : parting) - 6;
  return cut > 1 ? words.map((word) => `\u2026${word.slice(cut).join("")}`) : texts;
}
function hypothesis({ text, logProb, certified, truncated, isShown }, label, choose) {
  const remarks = [
    text === label ? "" : `${text}.`,
    certified ? "Certified: no string left out by the search can beat it." : "Not certified: the search may have missed a better string.",
    truncated ? "Cut at the length limit." : ""
  ];
  return button(
    [
      symbol(label || "(empty)"),
      truncated && "\u2026",
      html("small", null, probability(logProb), certified && " \u2713"),
      bar(Math.exp(logProb ?? -Infinity))
    ],
    choose,
    { "aria-pressed": isShown, title: remarks.join(" ").trim() }
  );
}
function summary(trace, free, choose) {
  const tags = trace.tags.map((tag) => html("bdi", { class: "ha-tag" }, tag));
  const labels = telling(trace.nbest.map(({ text }) => text));
  const isLong = trace.source.length + trace.target.length > LONGEST_HEADLINE;
  return [
    html(
      "div",
      { class: "ha-headline" },
      html(
        "h3",
        { class: isLong ? "ha-long" : null },
        symbol(trace.source),
        html("span", { class: "ha-becomes" }, " \u2192 "),
        symbol(trace.target)
      ),
      html(
        "span",
        null,
        tags,
        trace.isPrediction && html("span", { class: "ha-hint" }, " the model\u2019s prediction")
      ),
      html(
        "span",
        { class: "ha-figures" },
        html(
          "span",
          null,
          "P(target | source) = ",
          figure("probability", probability(free.logProb))
        ),
        html("span", null, figure("paths", counted(free.pathCount, "path"))),
        html("span", null, "entropy ", figure("entropy", free.entropy.toFixed(2)), " nats")
      )
    ),
    trace.nbest.length > 0 && html(
      "div",
      { class: "ha-nbest" },
      html("span", { class: "ha-hint" }, "n-best"),
      trace.nbest.map((each, rank) => hypothesis(each, labels[rank], () => choose(rank)))
    ),
    trace.notes.map((note) => html("p", { class: "ha-note" }, note)),
    !free.reachable && html(
      "p",
      { class: "ha-note" },
      "No path reaches this target. It may need a symbol that can be neither copied nor written, or more slots than the model has. Forward shows how far the paths get."
    )
  ];
}
function constraintBar(lattice, free, constrain, clear) {
  if (!lattice.constraints.length) return null;
  const chip = (constraint) => {
    const { kind, i, j, action } = constraint;
    const label = [
      kind === "pin" ? "pinned " : "banned ",
      actionLabel(action, lattice.target[j]),
      ` at (${i}, ${j}) \xD7`
    ];
    return button(label, () => constrain(constraint), { title: "Lift this" });
  };
  const share = lattice.reachable ? Math.exp(lattice.logProb - free.logProb) : 0;
  return html(
    "div",
    { class: "ha-constraints", role: "status" },
    html(
      "span",
      null,
      bar(share),
      figure("remaining-share", percent(share)),
      " of the probability remains: P = ",
      figure("remaining", probability(lattice.logProb)),
      !lattice.reachable && ". No path obeys all of these."
    ),
    lattice.constraints.map(chip),
    button("Lift all", clear)
  );
}

// transport.js
var ICONS = {
  back: "M11 3L5 8L11 13Z M3 3h1.6v10H3Z",
  next: "M5 3L11 8L5 13Z M11.4 3H13v10h-1.6Z",
  play: "M4 2L14 8L4 14Z",
  pause: "M4 3h3v10H4Z M9 3h3v10H9Z"
};
var icon = (name) => svg("svg", { viewBox: "0 0 16 16", width: 14, height: 14 }, svg("path", { d: ICONS[name] }));
var Transport = class {
  #timer = null;
  /** `go(step)` is asked for every move, and answers with `show`. */
  constructor(go) {
    this.go = go;
    this.back = button(icon("back"), () => this.move(-1), {
      "aria-label": "Back",
      title: "Back (\u2190)"
    });
    this.next = button(icon("next"), () => this.move(1), {
      "aria-label": "Next",
      title: "Next (\u2192)"
    });
    this.play = button(icon("play"), () => this.toggle(), {
      "aria-label": "Play",
      title: "Play (space)",
      class: "ha-play"
    });
    const oninput = () => this.move(Number(this.slider.value) - this.step);
    this.slider = html("input", { type: "range", min: 0, "aria-label": "Step", oninput });
    this.counter = html("span", { class: "ha-counter" });
    this.element = html(
      "div",
      { class: "ha-transport" },
      this.back,
      this.play,
      this.next,
      this.slider,
      this.counter
    );
  }
  show(step, length, interval) {
    Object.assign(this, { step, last: length - 1 });
    this.interval = interval ?? Math.max(40, Math.min(650, 3e4 / length));
    this.slider.max = this.last;
    this.slider.value = step;
    this.counter.textContent = `${step} / ${this.last}`;
    this.back.setAttribute("aria-disabled", step === 0);
    this.next.setAttribute("aria-disabled", step === this.last);
    this.play.disabled = this.slider.disabled = length === 1;
  }
  move(stride) {
    this.pause();
    this.go(this.step + stride);
  }
  toggle() {
    if (this.#timer !== null) return this.pause();
    if (this.last === 0) return;
    this.#label("Pause");
    const advance = (step) => {
      this.go(step);
      this.#timer = setTimeout(() => advance(this.step + 1), this.interval);
      if (this.step === this.last) this.pause();
    };
    advance(this.step === this.last ? 0 : this.step + 1);
  }
  pause() {
    if (this.#timer === null) return;
    clearTimeout(this.#timer);
    this.#timer = null;
    this.#label("Play");
  }
  #label(name) {
    fill(this.play, icon(name.toLowerCase())).setAttribute("aria-label", name);
  }
  /** Whether the key was one of the transport's. */
  press(key) {
    const strides = {
      ArrowLeft: -1,
      ArrowUp: -1,
      ArrowRight: 1,
      ArrowDown: 1,
      Home: -this.step,
      End: this.last
    };
    if (key === " ") this.toggle();
    else if (key in strides) this.move(strides[key]);
    return key === " " || key in strides;
  }
};

// explorer.js
var STAGES = {
  Paths: (context) => new PathsStage(context),
  Forward: forwardStage,
  Backward: backwardStage,
  Posterior: (context) => new PosteriorStage(context),
  Decode: (context) => new DecodeStage(context),
  Learn: (context) => new LearnStage(context)
};
var SMALLEST_READABLE_PITCH = 24;
var CELL_MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
var Explorer = class {
  best = false;
  // max in place of the sum
  hover = null;
  zoomedPitch = null;
  constructor(model) {
    this.model = model;
    const pointing = {
      onHover: (place) => this.#point(place),
      onPick: (place) => this.#pick(place)
    };
    this.view = new LatticeView(pointing);
    this.heatmaps = new Heatmaps(pointing);
    this.transport = new Transport((step) => this.#go(step));
    this.parts = Object.fromEntries(
      ["summary", "tabs", "switch", "panel", "inspector", "limits"].map((name) => [
        name,
        html("div", { class: `ha-${name}` })
      ])
    );
    const { parts } = this;
    const zoom = (label, name, factor) => button(label, () => this.#zoom(factor), { "aria-label": name, title: name });
    const zooms = html(
      "div",
      { class: "ha-zoom" },
      zoom("\u2212", "Zoom out", 1 / 1.3),
      zoom("+", "Zoom in", 1.3),
      zoom("fit", "Fit the whole lattice")
    );
    this.body = [
      parts.summary,
      html("div", { class: "ha-toolbar" }, parts.tabs, parts.switch, this.transport.element),
      html(
        "div",
        { class: "ha-main" },
        html(
          "div",
          { class: "ha-frame" },
          this.view.element,
          html("div", { class: "ha-foot" }, legend(), zooms)
        ),
        html("div", { class: "ha-side" }, parts.panel, parts.inspector)
      ),
      parts.limits,
      this.heatmaps.element
    ];
    this.element = keyboardRoot("ha-explorer", "Lattice explorer", (event) => this.#press(event));
  }
  #set(name, value) {
    this.model.set(name, value);
    this.model.save_changes();
  }
  /** Catch up with `model`, redoing only what its changes call for. */
  update() {
    const [trace, constraints, stageName] = ["trace", "constraints", "stage"].map(
      (name) => this.model.get(name)
    );
    const isNewTrace = trace !== this.trace;
    const isNewSum = isNewTrace || JSON.stringify(constraints) !== JSON.stringify(this.lattice?.constraints);
    const isNewPair = trace.source !== this.trace?.source || trace.target !== this.trace?.target;
    const isNewStage = isNewPair || stageName !== this.stageName;
    Object.assign(this, { trace, stageName });
    if (trace.error) {
      this.transport.pause();
      this.stage = null;
      return fill(this.element, html("p", { class: "ha-error", role: "alert" }, trace.error));
    }
    if (isNewTrace) {
      this.free = new Lattice(trace.lattice);
      if (isNewPair) this.zoomedPitch = null;
      fill(
        this.parts.summary,
        summary(trace, this.free, (rank) => this.model.send({ choose: rank }))
      );
      if (!this.stage) fill(this.element, this.body);
    }
    if (isNewSum) {
      this.lattice = constraints.length ? new Lattice(trace.lattice, constraints) : this.free;
      const constrain = (constraint) => this.#constrain(constraint);
      fill(
        this.parts.limits,
        constraintBar(this.lattice, this.free, constrain, () => this.#set("constraints", []))
      );
    }
    if (isNewSum || isNewStage)
      this.#openStage(isNewStage || stageName === "Paths" ? null : this.step);
    else this.draw();
  }
  #openStage(step) {
    const { trace, free, lattice, best, stageName } = this;
    this.transport.pause();
    this.hover = this.selectionElsewhere = null;
    this.stage = STAGES[stageName]({
      trace,
      free,
      lattice,
      best,
      go: (to) => this.transport.move(to - this.step)
    });
    const tab = (name) => button(name, () => this.#set("stage", name), {
      role: "tab",
      "aria-selected": name === stageName
    });
    fill(this.parts.tabs, Object.keys(STAGES).map(tab)).setAttribute("role", "tablist");
    const choice = (label, value, title) => {
      const choose = () => {
        this.best = value;
        this.#openStage(this.step);
      };
      return button(label, choose, { "aria-pressed": best === value, title });
    };
    fill(
      this.parts.switch,
      this.stage.hasMax && [
        choice("sum", false, "Add up all paths"),
        choice("max", true, "Keep the best path: Viterbi")
      ]
    );
    this.#go(step ?? this.stage.start);
  }
  get #shown() {
    return this.stage.latticeAt?.(this.step) ?? this.stage.lattice;
  }
  /** Python's selection is a cell of the target's lattice, so one in any other stays here. */
  get #selection() {
    return this.stage.isElsewhere ? this.selectionElsewhere : this.model.get("selection");
  }
  #select(place) {
    if (!this.stage.isElsewhere) return this.#set("selection", place);
    this.selectionElsewhere = place;
    this.draw();
  }
  #go(step) {
    this.step = clamp(step, 0, this.stage.length - 1);
    this.hover = null;
    this.draw();
    if (this.view.scene.cursor) this.view.reveal(this.view.scene.cursor);
  }
  #fit(least) {
    const { offsetWidth, offsetHeight } = this.view.element;
    return fittingPitch([this.#shown], offsetWidth || 560, offsetHeight || 500, least);
  }
  /** Without a factor, to where the whole lattice is in sight. */
  #zoom(factor) {
    const { dx, dy } = this.view.grid;
    const wider = factor && clamp(factor * dx, 2, 120);
    this.zoomedPitch = factor ? { dx: wider, dy: dy * wider / dx } : this.#fit();
    this.draw();
    this.view.reveal(this.#selection ?? this.view.scene.cursor ?? { i: 0, j: 0 });
  }
  draw() {
    if (!this.stage) return;
    const pitch = this.zoomedPitch ?? this.#fit(SMALLEST_READABLE_PITCH);
    const width = this.element.clientWidth || 900;
    this.view.draw(
      this.#shown,
      this.stage.scene(this.step, this.#selection),
      pitch,
      this.#selection
    );
    this.heatmaps.draw(this.#shown, width);
    this.transport.show(this.step, this.stage.length, this.stage.interval);
    this.#drawFocus();
  }
  #drawFocus() {
    const { hover, stage } = this;
    const selection = this.#selection;
    const place = hover ?? selection ?? this.view.scene.cursor;
    this.view.mark(hover, selection);
    this.heatmaps.mark(place);
    fill(this.parts.panel, stage.panel(this.step, hover, selection));
    const handlers = {
      select: (chosen) => this.#select(chosen),
      constrain: (constraint) => this.#constrain(constraint)
    };
    fill(this.parts.inspector, !stage.explainsCell && inspector(this.#shown, place, handlers));
  }
  #point(place) {
    if (JSON.stringify(place) === JSON.stringify(this.hover)) return;
    this.hover = place;
    this.#drawFocus();
  }
  #pick(place) {
    if (place && this.stage.pick?.(place, this.step)) return;
    const isAgain = JSON.stringify(place) === JSON.stringify(this.#selection);
    this.#select(!place || isAgain || place.i >= this.#shown.rows ? null : place);
    if (place) this.view.reveal(place, 0);
  }
  /** Set a constraint, in place of any other on that arc; or lift it if it is set. */
  #constrain(constraint) {
    const { constraints } = this.lattice;
    const others = constraints.filter((other) => arcKey(other) !== arcKey(constraint));
    const isSet = constraints.some(
      (other) => !others.includes(other) && other.kind === constraint.kind
    );
    this.#set("constraints", isSet ? others : [...others, constraint]);
  }
  #press({ key, shiftKey }) {
    if (!this.stage) return false;
    const { i, j, action } = this.#selection ?? this.view.scene.cursor ?? { i: 0, j: 0 };
    const { rows, columns } = this.#shown;
    if (shiftKey && key in CELL_MOVES) {
      const [down, across] = CELL_MOVES[key];
      this.hover = null;
      this.#select({ i: clamp(i + down, 0, rows - 1), j: clamp(j + across, 0, columns - 1) });
      this.view.reveal(this.#selection);
    } else if (key === "Escape" && this.#selection) this.#select(null);
    else if ((key === "p" || key === "b") && action != null && !this.stage.explainsCell) {
      this.#constrain({ kind: key === "p" ? "pin" : "ban", i, j, action });
    } else return this.transport.press(key);
    return true;
  }
};
function render({ model, el }) {
  const explorer = new Explorer(model);
  el.append(explorer.element);
  const update = () => explorer.update();
  for (const name of ["trace", "constraints", "stage", "selection"])
    model.on(`change:${name}`, update);
  update();
  let width = explorer.element.clientWidth;
  const resizes = new ResizeObserver(() => {
    if (width !== explorer.element.clientWidth) requestAnimationFrame(() => explorer.draw());
    width = explorer.element.clientWidth;
  });
  resizes.observe(explorer.element);
  return () => {
    resizes.disconnect();
    explorer.transport.pause();
  };
}
var explorer_default = { render };

// saved_page.js
var SavedModel = class {
  listeners = [];
  constructor(state, onMessage) {
    Object.assign(this, { state, send: onMessage });
  }
  get(name) {
    return this.state[name];
  }
  set(name, value) {
    this.change({ [name]: value });
  }
  change(values) {
    Object.assign(this.state, values);
    for (const [event, listener] of this.listeners) {
      if (event.replace("change:", "") in values) listener();
    }
  }
  on(event, listener) {
    this.listeners.push([event, listener]);
  }
  save_changes() {
  }
};
function drawSaved(view, modelOf, render2) {
  for (const data of document.querySelectorAll(`script[data-view="${view}"]`)) {
    const el = data.parentElement;
    el.replaceChildren();
    render2({ model: modelOf(JSON.parse(data.textContent), el), el });
    if (el.matches(".ha-page")) el.lastChild.focus({ preventScroll: true });
  }
}

// saved_sliders.js
function policySliders({ chances, allowed }, show) {
  const logPolicy = unpack(allowed.logPolicy);
  const label = () => chances.forEach((chance, action) => {
    inputs[action].value = chance;
    outputs[action].textContent = chance.toFixed(2);
  });
  const move = (moved, chance) => {
    const others = sumOf(chances) - chances[moved];
    const shrink = others > 1 - chance ? (1 - chance) / others : 1;
    chances = chances.map((before, action) => action === moved ? chance : before * shrink);
    label();
    const values = Float64Array.from(
      logPolicy,
      (weight, arc) => weight > -Infinity ? Math.log(chances[arc % 5]) : weight
    );
    show({ ...allowed, logPolicy: { values } });
  };
  const inputs = ACTIONS.map(({ name }, action) => {
    const oninput = ({ target }) => move(action, Number(target.value));
    return html("input", { type: "range", max: 1, step: 0.01, "aria-label": name, oninput });
  });
  const outputs = ACTIONS.map(() => html("output"));
  label();
  const slider = ({ name }, action) => html("label", { class: `ha-a${action}` }, tinted(action, name), outputs[action], inputs[action]);
  return html("div", { class: "ha-sliders" }, ACTIONS.map(slider));
}

// saved_explorer.js
var NEEDS_KERNEL = "This is a saved copy. To type another word, run the notebook.";
function savedExplorer({ state, traces, shown, policy }, el) {
  const asked = () => traces[shown][1][0];
  const open = (rank) => {
    const trace = traces[shown][1][rank] ?? asked();
    const isSamePair = trace.target === model.get("trace").target;
    reset.hidden = trace === asked();
    model.change(isSamePair ? { trace } : { trace, selection: null, constraints: [] });
  };
  const model = new SavedModel({ ...state, trace: asked() }, ({ choose }) => open(choose + 1));
  const onchange = ({ target }) => {
    shown = target.selectedIndex;
    open(0);
  };
  const options = traces.map(
    ([name], index) => html("option", { selected: index === shown }, name)
  );
  const reset = button("Back to the saved pair", () => open(0), { hidden: true });
  const controls = [
    traces.length > 1 && html("label", null, "Model ", html("select", { onchange }, options)),
    policy && policySliders(policy, (lattice) => model.set("trace", { ...asked(), lattice })),
    asked().decode !== null && [reset, html("span", { class: "ha-hint" }, NEEDS_KERNEL)]
  ];
  if (controls.some(Boolean)) el.append(html("div", { class: "ha ha-saved" }, controls));
  return model;
}
drawSaved("explorer", savedExplorer, explorer_default.render);
