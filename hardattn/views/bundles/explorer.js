// Built by "make bundle". Edit the modules in web/.

// dom.js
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
  const add = (child) => {
    if (Array.isArray(child)) child.forEach(add);
    else if (typeof child === "number") fragment.append(String(child));
    else if (child) fragment.append(child);
  };
  add(children);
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
function table(heading, rows, numbersFrom = 1) {
  const cells = (tag, row) => row.map((cell, n) => html(tag, { class: n >= numbersFrom ? "ha-number" : null }, cell));
  const line = (row) => Array.isArray(row) ? html("tr", null, cells("td", row)) : html("tr", row.attributes, cells("td", row.cells));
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
function bar(share, action) {
  const colour = action == null ? "" : `ha-a${action}`;
  const width = `width:${(100 * Math.min(1, share)).toFixed(1)}%`;
  return html("span", { class: `ha-bar ${colour}` }, html("span", { style: width }));
}
function legend() {
  const entries = ACTIONS.map(
    ({ arrow, name, letter }, action) => html("span", null, inActionColour(action, `${arrow} ${letter}`), ` ${name}`)
  );
  return html("div", { class: "ha-legend" }, entries);
}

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

// heatmaps.js
var MIN_SQUARE_VALUE = 5e-3;
var TOP_MARGIN = 20;
var twoDigits = (value) => value >= 0.995 ? value.toFixed(value < 9.95 ? 1 : 0).replace(".0", "") : value.toFixed(2).slice(1);
function heatmap(lattice, map, size, events) {
  const columnWidth = map.width ?? size;
  const labelled = size >= 10;
  const left = labelled ? clamp(4 + 7 * Math.max(...lattice.source.map((label2) => label2.length)), 26, 70) : 2;
  const [width, height] = [columnWidth * map.columns.length, size * lattice.rows];
  const label = (x, y, text, room, className) => svg(
    "text",
    {
      x,
      y,
      class: className,
      style: `font-size:${Math.min(12, size + (labelled ? -1 : 8), 1.55 * room / visibleLength(text))}px`
    },
    text
  );
  const isMarker = (i) => i === 0 || i === lattice.rows - 1;
  const squares = svg("g");
  const drawnSquares = () => range(lattice.rows).flatMap(
    (i) => map.columns.map((_, c) => {
      const value = map.value(i, c);
      if (value < MIN_SQUARE_VALUE) return null;
      const [x, y] = [c * columnWidth, i * size];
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
          width: columnWidth,
          height: size,
          "fill-opacity": Math.min(1, 0.06 + 0.94 * value)
        }),
        columnWidth >= 17 && size >= 13 && svg("text", { x: x + columnWidth / 2, y: y + size / 2 }, twoDigits(value))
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
    const box = background.getBoundingClientRect();
    const [i, c] = [
      Math.floor((event.clientY - box.top) / size),
      Math.floor((event.clientX - box.left) / columnWidth)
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
      labelled && lattice.source.map(
        (text, i) => label(
          -left / 2,
          (i + 0.5) * size,
          text,
          isMarker(i) ? 16 : left,
          isMarker(i) ? "ha-marker" : "ha-symbol"
        )
      ),
      columnWidth >= 10 && map.columns.map(
        (text, c) => label(
          (c + 0.5) * columnWidth,
          -10,
          text,
          columnWidth,
          map.columnClass?.(c) ?? "ha-symbol"
        )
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
        c != null && svg("rect", {
          x: c * columnWidth,
          y: place.i * size,
          width: columnWidth,
          height: size
        })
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
    title: inActionColour(action, `${ACTIONS[action].arrow} ${ACTIONS[action].name}`),
    columns: action === DELETE ? [...lattice.target, "end"] : lattice.target,
    columnClass: (j) => j < lattice.target.length ? "ha-symbol" : "ha-marker",
    value: (i, j) => lattice.share(i, j, action),
    action: () => action,
    place: (i, j) => ({ i, j, action }),
    column: ({ j }) => j < lattice.target.length + (action === DELETE ? 1 : 0) ? j : null
  };
}
function tagAttention(lattice) {
  const columns = range(lattice.columns);
  const { labels } = required(lattice.data.attention);
  const weighted = (i, weight) => sumOf(columns.map((j) => lattice.cellOccupancy(i, j) * weight(j)));
  return {
    name: "attention",
    title: "Attention over the tags",
    width: clamp(7 * Math.max(...labels.map((label) => label.length)), 30, 64),
    columns: labels,
    value: (i, tag) => weighted(i, (j) => required(tagWeights(lattice, i, j))[tag]) / (weighted(i, () => 1) || 1),
    action: () => "-none",
    place: (i) => ({ i, j: largest(columns, (j) => lattice.cellOccupancy(i, j)) }),
    column: () => null
  };
}
function surprisalChart(lattice, size, events) {
  const values = lattice.surprisal;
  const columnWidth = size < 10 ? size : 22;
  const height = clamp(size * lattice.rows - 18, 40, 110);
  const top = Math.max(1, ...values.map((value) => value ?? 0));
  const column = (value, j) => {
    const [x, barHeight] = [
      (j + 0.5) * columnWidth,
      Math.max(1, height * (value === null ? 1 : value / top))
    ];
    return svg(
      "g",
      { "data-square": j, "data-value": value, class: value === null ? "ha-impossible" : null },
      svg("rect", {
        x: x - 0.38 * columnWidth,
        y: TOP_MARGIN + height - barHeight,
        width: 0.76 * columnWidth,
        height: barHeight
      }),
      columnWidth >= 20 && svg(
        "text",
        { x, y: TOP_MARGIN + height - barHeight - 8, class: "ha-index" },
        value === null ? "\u221E" : twoDigits(value)
      )
    );
  };
  const labels = [...lattice.target, "end"].map((text, j) => {
    const style = `font-size:${Math.min(12, 1.3 * columnWidth / visibleLength(text))}px`;
    return columnWidth >= 10 && svg(
      "text",
      {
        x: (j + 0.5) * columnWidth,
        y: TOP_MARGIN + height + 11,
        style,
        class: j < lattice.target.length ? "ha-symbol" : "ha-marker"
      },
      text
    );
  });
  const under = (event) => {
    const j = clamp(
      Math.floor((event.clientX - picture.getBoundingClientRect().left) / columnWidth),
      0,
      lattice.columns - 1
    );
    const leaving = (i) => lattice.cellOccupancy(i, j) - (j < lattice.target.length ? lattice.share(i, j, DELETE) : 0);
    return { i: largest(range(lattice.rows), leaving), j };
  };
  const marks = svg("g", { class: "ha-heat-marks" });
  const frame = {
    class: "ha-surprisal",
    width: columnWidth * lattice.columns + 2,
    height: TOP_MARGIN + height + 22,
    ...events(under)
  };
  const picture = svg("svg", frame, values.map(column), labels, marks);
  const caption = html(
    "figcaption",
    { title: "\u2212log P(symbol | source, the symbols before it), without pins and bans" },
    "Surprisal, in nats",
    lattice.constraints.length > 0 && ", without pins and bans"
  );
  return {
    element: html("figure", { "data-map": "surprisal" }, caption, picture),
    mark: (place) => fill(
      marks,
      place && svg("rect", {
        class: "ha-row-mark",
        x: place.j * columnWidth + 1,
        y: 1,
        width: columnWidth - 1,
        height: TOP_MARGIN + height + 20
      })
    )
  };
}
var Heatmaps = class {
  /** @type {{ lattice: Lattice, size: number, layoutKey: string } | null} */
  drawn = null;
  /** @type {ReturnType<typeof heatmap>[]} */
  panels = [];
  /** @type {Chart | null} */
  chart = null;
  /** @param {PointerHandlers} handlers */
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
  /**
   * Draw the heatmaps of a lattice.
   * @param {Lattice} lattice
   * @param {number} width The available width in pixels.
   */
  draw(lattice, width) {
    const span = Math.max(lattice.rows, lattice.columns);
    const squareSizeFor = (count) => (width - 36 - count * 42) / (count * lattice.columns);
    const fitting = squareSizeFor(5) >= 13 ? squareSizeFor(5) : squareSizeFor(3);
    const size = span > 32 ? Math.max(1, Math.floor(Math.min(280, width / 3 - 30) / span)) : Math.floor(clamp(fitting, 13, span > 12 ? 16 : 22));
    if (lattice === this.drawn?.lattice && size === this.drawn.size) return;
    const maps = [
      ...ACTIONS.map((_, action) => actionPosterior(lattice, action)),
      actionCounts(lattice),
      ...lattice.data.attention ? [tagAttention(lattice)] : []
    ];
    const chart = surprisalChart(lattice, size, this.events);
    const layoutKey = JSON.stringify([lattice.axesKey, lattice.data.attention?.labels, size]);
    if (layoutKey === this.drawn?.layoutKey) {
      maps.forEach((map, index) => this.panels[index].refill(map));
      this.chart?.element.replaceWith(chart.element);
    } else {
      this.panels = maps.map((map) => heatmap(lattice, map, size, this.events));
      fill(
        this.maps,
        [...this.panels, chart].map(({ element }) => element)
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

// player.js
var ICONS = {
  back: "M11 3L5 8L11 13Z M3 3h1.6v10H3Z",
  next: "M5 3L11 8L5 13Z M11.4 3H13v10h-1.6Z",
  play: "M4 2L14 8L4 14Z",
  pause: "M4 3h3v10H4Z M9 3h3v10H9Z"
};
var icon = (name) => svg("svg", { viewBox: "0 0 16 16", width: 14, height: 14 }, svg("path", { d: ICONS[name] }));
var Player = class {
  /** @type {number | null} */
  #timer = null;
  step = 0;
  last = 0;
  interval = 0;
  /** @param {(step: number) => void} go Draws a step, and must then call `show`. */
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
      { class: "ha-player" },
      this.back,
      this.play,
      this.next,
      this.slider,
      this.counter
    );
  }
  /**
   * Update the controls to show the current step.
   * @param {number} step
   * @param {number} length The number of steps.
   * @param {number} [interval] The milliseconds between steps while playing.
   */
  show(step, length, interval) {
    this.step = step;
    this.last = length - 1;
    this.interval = interval ?? Math.max(40, Math.min(650, 3e4 / length));
    this.slider.max = String(this.last);
    this.slider.value = String(step);
    this.counter.textContent = `${step} / ${this.last}`;
    this.back.setAttribute("aria-disabled", String(step === 0));
    this.next.setAttribute("aria-disabled", String(step === this.last));
    this.play.disabled = this.slider.disabled = length === 1;
  }
  /**
   * Pause, and move by a number of steps.
   * @param {number} stride
   */
  move(stride) {
    this.pause();
    this.go(this.step + stride);
  }
  /** Pause if playing. Otherwise play, starting again if the last step has been reached. */
  toggle() {
    if (this.#timer !== null) {
      this.pause();
      return;
    }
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
  /** @param {"Play" | "Pause"} name */
  #label(name) {
    fill(this.play, icon(name === "Play" ? "play" : "pause")).setAttribute("aria-label", name);
  }
  /**
   * Handle a key, and return whether it is one that these controls use.
   * @param {string} key
   */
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

// paths.js
function nextArcs(lattice, state) {
  const best = lattice.backward(true);
  return lattice.arcsFrom(state).map((arc) => ({ arc, bestLogProb: lattice.arcs[arc] + best[lattice.after(arc)] })).filter(({ bestLogProb }) => bestLogProb > -Infinity).sort((a, b) => b.bestLogProb - a.bestLogProb);
}
var stateAfter = (lattice, path) => path.length ? lattice.after(path[path.length - 1]) : 0;
var pathLogProb = (lattice, path) => sumOf(path.map((arc) => lattice.arcs[arc]));
function finishPath(lattice, prefix, onBranch) {
  const path = [...prefix];
  for (let state = stateAfter(lattice, path); state !== lattice.end; ) {
    const [taken, ...others] = nextArcs(lattice, state);
    for (const other of others)
      onBranch?.([...path, other.arc], taken.bestLogProb - other.bestLogProb);
    path.push(taken.arc);
    state = lattice.after(taken.arc);
  }
  return path;
}
function topPaths(lattice, count) {
  const queue = lattice.reachable ? [{ prefix: [], loss: 0 }] : [];
  const found = [];
  while (queue.length && found.length < count) {
    const [{ prefix, loss }] = queue.sort((a, b) => a.loss - b.loss).splice(0, 1);
    found.push(
      finishPath(
        lattice,
        prefix,
        (branch, more) => queue.push({ prefix: branch, loss: loss + more })
      )
    );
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
      inActionColour(action, ACTIONS[action].letter),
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
  /** @param {StageContext} context */
  constructor({ lattice, actions, go }) {
    this.lattice = lattice;
    this.go = go;
    this.listed = topPaths(lattice, LISTED_PATHS);
    this.path = [];
    for (const action of actions) {
      const arc = this.#nextArcs(this.path.length).find((each) => actionOf(each) === action);
      if (arc === void 0) break;
      this.path.push(arc);
    }
    if (lattice.reachable) this.path = finishPath(lattice, this.path);
  }
  get actions() {
    return String(this.path) === String(this.listed[0]) ? [] : this.path.map(actionOf);
  }
  get length() {
    return this.path.length + 1;
  }
  get start() {
    return this.path.length;
  }
  /**
   * Return the arcs that the path could take at a step, in the order of their actions.
   * @param {number} step
   */
  #nextArcs(step) {
    const state = stateAfter(this.lattice, this.path.slice(0, step));
    return nextArcs(this.lattice, state).map(({ arc }) => arc).sort((a, b) => a - b);
  }
  /**
   * Take an arc at a step, and finish the path from there in the most probable way.
   * @param {number} arc
   * @param {number} step
   */
  #take(arc, step) {
    this.path = finishPath(this.lattice, [...this.path.slice(0, step), arc]);
    this.go(step + 1);
  }
  /**
   * Take a possible next arc if the user clicked it, or clicked the dot that it leads to.
   * @param {Place} place
   * @param {number} step
   */
  pick({ i, j, action }, step) {
    const { lattice } = this;
    const matches = (arc) => {
      const place = action == null ? lattice.place(lattice.after(arc)) : lattice.arcPlace(arc);
      return place.i === i && place.j === j && (action == null || actionOf(arc) === action);
    };
    const state = stateAfter(lattice, this.path.slice(0, step));
    const clicked = nextArcs(lattice, state).find(({ arc }) => matches(arc));
    if (clicked) this.#take(clicked.arc, step);
    return Boolean(clicked);
  }
  /** @param {number} step */
  scene(step) {
    const { lattice } = this;
    const taken = this.path.slice(0, step);
    const faint = posteriorArcs(lattice).map((arc) => ({ ...arc, look: "faint" }));
    const options = this.#nextArcs(step).map((arc) => ({
      ...lattice.arcPlace(arc),
      mass: 0.2,
      look: "option"
    }));
    const cursor = lattice.place(stateAfter(lattice, taken));
    return pathScene(
      taken.map((arc) => lattice.arcPlace(arc)),
      cursor,
      [...faint, ...options]
    );
  }
  /**
   * Return a path's share of the sum over all paths that are left.
   * @param {Path} path
   */
  #share(path) {
    return Math.exp(pathLogProb(this.lattice, path) - this.lattice.logProb);
  }
  /**
   * Create the button that chooses one of the listed paths.
   * @param {Path} path
   * @param {number} rank
   */
  #pathButton(path, rank) {
    const runs = [];
    for (const action of path.map(actionOf)) {
      const last = runs.at(-1);
      if (last?.action === action) last.count++;
      else runs.push({ action, count: 1 });
    }
    const spelling = runs.map(
      ({ action, count }) => inActionColour(action, ACTIONS[action].letter, count > 1 && `\xD7${count}`)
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
  /** @param {number} step */
  panel(step) {
    const { lattice } = this;
    if (!lattice.reachable) return [];
    const taken = this.path.slice(0, step);
    const steps = taken.map((arc) => lattice.arcPlace(arc)).map((each) => ({ ...each, symbol: each.action === DELETE ? "" : lattice.target[each.j] }));
    const { i, j } = lattice.place(stateAfter(lattice, taken));
    const product = figure("product", probability(pathLogProb(lattice, taken)));
    const nextButton = (arc) => button(
      [actionLabel(actionOf(arc), lattice.target[j]), ` \xD7 ${probability(lattice.arcs[arc])}`],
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
      html("div", { class: "ha-next-actions" }, this.#nextArcs(step).map(nextButton)),
      hint("Or click a dashed arc. Stepping forward takes the likeliest way to the end.")
    ] : [
      paragraph(
        "This path has probability ",
        product,
        ", which is ",
        figure("share", percent(this.#share(taken))),
        ` of ${lattice.probabilityName}.`
      ),
      html(
        "div",
        { class: "ha-next-actions" },
        button("Build a path of your own", () => this.go(0))
      )
    ];
    return [
      html("h4", null, "The likeliest paths and their shares"),
      this.listed.map((path, rank) => this.#pathButton(path, rank)),
      tape(lattice, steps),
      next
    ];
  }
};

// stage_decode.js
var DecodeStage = class {
  start = 0;
  hidesInspector = true;
  /** @param {StageContext} context */
  constructor({ trace, lattice }) {
    this.decode = trace.decode;
    this.steps = this.decode?.steps ?? [];
    this.length = this.steps.length + 1;
    this.showsOtherWord = Boolean(this.decode?.lattice);
    this.lattice = this.decode?.lattice ? new Lattice(this.decode.lattice) : lattice.whole;
    this.ignoresConstraints = lattice.constraints.length > 0;
  }
  /**
   * Return the step that decoding took in a cell, or -1 if it did not pass through that cell.
   * @param {Cell} cell
   */
  stepAt({ i, j }) {
    return this.steps.findIndex((step) => step.i === i && step.j === j);
  }
  /** @param {number} step */
  scene(step) {
    const { lattice } = this;
    if (!this.decode) return posteriorScene(lattice);
    const { i, j, top = [] } = this.steps[step] ?? lattice.place(lattice.end);
    const options = /* @__PURE__ */ new Map();
    for (const { action, probability: p } of top) {
      if (j + ACTIONS[action].across >= lattice.columns || p < 5e-3) continue;
      options.set(action, {
        i,
        j,
        action,
        look: "option",
        mass: p + (options.get(action)?.mass ?? 0)
      });
    }
    const taken = this.steps.slice(0, step).map((each) => ({ ...each, mass: each.probability }));
    return pathScene(taken, { i, j }, [...options.values()]);
  }
  /**
   * List the most probable actions at one step.
   * @param {DecodeStep} taken
   * @param {number} step
   */
  #choice({ i, j, q, action: chosen, top }, step) {
    const lines = top.map(({ action, symbol: written, probability: p }, rank) => [
      actionLabel(action, written),
      [bar(p, action), figure(`choice-${rank}`, probability(Math.log(p)))]
    ]);
    const state = this.lattice.stateName(
      this.lattice.at(i, j, Math.min(q, this.lattice.slots - 1))
    );
    return [
      paragraph(
        `Action ${step + 1}, in state ${state}, reading `,
        symbol(this.lattice.source[i]),
        ":"
      ),
      table(["", "policy"], lines),
      chosen === INSERTION && pointerHint(this.lattice, { i, j })
    ];
  }
  /**
   * @param {number} step
   * @param {Place | null} hover
   */
  panel(step, hover) {
    if (!this.decode) {
      return [
        html("h4", null, "No model to decode with"),
        paragraph(
          "Decode shows the steps that a trained model takes when it is not told the target. Pass one: explore(model, source)."
        )
      ];
    }
    const shown = hover && this.stepAt(hover) >= 0 ? this.stepAt(hover) : step;
    const logProb = sumOf(this.steps.map((each) => Math.log(each.probability)));
    return [
      html("h4", null, "Greedy decoding: always the most probable action"),
      this.ignoresConstraints && html("p", { class: "ha-note" }, "Decoding is not told the target, nor your pins and bans."),
      this.showsOtherWord && html(
        "p",
        { class: "ha-note" },
        "Greedy decoding writes ",
        symbol(this.decode.text),
        ", which is not the target. The lattice shown is for that word."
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
          "The sum over all paths to that word is ",
          html("b", null, probability(this.lattice.logProb)),
          "."
        )
      ],
      step === 0 && hint(
        "Step forward to follow the decoding. An arc\u2019s width is its probability under the policy."
      )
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
      policy: Math.exp(lattice.logPolicy[arcOf(state, action)]),
      posterior: sumOf(
        alike.map((column) => lattice.posterior[arcOf(lattice.at(i, column, q), action)])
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
  hidesInspector = true;
  interval = 900;
  /** @param {StageContext} context */
  constructor({ trace, lattice, go }) {
    this.trace = trace;
    this.lattice = lattice.whole;
    this.ignoresConstraints = lattice.constraints.length > 0;
    this.go = go;
    const earlier = trace.snapshots ?? [];
    this.lattices = [...earlier.map((then) => new Lattice(then.lattice)), this.lattice];
    this.length = this.lattices.length;
    const steps = topPaths(this.lattice, 1).flat().map((arc) => lattice.arcPlace(arc));
    const firstEdit = steps.find(
      ({ i: i2, action }) => action !== COPY_SHIFT && !(action === DELETE && i2 === 0)
    );
    const { i, j, q } = firstEdit ?? lattice.place(0);
    this.defaultCell = { i, j, q };
  }
  /** @param {number} step */
  latticeAt(step) {
    return this.lattices[step];
  }
  /**
   * @param {number} step
   * @param {Place | null} selection
   */
  scene(step, selection) {
    return { ...posteriorScene(this.lattices[step]), cursor: selection ? null : this.defaultCell };
  }
  /**
   * Draw the pair's log-probability over the course of training.
   * @param {number} step
   */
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
        this.trace.snapshots?.[index]?.step ?? "kept"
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
  /**
   * Say which snapshot is shown, or why there are none.
   * @param {number} step
   */
  #heading(step) {
    if (!this.trace.snapshots) {
      return this.trace.isSaved ? hint("This saved page has snapshots only for the pair that was saved.") : html("h4", null, "Computing the snapshots\u2026");
    }
    if (this.length === 1) {
      const why = this.trace.decode ? "This model kept no snapshots. Train it with the setting snapshots=8 to watch it learn this word." : "The explorer was given probabilities and not a model, so it knows no training history.";
      return [
        html("h4", null, "No snapshots to step through"),
        paragraph(why, " Below is what training would change next.")
      ];
    }
    const snapshot = this.trace.snapshots[step];
    const when = snapshot ? `After ${snapshot.step.toLocaleString("en")} training steps` : "The model that was kept";
    const { probabilityName, logProb } = this.lattices[step];
    return [
      html("h4", null, `${when}: ${probabilityName} = `, figure("learnt", probability(logProb))),
      this.#curve(step)
    ];
  }
  /**
   * @param {number} step
   * @param {Place | null} hover
   * @param {Place | null} selection
   */
  panel(step, hover, selection) {
    const lattice = this.lattices[step];
    const place = [hover, selection].find((each) => each && each.i < lattice.rows) ?? this.defaultCell;
    const state = this.lattice.stateOf(place);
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
      this.ignoresConstraints && html("p", { class: "ha-note" }, "Training is not told your pins and bans."),
      this.#heading(step),
      html("h4", null, `${where}, reading `, symbol(lattice.source[i])),
      table(["", "policy", "posterior", "gradient"], rows.map(line)),
      hint(
        `The gradient of log ${lattice.probabilityName} on a logit is posterior \u2212 occupancy \xD7 policy; the occupancy here is ${occupancy.toFixed(3)}. Training raises the logits whose gradient is positive. Click any dot to see its gradients.`
      )
    ];
  }
};

// stage_posterior.js
var MAX_LISTED_ARCS = 6;
var PosteriorStage = class {
  start = 0;
  /** @param {StageContext} context */
  constructor({ lattice }) {
    this.lattice = lattice;
    this.length = lattice.reachable ? lattice.rows + 1 : 1;
  }
  /** @param {number} step */
  scene(step) {
    const scene = posteriorScene(this.lattice);
    if (step === 0) return scene;
    const arcs = scene.arcs.map((arc) => arc.i === step - 1 ? arc : { ...arc, look: "faint" });
    const [{ i, j } = { i: step - 1, j: 0 }] = this.#row(step - 1);
    return { ...scene, arcs, cursor: { i, j } };
  }
  /**
   * Return the visible arcs that start in a row, most probable first.
   * @param {number} row
   */
  #row(row) {
    return posteriorArcs(this.lattice).filter(({ i }) => i === row).sort((a, b) => b.mass - a.mass);
  }
  /**
   * Write out an arc's posterior as α × policy × β over the sum of all paths that are left.
   * @param {Place & CellArc} place
   */
  #formula(place) {
    const { lattice } = this;
    const state = lattice.stateOf(place);
    const arc = arcOf(state, place.action);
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
              inActionColour(place.action, probability(lattice.arcs[arc]))
            ),
            " \xD7 ",
            factor(`\u03B2${lattice.stateName(next)}`, probability(lattice.backward()[next]))
          ),
          html(
            "span",
            null,
            probability(lattice.logProb),
            html("small", null, lattice.probabilityName)
          )
        ),
        html("span", null, "= ", figure("arc", percent(lattice.posterior[arc])))
      ),
      lattice.slots > 1 && paragraph(
        `That is slot ${lattice.place(state).q} alone. All slots together, as drawn: `,
        figure("arc-total", percent(lattice.share(place.i, place.j, place.action))),
        "."
      )
    ];
  }
  /**
   * @param {number} step
   * @param {Place | null} hover
   * @param {Place | null} selection
   */
  panel(step, hover, selection) {
    const { lattice } = this;
    const focus = hover ?? selection;
    if (!lattice.reachable) return [];
    if (focus?.action != null && (focus.action === DELETE || focus.j < lattice.columns - 1)) {
      if (hover || step === 0) return this.#formula({ ...focus, action: focus.action });
    }
    if (step === 0) {
      return [
        html("h4", null, "All paths at once"),
        paragraph(
          "Each path from top left to bottom right rewrites the source as the target. An arc\u2019s width is its ",
          html("i", null, "posterior"),
          ": the share of the probability that passes through it."
        ),
        hint(
          `Arcs under ${percent(MIN_ARC_MASS)} are left out. Point at an arc to see its sum, or step down the source.`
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
        this.#row(step - 1).slice(0, MAX_LISTED_ARCS).map(line)
      ),
      hint("Every path leaves this row once, so the arcs that go down add up to 100%.")
    ];
  }
};

