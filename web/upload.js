// A button that sends Python a file, or a field that sends it typed words. Python asks for each chunk.
import { button, html } from "./dom.js";

/**
 * The part of anywidget's model that this widget uses.
 * @typedef {object} UploadModel
 * @property {(name: "words_hint") => string} get
 * @property {(event: "msg:custom", listener: (wanted: Wanted) => void) => void} on
 * @property {(message: object, callbacks?: undefined, buffers?: ArrayBuffer[]) => void} send
 */
/** @typedef {{ id: number, start: number, end: number }} Wanted A range of an upload's bytes. */

// The classes of ipywidgets make these controls look like the rest of their form.
const BUTTON = "jupyter-widgets jupyter-button widget-button";

/** @param {(file: File) => void} send */
function fileButton(send) {
  const input = html("input", { type: "file", hidden: true });
  input.addEventListener("change", () => {
    if (input.files?.length) send(input.files[0]);
    input.value = ""; // Otherwise, choosing the same file again would be no change.
  });
  return [input, button("Upload", () => input.click(), { class: BUTTON })];
}

/**
 * @param {(file: File) => void} send
 * @param {string} placeholder
 */
function wordsField(send, placeholder) {
  const field = html("textarea", { placeholder, rows: 3, dir: "auto", spellcheck: "false" });
  const label = html(
    "label",
    { class: "jupyter-widgets widget-inline-hbox widget-textarea", style: "width: 27em" },
    html("span", { class: "widget-label", style: "width: 9em" }, "or words"),
    field,
  );
  const submit = () => send(new File([field.value], "the list of words"));
  return [label, button("Answer the words", submit, { class: `${BUTTON} mod-primary` })];
}

/**
 * Draw the controls into `el`.
 * @param {{ model: UploadModel, el: HTMLElement }} context
 */
function render({ model, el }) {
  /** @type {{ id: number, file: File } | undefined} */
  let latest;
  /** @param {File} file */
  const send = (file) => {
    // The id keeps this upload apart from an unfinished one, and from those of other windows.
    latest = { id: Math.random(), file };
    model.send({ id: latest.id, name: file.name, size: file.size });
  };
  model.on("msg:custom", ({ id, start, end }) => {
    if (id !== latest?.id) return;
    const chunk = latest.file.slice(start, end).arrayBuffer();
    chunk.then(
      (bytes) => model.send({ id }, undefined, [bytes]),
      () => model.send({ id }), // Without bytes, Python reports that the file cannot be read.
    );
  });
  const hint = model.get("words_hint");
  const controls = hint ? wordsField(send, hint) : fileButton(send);
  el.append(html("div", { style: "display: flex; flex-wrap: wrap" }, controls));
}

export default { render };
