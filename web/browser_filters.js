// The error browser's search field and filters.
import { MAX_TYPED, fill, html } from "./dom.js";
import { inOrder } from "./labels.js";

/** @import { Filters, Row } from "./types.js" */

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

export const FILTER_NAMES = Object.keys(FILTERS);

/** @param {string} text */
const searchable = (text) => text.normalize("NFC").toLowerCase();

/**
 * Count the rows under each choice of a filter.
 * @param {Row[]} rows
 * @param {string} name
 */
function countChoices(rows, name) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const value of rows.flatMap((row) => [...new Set(FILTERS[name](row))]))
    counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/**
 * Return the filters with which a browser opens. It shows the errors or, if two models are
 * compared, the changed rows, because the error filter would hide the rows that were fixed.
 * @param {Row[]} rows
 * @returns {Filters}
 */
export function firstFilters(rows) {
  const [name, value] = rows[0].change ? ["change", "any change"] : ["verdict", "any error"];
  const chosen = countChoices(rows, name).has(value) ? { [name]: value } : {};
  return { search: "", chosen, column: rows[0].place ? "place" : "row", sign: 1 };
}

export class FilterBar {
  /**
   * @param {Row[]} rows
   * @param {(changes: Partial<Filters>) => void} onChange
   */
  constructor(rows, onChange) {
    this.rows = rows;
    this.texts = rows.map((row) =>
      searchable([row.source, row.target, row.prediction, row.baseline_prediction].join("\n")),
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
      oninput,
    });
    this.menus = FILTER_NAMES.filter((name) => countChoices(rows, name).size).map((name) => ({
      name,
      select: html("select", { "aria-label": name, oninput }),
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
    /** @param {string} [ignored] */
    const passing = (ignored) =>
      found.filter((row) =>
        Object.entries(chosen).every(
          ([name, value]) => !value || name === ignored || FILTERS[name](row).includes(value),
        ),
      );
    for (const { name, select } of this.menus) {
      const rows = passing(name);
      const counts = countChoices(rows, name);
      if (chosen[name] && !counts.has(chosen[name])) counts.set(chosen[name], 0);
      const options = [...counts]
        .sort((a, b) => b[1] - a[1])
        .map(([value, count]) => html("option", { value }, `${inOrder(value)} (${count})`));
      fill(select, html("option", { value: "" }, `all (${rows.length})`), options);
      select.value = chosen[name] ?? "";
    }
    return passing();
  }
}