// stage_recurrence.js
var MAX_STATES_WITH_TRAIL = 700;
var MAX_TERMS = 7;
var RecurrenceStage = class {
  hasMax = true;
  showsValues = true;
  start = 0;
  /**
   * @param {StageContext} context
   * @param {boolean} isForward
   */
  constructor({ lattice, best }, isForward) {
    this.lattice = lattice;
    this.best = best;
    this.isForward = isForward;
    this.letter = isForward ? "\u03B1" : "\u03B2";
    this.values = isForward ? lattice.forward(best) : lattice.backward(best);
    const arriving = lattice.forward();
    const isWorthShowing = (state) => this.values[state] > -Infinity && (state % lattice.slots === 0 || arriving[state] > -Infinity);
    this.order = [0, ...range(lattice.states).slice(1).filter(isWorthShowing), lattice.end];
    if (!isForward) this.order.reverse();
    this.length = this.order.length;
  }
  /**
   * Return the terms of a state's sum, largest first, each with its arc and that arc's other end.
   * @param {number} state
   */
  #terms(state) {
    const { lattice, values } = this;
    return (this.isForward ? lattice.arcsInto(state) : lattice.arcsFrom(state)).map((arc) => {
      const other = this.isForward ? originOf(arc) : lattice.after(arc);
      return { arc, other, term: lattice.arcs[arc] + values[other] };
    }).filter(({ term }) => term > -Infinity).sort((a, b) => b.term - a.term);
  }
  /**
   * Return the arcs to draw for a state. Each arc's mass is its share of the state's sum.
   * @param {number} state
   */
  #arcs(state) {
    const byAction = /* @__PURE__ */ new Map();
    this.#terms(state).forEach(({ arc, term }, rank) => {
      const share = this.best ? +(rank === 0) : Math.exp(term - this.values[state]);
      const mass = share + (byAction.get(actionOf(arc))?.mass ?? 0);
      byAction.set(actionOf(arc), { ...this.lattice.arcPlace(arc), mass });
    });
    return [...byAction.values()];
  }
  /**
   * Return the step that computes a place's state or, if that state is skipped, the step before.
   * @param {Place} place
   */
  stepAt(place) {
    const state = this.#stateAt(place);
    return this.order.filter((each) => this.isForward ? each <= state : each >= state).length - 1;
  }
  /**
   * Return the state whose sum a place belongs to.
   * @param {Place} place
   */
  #stateAt(place) {
    const { lattice } = this;
    if (place.i === lattice.rows) return lattice.end;
    const state = lattice.stateOf(place);
    return this.isForward && place.action != null ? lattice.after(arcOf(state, place.action)) : state;
  }
  /**
   * @param {number} step
   * @returns {Scene}
   */
  scene(step) {
    const { lattice, values, order } = this;
    const filled = new Float64Array((lattice.rows + 1) * lattice.columns).fill(NaN);
    for (const state of order.slice(0, step + 1)) {
      const cell = Math.floor(state / lattice.slots);
      if (!this.isForward && state % lattice.slots) continue;
      const before = Number.isNaN(filled[cell]) ? -Infinity : filled[cell];
      filled[cell] = this.#combine(before, values[state]);
    }
    const at = (i, j) => filled[i * lattice.columns + j];
    const trail = (this.length > MAX_STATES_WITH_TRAIL ? [] : order.slice(0, step)).flatMap((state) => this.#arcs(state)).filter(({ mass }) => mass > 0.1).map((arc) => ({ ...arc, mass: arc.mass / 4, look: "faint" }));
    const current = this.#arcs(order[step]).map((arc) => ({
      ...arc,
      look: arc.mass ? void 0 : "option"
    }));
    const traceBack = this.best && step === this.length - 1 ? topPaths(lattice, 1).flat() : [];
    return {
      arcs: [
        ...trail,
        ...current,
        ...traceBack.map((arc) => ({ ...lattice.arcPlace(arc), mass: 1 }))
      ],
      // Shade by the sixth root, because most probabilities are too small to see otherwise.
      shade: (i, j) => Number.isNaN(at(i, j)) ? 0 : 0.08 + 0.92 * Math.exp(at(i, j) / 6),
      value: (i, j, digits) => Number.isNaN(at(i, j)) ? null : probability(at(i, j), digits),
      cursor: lattice.place(order[step])
    };
  }
  /** @type {(a: number, b: number) => number} */
  #combine = (a, b) => this.best ? Math.max(a, b) : logAdd(a, b);
  /**
   * Say what the dot of a state's cell shows, since it stands for all the cell's slots.
   * @param {number} state
   */
  #dotNote(state) {
    const { slots } = this.lattice;
    if (!this.isForward)
      return hint("A dot shows slot 0, in which a path enters its cell from above.");
    const first = state - state % slots;
    const total = this.values.subarray(first, first + slots).reduce(this.#combine);
    return hint(
      `A dot shows the ${this.best ? "largest" : "sum"} of its finished slots. With all of them, `,
      "this one shows ",
      figure("cell", probability(total)),
      "."
    );
  }
  /** @param {number} state */
  #name(state) {
    return this.letter + this.lattice.stateName(state);
  }
  /**
   * Write out a state's sum as a table of terms.
   * @param {number} state
   */
  #termTable(state) {
    const { lattice, values, letter } = this;
    const terms = this.#terms(state);
    if (state === this.order[0])
      return paragraph(this.isForward ? "Every path starts here." : "Every path ends here.");
    if (!terms.length)
      return paragraph(this.isForward ? "No path arrives here." : "No path finishes from here.");
    const row = ({ arc, other, term }, rank) => {
      const { j, action } = lattice.arcPlace(arc);
      return {
        attributes: {
          class: this.best && rank ? "ha-not-best" : null,
          "data-term": Math.exp(term)
        },
        cells: [
          [
            actionLabel(action, lattice.target[j]),
            html("small", null, `${this.isForward ? "from" : "to"} ${lattice.stateName(other)}`)
          ],
          probability(values[other]),
          ["\xD7 ", inActionColour(action, probability(lattice.arcs[arc]))],
          `= ${probability(term)}`
        ]
      };
    };
    const rest = terms.length - MAX_TERMS;
    const rows = [
      ...terms.slice(0, MAX_TERMS).map(row),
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
  /**
   * @param {number} step
   * @param {Place | null} hover
   * @param {Place | null} selection
   */
  panel(step, hover, selection) {
    const place = hover ?? (selection && this.stepAt(selection) === step ? selection : null);
    const state = place ? this.#stateAt(place) : this.order[step];
    const [paths, operator] = this.best ? ["the best single path", "max"] : ["all paths", "\u03A3"];
    const meaning = this.isForward ? "arriving here" : "finishing the target from here";
    const { probabilityName, slots } = this.lattice;
    const whole = this.best ? "the probability of the best path (Viterbi)" : probabilityName;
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
        `The probability of ${meaning}, by ${paths}.`,
        state === this.order.at(-1) && html("b", null, ` This last cell holds ${whole}.`)
      ),
      this.#termTable(state),
      slots > 1 && this.#dotNote(state),
      step === 0 && !hover && hint(
        "Step forward to fill the table, or point at any dot to see its sum. An arc\u2019s width is its share of that sum."
      )
    ];
  }
};
var forwardStage = (context) => new RecurrenceStage(context, true);
var backwardStage = (context) => new RecurrenceStage(context, false);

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

