// Built by "make bundle". Edit the modules in web/.

// dom.js
var MAX_TYPED = 1e5;
var EXPLORER_KEYS = /^([1-6abpq]|Arrow.*|Page.*|Home|End)$/;
function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") {
      element.addEventListener(
        name.slice("on".length),
        /** @type {EventListener} */
        value
      );
    } else if (typeof value === "boolean" && !name.startsWith("aria-")) {
      element.toggleAttribute(name, value);
    } else if (value != null) element.setAttribute(name, String(value));
  }
  return element;
}
var controlsIn = (element) => [...element.querySelectorAll("button:enabled, [tabindex='0']")].filter(
  (control) => control instanceof HTMLElement
);
function fill(element, ...children) {
  const focused = element.isConnected ? controlsIn(element).findIndex((control) => control === document.activeElement) : -1;
  const fragment = document.createDocumentFragment();
  const add2 = (child) => {
    if (Array.isArray(child)) child.forEach(add2);
    else if (typeof child === "number") fragment.append(String(child));
    else if (child) fragment.append(child);
  };
  add2(children);
  element.replaceChildren(fragment);
  if (focused >= 0) {
    const heir = controlsIn(element).slice(0, focused + 1).pop() ?? element.closest("[tabindex]");
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  }
  return element;
}
function html(tag, attributes, ...children) {
  return fill(withAttributes(document.createElement(tag), attributes), children);
}
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(withAttributes(element, attributes), children);
}
function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}
function table(heading2, rows, numbersFrom = 1) {
  const cells = (tag, row) => row.map((cell, n) => html(tag, { class: n >= numbersFrom ? "ha-number" : null }, cell));
  const line = (row) => Array.isArray(row) ? html("tr", null, cells("td", row)) : html("tr", row.attributes, cells("td", row.cells));
  return html(
    "table",
    { class: "ha-table" },
    html("thead", null, html("tr", null, cells("th", heading2))),
    html("tbody", null, rows.map(line))
  );
}
var paragraph = (...children) => html("p", null, children);
var hint = (...children) => html("p", { class: "ha-hint" }, children);
var range = (length) => Array.from({ length }, (_, index) => index);
var clamp = (value, low, high) => Math.max(low, Math.min(high, value));
var sumOf = (values) => [...values].reduce((total, value) => total + value, 0);
var largest = (items, weight) => items.reduce((most, item) => weight(item) > weight(most) ? item : most);
function required(value) {
  if (value == null) throw new Error("A hardattn view needs a value that has not been set.");
  return value;
}
function isForControl({ target, key, ctrlKey, metaKey, altKey, shiftKey }) {
  const control = (
    /** @type {Element} */
    target
  );
  const isPlain = !(ctrlKey || metaKey || altKey || shiftKey);
  if (control.matches("button, summary")) return isPlain && [" ", "Enter"].includes(key);
  if (!control.matches("select, input:not([type=range])") || key === "Escape") return false;
  return key === "Enter" ? isPlain : !((ctrlKey || metaKey) && key.toLowerCase() === "s");
}
function withOwnKeys(root, onKey = () => false) {
  root.addEventListener("keydown", (event) => {
    const target = (
      /** @type {HTMLElement} */
      event.target
    );
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (isForControl(event)) event.stopPropagation();
    else if (isShortcut) return;
    else if (!target.matches("select, input:not([type=range])") && onKey(event)) {
      event.preventDefault();
      event.stopPropagation();
    } else if (root.closest(".ha-answered") && EXPLORER_KEYS.test(event.key)) {
      event.stopPropagation();
    } else if (event.key === "Escape") {
      target.blur();
      root.closest(".jp-Cell")?.focus({ preventScroll: true });
    }
  });
  return root;
}
function keyboardRoot(className, label, onKey) {
  const attributes = { class: `ha ${className}`, tabindex: 0, role: "group", "aria-label": label };
  const root = withOwnKeys(html("div", attributes), onKey);
  root.addEventListener("click", (event) => {
    const target = (
      /** @type {Element} */
      event.target
    );
    const byMouse = event.detail > 0 && !target.closest("select, input");
    if (byMouse) root.focus({ preventScroll: true });
  });
  return root;
}

