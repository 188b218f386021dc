// The entry point that draws the error browsers of a saved page, where there is no kernel to ask.
import browser from "./browser.js";
import { SavedModel, drawSaved } from "./saved_page.js";

/** @import { SavedBrowser } from "./types.js" */

/**
 * Return a model that opens rows from the saved details.
 * @param {SavedBrowser} saved
 */
function savedBrowser({ state, details }) {
  const model = new SavedModel(state);
  const missing = {
    error: "This file had no room for this row’s lattices. Open it in the notebook.",
  };
  model.on("change:_opened", () => {
    const opened = model.get("_opened");
    model.set("_detail", opened && { ...(details[opened.side][opened.row] ?? missing), ...opened });
  });
  return model;
}

drawSaved("browser", savedBrowser, browser.render);
