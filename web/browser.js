// The error browser, and the entry point of its widget.
//
// Python sends all `_rows` at once. When the user opens a row, the browser sets `_opened`, and
// Python answers with that row's `_detail`.
import { rowDetail } from "./browser_detail.js";
import { FilterBar, firstFilters } from "./browser_filters.js";
import { RowTable, verdictBadge } from "./browser_table.js";
import { button, fill, html, keyboardRoot } from "./dom.js";
import { countWithNoun, figure, percent, symbol } from "./labels.js";

/** @import { BrowserState, Filters, Row, WidgetModel } from "./types.js" */

/**
 * Show how many rows have each of `values` in one column.
 * @param {Row[]} rows
 * @param {"verdict" | "change"} key
 * @param {string[]} values
 */
function tally(rows, key, values) {
  /** @param {string} value */
  const count = (value) => rows.filter((row) => row[key] === value).length;
  return values.map((value) =>
    html("span", null, figure(value, count(value).toLocaleString("en")), " ", verdictBadge(value)),
  );
}

/**
 * Name the data and the models, with their accuracies and the counts of each verdict.
 * @param {BrowserState["_about"]} about
 * @param {Row[]} rows
 */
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
        tally(rows, "verdict", ["search error", "model error", "unreachable"]),
      ),
    ),
    baseline &&
      html(
        "div",
        { class: "ha-headline" },
        html(
          "h4",
          null,
          "Baseline ",
          symbol(baseline.name),
          `: ${percent(baseline.accuracy)} correct`,
        ),
        html(
          "span",
          { class: "ha-figures" },
          tally(rows, "change", ["fixed", "broken", "unchanged"]),
        ),
      ),
  ];
}

/**
 * Draw an error browser into `el`.
 * @param {{ model: WidgetModel<BrowserState>, el: HTMLElement }} context
 */
function render({ model, el }) {
  const rows = model.get("_rows");
  const about = model.get("_about");
  /** @type {typeof model.set} */
  const set = (name, value) => {
    model.set(name, value);
    model.save_changes();
  };
  /** @param {number} row */
  const open = (row, side = model.get("_opened")?.side ?? 0) => set("_opened", { row, side });
  const filters = () => model.get("_filters") ?? firstFilters(rows);
  /** @param {Partial<Filters>} changes */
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
      listing.shown.map(({ row }) => row),
    );
    opened.hidden = !listing.shown.length;
  };
  const showDetail = () => {
    const [wanted, detail] = [model.get("_opened"), model.get("_detail")];
    if (!wanted || !detail) return;
    const isWaiting = wanted.row !== detail.row || wanted.side !== detail.side;
    // Keeping the height while the answer is awaited stops the page from jumping.
    opened.style.minHeight = isWaiting ? `${opened.offsetHeight}px` : "";
    opened.classList.toggle("ha-waiting", isWaiting);
    if (isWaiting) {
      const note = "Waiting for the model. If other cells are running, it answers after them.";
      fill(
        opened,
        html("h3", null, symbol(rows[wanted.row].source)),
        html("p", { class: "ha-wait", role: "status" }, note),
      );
      return;
    }
    const choices = about.models.map(({ name }, side) =>
      button([side ? "baseline: " : "model: ", symbol(name)], () => open(detail.row, side), {
        "aria-pressed": side === detail.side,
      }),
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

export default { render };
