// Built by "make bundle". Edit the modules in web/.

// dom.js
function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") {
      element.addEventListener(
        name.slice("on".length),
        /** @type {EventListener} */
        value
      );
    } else if (typeof value === "boolean" && !name.startsWith("aria-")) {
      element.toggleAttribute(name, value);
    } else if (value != null) element.setAttribute(name, String(value));
  }
  return element;
}
var controlsIn = (element) => [...element.querySelectorAll("button:enabled, [tabindex='0']")].filter(
  (control) => control instanceof HTMLElement
);
function fill(element, ...children) {
  const focused = element.isConnected ? controlsIn(element).findIndex((control) => control === document.activeElement) : -1;
  const fragment = document.createDocumentFragment();
  const add = (child) => {
    if (Array.isArray(child)) child.forEach(add);
    else if (typeof child === "number") fragment.append(String(child));
    else if (child) fragment.append(child);
  };
  add(children);
  element.replaceChildren(fragment);
  if (focused >= 0) {
    const heir = controlsIn(element).slice(0, focused + 1).pop() ?? element.closest("[tabindex]");
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  }
  return element;
}
function html(tag, attributes, ...children) {
  return fill(withAttributes(document.createElement(tag), attributes), children);
}
function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

// upload.js
var BUTTON = "jupyter-widgets jupyter-button widget-button";
function fileButton(send) {
  const input = html("input", { type: "file", hidden: true });
  input.addEventListener("change", () => {
    if (input.files?.length) send(input.files[0]);
    input.value = "";
  });
  return [input, button("Upload", () => input.click(), { class: BUTTON })];
}
function wordsField(send, placeholder) {
  const field = html("textarea", { placeholder, rows: 3, dir: "auto", spellcheck: "false" });
  const label = html(
    "label",
    { class: "jupyter-widgets widget-inline-hbox widget-textarea", style: "width: 27em" },
    html("span", { class: "widget-label", style: "width: 9em" }, "or words"),
    field
  );
  const submit = () => send(new File([field.value], "the list of words"));
  return [label, button("Answer the words", submit, { class: `${BUTTON} mod-primary` })];
}
function render({ model, el }) {
  let latest;
  const send = (file) => {
    latest = { id: Math.random(), file };
    model.send({ id: latest.id, name: file.name, size: file.size });
  };
  model.on("msg:custom", ({ id, start, end }) => {
    if (id !== latest?.id) return;
    const chunk = latest.file.slice(start, end).arrayBuffer();
    chunk.then(
      (bytes) => model.send({ id }, void 0, [bytes]),
      () => model.send({ id })
      // Without bytes, Python reports that the file cannot be read.
    );
  });
  const hint = model.get("words_hint");
  const controls = hint ? wordsField(send, hint) : fileButton(send);
  el.append(html("div", { style: "display: flex; flex-wrap: wrap" }, controls));
}
var upload_default = { render };
export {
  upload_default as default
};
