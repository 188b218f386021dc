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
function legend() {
  const entry = ({ arrow, name, letter }, action) => html("span", null, tinted(action, `${arrow} ${letter}`), ` ${name}`);
  return html("div", { class: "ha-legend" }, ACTIONS.map(entry));
}

// browser_table.js
var PAGE_ROWS = 10;
var collator = new Intl.Collator(void 0, { numeric: true });
var searchable = (text) => text.normalize("NFC").toLowerCase();
var verdictBadge = (verdict) => html("span", { class: `ha-verdict ha-${verdict.split(" ")[0]}` }, verdict);
var word = (key) => ({ key, cell: (row) => symbol(row[key]) });
var chance = (key) => ({ key, isNumber: true, cell: (row) => probability(row[key]) });
var COLUMNS = {
  row: { key: "row", isNumber: true, cell: (row) => row.row },
  source: word("source"),
  tags: { key: "tags", cell: (row) => html("small", null, row.tags.join(";")) },
  target: word("target"),
  prediction: word("prediction"),
  baseline: word("baseline"),
  change: { key: "change", cell: (row) => verdictBadge(row.change) },
  verdict: { key: "verdict", cell: (row) => verdictBadge(row.verdict) },
  "wanted / made": word("divergence"),
  "P(target)": chance("targetLogProb"),
  "P(prediction)": chance("predictionLogProb")
};
var FILTERS = {
  verdict: (row) => row.verdict === "correct" ? [row.verdict] : ["any error", row.verdict],
  tag: (row) => row.tags,
  edit: (row) => row.edits,
  change: ({ change }) => !change ? [] : change === "unchanged" ? [change] : ["any change", change]
};
var RowTable = class {
  page = 0;
  order = { key: "row", sign: 1 };
  opened = null;
  /** `onOpen(row)` hears of a click on a row; `onShow(rows)` of each new choice or order of rows. */
  constructor(rows, { onOpen, onShow }) {
    Object.assign(this, { rows, onOpen, onShow });
    this.texts = rows.map(
      (row) => searchable([row.source, row.target, row.prediction, row.baseline].join("\n"))
    );
    this.columns = Object.entries(COLUMNS).filter(
      ([, { key }]) => rows.some((row) => row[key] !== void 0 && row[key]?.length !== 0)
    );
    const oninput = () => this.refresh();
    this.search = html("input", {
      type: "search",
      placeholder: "Search the words",
      "aria-label": "Search",
      oninput
    });
    this.filters = Object.entries(FILTERS).flatMap(([name, valuesOf]) => {
      const counts = /* @__PURE__ */ new Map();
      for (const value of rows.flatMap((row) => [...new Set(valuesOf(row))]))
        counts.set(value, (counts.get(value) ?? 0) + 1);
      const options = [...counts].sort((a, b) => b[1] - a[1]).map(([value, count]) => html("option", { value }, `${value} (${count})`));
      const select = html(
        "select",
        { "aria-label": name, oninput },
        html("option", { value: "" }, "all"),
        options
      );
      const first = rows[0].change ? "any change" : "any error";
      if (counts.has(first)) select.value = first;
      return counts.size ? [{ name, valuesOf, select }] : [];
    });
    this.grid = html("div", { class: "ha-rows" });
    this.pager = html("div", { class: "ha-pager" });
    const controls = this.filters.map(({ name, select }) => html("label", null, name, select));
    this.element = html(
      "div",
      null,
      html("div", { class: "ha-filters" }, this.search, controls),
      this.grid,
      this.pager
    );
  }
  refresh() {
    const query = searchable(this.search.value.trim());
    const { key, sign } = this.order;
    const { isNumber } = Object.values(COLUMNS).find((column) => column.key === key);
    const compare = isNumber ? (a, b) => (a ?? -1e300) - (b ?? -1e300) : (a, b) => collator.compare(String(a), String(b));
    this.shown = this.rows.filter((row) => this.texts[row.row].includes(query)).filter(
      (row) => this.filters.every(
        ({ valuesOf, select }) => !select.value || valuesOf(row).includes(select.value)
      )
    ).sort((a, b) => sign * compare(a[key], b[key]));
    this.#turnTo(0);
    this.onShow(this.shown.map(({ row }) => row));
  }
  /** Mark a row as the open one, and turn to its page. */
  mark(opened) {
    this.opened = opened;
    const place = this.shown.findIndex(({ row }) => row === opened);
    this.#turnTo(place < 0 ? this.page : Math.floor(place / PAGE_ROWS));
  }
  openNeighbour(stride) {
    const place = this.shown.findIndex(({ row }) => row === this.opened);
    const next = this.shown[place < 0 ? this.page * PAGE_ROWS : place + stride];
    if (next) this.onOpen(next.row);
  }
  #heading([name, { key, isNumber }]) {
    const sign = this.order.key === key ? this.order.sign : 0;
    const sort = () => {
      this.order = { key, sign: sign === 1 ? -1 : 1 };
      this.refresh();
    };
    const attributes = {
      class: isNumber ? "ha-number" : null,
      "aria-sort": ["descending", "none", "ascending"][sign + 1]
    };
    return html("th", attributes, button(name, sort));
  }
  #turnTo(page) {
    const { shown, columns } = this;
    const last = Math.max(0, Math.ceil(shown.length / PAGE_ROWS) - 1);
    this.page = clamp(page, 0, last);
    const first = this.page * PAGE_ROWS;
    const onPage = shown.slice(first, first + PAGE_ROWS);
    const line = (row) => html(
      "tr",
      {
        "data-row": row.row,
        "aria-selected": row.row === this.opened,
        onclick: () => this.onOpen(row.row)
      },
      columns.map(
        ([, { isNumber, cell }]) => html("td", { class: isNumber ? "ha-number" : null }, cell(row))
      )
    );
    const heading = html(
      "thead",
      null,
      html(
        "tr",
        null,
        columns.map((column) => this.#heading(column))
      )
    );
    fill(
      this.grid,
      html("table", { class: "ha-table" }, heading, html("tbody", null, onPage.map(line)))
    );
    const turn = (label, name, stride, disabled) => button(label, () => this.#turnTo(this.page + stride), { "aria-label": name, disabled });
    fill(
      this.pager,
      html("span", { class: "ha-hint" }, "Click a row to open it; \u2191 and \u2193 open its neighbours."),
      html(
        "span",
        { role: "status" },
        shown.length ? `${first + 1}\u2013${first + onPage.length} of ${shown.length.toLocaleString("en")}` : "No row matches"
      ),
      turn("\u2039", "Previous page", -1, this.page === 0),
      turn("\u203A", "Next page", 1, this.page === last)
    );
  }
};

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