// address.js
var MILLISECONDS_BETWEEN_WRITES = 350;
var Address = class {
  #isDue = false;
  #isFollowing = false;
  /**
   * Put the button "Copy link" at the top of `el`, and follow the page's address from now on.
   * @param {HTMLElement} el
   * @param {number} place The view's place among those of the page, counted from 0.
   * @param {LinkedView} view
   */
  constructor(el, place, view) {
    this.el = el;
    this.place = place;
    this.view = view;
    this.saved = view.describe();
    this.written = this.#link();
    this.status = html("span", { role: "status" });
    const copy = button("Copy link", () => this.#copy());
    el.prepend(html("div", { class: "ha ha-link" }, this.status, copy));
    addEventListener("hashchange", () => this.#follow());
    this.#follow();
  }
  /** Return the link to the view as it is now. An empty part is there only if it was emptied. */
  #link() {
    const parts = new URLSearchParams(this.place ? { view: String(this.place) } : {});
    for (const [name, text] of Object.entries(this.view.describe()))
      if (text || this.saved[name]) parts.set(name, text);
    return new URL(`#${parts}`, location.href).href;
  }
  /** Bring the address up to date soon, without adding to the browser's history. */
  update() {
    if (this.#isDue) return;
    this.#isDue = true;
    setTimeout(() => {
      this.#isDue = false;
      if (this.#isFollowing || this.written === this.#link()) return;
      history.replaceState(null, "", this.written = this.#link());
      fill(this.status);
    }, MILLISECONDS_BETWEEN_WRITES);
  }
  /** Show what the address describes, and name the parts of it that cannot be shown. */
  async #follow() {
    const all = new URLSearchParams(location.hash.slice(1));
    const parts = Object.fromEntries([...all].filter(([name]) => Object.hasOwn(this.saved, name)));
    if (!Object.keys(parts).length || Number(all.get("view")) !== this.place) return;
    if (!this.el.closest(".ha-page")) this.el.scrollIntoView();
    this.#isFollowing = true;
    await this.view.follow(parts);
    this.#isFollowing = false;
    this.written = this.#link();
    const shown = this.view.describe();
    const lost = Object.keys(parts).filter((name) => parts[name] && parts[name] !== shown[name]);
    const note = `This page cannot show these parts of the link: ${lost.join(", ")}.`;
    fill(this.status, lost.length > 0 && html("span", { class: "ha-note" }, note));
  }
  async #copy() {
    const link = this.written = this.#link();
    history.replaceState(null, "", link);
    try {
      await navigator.clipboard.writeText(link);
      const isLocal = !location.protocol.startsWith("http");
      const advice = " It names a file here. Others need that file, and the part from the # on.";
      fill(this.status, "Copied.", isLocal && advice);
    } catch {
      const field = html("input", { value: link, readonly: true, "aria-label": "Link" });
      fill(this.status, "Copy this: ", field);
      field.select();
    }
  }
};

// labels.js
var ACTIONS = [
  { name: "Delete", letter: "D", arrow: "\u2193", down: 1, across: 0 },
  { name: "CopyShift", letter: "CS", arrow: "\u2198", down: 1, across: 1 },
  { name: "Substitution", letter: "S", arrow: "\u2198", down: 1, across: 1 },
  { name: "Copy", letter: "C", arrow: "\u2192", down: 0, across: 1 },
  { name: "Insertion", letter: "I", arrow: "\u2192", down: 0, across: 1 }
];
var [DELETE, COPY_SHIFT, SUBSTITUTION, COPY, INSERTION] = ACTIONS.keys();
var SMALLEST_DECIMAL = 9995e-7;
function probability(logProb, digits = 3) {
  if (logProb === -Infinity || logProb === null) return "0";
  if (logProb > Math.log(SMALLEST_DECIMAL))
    return String(Number(Math.exp(logProb).toPrecision(digits)));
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
var wholePercent = (chance) => `${Math.min(99, Math.round(100 * chance))}%`;
function countWithNoun(count, noun) {
  const number = count < 1e12 ? count.toLocaleString("en") : count.toExponential(1).replace("+", "");
  return `${Number.isFinite(count) ? number : "over 1e308"} ${noun}${count === 1 ? "" : "s"}`;
}
var visibleLength = (text) => Math.max(1, [...text.replace(/\p{M}/gu, "")].length);
var symbol = (text) => html("bdi", { class: "ha-symbol" }, text);
var RIGHT_TO_LEFT_RUN = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]+/gu;
var inOrder = (text) => text.replace(RIGHT_TO_LEFT_RUN, "\u2068$&\u2069");
var editLabel = (edit) => html("bdi", { class: "ha-symbol", dir: "ltr" }, inOrder(edit));
var inActionColour = (action, ...text) => html("span", { class: `ha-ink ha-a${action}` }, text);
var figure = (name, text, log) => html("b", { "data-figure": name, "data-log": log }, text);
var errorMessage = (message) => html("p", { class: "ha-error", role: "alert" }, inOrder(message));
function actionLabel(action, written) {
  return html(
    "span",
    { class: "ha-action" },
    inActionColour(action, `${ACTIONS[action].arrow} ${ACTIONS[action].name}`),
    action !== DELETE && written != null && [" ", symbol(written)]
  );
}
function legend() {
  const entries = ACTIONS.map(
    ({ arrow, name, letter }, action) => html("span", null, inActionColour(action, `${arrow} ${letter}`), ` ${name}`)
  );
  return html("div", { class: "ha-legend" }, entries);
}

// browser_table.js
var PAGE_ROWS = 10;
var collator = new Intl.Collator(void 0, { numeric: true });
var verdictBadge = (verdict) => html("span", { class: `ha-verdict ha-${verdict.split(" ")[0]}` }, verdict);
var textColumn = (key) => ({ key, cell: (row) => symbol(row[key] ?? "") });
var probabilityColumn = (key) => ({ key, isNumber: true, cell: (row) => probability(row[key]) });
var isBlank = (value) => value === void 0 || value === "" || Array.isArray(value) && !value.length;
var COLUMNS = {
  row: { key: "row", isNumber: true, cell: (row) => row.row },
  place: { key: "place", cell: (row) => row.place },
  source: textColumn("source"),
  tags: { key: "tags", cell: (row) => html("small", null, row.tags.join(";")) },
  target: textColumn("target"),
  prediction: textColumn("prediction"),
  baseline: textColumn("baseline_prediction"),
  change: { key: "change", cell: (row) => row.change && verdictBadge(row.change) },
  verdict: { key: "verdict", cell: (row) => verdictBadge(row.verdict) },
  "wanted / made": {
    key: "target_edit",
    cell: (row) => editLabel(row.target_edit && `${row.target_edit} / ${row.prediction_edit}`)
  },
  "P(target)": probabilityColumn("target_log_prob"),
  "P(prediction)": probabilityColumn("prediction_log_prob"),
  confidence: { key: "confidence", isNumber: true, cell: (row) => wholePercent(row.confidence) }
};
var isColumn = (name) => Object.hasOwn(COLUMNS, name);
var RowTable = class {
  page = 0;
  /** @type {Pick<Filters, "column" | "sign">} */
  order = { column: "row", sign: 1 };
  /** @type {number | null} */
  opened = null;
  /** @type {Row[]} */
  shown = [];
  /**
   * @param {Row[]} rows
   * @param {object} handlers
   * @param {(row: number) => void} handlers.onOpen Called when the user opens a row.
   * @param {(order: RowTable["order"]) => void} handlers.onSort Called when a heading is clicked.
   */
  constructor(rows, { onOpen, onSort }) {
    this.onOpen = onOpen;
    this.onSort = onSort;
    this.columns = Object.entries(COLUMNS).filter(
      ([, { key }]) => key === "row" ? !rows[0].place : rows.some((row) => !isBlank(row[key]))
    );
    this.grid = html("div", { class: "ha-rows" });
    this.pager = html("div", { class: "ha-pager" });
    this.element = html("div", null, this.grid, this.pager);
  }
  /**
   * Sort some rows, and show their first page.
   * @param {Row[]} rows
   * @param {RowTable["order"]} order
   */
  show(rows, order) {
    this.order = order;
    const { key, isNumber } = COLUMNS[order.column];
    const compare = isNumber ? (a, b) => Number(a ?? -1e300) - Number(b ?? -1e300) : (a, b) => collator.compare(String(a), String(b));
    this.shown = [...rows].sort((a, b) => order.sign * compare(a[key], b[key]));
    this.#turnTo(0);
  }
  /**
   * Mark a row as the open one, and turn to its page.
   * @param {number | null} opened
   */
  mark(opened) {
    this.opened = opened;
    const place = this.shown.findIndex(({ row }) => row === opened);
    this.#turnTo(place < 0 ? this.page : Math.floor(place / PAGE_ROWS));
  }
  /**
   * Open the row before or after the open one, or this page's first row if the open one is hidden.
   * @param {number} stride -1 for the row before, or 1 for the row after.
   */
  openNeighbour(stride) {
    const place = this.shown.findIndex(({ row }) => row === this.opened);
    const next = this.shown[place < 0 ? this.page * PAGE_ROWS : place + stride];
    if (next) this.onOpen(next.row);
  }
  /**
   * Create a column's heading, which sorts by that column when it is clicked.
   * @param {[name: string, column: Column]} entry
   */
  #heading([name, column]) {
    const sign = this.order.column === name ? this.order.sign : 0;
    const sort = () => this.onSort({ column: name, sign: sign === 1 ? -1 : 1 });
    const attributes = {
      class: column.isNumber ? "ha-number" : null,
      "aria-sort": ["descending", "none", "ascending"][sign + 1]
    };
    return html("th", attributes, button(name, sort));
  }
  /**
   * Draw one page of rows, and the buttons that turn the page.
   * @param {number} page
   */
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
    const heading2 = html(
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
      html("table", { class: "ha-table" }, heading2, html("tbody", null, onPage.map(line)))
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
var MARGIN = { top: 28, right: 62, bottom: 18, left: 22 };
var TWIN = {
  [COPY_SHIFT]: SUBSTITUTION,
  [SUBSTITUTION]: COPY_SHIFT,
  [COPY]: INSERTION,
  [INSERTION]: COPY
};
var arcKey = ({ i, j, action }) => `${i},${j},${action}`;
var Grid = class {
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
    const isCell = i >= 0 && i < rows && j >= 0 && j < columns || i === rows && j === columns - 1;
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
};
function towards([x0, y0], [x1, y1], distance) {
  const share = distance / Math.hypot(x1 - x0, y1 - y0);
  return [x0 + share * (x1 - x0), y0 + share * (y1 - y0)];
}

// lattice.js
var ARRAY_TYPES = { u1: Uint8Array, f4: Float32Array, f8: Float64Array };
var LEAST_POINTED_SHARE = 0.3;
function unpack(packed) {
  if ("values" in packed) return packed.values;
  const text = atob(packed.base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new ARRAY_TYPES[packed.type](bytes.buffer);
}
function logAdd(a, b) {
  const [high, low] = a > b ? [a, b] : [b, a];
  return low === -Infinity ? high : high + Math.log1p(Math.exp(low - high));
}
var arcOf = (state, action) => 5 * state + action;
var originOf = (arc) => Math.floor(arc / 5);
var actionOf = (arc) => arc % 5;
var Lattice = class _Lattice {
  /** @type {Map<string, unknown>} */
  #cache = /* @__PURE__ */ new Map();
  /**
   * @param {LatticeData} data
   * @param {Constraint[]} constraints
   */
  constructor(data, constraints = []) {
    this.data = data;
    this.source = ["SOS", ...data.source, "EOS"];
    this.target = data.target;
    this.axesKey = JSON.stringify([data.source, data.target]);
    this.rows = this.source.length;
    this.columns = this.target.length + 1;
    this.slots = data.slots;
    this.states = this.rows * this.columns * this.slots;
    this.end = this.at(this.rows, this.columns - 1, 0);
    this.logPolicy = unpack(data.logPolicy);
    this.open = unpack(data.open);
    this.arcs = new Float64Array(this.logPolicy.length).fill(-Infinity);
    for (let arc = 0; arc < this.arcs.length; arc++) {
      if (this.open[originOf(arc)] >> actionOf(arc) & 1) this.arcs[arc] = this.logPolicy[arc];
    }
    this.constraints = constraints;
    for (const constraint of constraints) this.#constrain(constraint);
  }
  /**
   * Return the source position k at which a cell's Insertion points, and its share of the
   * Insertion's probability. The result is null if the Insertion does not point anywhere.
   * @param {{ i: number, j: number }} cell
   */
  pointedAt({ i, j }) {
    const { pointer } = this.data;
    if (!pointer || i >= this.rows) return null;
    const [k, share] = this.remember(
      "pointer",
      () => [pointer.places, pointer.shares].map(unpack)
    ).map((values) => values[i * this.columns + j]);
    return share >= LEAST_POINTED_SHARE ? { k, share } : null;
  }
  /**
   * Close the arcs that a pin or a ban rules out.
   * @param {Constraint} constraint
   */
  #constrain({ kind, i, j, action }) {
    const close = (row, column, closed) => {
      for (let q = 0; q < this.slots; q++)
        this.arcs[arcOf(this.at(row, column, q), closed)] = -Infinity;
    };
    if (kind === "ban") {
      close(i, j, action);
      return;
    }
    const { down } = ACTIONS[action];
    for (const other of range(down ? this.columns : this.rows)) {
      const [row, column] = down ? [i, other] : [other, j];
      ACTIONS.forEach((move, rival) => {
        const isPinned = row === i && column === j && rival === action;
        if ((down ? move.down : move.across) && !isPinned) close(row, column, rival);
      });
    }
  }
  /**
   * Return the result of `compute`, which runs only the first time that `key` is used.
   * @template T
   * @param {string} key
   * @param {() => T} compute
   */
  remember(key, compute) {
    if (!this.#cache.has(key)) this.#cache.set(key, compute());
    return (
      /** @type {T} */
      this.#cache.get(key)
    );
  }
  /**
   * Return the number of the state (i, j, q).
   * @param {number} i
   * @param {number} j
   */
  at(i, j, q = 0) {
    return (i * this.columns + j) * this.slots + q;
  }
  /**
   * Return a state's i, j and q.
   * @param {number} state
   */
  place(state) {
    const cell = Math.floor(state / this.slots);
    return { i: Math.floor(cell / this.columns), j: cell % this.columns, q: state % this.slots };
  }
  /**
   * Return an arc's action, with the i, j and q of the state that it leaves.
   * @param {number} arc
   */
  arcPlace(arc) {
    return { ...this.place(originOf(arc)), action: actionOf(arc) };
  }
  /**
   * Format a state as "(i, j)", or as "(i, j, q)" if cells have several slots.
   * @param {number} state
   */
  stateName(state) {
    const { i, j, q } = this.place(state);
    return this.slots > 1 ? `(${i}, ${j}, ${q})` : `(${i}, ${j})`;
  }
  /**
   * Return the state that an arc leads to. Moving down resets the slot to 0. Any other action
   * moves to the next slot, or stays in the last one.
   * @param {number} arc
   */
  after(arc) {
    const state = originOf(arc);
    const q = state % this.slots;
    const { down, across } = ACTIONS[actionOf(arc)];
    const slot = down ? 0 : Math.min(q + 1, this.slots - 1);
    return state - q + (down * this.columns + across) * this.slots + slot;
  }
  /**
   * Return the open arcs that leave a state.
   * @param {number} state
   */
  arcsFrom(state) {
    return range(5).map((action) => arcOf(state, action)).filter((arc) => this.arcs[arc] > -Infinity);
  }
  /**
   * Return the open arcs that lead to a state.
   * @param {number} state
   */
  arcsInto(state) {
    const { i, j } = this.place(state);
    return ACTIONS.flatMap(
      ({ down, across }, action) => i < down || j < across ? [] : range(this.slots).map((q) => arcOf(this.at(i - down, j - across, q), action))
    ).filter((arc) => this.arcs[arc] > -Infinity && this.after(arc) === state);
  }
  /**
   * Return a table with one entry per state: 0 at the state `first`, and `value` everywhere else.
   * @param {number} first
   * @param {number} value
   */
  #table(first, value) {
    const values = new Float64Array(this.states + this.columns * this.slots).fill(value);
    values[first] = 0;
    return values;
  }
  /** Return α: the log-probability of reaching each state, by all paths or by the best. */
  forward(best = false) {
    return this.remember(`forward ${best}`, () => {
      const [alpha, combine] = [this.#table(0, -Infinity), best ? Math.max : logAdd];
      for (let arc = 0; arc < this.arcs.length; arc++) {
        const arriving = alpha[originOf(arc)] + this.arcs[arc];
        if (arriving === -Infinity) continue;
        const next = this.after(arc);
        alpha[next] = combine(alpha[next], arriving);
      }
      return alpha;
    });
  }
  /** Return β: the log-probability of finishing from each state, by all paths or by the best. */
  backward(best = false) {
    return this.remember(`backward ${best}`, () => {
      const [beta, combine] = [this.#table(this.end, -Infinity), best ? Math.max : logAdd];
      for (let arc = this.arcs.length - 1; arc >= 0; arc--) {
        if (this.arcs[arc] === -Infinity) continue;
        const state = originOf(arc);
        beta[state] = combine(beta[state], this.arcs[arc] + beta[this.after(arc)]);
      }
      return beta;
    });
  }
  /** log P(target | source), summed over all paths. */
  get logProb() {
    return this.backward()[0];
  }
  /** What to call `logProb`'s sum, which pins and bans make smaller than P(target | source). */
  get probabilityName() {
    return this.constraints.length ? "P(paths left)" : "P(target | source)";
  }
  /**
   * This lattice without its pins and bans.
   * @returns {Lattice}
   */
  get whole() {
    return this.constraints.length ? this.remember("whole", () => new _Lattice(this.data)) : this;
  }
  /** Whether any path writes the target. */
  get reachable() {
    return this.logProb > -Infinity;
  }
  /** For each arc, the probability that a path to the target takes it. It is 0 if none exists. */
  get posterior() {
    return this.remember("posterior", () => {
      const [alpha, beta] = [this.forward(), this.backward()];
      const shares = new Float64Array(this.arcs.length);
      for (let arc = 0; beta[0] > -Infinity && arc < shares.length; arc++) {
        const arriving = alpha[originOf(arc)] + this.arcs[arc];
        if (arriving > -Infinity)
          shares[arc] = Math.exp(arriving + beta[this.after(arc)] - beta[0]);
      }
      return shares;
    });
  }
  /** The posterior summed over slots, as a flat array of the shape (rows, columns, 5). */
  get cellPosterior() {
    return this.remember("cell posterior", () => {
      const shares = new Float64Array(5 * this.rows * this.columns);
      this.posterior.forEach((share, arc) => {
        shares[5 * Math.floor(arc / (5 * this.slots)) + actionOf(arc)] += share;
      });
      return shares;
    });
  }
  /**
   * Return the posterior probability that a path takes this action in cell (i, j).
   * @param {number} i
   * @param {number} j
   * @param {number} action
   */
  share(i, j, action) {
    return this.cellPosterior[5 * (i * this.columns + j) + action];
  }
  /**
   * Return the posterior probability that a path passes through a state.
   * @param {number} state
   */
  occupancy(state) {
    return sumOf(this.posterior.subarray(5 * state, 5 * state + 5));
  }
  /**
   * Return the posterior probability that a path passes through cell (i, j).
   * @param {number} i
   * @param {number} j
   */
  cellOccupancy(i, j) {
    const first = 5 * (i * this.columns + j);
    return sumOf(this.cellPosterior.subarray(first, first + 5));
  }
  /**
   * Return the state that a place refers to. If it names no slot, the most probable slot is used.
   * @param {Place} place
   */
  stateOf({ i, j, q, action }) {
    if (q != null) return this.at(i, j, Math.min(q, this.slots - 1));
    const states = range(this.slots).map((slot) => this.at(i, j, slot));
    return largest(
      states,
      (state) => action == null ? this.occupancy(state) : this.posterior[arcOf(state, action)]
    );
  }
  /** The entropy of the posterior over paths, in nats. */
  get entropy() {
    if (!this.reachable) return 0;
    const term = (total, share, arc) => share > 0 ? total + share * this.arcs[arc] : total;
    return Math.max(0, this.logProb - this.posterior.reduce(term, 0));
  }
  /**
   * For each target symbol and for the end, −log P given the symbols before it, or null if it
   * cannot be written. Pins and bans are ignored.
   * @returns {(number | null)[]}
   */
  get surprisal() {
    if (this.constraints.length) return this.whole.surprisal;
    const alpha = this.forward();
    const masses = new Float64Array(this.columns + 1).fill(-Infinity);
    this.arcs.forEach((weight, arc) => {
      if (weight === -Infinity || !ACTIONS[actionOf(arc)].across) return;
      const state = originOf(arc);
      const written = this.place(state).j + 1;
      masses[written] = logAdd(masses[written], alpha[state] + weight);
    });
    [masses[0], masses[this.columns]] = [0, this.logProb];
    return range(this.columns).map((j) => {
      if (masses[j] === -Infinity) return 0;
      return masses[j + 1] === -Infinity ? null : Math.max(0, masses[j] - masses[j + 1]);
    });
  }
  /** The number of paths that write the target. */
  get pathCount() {
    const ways = this.#table(0, 0);
    ways[0] = 1;
    this.arcs.forEach((weight, arc) => {
      if (weight > -Infinity) ways[this.after(arc)] += ways[originOf(arc)];
    });
    return ways[this.end];
  }
};

// selection_keys.js
var CELL_MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
var actionsOf = (lattice, { i, j }) => range(5).filter(
  (action) => range(lattice.slots).some((q) => lattice.open[lattice.at(i, j, q)] >> action & 1)
);
function rankedActions(lattice, cell) {
  const { whole } = lattice;
  const policy = (action) => whole.logPolicy[arcOf(whole.at(cell.i, cell.j), action)];
  const share = (action) => whole.share(cell.i, cell.j, action);
  return actionsOf(whole, cell).sort((a, b) => share(b) - share(a) || policy(b) - policy(a));
}
function placeAfterKey(lattice, from, { key, shiftKey }) {
  const [down, across] = shiftKey && CELL_MOVES[key] || [0, 0];
  const i = clamp(from.i + down, 0, lattice.rows - 1);
  const j = clamp(from.j + across, 0, lattice.columns - 1);
  if (down || across) return { i, j };
  if (key === "a") {
    const actions = rankedActions(lattice, { i, j });
    const next = (actions.indexOf(from.action ?? -1) + 1) % actions.length;
    return actions.length ? { ...from, i, j, action: actions[next] } : { i, j };
  }
  if (key !== "q") return null;
  const { q } = lattice.place(lattice.stateOf({ ...from, i, j }));
  return { ...from, i, j, q: (q + 1) % Math.min(lattice.slots, j + 1) };
}

// inspector.js
function tagWeights(lattice, i, j) {
  const { attention } = lattice.data;
  if (!attention) return null;
  const weights = lattice.remember("attention", () => unpack(attention.weights));
  const first = (i * lattice.columns + j) * attention.labels.length;
  return weights.subarray(first, first + attention.labels.length);
}
function pointerHint(lattice, cell) {
  const pointed = lattice.pointedAt(cell);
  if (!pointed) return null;
  const rest = ` in row ${pointed.k}, which gives it ${percent(pointed.share)} of its probability.`;
  return hint("The Insertion points at ", symbol(lattice.source[pointed.k]), rest);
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
  const hasSlots = lattice.slots > 1;
  const toggle = (kind, action) => {
    const isSet = lattice.constraints.some(
      (set) => set.kind === kind && arcKey(set) === arcKey({ i, j, action })
    );
    return button(kind, () => constrain?.({ kind, i, j, action }), {
      "aria-pressed": isSet,
      class: `ha-${kind}`,
      title: `${kind === "pin" ? "Keep only" : "Remove"} the paths that take this arc (${kind[0]})`
    });
  };
  const line = (action) => ({
    attributes: { class: action === place.action ? "ha-current" : null, "data-action": action },
    cells: [
      actionLabel(action, action === DELETE ? null : lattice.target[j]),
      figure(`policy-${action}`, probability(lattice.logPolicy[arcOf(state, action)])),
      figure(`posterior-${action}`, percent(lattice.posterior[arcOf(state, action)])),
      ...hasSlots ? [figure(`total-${action}`, percent(lattice.share(i, j, action)))] : [],
      constrain && [toggle("pin", action), toggle("ban", action)]
    ]
  });
  const actions = actionsOf(lattice, place);
  const posteriorIn = (where) => ["posterior", html("br"), where];
  const posteriors = hasSlots ? [`slot ${q}`, "all slots"].map(posteriorIn) : ["posterior"];
  const weights = tagWeights(lattice, i, j);
  const attention = weights && lattice.data.attention?.labels.map((label, tag) => [
    tag ? ", " : "",
    symbol(label),
    ` ${percent(weights[tag])}`
  ]);
  return [
    html(
      "h4",
      null,
      `State ${lattice.stateName(state)}: reading `,
      symbol(lattice.source[i]),
      j < lattice.columns - 1 ? [", with ", symbol(lattice.target[j]), " next"] : ", with the whole target written"
    ),
    hasSlots && slotChoice(lattice, place, q, select),
    actions.length ? table(["", "policy", ...posteriors, ""], actions.map(line)) : hint("No action here leads on to the target."),
    hasSlots && constrain && hint("A pin or ban covers all slots of its cell."),
    pointerHint(lattice, place),
    attention && hint("Attention: ", attention)
  ];
}

// lattice_view.js
var MIN_ARC_MASS = 5e-3;
var MIN_SPACING_FOR_VALUES = 46;
var MIN_SPACING_FOR_THREE_DIGITS = 56;
var MIN_MASS_FOR_LETTER = 0.08;
var SHADES = 12;
var AXIS_HEIGHT = 46;
var MAX_SLOTS_SHOWN = 12;
function posteriorArcs(lattice) {
  return lattice.remember("visible arcs", () => {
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
function posteriorScene(lattice) {
  const shade = (i, j) => {
    if (lattice.reachable) return i < lattice.rows ? lattice.cellOccupancy(i, j) : 1;
    const alpha = lattice.forward();
    return range(lattice.slots).some((q) => alpha[lattice.at(i, j, q)] > -Infinity) ? 0.4 : 0;
  };
  return { arcs: posteriorArcs(lattice), shade };
}
var longest = (labels) => Math.max(1, ...labels.map(visibleLength));
var axisWidth = (lattice) => 34 + clamp(10 * longest(lattice.data.source), 30, 90);
function fittingSpacing(lattices, width, height, least = 1) {
  const room = (measure) => Math.min(...lattices.map(measure));
  const innerWidth = width - MARGIN.left - MARGIN.right - 2;
  const innerHeight = height - MARGIN.top - MARGIN.bottom - 2;
  const across = room(
    (lattice) => (innerWidth - axisWidth(lattice)) / Math.max(1, lattice.columns - 1)
  );
  const down = room((lattice) => (innerHeight - AXIS_HEIGHT) / lattice.rows);
  const dx = clamp(Math.min(across, 1.6 * down), least, 84);
  return { dx, dy: clamp(down, Math.min(0.8 * least, 26), dx) };
}
var LatticeView = class {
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
    this.layers = {
      bands: svg("g"),
      mesh: svg("g"),
      arcs: svg("g"),
      dots: svg("g"),
      marks: svg("g")
    };
    this.plot = svg(
      "svg",
      {
        class: "ha-plot",
        role: "img",
        "aria-label": "Edit lattice: source down, target across",
        onpointermove: (event) => onHover(this.#placeUnder(event)),
        onpointerleave: () => onHover(null),
        onclick: (event) => onPick(this.#placeUnder(event))
      },
      Object.values(this.layers)
    );
    const corner = html("div", { class: "ha-corner" }, "i \u2193  j \u2192");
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
    const slot = (
      /** @type {Element} */
      event.target.closest("[data-slot]")
    );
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
    const addAsOption = (arc) => arcs.has(arcKey(arc)) || arcs.set(arcKey(arc), { ...arc, mass: 0, look: "option" });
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
      this.#badges()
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
    const grid = this.#grid = new Grid(lattice, spacing);
    const left = axisWidth(lattice);
    const resize = (element, width, height) => {
      element.setAttribute("width", String(width));
      element.setAttribute("height", String(height));
    };
    resize(this.plot, grid.width, grid.height);
    resize(this.top, grid.width, AXIS_HEIGHT);
    resize(this.left, left, grid.height);
    const text = (x, y, content, className, size) => svg("text", { x, y, class: className, style: size && `font-size:${size}px` }, content);
    const isNumbered = (index) => index % (grid.dy < 10 ? 10 : grid.dy < 18 ? 5 : 1) === 0;
    const sourceFontSize = (label) => Math.min(19, 0.85 * grid.dy, 1.6 * (left - 34) / visibleLength(label));
    const targetFontSize = (label) => Math.min(19, grid.dx * Math.min(1, 1.5 / visibleLength(label)));
    this.sourceLabels = [...lattice.source, "end"].map((label, i) => {
      const isSymbol = i > 0 && i < lattice.rows - 1;
      const size = isSymbol ? sourceFontSize(label) : Math.min(11, 0.85 * grid.dy + 2);
      return text(left / 2 + 12, grid.y(i), label, isSymbol ? "ha-symbol" : "ha-marker", size);
    });
    this.targetLabels = lattice.target.map(
      (label, j) => text(grid.x(j + 0.5), 18, label, "ha-symbol", targetFontSize(label))
    );
    const [rows, columns] = [range(lattice.rows + 1), range(lattice.columns)];
    fill(
      this.left,
      this.sourceLabels,
      rows.filter(isNumbered).map((i) => text(13, grid.y(i), i, "ha-index"))
    );
    fill(
      this.top,
      this.targetLabels,
      columns.filter(isNumbered).map((j) => text(grid.x(j), 39, j, "ha-index"))
    );
    const lines = [
      ...rows.slice(0, -1).map((i) => `M${grid.x(0)} ${grid.y(i)}H${grid.x(lattice.columns - 1)}`),
      ...columns.map((j) => `M${grid.x(j)} ${grid.y(0)}V${grid.y(lattice.rows - 1)}`)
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
    const lettered = scale > 0.45 && arc.look !== "faint" && (arc.mass >= MIN_MASS_FOR_LETTER || arc.look && scale > 0.75);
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
      svg("circle", { cx: x, cy: y, r: grid.radius })
    );
  }
  /** Draw a tick on each pinned arc and a cross on each banned arc. */
  #badges() {
    return this.grid.lattice.constraints.map((constraint) => {
      const [x, y] = required(this.#curveOf(constraint)).beside(0);
      const d = constraint.kind === "ban" ? "M-3-3L3 3M3-3L-3 3" : "M-3.5 0L-1 3L3.5-3";
      const attributes = {
        class: `ha-badge ha-${constraint.kind}`,
        transform: `translate(${x} ${y})`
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
            svg("text", { x: grid.x(j) + 5, y: grid.y(i) - 12, class: "ha-value" }, text)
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
  /**
   * Highlight the hovered and the selected place. This is fast enough for every pointer move.
   * @param {Place | null} hover
   * @param {Place | null} selection
   */
  mark(hover, selection) {
    const { grid } = this;
    const { cursor } = this.scene;
    const focus = hover ?? cursor ?? selection;
    const ring = (place, className) => {
      if (!place) return [];
      const curve = this.#curveOf(place);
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
      ring(cursor, "ha-cursor"),
      ring(selection, "ha-locked"),
      ring(hover, "ha-hovered")
    ];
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
      this.#slotPicker(selection)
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
    const { i, j } = this.opened = { i: selection.i, j: selection.j };
    const count = Math.min(lattice.slots, j + 1, MAX_SLOTS_SHOWN);
    const chosen = lattice.place(lattice.stateOf(selection)).q;
    const width = 24 + 22 * count;
    const x = clamp(grid.x(j) - 12, 1, Math.max(1, grid.width - width - 1));
    const y = grid.y(i) + (i ? -42 : 15);
    const slotCircle = (q) => {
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
      { class: "ha-slot-picker", transform: `translate(${x} ${y})` },
      svg("path", {
        d: `M${grid.x(j) - x} 13V${grid.y(i) - y + (i ? -1 : 1) * (grid.radius + 4)}`
      }),
      svg("rect", { width, height: 26, rx: 13 }),
      svg("text", { x: 13, y: 12, class: "ha-marker" }, "q"),
      range(count).map(slotCircle)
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
      element.clientHeight - AXIS_HEIGHT
    ];
    element.scrollLeft = clamp(element.scrollLeft, grid.x(j) + margin - width, grid.x(j) - margin);
    element.scrollTop = clamp(element.scrollTop, grid.y(i) + margin - height, grid.y(i) - margin);
  }
};

// obstacle.js
function obstacle(lattice) {
  const j = lattice.surprisal.indexOf(null);
  const rows = range(lattice.rows);
  const alpha = lattice.forward();
  const i = largest(
    rows,
    (row) => Math.max(...alpha.subarray(lattice.at(row, j), lattice.at(row, j + 1)))
  );
  const cell = { i, j };
  if (j === lattice.target.length) return { cell, text: "No path reads the source to its end." };
  const canName = rows.some(
    (row) => [SUBSTITUTION, INSERTION].some(
      (action) => lattice.logPolicy[arcOf(lattice.at(row, j), action)] > -Infinity
    )
  );
  const reason = canName ? "the source and its slots are used up by then." : "Substitution and Insertion give it no probability, and there is none left to copy.";
  const named = symbol(lattice.target[j]);
  return {
    cell,
    text: ["No path can write ", named, `, symbol ${j + 1} of the target: ${reason}`]
  };
}

// browser_detail.js
var MAX_WIDTH_FOR_STACKING = 562;
var MEANINGS = {
  correct: "The prediction is a form that the data accepts.",
  "search error": "The model prefers the target to its prediction, but decoding missed it.",
  "model error": "The model prefers its own prediction, so no better search would fix this."
};
function precedents({ edit, pairs }) {
  const lines = pairs.map(({ source, tags, target, place }) => [
    symbol(source),
    html("small", null, tags),
    symbol(target),
    html("small", null, place)
  ]);
  return html(
    "div",
    { class: "ha-precedents" },
    html("h4", null, "Training pairs with the same edit: ", editLabel(edit)),
    pairs.length ? table(["source", "", "target", ""], lines, 3) : hint("None of the most similar training pairs makes this edit.")
  );
}
function pane(side, lattice, spacing) {
  const first = lattice.reachable ? side.selection : obstacle(lattice).cell;
  let selection = first;
  const inspectorBox = html("div", { class: "ha-inspector" });
  const inspect = (hover) => {
    view.mark(hover, selection);
    fill(inspectorBox, inspector(lattice, hover ?? selection, { select }));
  };
  const select = (place) => {
    selection = place && place.i < lattice.rows ? place : first;
    view.draw(lattice, posteriorScene(lattice), spacing, selection);
    inspect(null);
  };
  const view = new LatticeView({ onHover: inspect, onPick: select });
  select(selection);
  view.element.tabIndex = 0;
  view.element.addEventListener("keydown", (event) => {
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    const moved = !hasModifier && placeAfterKey(lattice, selection ?? { i: 0, j: 0 }, event);
    if (!moved) return;
    event.preventDefault();
    event.stopPropagation();
    select(moved);
    view.reveal(moved);
  });
  requestAnimationFrame(() => selection && view.reveal(selection));
  const heading2 = html(
    "h4",
    null,
    `${side.name} `,
    symbol(side.text),
    html("span", null, "P = ", figure("probability", probability(side.logProb))),
    side.member && hint(`The lattice is that of ${side.member}, with P = ${probability(lattice.logProb)}.`)
  );
  return html(
    "div",
    { class: "ha-pane", "data-pane": side.name },
    heading2,
    view.element,
    inspectorBox,
    html("div", null, side.precedents && precedents(side.precedents))
  );
}
function rowDetail(detail, width, modelSwitch) {
  if ("error" in detail) return errorMessage(detail.error);
  const lattices = detail.sides.map(({ lattice }) => new Lattice(lattice));
  const sideBySide = width > MAX_WIDTH_FOR_STACKING ? lattices.length : 1;
  const spacing = fittingSpacing(lattices, (width - 76) / sideBySide, 440, 22);
  const [wanted, made] = detail.sides.map(({ edit }) => edit);
  const { widerBeam } = detail;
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
      html("span", { class: "ha-hint" }, detail.place),
      modelSwitch
    ),
    paragraph(
      detail.verdict === "unreachable" ? obstacle(lattices[0]).text : MEANINGS[detail.verdict],
      widerBeam && [
        ` A beam of ${widerBeam.width} finds `,
        symbol(widerBeam.text),
        widerBeam.isRight ? ", and so fixes this." : ", which is wrong too."
      ],
      wanted && made && [
        " The two best paths part at the selected arcs: the target needs ",
        editLabel(wanted),
        " where the model has ",
        editLabel(made),
        "."
      ]
    ),
    legend(),
    html(
      "div",
      { class: "ha-panes" },
      detail.sides.map((side, index) => pane(side, lattices[index], spacing))
    )
  ];
}

// browser_filters.js
var FILTERS = {
  verdict: (row) => row.verdict === "correct" ? [row.verdict] : ["any error", row.verdict],
  tag: (row) => row.tags,
  edit: (row) => row.edits,
  change: ({ change }) => !change ? [] : change === "unchanged" ? [change] : ["any change", change]
};
var FILTER_NAMES = Object.keys(FILTERS);
var searchable = (text) => text.normalize("NFC").toLowerCase();
function countChoices(rows, name) {
  const counts = /* @__PURE__ */ new Map();
  for (const value of rows.flatMap((row) => [...new Set(FILTERS[name](row))]))
    counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}
function firstFilters(rows) {
  const [name, value] = rows[0].change ? ["change", "any change"] : ["verdict", "any error"];
  const chosen = countChoices(rows, name).has(value) ? { [name]: value } : {};
  return { search: "", chosen, column: rows[0].place ? "place" : "row", sign: 1 };
}
var FilterBar = class {
  /**
   * @param {Row[]} rows
   * @param {(changes: Partial<Filters>) => void} onChange
   */
  constructor(rows, onChange) {
    this.rows = rows;
    this.texts = rows.map(
      (row) => searchable([row.source, row.target, row.prediction, row.baseline_prediction].join("\n"))
    );
    const oninput = () => {
      const chosen = Object.fromEntries(this.menus.map(({ name, select }) => [name, select.value]));
      onChange({ search: this.search.value, chosen });
    };
    this.search = html("input", {
      type: "search",
      maxlength: MAX_TYPED,
      placeholder: "Search the words",
      "aria-label": "Search",
      oninput
    });
    this.menus = FILTER_NAMES.filter((name) => countChoices(rows, name).size).map((name) => ({
      name,
      select: html("select", { "aria-label": name, oninput })
    }));
    const menus = this.menus.map(({ name, select }) => html("label", null, name, select));
    this.element = html("div", { class: "ha-filters" }, this.search, menus);
  }
  /**
   * Show the filters, and return the rows that pass them. The number beside each choice counts the
   * rows that it would show together with the search and the other filters.
   * @param {Filters} filters
   */
  apply({ search, chosen }) {
    if (this.search.value !== search) this.search.value = search;
    const query = searchable(search.trim());
    const found = this.rows.filter((row) => this.texts[row.row].includes(query));
    const passing = (ignored) => found.filter(
      (row) => Object.entries(chosen).every(
        ([name, value]) => !value || name === ignored || FILTERS[name](row).includes(value)
      )
    );
    for (const { name, select } of this.menus) {
      const rows = passing(name);
      const counts = countChoices(rows, name);
      if (chosen[name] && !counts.has(chosen[name])) counts.set(chosen[name], 0);
      const options = [...counts].sort((a, b) => b[1] - a[1]).map(([value, count]) => html("option", { value }, `${inOrder(value)} (${count})`));
      fill(select, html("option", { value: "" }, `all (${rows.length})`), options);
      select.value = chosen[name] ?? "";
    }
    return passing();
  }
};

// browser.js
function tally(rows, key, values) {
  const count = (value) => rows.filter((row) => row[key] === value).length;
  return values.map(
    (value) => html("span", null, figure(value, count(value).toLocaleString("en")), " ", verdictBadge(value))
  );
}
function heading({ data, models: [own, baseline] }, rows) {
  const size = countWithNoun(rows.length, "row");
  return [
    html(
      "div",
      { class: "ha-headline" },
      html("h3", null, symbol(own.name), `: ${percent(own.accuracy)} correct`),
      html("span", { class: "ha-hint" }, `on ${size}`, data && [" of ", symbol(data)]),
      html(
        "span",
        { class: "ha-figures" },
        tally(rows, "verdict", ["search error", "model error", "unreachable"])
      )
    ),
    baseline && html(
      "div",
      { class: "ha-headline" },
      html(
        "h4",
        null,
        "Baseline ",
        symbol(baseline.name),
        `: ${percent(baseline.accuracy)} correct`
      ),
      html(
        "span",
        { class: "ha-figures" },
        tally(rows, "change", ["fixed", "broken", "unchanged"])
      )
    )
  ];
}
function render({ model, el }) {
  const rows = model.get("_rows");
  const about = model.get("_about");
  const set = (name, value) => {
    model.set(name, value);
    model.save_changes();
  };
  const open = (row, side = model.get("_opened")?.side ?? 0) => set("_opened", { row, side });
  const filters = () => model.get("_filters") ?? firstFilters(rows);
  const filter = (changes) => {
    set("_filters", { ...filters(), ...changes });
    if (!listing.shown.some(({ row }) => row === listing.opened)) listing.openNeighbour(1);
  };
  const filterBar = new FilterBar(rows, filter);
  const listing = new RowTable(rows, { onOpen: open, onSort: filter });
  const opened = html("section", { class: "ha-detail" });
  const root = keyboardRoot("ha-browser", "Error browser", ({ key }) => {
    const stride = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (stride) listing.openNeighbour(stride);
    return Boolean(stride);
  });
  el.append(fill(root, heading(about, rows), filterBar.element, listing.element, opened));
  const showRows = () => {
    listing.show(filterBar.apply(filters()), filters());
    set(
      "_shown",
      listing.shown.map(({ row }) => row)
    );
    opened.hidden = !listing.shown.length;
  };
  const showDetail = () => {
    const [wanted, detail] = [model.get("_opened"), model.get("_detail")];
    if (!wanted || !detail) return;
    const isWaiting = wanted.row !== detail.row || wanted.side !== detail.side;
    opened.style.minHeight = isWaiting ? `${opened.offsetHeight}px` : "";
    opened.classList.toggle("ha-waiting", isWaiting);
    if (isWaiting) {
      const note = "Waiting for the model. If other cells are running, it answers after them.";
      fill(
        opened,
        html("h3", null, symbol(rows[wanted.row].source)),
        html("p", { class: "ha-wait", role: "status" }, note)
      );
      return;
    }
    const choices = about.models.map(
      ({ name }, side) => button([side ? "baseline: " : "model: ", symbol(name)], () => open(detail.row, side), {
        "aria-pressed": side === detail.side
      })
    );
    const modelSwitch = choices.length > 1 && html("span", { class: "ha-sides" }, choices);
    fill(opened, rowDetail(detail, root.clientWidth || 900, modelSwitch));
  };
  const showOpened = () => {
    listing.mark(model.get("_opened")?.row ?? null);
    showDetail();
  };
  model.on("change:_filters", showRows);
  model.on("change:_detail", showDetail);
  model.on("change:_opened", showOpened);
  showRows();
  showOpened();
}
var browser_default = { render };

// model/confidence.js
var LEAST_LOG_PROB = -8;
var MOST_LOG_ODDS = 12;
function confidence({ weights, bundles }, givenTags, logProb) {
  const tags = [...new Set(givenTags)];
  const clipped = Math.min(Math.max(logProb, LEAST_LOG_PROB), -Math.exp(-MOST_LOG_ODDS));
  const has = (bundle, wanted) => wanted.every((tag) => bundle.includes(tag));
  const pairs = tags.flatMap((first, at) => tags.slice(at).map((second) => [first, second]));
  const isSeen = bundles.some((bundle) => has(bundle, tags) && has(tags, bundle));
  const newPairs = pairs.filter((pair) => !bundles.some((bundle) => has(bundle, pair)));
  const features = {
    "any answer": 1,
    "log-probability": clipped,
    "log-odds": clipped - Math.log(-Math.expm1(clipped)),
    "new bundle": Number(bundles.length > 0 && !isSeen),
    "new pairs of tags": Math.log1p(newPairs.length)
  };
  const terms = Object.entries(features).map(([name, value]) => (weights[name] ?? 0) * value);
  return 1 / (1 + Math.exp(-terms.reduce((sum, term) => sum + term)));
}

// model/layers.js
var add = (a, b) => a.map((value, k) => value + b[k]);
var relu = (vector) => vector.map((value) => Math.max(0, value));
var sigmoid = (value) => 1 / (1 + Math.exp(-value));
function dot(vector, values, start = 0) {
  let total = 0;
  for (let k = 0; k < vector.length; k++) total += vector[k] * values[start + k];
  return total;
}
function weightedSum(vectors, weight) {
  const total = new Float64Array(vectors[0].length);
  vectors.forEach((vector, index) => {
    const share = weight(index);
    for (let k = 0; k < total.length; k++) total[k] += share * vector[k];
  });
  return total;
}
function softmax(logits) {
  const shares = new Float64Array(logits.length);
  let [highest, total] = [-Infinity, 0];
  for (let k = 0; k < logits.length; k++) highest = Math.max(highest, logits[k]);
  for (let k = 0; k < logits.length; k++) total += shares[k] = Math.exp(logits[k] - highest);
  for (let k = 0; k < logits.length; k++) shares[k] /= total;
  return shares;
}
function affine(weight, bias, input) {
  const output = bias ? bias.slice() : new Float64Array(weight.length / input.length);
  for (let row = 0; row < output.length; row++)
    output[row] += dot(input, weight, row * input.length);
  return output;
}
var Layers = class {
  /** @param {Record<string, PackedArray>} packed The network's `state_dict`, flattened. */
  constructor(packed) {
    this.weights = {};
    for (const [name, array] of Object.entries(packed))
      this.weights[name] = new Float64Array(unpack(array));
  }
  /**
   * Return one row of a matrix whose rows have `size` elements.
   * @param {string} name
   * @param {number} index
   * @param {number} size
   */
  row(name, index, size) {
    return this.weights[name].subarray(index * size, (index + 1) * size);
  }
  /**
   * Apply an `nn.Linear`.
   * @param {string} name
   * @param {Vector} input
   */
  linear(name, input) {
    return affine(this.weights[`${name}.weight`], this.weights[`${name}.bias`], input);
  }
  /**
   * Let one of Python's `Lstm` modules read one input.
   * @param {string} name
   * @param {Vector} input
   * @param {LstmState} [before] By default, the module's trained initial state.
   * @returns {LstmState}
   */
  lstm(name, input, before) {
    const size = this.weights[`${name}.initial`].length / 2;
    const [hidden, cell] = before ? [before.hidden, before.cell] : [0, 1].map((part) => this.row(`${name}.initial`, part, size));
    const project = (kind, vector) => affine(
      this.weights[`${name}.lstm.weight_${kind}_l0`],
      this.weights[`${name}.lstm.bias_${kind}_l0`],
      vector
    );
    const gates = add(project("ih", input), project("hh", hidden));
    const next = cell.map(
      (kept, k) => sigmoid(gates[size + k]) * kept + sigmoid(gates[k]) * Math.tanh(gates[2 * size + k])
    );
    return { cell: next, hidden: next.map((c, k) => sigmoid(gates[3 * size + k]) * Math.tanh(c)) };
  }
  /**
   * Apply one of Python's `BiLstm` modules, which may have any number of layers.
   * @param {string} name
   * @param {Vector[]} inputs One vector for each position.
   */
  bilstm(name, inputs) {
    const run = (lstm2, sequence) => {
      let state;
      return sequence.map((input) => (state = this.lstm(lstm2, input, state)).hidden);
    };
    let states = inputs;
    for (let layer = 0; `${name}.rightward.${layer}.initial` in this.weights; layer++) {
      const leftward = run(`${name}.leftward.${layer}`, [...states].reverse()).reverse();
      states = run(`${name}.rightward.${layer}`, states).map(
        (rightward, at) => Float64Array.of(...rightward, ...leftward[at])
      );
    }
    return states;
  }
};

// model/pointer.js
var [FARTHEST, GREATEST_LEAD, LONGEST_MATCH] = [5, 10, 3];
var leadId = (i, j) => GREATEST_LEAD + Math.max(-GREATEST_LEAD, Math.min(j - i, GREATEST_LEAD));
var matchesAfter = (matches, source, symbol2) => matches.map((_, k) => source[k - 2] === symbol2 ? matches[k - 1] + 1 : 0);
function pointerLogits(weights, i, matches) {
  const byMatch = weights.subarray(2 * FARTHEST + 1);
  const [ifFirst, ifLast, ifLongest] = byMatch.subarray(LONGEST_MATCH + 1);
  const [longest2, last] = [Math.max(...matches), matches.length - 2];
  return matches.map(
    (match, k) => k < 1 || k > last ? -Infinity : weights[FARTHEST + Math.max(-FARTHEST, Math.min(k - i, FARTHEST))] + byMatch[Math.min(match, LONGEST_MATCH)] + (k === 1 ? ifFirst : 0) + (k === last ? ifLast : 0) + (match > 0 && match === longest2 ? ifLongest : 0)
  );
}

// model/pooling.js
var fixed = (pooled) => () => ({ pooled });
var singleHead = (score) => (tags, layers) => {
  const keys = tags.map((tag) => layers.linear("decoder.pooling.key", tag));
  return (query) => {
    const asked = layers.linear("decoder.pooling.query", query);
    const attention = softmax(Float64Array.from(keys, (key) => score(asked, key, layers)));
    return { pooled: weightedSum(tags, (tag) => attention[tag]), attention };
  };
};
function multihead(tags, layers, settings) {
  const project = (part, input) => layers.linear(`decoder.pooling.attention.${part}_linear`, input);
  const [keys, values] = ["k", "v"].map((part) => tags.map((tag) => project(part, tag)));
  const heads = settings.num_heads ?? 1;
  const size = settings.hidden_size / heads;
  return (query) => {
    const asked = project("q", query);
    const byHead = range(heads).map((head) => {
      const slice = asked.subarray(head * size, (head + 1) * size);
      return softmax(Float64Array.from(keys, (key) => dot(slice, key, head * size) / size ** 0.5));
    });
    const mixed = asked.map(
      (_, k) => values.reduce((sum, value, tag) => sum + byHead[Math.floor(k / size)][tag] * value[k], 0)
    );
    return { pooled: project("out", mixed), attention: weightedSum(byHead, () => 1 / heads) };
  };
}
var POOLINGS = {
  sum: (tags) => fixed(weightedSum(tags, () => 1)),
  mean: (tags) => fixed(weightedSum(tags, () => 1 / tags.length)),
  max: (tags) => fixed(tags[0].map((_, k) => Math.max(...tags.map((tag) => tag[k])))),
  dot: singleHead((query, key) => dot(query, key) / query.length ** 0.5),
  mlp: singleHead(
    (query, key, layers) => layers.linear("decoder.pooling.scorer", add(query, key).map(Math.tanh))[0]
  ),
  multihead
};

// model/slot_decoders.js
var LAYER_NORM_EPSILON = 1e-5;
function fixed2(symbol2, slots, layers) {
  const logits = layers.linear("head.output", relu(symbol2));
  const actions = logits.length / slots;
  return range(slots).map((q) => logits.subarray(q * actions, (q + 1) * actions));
}
function position(symbol2, slots, layers) {
  return range(slots).map((q) => {
    const offsetsAndGains = layers.row("decoder.position", q, 2 * symbol2.length);
    const state = symbol2.map((x, k) => offsetsAndGains[k] + offsetsAndGains[symbol2.length + k] * x);
    return layers.linear("head.output", relu(state));
  });
}
function lstm(symbol2, slots, layers) {
  const size = symbol2.length;
  const mean = sumOf(symbol2) / size;
  const centred = symbol2.map((value) => value - mean);
  const deviation = Math.sqrt(dot(centred, centred) / size + LAYER_NORM_EPSILON);
  const normalised = centred.map((value) => value / deviation);
  const fed = layers.linear("decoder.from_input", normalised);
  let [hidden, cell] = [new Float64Array(size), new Float64Array(size)];
  return range(slots).map(() => {
    const gates = add(fed, layers.linear("decoder.from_state", hidden)).map(sigmoid);
    cell = cell.map((kept, k) => gates[size + k] * kept + gates[k] * (2 * gates[3 * size + k] - 1));
    hidden = cell.map((value, k) => gates[2 * size + k] * Math.tanh(value));
    return layers.linear("head.output", hidden);
  });
}
var SLOT_DECODERS = { fixed: fixed2, position, lstm };

// model/network.js
var [UNKNOWN, SOS, EOS, RESERVED] = [1, 2, 3, 4];
var UNNAMED_ACTIONS = [DELETE, COPY_SHIFT, COPY];
var numbered = (symbols) => new Map(symbols.map((symbol2, index) => [symbol2, RESERVED + index]));
var Network = class {
  /** @param {ModelData} model */
  constructor({ settings, vocabularies, weights }) {
    this.settings = settings;
    this.slots = settings.slots ?? 1;
    this.layers = new Layers(weights);
    this.sourceIds = numbered(vocabularies.source);
    this.targetIds = numbered(vocabularies.target);
    this.tagIds = numbered(vocabularies.features);
    this.columns = [
      ...UNNAMED_ACTIONS.map((action) => ({ action, symbol: null })),
      ...[SUBSTITUTION, INSERTION].flatMap(
        (action) => vocabularies.target.map((symbol2) => ({ action, symbol: symbol2 }))
      )
    ];
  }
  /**
   * Return the columns of the policy for one source. A pointer adds an Insertion for each position,
   * which serves if the symbol there has no Insertion of its own.
   * @param {string[]} source
   * @returns {Column[]}
   */
  columnsFor(source) {
    if (!this.settings.pointer) return this.columns;
    return [...this.columns, ...source.map((symbol2) => ({ action: INSERTION, symbol: symbol2 }))];
  }
  /**
   * For each of the five actions, return the column that can lead on to a symbol, or -1 if the
   * action must name that symbol and the model does not know it.
   * @param {string | undefined} symbol Undefined stands for the end of the target.
   * @param {string[]} source
   */
  columnsToward(symbol2, source) {
    const id = symbol2 === void 0 ? void 0 : this.targetIds.get(symbol2);
    if (id === void 0) {
      const at = this.settings.pointer && symbol2 !== void 0 ? source.indexOf(symbol2) : -1;
      return [0, 1, -1, 2, at < 0 ? -1 : this.columns.length + at];
    }
    const substitution = UNNAMED_ACTIONS.length + id - RESERVED;
    return [0, 1, substitution, 2, substitution + this.targetIds.size];
  }
  /**
   * Encode a source and its tags, and return the decoder that has written nothing yet.
   * @param {string[]} source
   * @param {string[]} tags Those that the model does not know are ignored.
   * @returns {Decoder}
   */
  read(source, tags) {
    const { layers, settings } = this;
    let total = new Float64Array(settings.embedding_size);
    let pool = () => ({ pooled: new Float64Array(settings.hidden_size) });
    if (settings.use_features) {
      const ids2 = [SOS, ...tags.flatMap((tag) => this.tagIds.get(tag) ?? [])];
      const embedded = ids2.map((id) => this.#embed("features", id));
      const states = layers.bilstm("features.bilstm", embedded).map((state) => layers.linear("features.projection", state));
      total = weightedSum(embedded, () => 1);
      pool = POOLINGS[settings.features_pooling](states, layers, settings);
    }
    const ids = [SOS, ...source.map((symbol2) => this.sourceIds.get(symbol2) ?? UNKNOWN), EOS];
    const inputs = ids.map((id) => add(this.#embed("encoder", id), total));
    const rows = layers.bilstm("encoder.bilstm", inputs).map((state) => layers.linear("decoder.from_source", state));
    return settings.decoder === "autoregressive" ? this.#autoregressive(source, rows, pool, total) : this.#slotted(source, rows, pool);
  }
  /**
   * @param {string} module
   * @param {number} id
   */
  #embed(module, id) {
    return this.layers.row(`${module}.embedding.weight`, id, this.settings.embedding_size);
  }
  /**
   * Return a decoder whose policy depends on the symbols that it has written.
   * @param {string[]} source
   * @param {Vector[]} rows (m+2, hidden).
   * @param {Pooling} pool
   * @param {Vector} total (embedding,).
   */
  #autoregressive(source, rows, pool, total) {
    const { layers } = this;
    const after = (id, j, matches, before) => {
      const state = layers.lstm("decoder.lstm", add(this.#embed("decoder", id), total), before);
      const written = layers.linear("decoder.from_written", state.hidden);
      const policies = [];
      const compute = (i) => {
        let query = add(rows[i], written);
        if (this.settings.pointer) query = add(query, layers.row("pointer.embedding.weight", leadId(i, j), query.length));
        const { pooled, attention } = pool(query);
        const hidden = relu(add(query, pooled));
        const logits = this.#masked(layers.linear("head.output", hidden), source[i - 1], false);
        if (!this.settings.pointer) return { probabilities: softmax(logits), attention };
        const pointed = pointerLogits(layers.linear("pointer.output", hidden), i, matches);
        return { ...this.#withPointer(logits, pointed, source, i), attention };
      };
      const next = /* @__PURE__ */ new Map();
      return {
        policy: (i) => policies[i] ??= compute(i),
        write: (symbol2) => {
          const decoder = next.get(symbol2) ?? after(
            this.targetIds.get(symbol2) ?? UNKNOWN,
            j + 1,
            matchesAfter(matches, source, symbol2),
            state
          );
          next.set(symbol2, decoder);
          return decoder;
        }
      };
    };
    return after(SOS, 0, Array(rows.length).fill(0));
  }
  /**
   * Return the policy in which each source position adds to the Insertion of its symbol.
   * @param {Vector} named The masked logits of `columns`.
   * @param {number[]} pointed (m+2,). The pointer's logits.
   * @param {string[]} source
   * @param {number} i
   * @returns {Policy}
   */
  #withPointer(named, pointed, source, i) {
    const logits = Float64Array.of(...named, ...source.map(() => -Infinity));
    const columns = source.map((symbol2) => this.columnsToward(symbol2, source)[INSERTION]);
    columns.forEach((column, at) => {
      if (this.settings.enforce_copy && source[at] === source[i - 1]) pointed[at + 1] = -Infinity;
      logits[column] = logAdd(logits[column], pointed[at + 1]);
    });
    const pointing = pointed.map(
      (logit, k) => logit > -Infinity ? Math.exp(logit - logits[columns[k - 1]]) : 0
    );
    return { probabilities: softmax(logits), pointing };
  }
  /**
   * Return a decoder whose policy depends on the slot, and never on what it has written.
   * @param {string[]} source
   * @param {Vector[]} rows (m+2, hidden).
   * @param {Pooling} pool
   */
  #slotted(source, rows, pool) {
    const { slots, layers, settings } = this;
    const policies = rows.map((row, i) => {
      const { pooled, attention } = pool(row);
      return SLOT_DECODERS[settings.decoder](add(row, pooled), slots, layers).map((logits, q) => ({
        probabilities: softmax(this.#masked(logits, source[i - 1], q === slots - 1)),
        attention
      }));
    });
    const decoder = { policy: (i, q) => policies[i][q], write: () => decoder };
    return decoder;
  }
  /**
   * Mask the forbidden actions in place, and return the logits.
   * @param {Vector} logits (columns,).
   * @param {string | undefined} read The source symbol, which is undefined at SOS and EOS.
   * @param {boolean} mustAdvance Whether this is the last slot.
   */
  #masked(logits, read, mustAdvance) {
    const { allow_copy, enforce_copy } = this.settings;
    this.columns.forEach(({ action, symbol: symbol2 }, column) => {
      const copies = action === COPY_SHIFT || action === COPY;
      const isForbidden = copies && (read === void 0 || !allow_copy) || enforce_copy && symbol2 === read || mustAdvance && action >= COPY;
      if (isForbidden) logits[column] = -Infinity;
    });
    return logits;
  }
};

// model/search.js
var LISTED_CHOICES = 5;
function decodeGreedily({ network, source, start, limit }) {
  const steps = [];
  const columns = network.columnsFor(source);
  let [decoder, i, j, q, isCut] = [start, 0, 0, 0, false];
  while (i < source.length + 2) {
    const { probabilities } = decoder.policy(i, q);
    const choices = columns.map(({ action, symbol: symbol2 }, column) => ({
      action,
      symbol: action === COPY_SHIFT || action === COPY ? source[i - 1] : symbol2,
      probability: probabilities[column]
    }));
    const top = choices.filter(({ probability: probability2 }) => probability2 > 0).sort((a, b) => b.probability - a.probability).slice(0, LISTED_CHOICES);
    isCut ||= j === limit && top[0].action !== DELETE;
    const taken = isCut ? choices[DELETE] : top[0];
    steps.push({ i, j, q, ...taken, top });
    if (taken.symbol !== null) decoder = decoder.write(taken.symbol);
    const { down, across } = ACTIONS[taken.action];
    [i, j, q] = [i + down, j + across, down ? 0 : Math.min(q + 1, network.slots - 1)];
  }
  return steps;
}
function extensions({ network, source }, prefix) {
  const [slots, columns] = [network.slots, network.columnsFor(source)];
  const { alpha, decoder } = prefix;
  const scale = Math.max(...alpha);
  const byColumn = new Float64Array(columns.length);
  const masses = /* @__PURE__ */ new Map();
  const gain = (symbol2, mass) => masses.set(symbol2, (masses.get(symbol2) ?? 0) + mass);
  for (let state = 0; state < alpha.length - slots; state++) {
    if (alpha[state] === -Infinity) continue;
    const i = Math.floor(state / slots);
    const { probabilities } = decoder.policy(i, state % slots);
    const [deleting, copyShifting, copying] = probabilities;
    const below = (i + 1) * slots;
    alpha[below] = logAdd(alpha[below], alpha[state] + Math.log(deleting));
    const here = Math.exp(alpha[state] - scale);
    if (copyShifting + copying > 0) gain(source[i - 1], here * (copyShifting + copying));
    for (let k = 0; k < byColumn.length; k++) byColumn[k] += here * probabilities[k];
  }
  columns.forEach(({ symbol: symbol2 }, column) => symbol2 !== null && gain(symbol2, byColumn[column]));
  return [...masses].map(([symbol2, mass]) => ({ prefix, symbol: symbol2, mass: scale + Math.log(mass) }));
}
function extend({ network, source }, { symbols, decoder, alpha }, symbol2) {
  const { slots } = network;
  const next = new Float64Array(alpha.length).fill(-Infinity);
  const columns = network.columnsToward(symbol2, source);
  for (let state = 0; state < alpha.length - slots; state++) {
    if (alpha[state] === -Infinity) continue;
    const [i, q] = [Math.floor(state / slots), state % slots];
    const { probabilities } = decoder.policy(i, q);
    columns.forEach((column, action) => {
      if (action === DELETE || column < 0) return;
      if ((action === COPY_SHIFT || action === COPY) && source[i - 1] !== symbol2) return;
      const after = ACTIONS[action].down ? (i + 1) * slots : i * slots + Math.min(q + 1, slots - 1);
      next[after] = logAdd(next[after], alpha[state] + Math.log(probabilities[column]));
    });
  }
  return { symbols: [...symbols, symbol2], decoder: decoder.write(symbol2), alpha: next };
}
function beamSearch(word, count, width) {
  const { slots } = word.network;
  const end = (word.source.length + 2) * slots;
  const alpha = Float64Array.from(range(end + slots), (state) => state ? -Infinity : 0);
  let beam = [{ symbols: [], decoder: word.start, alpha }];
  let found = [];
  let [pruned, cut] = [-Infinity, -Infinity];
  for (let length = 0; beam.length; length++) {
    const options = beam.flatMap((prefix) => extensions(word, prefix));
    found = [...found, ...beam.map((each) => ({ symbols: each.symbols, logProb: each.alpha[end] }))].filter(({ logProb }) => logProb > -Infinity).sort((a, b) => b.logProb - a.logProb).slice(0, count);
    const least = found[count - 1]?.logProb ?? -Infinity;
    const promising = options.filter(({ mass }) => mass > least).sort((a, b) => b.mass - a.mass);
    const room = length === word.limit ? 0 : width;
    const dropped = promising[room]?.mass ?? -Infinity;
    pruned = Math.max(pruned, dropped);
    if (!room) cut = dropped;
    beam = promising.slice(0, room).map(({ prefix, symbol: symbol2 }) => extend(word, prefix, symbol2));
  }
  return found.map((each) => ({
    ...each,
    certified: each.logProb >= pruned,
    truncated: each.logProb < cut
  }));
}

// model/spelling.js
var MAX_TYPED_CHARACTERS = 2e3;
var SPACE = "[\\p{White_Space}\\x1c-\\x1f]";
var [SPACES, OUTER_SPACES] = [`${SPACE}+`, `^${SPACE}+|${SPACE}+$`].map(
  (pattern) => new RegExp(pattern, "gu")
);
var NO_TAG = "_";
var SYLLABLE = /^[\uac00-\ud7a3]$/;
var JAMO = /^[\u1100-\u11ff]$/;
var isOneCharacter = (symbol2) => [...symbol2].length === 1;
function typed(text, name) {
  if (text.length > MAX_TYPED_CHARACTERS) {
    const limit = MAX_TYPED_CHARACTERS.toLocaleString("en");
    throw new Error(`The ${name} field has more than ${limit} characters. Shorten it.`);
  }
  return text.replace(OUTER_SPACES, "");
}
function refuseLong(symbols, name, limit) {
  if (limit && symbols.length > limit) {
    throw new Error(
      `The ${name} has ${symbols.length} symbols, but the limit is ${limit}. Shorten it.`
    );
  }
  return symbols;
}
var splitSymbols = (text, separator) => separator ? text.split(separator === " " ? SPACES : separator).filter(Boolean) : [...text];
function splitField(given, separator, name, limit) {
  if (typeof given !== "string") return given;
  const symbols = refuseLong(splitSymbols(typed(given, name), separator), name, limit);
  return symbols.length ? symbols : null;
}
function splitOutsideParentheses(text, separator) {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    depth = Math.max(0, depth + +(character === "(") - +(character === ")"));
    if (character === separator && depth === 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts;
}
var Spelling = class {
  /** @param {ModelData} model */
  constructor({ notation, settings, vocabularies }) {
    this.notation = notation;
    this.settings = settings;
    this.readable = new Set(vocabularies.source);
    this.writable = new Set(vocabularies.target);
    this.knownTags = [...vocabularies.features].sort();
  }
  /** @param {string} text */
  normal(text) {
    return this.notation.normalize ? text.normalize(this.notation.normalize) : text;
  }
  /**
   * Return a source or a target as the network reads it.
   * @param {string[]} given
   * @param {"source" | "target"} side
   */
  read(given, side) {
    let symbols = given;
    if (side === "source" || !given.every((symbol2) => this.writable.has(symbol2))) {
      const isText = !this.notation[`${side}_sep`] && given.every(isOneCharacter);
      symbols = isText ? [...this.normal(given.join(""))] : given.map((s) => this.normal(s));
    }
    if (this.notation.sound && !this.notation[`${side}_sep`])
      symbols = symbols.join("").match(new RegExp(this.notation.sound, "gu")) ?? [];
    refuseLong(symbols, side, this.settings.max_sequence_length);
    if (!this.settings.split_hangul) return symbols;
    return symbols.flatMap((s) => SYLLABLE.test(s) ? [...s.normalize("NFD")] : [s]);
  }
  /**
   * Cut text at semicolons or, if there are none, at bars, commas or spaces. A tag that the model
   * knows stays whole, and may be typed in any letter case.
   * @param {string} given
   */
  splitTags(given) {
    const known = this.knownTags;
    const text = this.normal(typed(given, "tags"));
    let tags = [text];
    for (const separator of text.includes("=") ? ";|" : ";|, ") {
      if (tags.length === 1 && !known.includes(text))
        tags = splitOutsideParentheses(text, separator);
    }
    if (tags.length === 1 && !known.includes(text) && !text.includes("("))
      tags = text.split(/[,\s]+(?=[^\s,=()]+=)/);
    const respelt = (tag) => known.find((each) => each.toLowerCase() === tag.toLowerCase()) ?? tag;
    tags = tags.map((tag) => tag.replace(OUTER_SPACES, "")).filter(Boolean).map((tag) => known.includes(tag) ? tag : respelt(tag));
    const names = this.notation.tag_names.filter(Boolean);
    const bare = tags.filter((tag) => !known.includes(tag));
    if (bare.length !== names.length || text.includes("=")) return tags;
    return tags.map((tag) => known.includes(tag) ? tag : respelt(`${names.shift()}=${tag}`));
  }
  /**
   * Return the tags that the user gave, which a model that reads tags cannot do without.
   * @param {string | string[]} given
   */
  tagsFor(given) {
    if (!this.settings.use_features) return [];
    if (Array.isArray(given)) return given;
    const tags = this.splitTags(given);
    if (tags.length) return tags;
    if (this.knownTags.includes(NO_TAG)) return [NO_TAG];
    const known = this.knownTags.slice(0, 12).join(", ");
    throw new Error(`This model needs tags, with ; between them. It knows ${known}.`);
  }
  /**
   * Return a warning about the symbols and tags that training never showed, if there are any.
   * @param {string[]} source
   * @param {string[]} tags
   */
  unseen(source, tags) {
    const note = (given, known, kind) => {
      const unseen = [...new Set(given)].filter((symbol2) => !known.has(symbol2)).sort();
      const listed = unseen.map((symbol2) => `'${wordLabel([symbol2])}'`).join(", ");
      return unseen.length ? [`Training never showed these ${kind}: [${listed}].`] : [];
    };
    return [
      ...note(source, this.readable, "source symbols (all are read as unknown)"),
      ...note(tags, new Set(this.knownTags), "tags (they are ignored)")
    ];
  }
  /** @param {string[]} tags */
  readTags(tags) {
    refuseLong(tags, "list of tags", this.settings.max_sequence_length);
    return tags.map((tag) => this.normal(tag));
  }
  /**
   * Join the jamo that the network wrote into Hangul syllables again.
   * @param {string[]} symbols
   */
  forUser(symbols) {
    if (!this.settings.split_hangul) return symbols;
    const joined = [];
    let run = "";
    for (const symbol2 of symbols) {
      if (JAMO.test(symbol2)) run += symbol2;
      else {
        joined.push(...run.normalize("NFC"), symbol2);
        run = "";
      }
    }
    return [...joined, ...run.normalize("NFC")];
  }
};
var codePoint = (character) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
var visible = (symbol2) => symbol2.replaceAll(" ", "\u2423").replace(/[\p{C}\p{Z}]/gu, codePoint).replace(/^\p{M}/u, "\u25CC$&");
var wordLabel = (symbols, separator = symbols.every(isOneCharacter) ? "" : " ") => symbols.join(separator).replace(/[\p{Cc}\p{Cs}]/gu, codePoint);

// model/tracers.js
var MAX_TYPED_SYMBOLS = 64;
var MAX_DRAWN_SYMBOLS = 200;
var HYPOTHESES = 5;
function splitPair(given, separators, limit) {
  const source = splitField(given.source, separators[0], "source", limit);
  if (!source) throw new Error("The explorer needs a source word.");
  return { source, target: splitField(given.target, separators[1], "target", limit) };
}
function latticeOf(source, target, slots, policy) {
  const columns = target.length + 1;
  const open = new Uint8Array((source.length + 2) * columns * slots);
  const logPolicy = new Float64Array(ACTIONS.length * open.length);
  for (let state = 0; state < open.length; state++) {
    const cell = Math.floor(state / slots);
    const [i, j] = [Math.floor(cell / columns), cell % columns];
    const canCopy = j < target.length && source[i - 1] === target[j];
    policy(i, j, state % slots).forEach((probability2, action) => {
      logPolicy[arcOf(state, action)] = Math.log(probability2);
      const copies = action === COPY_SHIFT || action === COPY;
      if (probability2 > 0 && (canCopy || !copies)) open[state] |= 1 << action;
    });
  }
  const labels = { source: source.map(visible), target: target.map(visible) };
  return { ...labels, slots, logPolicy: { values: logPolicy }, open: { values: open } };
}
var areEqual = (a, b) => JSON.stringify(a) === JSON.stringify(b);
var ModelTracer = class {
  /** @param {ModelData} model */
  constructor(model) {
    this.network = new Network(model);
    this.spelling = new Spelling(model);
    this.calibration = model.confidence;
  }
  /**
   * Let the network read a source and its tags.
   * @param {string[]} givenSource
   * @param {string[]} givenTags
   * @returns {Word & { tags: string[] }}
   */
  #read(givenSource, givenTags) {
    const { network, spelling } = this;
    const source = spelling.read(givenSource, "source");
    const tags = network.settings.use_features ? spelling.readTags(givenTags) : [];
    const ownLimit = network.settings.max_decoding_length ?? 16 * source.length + 64;
    const limit = Math.min(ownLimit, MAX_DRAWN_SYMBOLS);
    return { network, source, tags, start: network.read(source, tags), limit };
  }
  /**
   * Return the lattice from a word that the network has read to a target.
   * @param {Word & { tags: string[] }} word
   * @param {string[]} givenTarget
   */
  #latticeTo({ network, source, tags, start }, givenTarget) {
    const target = this.spelling.read(givenTarget, "target");
    const decoders = [start];
    for (const [j, symbol2] of target.entries()) decoders.push(decoders[j].write(symbol2));
    const columns = decoders.map((_, j) => network.columnsToward(target[j], source));
    const slots = Math.min(network.slots, decoders.length);
    const lattice = latticeOf(source, target, slots, (i, j, q) => {
      const { probabilities } = decoders[j].policy(i, q);
      return columns[j].map((column) => column < 0 ? 0 : probabilities[column]);
    });
    if (start.policy(0, 0).attention) {
      const weights = range(source.length + 2).flatMap(
        (i) => decoders.flatMap((decoder) => [...decoder.policy(i, 0).attention ?? []])
      );
      const labels = ["no tag", ...tags.filter((tag) => network.tagIds.has(tag)).map(visible)];
      lattice.attention = { labels, weights: { values: Float64Array.from(weights) } };
    }
    if (network.settings.pointer) {
      const cells = range(source.length + 2).flatMap(
        (i) => decoders.map(
          (decoder, j) => (decoder.policy(i, 0).pointing ?? []).map((p, k) => source[k - 1] === target[j] ? p : 0)
        )
      );
      const shares = Float64Array.from(cells, (cell) => Math.max(...cell));
      const places = shares.map((share, cell) => cells[cell].indexOf(share));
      lattice.pointer = { places: { values: places }, shares: { values: shares } };
    }
    return lattice;
  }
  /**
   * Return the lattice of one pair.
   * @param {string[]} source
   * @param {string[]} target
   * @param {string[]} tags
   */
  lattice(source, target, tags) {
    return this.#latticeTo(this.#read(source, tags), target);
  }
  /**
   * Compute everything that the explorer shows for one input, except for the snapshots.
   * @param {PairInput} given
   * @returns {Trace}
   */
  trace(given) {
    const { network, spelling } = this;
    const { beam_search, num_beams, decoder } = network.settings;
    const { source_sep, target_sep } = spelling.notation;
    const tags = spelling.tagsFor(given.tags ?? "");
    const pair = splitPair(given, [source_sep, target_sep], MAX_TYPED_SYMBOLS);
    const word = this.#read(pair.source, tags);
    const steps = decodeGreedily(word);
    const written = steps.flatMap(({ symbol: symbol2 }) => symbol2 ?? []);
    const prediction = spelling.forUser(
      beam_search ? beamSearch(word, 1, num_beams)[0].symbols : written
    );
    const target = pair.target ?? prediction;
    const lattice = this.#latticeTo(word, target);
    const labelled = (choice) => ({ ...choice, symbol: choice.symbol && visible(choice.symbol) });
    const writesTarget = areEqual(written, spelling.read(target, "target"));
    const cutOff = `Greedy decoding was cut off after ${word.limit} symbols.`;
    return {
      source: wordLabel(pair.source),
      target: wordLabel(target, target_sep),
      tags: tags.map((tag) => wordLabel([tag])),
      isPrediction: !pair.target,
      sharesRows: decoder !== "autoregressive",
      lattice,
      confidence: areEqual(target, prediction) ? confidence(this.calibration, word.tags, new Lattice(lattice).logProb) : void 0,
      nbest: beamSearch(word, HYPOTHESES, Math.max(HYPOTHESES, num_beams)).map((found) => {
        const symbols = spelling.forUser(found.symbols);
        const text = wordLabel(symbols, target_sep);
        return { ...found, symbols, text, isShown: areEqual(symbols, target) };
      }),
      decode: {
        text: wordLabel(spelling.forUser(written), target_sep),
        steps: steps.map((step) => ({ ...labelled(step), top: step.top.map(labelled) })),
        lattice: writesTarget ? null : this.#latticeTo(word, written)
      },
      snapshots: null,
      isSaved: true,
      notes: [...spelling.unseen(word.source, word.tags), ...written.length >= word.limit ? [cutOff] : []]
    };
  }
};

// saved_models.js
var tracers = /* @__PURE__ */ new Map();
async function modelData(key) {
  let script = document.querySelector(`script[data-model="${key}"]`);
  if (!script) {
    const folder = document.querySelector("meta[name=hardattn-models]")?.getAttribute("content");
    const src = `${folder}/${key}.js`;
    await new Promise((onload, fail) => {
      const advice = "Keep the report\u2019s folder with its pages, and open them in a web browser.";
      const onerror = () => fail(new Error(`The model ${src} could not be loaded. ${advice}`));
      script = document.head.appendChild(html("script", { src, onload, onerror }));
    });
  }
  return (
    /** @type {Element & { model: ModelData }} */
    script.model
  );
}
function tracerOf(key) {
  const tracer = tracers.get(key) ?? modelData(key).then((data) => new ModelTracer(data));
  tracers.set(key, tracer);
  return tracer;
}
var failure = (error) => ({ error: error instanceof Error ? error.message : `${error}` });

// saved_page.js
var SavedModel = class {
  /** @type {[event: string, listener: () => void][]} */
  listeners = [];
  /**
   * @param {State} state
   * @param {WidgetModel<State>["send"]} onMessage Answers the messages meant for Python.
   */
  constructor(state, onMessage = () => {
  }) {
    this.state = state;
    this.send = onMessage;
  }
  /**
   * @template {keyof State} Name
   * @param {Name} name
   */
  get(name) {
    return this.state[name];
  }
  /**
   * @template {keyof State} Name
   * @param {Name} name
   * @param {State[Name]} value
   */
  set(name, value) {
    const values = {};
    values[name] = value;
    this.change(values);
  }
  /**
   * Set several values, and only then call their listeners.
   * @param {Partial<State>} values
   */
  change(values) {
    Object.assign(this.state, values);
    for (const [event, listener] of this.listeners) {
      if (event.replace("change:", "") in values) listener();
    }
  }
  /**
   * @param {string} event
   * @param {() => void} listener
   */
  on(event, listener) {
    this.listeners.push([event, listener]);
  }
  /** Do nothing, because there is no kernel to send the changes to. */
  save_changes() {
  }
};
function drawSaved(view, draw) {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const followTheme = () => document.body.classList.toggle("ha-dark-theme", dark.matches);
  dark.addEventListener("change", followTheme);
  followTheme();
  document.querySelectorAll(".ha-saved").forEach((el, place) => {
    const data = el.querySelector(`script[data-view="${view}"]`);
    if (!data || !(el instanceof HTMLElement)) return;
    el.replaceChildren();
    draw(JSON.parse(data.textContent), el, place);
    if (el.closest(".ha-page") && el.lastChild instanceof HTMLElement) {
      el.lastChild.focus({ preventScroll: true });
    }
  });
}

// saved_browser.js
async function withLattices(detail) {
  if (!detail) throw new Error("This file had no room for this row. Open it in the notebook.");
  const sides = detail.sides.map(async ({ lattice, ...side }) => {
    if (!("model" in lattice)) return { ...side, lattice };
    const tracer = await tracerOf(lattice.model);
    return { ...side, lattice: tracer.lattice(lattice.source, lattice.target, detail.tags) };
  });
  return { ...detail, sides: await Promise.all(sides) };
}
function describe({ _filters, _rows, _shown, _opened }) {
  const { search, chosen, column, sign } = _filters ?? firstFilters(_rows);
  const opened = _shown?.length ? _opened : null;
  return {
    search,
    ...Object.fromEntries(FILTER_NAMES.map((name) => [name, chosen[name] ?? ""])),
    sort: sign < 0 ? `-${column}` : column,
    row: String(opened?.row ?? ""),
    baseline: opened?.side ? "1" : ""
  };
}
function follow(model, { search, sort, row, baseline, ...chosen }) {
  const rows = model.get("_rows");
  const named = sort.replace(/^-/, "");
  const column = isColumn(named) ? named : firstFilters(rows).column;
  const side = baseline && model.get("_about").models.length > 1 ? 1 : 0;
  model.set("_filters", { search, chosen, column, sign: named === sort ? 1 : -1 });
  const shown = model.get("_shown") ?? [];
  const opened = shown.find((each) => String(each) === row) ?? shown.at(0);
  model.set("_opened", opened === void 0 ? null : { row: opened, side });
}
drawSaved("browser", ({ state, details }, el, place) => {
  const model = new SavedModel(state);
  model.on("change:_opened", async () => {
    const opened = model.get("_opened");
    if (!opened) return;
    const detail = await withLattices(details[opened.side][opened.row]).catch(failure);
    if (opened === model.get("_opened")) model.set("_detail", { ...detail, ...opened });
  });
  browser_default.render({ model, el });
  const first = describe(model.state);
  const address = new Address(el, place, {
    describe: () => describe(model.state),
    follow: (parts) => follow(model, { ...first, ...parts })
  });
  model.on("change:_filters", () => address.update());
  model.on("change:_opened", () => address.update());
});
