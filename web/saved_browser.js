// The entry point that draws the error browsers of a saved page, where there is no kernel to ask.
import { Address } from "./address.js";
import browser from "./browser.js";
import { FILTER_NAMES, firstFilters } from "./browser_filters.js";
import { isColumn } from "./browser_table.js";
import { failure, tracerOf } from "./saved_models.js";
import { SavedModel, drawSaved } from "./saved_page.js";

/** @import { Description } from "./address.js" */
/** @import { BrowserState, RowDetail, SavedBrowser, SavedDetail } from "./types.js" */

/**
 * Return a row's detail with its lattices, which the models compute unless they were saved.
 * @param {SavedDetail | undefined} detail
 * @returns {Promise<RowDetail>}
 */
async function withLattices(detail) {
  if (!detail) throw new Error("This file had no room for this row. Open it in the notebook.");
  const sides = detail.sides.map(async ({ lattice, ...side }) => {
    if (!("model" in lattice)) return { ...side, lattice };
    const tracer = await tracerOf(lattice.model);
    return { ...side, lattice: tracer.lattice(lattice.source, lattice.target, detail.tags) };
  });
  return { ...detail, sides: await Promise.all(sides) };
}

/**
 * Describe a browser's filters, its order and its open row.
 * @param {BrowserState} state
 * @returns {Description}
 */
function describe({ _filters, _rows, _shown, _opened }) {
  const { search, chosen, column, sign } = _filters ?? firstFilters(_rows);
  const opened = _shown?.length ? _opened : null;
  return {
    search,
    ...Object.fromEntries(FILTER_NAMES.map((name) => [name, chosen[name] ?? ""])),
    sort: sign < 0 ? `-${column}` : column,
    row: String(opened?.row ?? ""),
    baseline: opened?.side ? "1" : "",
  };
}

/**
 * Show what a description says, as far as the browser has such a column, row and baseline.
 * @param {SavedModel<BrowserState>} model
 * @param {Description} description
 */
function follow(model, { search, sort, row, baseline, ...chosen }) {
  const rows = model.get("_rows");
  const named = sort.replace(/^-/, "");
  const column = isColumn(named) ? named : firstFilters(rows).column;
  const side = baseline && model.get("_about").models.length > 1 ? 1 : 0;
  model.set("_filters", { search, chosen, column, sign: named === sort ? 1 : -1 });
  const shown = model.get("_shown") ?? [];
  const opened = shown.find((each) => String(each) === row) ?? shown.at(0);
  model.set("_opened", opened === undefined ? null : { row: opened, side });
}

drawSaved("browser", (/** @type {SavedBrowser} */ { state, details }, el, place) => {
  const model = new SavedModel(state);
  model.on("change:_opened", async () => {
    const opened = model.get("_opened");
    if (!opened) return;
    const detail = await withLattices(details[opened.side][opened.row]).catch(failure);
    if (opened === model.get("_opened")) model.set("_detail", { ...detail, ...opened });
  });
  browser.render({ model, el });
  const first = describe(model.state);
  const address = new Address(el, place, {
    describe: () => describe(model.state),
    follow: (parts) => follow(model, { ...first, ...parts }),
  });
  model.on("change:_filters", () => address.update());
  model.on("change:_opened", () => address.update());
});
