// The entry point that draws the error browsers of a saved page, where there is no kernel to ask.
import browser from "./browser.js";
import { failure, tracerOf } from "./saved_models.js";
import { SavedModel, drawSaved } from "./saved_page.js";

/** @import { RowDetail, SavedBrowser, SavedDetail } from "./types.js" */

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

drawSaved("browser", (/** @type {SavedBrowser} */ { state, details }, el) => {
  const model = new SavedModel(state);
  model.on("change:_opened", async () => {
    const opened = model.get("_opened");
    if (!opened) return;
    const detail = await withLattices(details[opened.side][opened.row]).catch(failure);
    if (opened === model.get("_opened")) model.set("_detail", { ...detail, ...opened });
  });
  browser.render({ model, el });
});
