// The error browser's table. It sorts the rows that pass the filters, and shows one page of them.
import { button, clamp, fill, html } from "./dom.js";
import { editLabel, probability, symbol, wholePercent } from "./labels.js";

/** @import { Child } from "./dom.js" */
/** @import { Filters, Row } from "./types.js" */

/**
 * A column of the table. `key` names the value by which it sorts, and `cell` shows that value.
 * @typedef {{ key: keyof Row, isNumber?: boolean, cell: (row: Row) => Child }} Column
 */

const PAGE_ROWS = 10;
const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * Show a verdict, or a change from the baseline, as a coloured label.
 * @param {string} verdict
 */
export const verdictBadge = (verdict) =>
  html("span", { class: `ha-verdict ha-${verdict.split(" ")[0]}` }, verdict);

/** @type {(key: "source" | "target" | "prediction" | "baseline_prediction") => Column} */
const textColumn = (key) => ({ key, cell: (row) => symbol(row[key] ?? "") });
/** @type {(key: "target_log_prob" | "prediction_log_prob") => Column} */
const probabilityColumn = (key) => ({ key, isNumber: true, cell: (row) => probability(row[key]) });

/** @param {Row[keyof Row]} value */
const isBlank = (value) =>
  value === undefined || value === "" || (Array.isArray(value) && !value.length);

/** @type {Record<string, Column>} */
const COLUMNS = {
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
    cell: (row) => editLabel(row.target_edit && `${row.target_edit} / ${row.prediction_edit}`),
  },
  "P(target)": probabilityColumn("target_log_prob"),
  "P(prediction)": probabilityColumn("prediction_log_prob"),
  confidence: { key: "confidence", isNumber: true, cell: (row) => wholePercent(row.confidence) },
};

/** @param {string} name */
export const isColumn = (name) => Object.hasOwn(COLUMNS, name);

export class RowTable {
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
    // The place in the user's file replaces the index, which counts the rows of a hidden split.
    this.columns = Object.entries(COLUMNS).filter(([, { key }]) =>
      key === "row" ? !rows[0].place : rows.some((row) => !isBlank(row[key])),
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
    // Null stands for a log-probability of −∞. A finite number replaces it, as ∞ − ∞ is NaN.
    /** @type {(a: Row[keyof Row], b: Row[keyof Row]) => number} */
    const compare = isNumber
      ? (a, b) => Number(a ?? -1e300) - Number(b ?? -1e300)
      : (a, b) => collator.compare(String(a), String(b));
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