// summary.js
var MAX_HYPOTHESIS_LENGTH = 24;
var MAX_HEADLINE_LENGTH = 70;
function withoutSharedPrefix(texts) {
  const words = texts.map((text) => [...text]);
  if (words.length < 2 || words.every((word) => word.length <= MAX_HYPOTHESIS_LENGTH)) return texts;
  const firstDifference = words[0].findIndex(
    (letter, at) => words.some((word) => word[at] !== letter)
  );
  const cut = (firstDifference < 0 ? words[0].length : firstDifference) - 6;
  return cut > 1 ? words.map((word) => `\u2026${word.slice(cut).join("")}`) : texts;
}
function hypothesis({ text, logProb, certified, truncated, isShown }, label, choose) {
  const remarks = [
    text === label ? "" : `${text}.`,
    certified ? "No string that the search left out is more probable." : "The search may have missed a more probable string.",
    truncated ? "Cut at the length limit." : ""
  ];
  return button(
    [
      symbol(label || "(empty)"),
      truncated && "\u2026",
      html("small", null, probability(logProb), !certified && ", rank unsure"),
      bar(Math.exp(logProb ?? -Infinity))
    ],
    choose,
    { "aria-pressed": isShown, title: remarks.join(" ").trim(), "data-log": logProb }
  );
}
var confidence = (chance) => html(
  "span",
  { title: "The chance that this prediction is right. The model\u2019s own P is usually too high." },
  "confidence ",
  figure("confidence", wholePercent(chance), Math.log(chance))
);
function summary(trace, unconstrained, choose) {
  const tags = trace.tags.map((tag) => html("bdi", { class: "ha-tag" }, tag));
  const labels = withoutSharedPrefix(trace.nbest.map(({ text }) => text));
  const isLong = trace.source.length + trace.target.length > MAX_HEADLINE_LENGTH;
  return [
    html(
      "div",
      { class: "ha-headline" },
      html(
        "h3",
        { class: isLong ? "ha-long" : null },
        symbol(trace.source),
        html("span", { class: "ha-arrow" }, " \u2192 "),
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
          figure("probability", probability(unconstrained.logProb), unconstrained.logProb)
        ),
        trace.confidence !== void 0 && confidence(trace.confidence),
        html("span", null, figure("paths", countWithNoun(unconstrained.pathCount, "path"))),
        html(
          "span",
          null,
          "entropy ",
          figure("entropy", unconstrained.entropy.toFixed(2)),
          " nats"
        )
      )
    ),
    trace.nbest.length > 0 && html(
      "div",
      { class: "ha-nbest" },
      html("span", { class: "ha-hint" }, "n-best, with P"),
      trace.nbest.map((each, rank) => hypothesis(each, labels[rank], () => choose(rank)))
    ),
    trace.notes.map((note) => html("p", { class: "ha-note" }, inOrder(note))),
    !unconstrained.reachable && html("p", { class: "ha-note" }, obstacle(unconstrained).text)
  ];
}
function constraintBar(lattice, constrain, clear) {
  if (!lattice.constraints.length) return null;
  const chip = (constraint) => {
    const { kind, i, j, action } = constraint;
    const label = [
      kind === "pin" ? "pinned " : "banned ",
      actionLabel(action, lattice.target[j]),
      ` at (${i}, ${j})${lattice.slots > 1 ? ", all slots" : ""} \xD7`
    ];
    return button(label, () => constrain(constraint), { title: "Remove this pin or ban" });
  };
  const share = lattice.reachable ? Math.exp(lattice.logProb - lattice.whole.logProb) : 0;
  return html(
    "div",
    { class: "ha-constraints", role: "status" },
    html(
      "span",
      null,
      `${lattice.probabilityName} = `,
      figure("remaining", probability(lattice.logProb)),
      ", or ",
      figure("remaining-share", percent(share)),
      " of the whole",
      !lattice.reachable && ". No path satisfies all these pins and bans."
    ),
    lattice.constraints.map(chip),
    button("Remove all", clear)
  );
}

