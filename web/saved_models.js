// Finds the models of a saved page. A single file holds them itself. The pages of a report share a
// folder of them, and load each one only when it is needed.
import { html } from "./dom.js";
import { ModelTracer } from "./model/tracers.js";

/** @import { Failure, ModelData } from "./types.js" */

/** @type {Map<string, Promise<ModelTracer>>} */
const tracers = new Map();

/**
 * Return the data that a model's script leaves on its own element.
 * @param {string} key
 * @returns {Promise<ModelData>}
 */
async function modelData(key) {
  let script = document.querySelector(`script[data-model="${key}"]`);
  if (!script) {
    const folder = document.querySelector("meta[name=hardattn-models]")?.getAttribute("content");
    const src = `${folder}/${key}.js`;
    await new Promise((onload, fail) => {
      const advice = "Keep the report’s folder with its pages, and open them in a web browser.";
      const onerror = () => fail(new Error(`The model ${src} could not be loaded. ${advice}`));
      script = document.head.appendChild(html("script", { src, onload, onerror }));
    });
  }
  return /** @type {Element & { model: ModelData }} */ (script).model;
}

/**
 * Return the tracer of the model with this key.
 * @param {string} key
 */
export function tracerOf(key) {
  const tracer = tracers.get(key) ?? modelData(key).then((data) => new ModelTracer(data));
  tracers.set(key, tracer);
  return tracer;
}

/**
 * Return the message that a view shows in place of a result.
 * @param {unknown} error
 * @returns {Failure}
 */
export const failure = (error) => ({ error: error instanceof Error ? error.message : `${error}` });