// browser_detail.js
var MEANINGS = {
  correct: "The prediction is a form that the data accepts.",
  "search error": "The model prefers the target, but decoding missed it. A wider beam can mend this.",
  "model error": "The model prefers its own prediction, so no better search would mend this.",
  unreachable: "No path writes the target: it needs a symbol that can be neither copied nor written, or more slots."
};
function precedents({ edit, pairs }) {
  const line = ({ source, tags, target }) => [
    symbol(source),
    html("small", null, tags),
    symbol(target)
  ];
  return html(
    "div",
    { class: "ha-precedents" },
    html("h4", null, "Training pairs with the same edit: ", symbol(edit)),
    pairs.length ? table(["source", "", "target"], pairs.map(line), 3) : hint("None was found among the pairs most like this one.")
  );
}
function pane(side, lattice, pitch) {
  let selection = side.selection;
  const close = html("div", { class: "ha-inspector" });
  const look = (hover) => {
    view.mark(hover, selection);
    fill(close, inspector(lattice, hover ?? selection, { select }));
  };
  const select = (place) => {
    selection = place && place.i < lattice.rows ? place : side.selection;
    view.draw(lattice, posteriorScene(lattice), pitch, selection);
    look(null);
  };
  const view = new LatticeView({ onHover: look, onPick: select });
  select(selection);
  if (selection) requestAnimationFrame(() => view.reveal(selection));
  const heading = html(
    "h4",
    null,
    `${side.name} `,
    symbol(side.text),
    html("span", null, "P = ", figure("probability", probability(lattice.logProb)))
  );
  return html(
    "div",
    { class: "ha-pane", "data-pane": side.name },
    heading,
    view.element,
    close,
    html("div", null, side.precedents && precedents(side.precedents))
  );
}
function rowDetail(detail, width, modelSwitch) {
  if (detail.error) return html("p", { class: "ha-error", role: "alert" }, detail.error);
  const lattices = detail.sides.map(({ lattice }) => new Lattice(lattice));
  const pitch = fittingPitch(lattices, (width - 60) / lattices.length, 440, 22);
  const [wanted, made] = detail.sides.map(({ edit }) => edit);
  return [
    html(
      "div",
      { class: "ha-headline" },
      html("h3", null, symbol(detail.source)),
      html(
        "span",
        null,
        detail.tags.map((tag) => html("bdi", { class: "ha-tag" }, tag))
      ),
      verdictBadge(detail.verdict),
      modelSwitch
    ),
    paragraph(
      MEANINGS[detail.verdict],
      wanted && made && [
        " The strings part at the selected arcs: the target needs ",
        symbol(wanted),
        " where the model has ",
        symbol(made),
        "."
      ]
    ),
    legend(),
    html(
      "div",
      { class: "ha-panes" },
      detail.sides.map((side, index) => pane(side, lattices[index], pitch))
    )
  ];
}

