// The error browser, and the entry point of its widget.
//
// Python sends all `_rows` at once. When the user opens a row, the browser sets `_opened`, and
// Python answers with that row's `_detail`.
import { button, fill, html, keyboardRoot } from "./dom.js";
import { rowDetail } from "./browser_detail.js";
import { RowTable, verdictBadge } from "./browser_table.js";
import { figure, percent } from "./notation.js";

/** @import { BrowserState, Row, WidgetModel } from "./types.js" */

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
 * Draw an error browser into `el`.
 * @param {{ model: WidgetModel<BrowserState>, el: HTMLElement }} context
 */
function render({ model, el }) {
  const rows = model.get("_rows");
  const isComparison = "change" in rows[0];
  /** @type {typeof model.set} */
  const set = (name, value) => {
    model.set(name, value);
    model.save_changes();
  };
  /** @param {number} row */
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
      isComparison && tally(rows, "change", ["fixed", "broken", "unchanged"]),
    ),
  );
  el.append(fill(root, heading, listing.element, opened));

  const showDetail = () => {
    const detail = model.get("_detail");
    if (!detail) {
      fill(opened);
      return;
    }
    const choices = ["model", "baseline"].map((name, side) =>
      button(name, () => open(detail.row, side), { "aria-pressed": side === detail.side }),
    );
    const modelSwitch = isComparison && html("span", { class: "ha-sides" }, choices);
    fill(opened, rowDetail(detail, root.clientWidth || 900, modelSwitch));
  };
  const markRow = () => listing.mark(model.get("_opened")?.row ?? null);
  model.on("change:_detail", showDetail);
  model.on("change:_opened", markRow);
  listing.refresh();
  markRow();
  showDetail();
}

export default { render };
