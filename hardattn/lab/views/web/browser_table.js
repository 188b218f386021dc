// The rows of the error browser: sorted, searched and filtered here, and shown a page at a time.
import { button, clamp, fill, html } from "./dom.js";
import { probability, symbol } from "./notation.js";

const PAGE_ROWS = 10;
const collator = new Intl.Collator(undefined, { numeric: true });
const searchable = (text) => text.normalize("NFC").toLowerCase();

export const verdictBadge = (verdict) =>
  html("span", { class: `ha-verdict ha-${verdict.split(" ")[0]}` }, verdict);
const word = (key) => ({ key, cell: (row) => symbol(row[key]) });
const chance = (key) => ({ key, isNumber: true, cell: (row) => probability(row[key]) });

const COLUMNS = {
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
  "P(prediction)": chance("predictionLogProb"),
};

// What each filter can be set to, as the values that a row answers to.
const FILTERS = {
  verdict: (row) => (row.verdict === "correct" ? [row.verdict] : ["any error", row.verdict]),
  tag: (row) => row.tags,
  edit: (row) => row.edits,
  change: ({ change }) => (!change ? [] : change === "unchanged" ? [change] : ["any change", change]),
};

export class RowTable {
  page = 0;
  order = { key: "row", sign: 1 };
  opened = null;

  /** `onOpen(row)` hears of a click on a row; `onShow(rows)` of each new choice or order of rows. */
  constructor(rows, { onOpen, onShow }) {
    Object.assign(this, { rows, onOpen, onShow });
    this.texts = rows.map((row) =>
      searchable([row.source, row.target, row.prediction, row.baseline].join("\n")),
    );
    this.columns = Object.entries(COLUMNS).filter(([, { key }]) =>
      rows.some((row) => row[key] !== undefined && row[key]?.length !== 0),
    );
    const oninput = () => this.refresh();
    this.search = html("input", {
      type: "search",
      placeholder: "Search the words",
      "aria-label": "Search",
      oninput,
    });
    this.filters = Object.entries(FILTERS).flatMap(([name, valuesOf]) => {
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
      // Errors come first, unless two models are compared: a fixed row is no error.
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

  refresh() {
    const query = searchable(this.search.value.trim());
    const { key, sign } = this.order;
    const { isNumber } = Object.values(COLUMNS).find((column) => column.key === key);
    const compare = isNumber
      ? (a, b) => (a ?? -1e300) - (b ?? -1e300)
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
      "aria-sort": ["descending", "none", "ascending"][sign + 1],
    };
    return html("th", attributes, button(name, sort));
  }

  #turnTo(page) {
    const { shown, columns } = this;
    const last = Math.max(0, Math.ceil(shown.length / PAGE_ROWS) - 1);
    this.page = clamp(page, 0, last);
    const first = this.page * PAGE_ROWS;
    const onPage = shown.slice(first, first + PAGE_ROWS);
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