// explorer.js
var STAGES = {
  Paths: (context) => new PathsStage(context),
  Forward: forwardStage,
  Backward: backwardStage,
  Posterior: (context) => new PosteriorStage(context),
  Decode: (context) => new DecodeStage(context),
  Learn: (context) => new LearnStage(context)
};
var STAGE_NAMES = (
  /** @type {StageName[]} */
  Object.keys(STAGES)
);
var SMALLEST_READABLE_SPACING = 24;
var KEYS = [
  ["1\u20136", "stage"],
  ["\u2190 \u2192", "step"],
  ["space", "play"],
  ["Shift + arrows", "select a cell"],
  ["a", "next arc"],
  ["q", "next slot"],
  ["p", "pin"],
  ["b", "ban"],
  ["Esc", "leave"]
];
var Explorer = class {
  /**
   * The pair being shown, with its lattice. It is null while an error message is shown instead.
   * @type {Pick<StageContext, "trace" | "lattice"> | null}
   */
  pair = null;
  /** @type {Stage | null} */
  #openedStage = null;
  /** @type {StageName} */
  stageName = "Posterior";
  step = 0;
  /** Whether Forward and Backward keep only the best path, instead of summing all paths. */
  best = false;
  /** @type {Place | null} */
  hover = null;
  /** @type {Place | null} */
  otherWordSelection = null;
  /** @type {Spacing | null} */
  zoomedSpacing = null;
  /**
   * @param {WidgetModel<ExplorerState>} model
   * @param {() => void} onDraw Called whenever the picture may have changed.
   */
  constructor(model, onDraw) {
    this.model = model;
    this.onDraw = onDraw;
    const pointerHandlers = {
      onHover: (place) => this.#point(place),
      onPick: (place) => this.#pick(place)
    };
    this.view = new LatticeView({
      ...pointerHandlers,
      onPick: (place) => {
        this.#pick(place);
        this.#revealButtons();
      }
    });
    this.heatmaps = new Heatmaps(pointerHandlers);
    this.player = new Player((step) => this.#go(step));
    this.parts = Object.fromEntries(
      ["summary", "tabs", "switch", "panel", "inspector", "constraint-bar"].map((name) => [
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
    const beside = [parts.panel, parts.inspector, parts["constraint-bar"]];
    this.side = html("div", { class: "ha-side" }, beside);
    this.body = [
      parts.summary,
      html("div", { class: "ha-toolbar" }, parts.tabs, parts.switch, this.player.element),
      html(
        "div",
        { class: "ha-main" },
        html(
          "div",
          { class: "ha-frame" },
          this.view.element,
          html("div", { class: "ha-foot" }, legend(), zooms)
        ),
        this.side
      ),
      html(
        "p",
        { class: "ha-hint ha-keys" },
        KEYS.map(([key, does]) => html("span", null, html("kbd", null, key), ` ${does}`))
      ),
      this.heatmaps.element
    ];
    this.element = keyboardRoot("ha-explorer", "Lattice explorer", (event) => this.#press(event));
  }
  get #stage() {
    return required(this.#openedStage);
  }
  /** @returns {Viewpoint} */
  get viewpoint() {
    const stage = this.#openedStage;
    return {
      step: stage && this.step,
      best: this.best,
      path: stage?.actions ?? [],
      selection: stage && this.#selection,
      zoom: this.zoomedSpacing
    };
  }
  /** Show a viewpoint, as far as it lies in the current stage. */
  set viewpoint({ step, best, path, selection, zoom }) {
    [this.best, this.zoomedSpacing] = [best, zoom];
    this.#openStage(step, path);
    const { rows, columns } = this.#shown;
    this.#select(selection && selection.i < rows && selection.j < columns ? selection : null);
    if (this.#selection && !this.view.scene.cursor) this.view.reveal(this.#selection);
  }
  /**
   * Change a shared value, and send it to Python.
   * @template {keyof ExplorerState} Name
   * @param {Name} name
   * @param {ExplorerState[Name]} value
   */
  #set(name, value) {
    this.model.set(name, value);
    this.model.save_changes();
  }
  /** Redraw the parts that depend on whatever has changed in `model`. */
  update() {
    const trace = this.model.get("trace");
    if ("error" in trace) {
      this.player.pause();
      this.pair = this.#openedStage = null;
      fill(this.element, errorMessage(trace.error));
      return;
    }
    const before = this.pair;
    const constraints = this.model.get("constraints");
    const stageName = this.model.get("stage");
    const isNewTrace = trace !== before?.trace;
    const isNewLattice = isNewTrace || JSON.stringify(constraints) !== JSON.stringify(before.lattice.constraints);
    const isNewPair = trace.source !== before?.trace.source || trace.target !== before.trace.target;
    const isNewStage = isNewPair || stageName !== this.stageName;
    this.stageName = stageName;
    if (isNewPair) this.zoomedSpacing = null;
    const lattice = isNewLattice ? new Lattice(trace.lattice, constraints) : before.lattice;
    this.pair = { trace, lattice };
    this.element.style.setProperty("--rows", String(lattice.rows));
    if (isNewTrace) {
      fill(
        this.parts.summary,
        summary(trace, lattice.whole, (rank) => this.model.send({ rank }))
      );
      if (!before) fill(this.element, this.body);
    }
    if (isNewLattice || isNewStage)
      this.#openStage(isNewStage || stageName === "Paths" ? null : this.step);
    else this.draw();
  }
  /**
   * Build the current stage and its tabs, and show one of its steps.
   * @param {number | null} step Null shows the step at which the stage starts.
   * @param {number[]} actions How the path in Paths begins.
   */
  #openStage(step, actions = []) {
    const { best, stageName } = this;
    const pair = required(this.pair);
    this.player.pause();
    this.hover = this.otherWordSelection = null;
    this.#openedStage = STAGES[stageName]({
      ...pair,
      best,
      actions,
      go: (to) => this.player.move(to - this.step)
    });
    const constrain = (constraint) => this.#constrain(constraint);
    fill(
      this.parts["constraint-bar"],
      !this.#stage.ignoresConstraints && constraintBar(pair.lattice, constrain, () => this.#set("constraints", []))
    );
    const tab = (name) => button(name, () => this.#set("stage", name), {
      role: "tab",
      "aria-selected": name === stageName
    });
    fill(this.parts.tabs, STAGE_NAMES.map(tab)).setAttribute("role", "tablist");
    const choice = (label, value, title) => {
      const choose = () => {
        this.best = value;
        this.#openStage(this.step);
      };
      return button(label, choose, { "aria-pressed": best === value, title });
    };
    fill(
      this.parts.switch,
      this.#stage.hasMax && [
        choice("sum", false, "Add up all paths"),
        choice("max", true, "Keep the best path: Viterbi")
      ]
    );
    this.#go(step ?? this.#stage.start);
  }
  /** The lattice that is drawn at the current step. */
  get #shown() {
    return this.#stage.latticeAt?.(this.step) ?? this.#stage.lattice;
  }
  /**
   * The selected place. Python's selection always refers to the target's lattice, so a selection
   * in any other lattice is kept here instead.
   */
  get #selection() {
    return this.#stage.showsOtherWord ? this.otherWordSelection : this.model.get("selection");
  }
  /** @param {Place | null} place */
  #select(place) {
    if (this.#stage.showsOtherWord) {
      this.otherWordSelection = place;
      this.draw();
    } else this.#set("selection", place);
  }
  /**
   * Select a place, and go to the step that is about it, if the stage has one.
   * @param {Place} place
   */
  #visit(place) {
    const step = this.#stage.stepAt?.(place) ?? -1;
    if (step >= 0) this.player.move(step - this.step);
    this.#select(place.i < this.#shown.rows ? place : null);
  }
  /** On a touch screen, which has no keys for them, scroll to the selection's pin and ban. */
  #revealButtons() {
    const ban = [".ha-current .ha-ban", ".ha-ban"].map((each) => this.side.querySelector(each));
    const asksForPanel = this.#stage.stepAt || this.#stage.pick;
    if (!this.#selection || asksForPanel || !matchMedia("(pointer: coarse)").matches) return;
    for (const part of [this.side, ban.find(Boolean)]) part?.scrollIntoView({ block: "nearest" });
  }
  /**
   * Show a step of the current stage.
   * @param {number} step
   */
  #go(step) {
    this.step = clamp(step, 0, this.#stage.length - 1);
    this.hover = null;
    this.draw();
    if (this.view.scene.cursor) this.view.reveal(this.view.scene.cursor);
  }
  /**
   * Return the spacing at which the lattice fits into its frame.
   * @param {number} [least] The smallest distance between columns to accept.
   */
  #fit(least) {
    const { offsetWidth, offsetHeight } = this.view.element;
    return fittingSpacing([this.#shown], offsetWidth || 560, offsetHeight || 500, least);
  }
  /**
   * Zoom by a factor or, without one, until the whole lattice is visible.
   * @param {number} [factor]
   */
  #zoom(factor) {
    const { dx, dy } = this.view.grid;
    const newDx = clamp((factor ?? 1) * dx, 2, 120);
    const exact = factor ? { dx: newDx, dy: dy * newDx / dx } : this.#fit();
    this.zoomedSpacing = { dx: +exact.dx.toFixed(2), dy: +exact.dy.toFixed(2) };
    this.draw();
    this.view.reveal(this.#selection ?? this.view.scene.cursor ?? { i: 0, j: 0 });
  }
  /** Draw the current step. */
  draw() {
    if (!this.pair) return;
    const least = this.#stage.showsValues ? MIN_SPACING_FOR_VALUES : SMALLEST_READABLE_SPACING;
    const spacing = this.zoomedSpacing ?? this.#fit(least);
    const width = this.element.clientWidth || 900;
    this.view.draw(
      this.#shown,
      this.#stage.scene(this.step, this.#selection),
      spacing,
      this.#selection
    );
    this.heatmaps.draw(this.#shown, width);
    this.player.show(this.step, this.#stage.length, this.#stage.interval);
    this.#drawFocus();
    this.onDraw();
  }
  /** Redraw only the parts that depend on the hovered or the selected place. */
  #drawFocus() {
    const { hover } = this;
    const stage = this.#stage;
    const selection = this.#selection;
    const place = hover ?? selection ?? this.view.scene.cursor;
    this.view.mark(hover, selection);
    this.heatmaps.mark(place);
    const isLocked = this.stageName === "Posterior" && this.step === 0 && selection !== null;
    this.side.classList.toggle("ha-is-locked", isLocked);
    fill(this.parts.panel, stage.panel(this.step, hover, selection));
    const handlers = { select: this.#visit.bind(this), constrain: this.#constrain.bind(this) };
    fill(this.parts.inspector, !stage.hidesInspector && inspector(this.#shown, place, handlers));
  }
  /**
   * Handle a move of the pointer.
   * @param {Place | null} place
   */
  #point(place) {
    if (JSON.stringify(place) === JSON.stringify(this.hover)) return;
    this.hover = place;
    this.#drawFocus();
  }
  /**
   * Handle a click. It selects the place, or clears the selection if that place was selected.
   * @param {Place | null} place
   */
  #pick(place) {
    if (place && this.#stage.pick?.(place, this.step)) return;
    const isAgain = JSON.stringify(place) === JSON.stringify(this.#selection);
    if (place) this.#visit(place);
    if (!place || isAgain) this.#select(null);
    if (place) this.view.reveal(place, 0);
  }
  /**
   * Add a constraint in place of any other on its arc, or remove it if it is already there.
   * @param {Constraint} constraint
   */
  #constrain(constraint) {
    const { constraints } = required(this.pair).lattice;
    const others = constraints.filter((other) => arcKey(other) !== arcKey(constraint));
    const isSet = constraints.some(
      (other) => !others.includes(other) && other.kind === constraint.kind
    );
    this.#set("constraints", isSet ? others : [...others, constraint]);
  }
  /**
   * Handle a key, and return whether it is one that the explorer uses.
   * @param {KeyboardEvent} event
   */
  #press(event) {
    if (!this.pair) return false;
    const { key } = event;
    const from = this.#selection ?? this.view.scene.cursor ?? { i: 0, j: 0 };
    const moved = placeAfterKey(this.#shown, from, event);
    if (moved) {
      this.hover = null;
      this.#visit(moved);
      this.view.reveal(moved);
    } else if (/^[1-6]$/.test(key)) this.#set("stage", STAGE_NAMES[Number(key) - 1]);
    else if (key === "Escape" && this.#selection) this.#select(null);
    else if (key === "p" || key === "b") {
      const { i, j, action = rankedActions(this.#shown, from).at(0) } = from;
      if (action === void 0 || this.#stage.hidesInspector) return false;
      this.#select({ ...from, action });
      this.#constrain({ kind: key === "p" ? "pin" : "ban", i, j, action });
    } else return this.player.press(key);
    return true;
  }
};
function drawExplorer(model, el, onDraw = () => {
}) {
  const explorer = new Explorer(model, onDraw);
  el.append(explorer.element);
  const update = () => explorer.update();
  for (
    const name of
    /** @type {const} */
    ["trace", "constraints", "stage", "selection"]
  )
    model.on(`change:${name}`, update);
  update();
  const frame = explorer.view.element;
  const sizeOfFrame = () => `${frame.offsetWidth} ${frame.offsetHeight}`;
  let size = "";
  const resizes = new ResizeObserver(() => {
    if (size !== sizeOfFrame()) requestAnimationFrame(() => explorer.draw());
    size = sizeOfFrame();
  });
  resizes.observe(frame);
  const remove = () => {
    resizes.disconnect();
    explorer.player.pause();
  };
  return { explorer, remove };
}
var render = ({ model, el }) => drawExplorer(model, el).remove;
var explorer_default = { render };
export {
  STAGE_NAMES,
  explorer_default as default,
  drawExplorer
};