// browser.js
function tally(rows, key, values) {
  const count = (value) => rows.filter((row) => row[key] === value).length;
  return values.map(
    (value) => html("span", null, figure(value, count(value).toLocaleString("en")), " ", verdictBadge(value))
  );
}
function render({ model, el }) {
  const rows = model.get("_rows");
  const isComparison = "change" in rows[0];
  const set = (name, value) => {
    model.set(name, value);
    model.save_changes();
  };
  const open = (row, side = model.get("_opened")?.side ?? 0) => set("_opened", { row, side });
  const listing = new RowTable(rows, { onOpen: open, onShow: (shown) => set("_shown", shown) });
  const opened = html("section", { class: "ha-detail" });
  const root = keyboardRoot("ha-browser", "Error browser", ({ key }) => {
    const stride = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (stride) listing.openNeighbour(stride);
    return Boolean(stride);
  });
  const accuracy = rows.filter(({ verdict }) => verdict === "correct").length / rows.length;
  const heading = html(
    "div",
    { class: "ha-headline" },
    html("h3", null, `${percent(accuracy)} of ${rows.length.toLocaleString("en")} rows correct`),
    html(
      "span",
      { class: "ha-figures" },
      tally(rows, "verdict", ["search error", "model error", "unreachable"]),
      isComparison && tally(rows, "change", ["fixed", "broken", "unchanged"])
    )
  );
  el.append(fill(root, heading, listing.element, opened));
  const showDetail = () => {
    const detail = model.get("_detail");
    const choice = (name, side) => button(name, () => open(detail.row, side), { "aria-pressed": side === detail.side });
    const modelSwitch = detail && isComparison && html("span", { class: "ha-sides" }, ["model", "baseline"].map(choice));
    fill(opened, detail && rowDetail(detail, root.clientWidth || 900, modelSwitch));
  };
  const markRow = () => listing.mark(model.get("_opened")?.row ?? null);
  model.on("change:_detail", showDetail);
  model.on("change:_opened", markRow);
  listing.refresh();
  markRow();
  showDetail();
}
var browser_default = { render };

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

// saved_browser.js
function savedBrowser({ state, details }) {
  const model = new SavedModel(state);
  const missing = {
    error: "This file had no room for this row\u2019s lattices. Open it in the notebook."
  };
  model.on("change:_opened", () => {
    const opened = model.get("_opened");
    model.set("_detail", opened && { ...details[opened.side][opened.row] ?? missing, ...opened });
  });
  return model;
}
drawSaved("browser", savedBrowser, browser_default.render);
