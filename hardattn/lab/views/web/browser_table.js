// The error browser's table. It sorts, searches and filters the rows, and shows one page of them.
import { button, clamp, fill, html } from "./dom.js";
import { probability, symbol } from "./notation.js";

/** @import { Child } from "./dom.js" */
/** @import { Row } from "./types.js" */

/**
 * A column of the table. `key` names the value by which it sorts, and `cell` shows that value.
 * @typedef {{ key: keyof Row, isNumber?: boolean, cell: (row: Row) => Child }} Column
 */

const PAGE_ROWS = 10;
const collator = new Intl.Collator(undefined, { numeric: true });
/** @param {string} text */
const searchable = (text) => text.normalize("NFC").toLowerCase();

/**
 * Show a verdict, or a change from the baseline, as a coloured label.
 * @param {string} verdict
 */
export const verdictBadge = (verdict) =>
  html("span", { class: `ha-verdict ha-${verdict.split(" ")[0]}` }, verdict);

/** @type {(key: "source" | "target" | "prediction" | "baseline" | "divergence") => Column} */
const textColumn = (key) => ({ key, cell: (row) => symbol(row[key] ?? "") });
/** @type {(key: "targetLogProb" | "predictionLogProb") => Column} */
const probabilityColumn = (key) => ({ key, isNumber: true, cell: (row) => probability(row[key]) });

/** @param {Row[keyof Row]} value */
const isBlank = (value) =>
  value === undefined || value === "" || (Array.isArray(value) && !value.length);

/** @type {Record<string, Column>} */
const COLUMNS = {
  row: { key: "row", isNumber: true, cell: (row) => row.row },
  source: textColumn("source"),
  tags: { key: "tags", cell: (row) => html("small", null, row.tags.join(";")) },
  target: textColumn("target"),
  prediction: textColumn("prediction"),
  baseline: textColumn("baseline"),
  change: { key: "change", cell: (row) => row.change && verdictBadge(row.change) },
  verdict: { key: "verdict", cell: (row) => verdictBadge(row.verdict) },
  "wanted / made": textColumn("divergence"),
  "P(target)": probabilityColumn("targetLogProb"),
  "P(prediction)": probabilityColumn("predictionLogProb"),
};

/**
 * For each filter, a function that returns the choices under which a row is shown.
 * @type {Record<string, (row: Row) => string[]>}
 */
const FILTERS = {
  verdict: (row) => (row.verdict === "correct" ? [row.verdict] : ["any error", row.verdict]),
  tag: (row) => row.tags,
  edit: (row) => row.edits,
  change: ({ change }) =>
    !change ? [] : change === "unchanged" ? [change] : ["any change", change],
};

export class RowTable {
  page = 0;
  /** The column to sort by, with a sign of 1 for ascending order and -1 for descending order. */
  order = { column: COLUMNS.row, sign: 1 };
  /** @type {number | null} */
  opened = null;
  /** @type {Row[]} */
  shown = [];

  /**
   * @param {Row[]} rows
   * @param {object} handlers
   * @param {(row: number) => void} handlers.onOpen Called when the user opens a row.
   * @param {(rows: number[]) => void} handlers.onShow Called after each filtering or sorting.
   */
  constructor(rows, { onOpen, onShow }) {
    this.rows = rows;
    this.onOpen = onOpen;
    this.onShow = onShow;
    this.texts = rows.map((row) =>
      searchable([row.source, row.target, row.prediction, row.baseline].join("\n")),
    );
    this.columns = Object.entries(COLUMNS).filter(([, { key }]) =>
      rows.some((row) => !isBlank(row[key])),
    );
    const oninput = () => this.refresh();
    this.search = html("input", {
      type: "search",
      placeholder: "Search the words",
      "aria-label": "Search",
      oninput,
    });
    this.filters = Object.entries(FILTERS).flatMap(([name, valuesOf]) => {
      /** @type {Map<string, number>} */
      const counts = new Map();
      for (const value of rows.flatMap((row) => [...new Set(valuesOf(row))]))
        counts.set(value, (counts.get(value) ?? 0) + 1);
      const options = [...counts]
        .sort((a, b) => b[1] - a[1])
        .map(([value, count]) => html("option", { value }, `${value} (${count})`));
      const select = html(
        "select",
        { "aria-label": name, oninput },
        html("option", { value: "" }, "all"),
        options,
      );
      // Start by showing the errors. If two models are compared, start with the changed rows
      // instead, because the error filter would hide the rows that were fixed.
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
      this.pager,
    );
  }

  /** Apply the search, the filters and the sort order, and show the first page. */
  refresh() {
    const query = searchable(this.search.value.trim());
    const { column, sign } = this.order;
    const { key, isNumber } = column;
    // Null stands for a log-probability of −∞. A finite number replaces it, as ∞ − ∞ is NaN.
    /** @type {(a: Row[keyof Row], b: Row[keyof Row]) => number} */
    const compare = isNumber
      ? (a, b) => Number(a ?? -1e300) - Number(b ?? -1e300)
      : (a, b) => collator.compare(String(a), String(b));
    this.shown = this.rows
      .filter((row) => this.texts[row.row].includes(query))
      .filter((row) =>
        this.filters.every(
          ({ valuesOf, select }) => !select.value || valuesOf(row).includes(select.value),
        ),
      )
      .sort((a, b) => sign * compare(a[key], b[key]));
    this.#turnTo(0);
    this.onShow(this.shown.map(({ row }) => row));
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
    const sign = this.order.column === column ? this.order.sign : 0;
    const sort = () => {
      this.order = { column, sign: sign === 1 ? -1 : 1 };
      this.refresh();
    };
    const attributes = {
      class: column.isNumber ? "ha-number" : null,
      "aria-sort": ["descending", "none", "ascending"][sign + 1],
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
    /** @param {Row} row */
    const line = (row) =>
      html(
        "tr",
        {
          "data-row": row.row,
          "aria-selected": row.row === this.opened,
          onclick: () => this.onOpen(row.row),
        },
        columns.map(([, { isNumber, cell }]) =>
          html("td", { class: isNumber ? "ha-number" : null }, cell(row)),
        ),
      );
    const heading = html(
      "thead",
      null,
      html(
        "tr",
        null,
        columns.map((column) => this.#heading(column)),
      ),
    );
    fill(
      this.grid,
      html("table", { class: "ha-table" }, heading, html("tbody", null, onPage.map(line))),
    );
    /** @type {(label: string, name: string, stride: number, disabled: boolean) => HTMLElement} */
    const turn = (label, name, stride, disabled) =>
      button(label, () => this.#turnTo(this.page + stride), { "aria-label": name, disabled });
    fill(
      this.pager,
      html("span", { class: "ha-hint" }, "Click a row to open it; ↑ and ↓ open its neighbours."),
      html(
        "span",
        { role: "status" },
        shown.length
          ? `${first + 1}–${first + onPage.length} of ${shown.length.toLocaleString("en")}`
          : "No row matches",
      ),
      turn("‹", "Previous page", -1, this.page === 0),
      turn("›", "Next page", 1, this.page === last),
    );
  }
}
