// Built by "make bundle". Edit the modules in web/.

// dom.js
var MAX_TYPED = 1e5;
var EXPLORER_KEYS = /^([1-6abpq]|Arrow.*|Page.*|Home|End)$/;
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
var range = (length) => Array.from({ length }, (_, index) => index);
var sumOf = (values) => [...values].reduce((total, value) => total + value, 0);
function isForControl({ target, key, ctrlKey, metaKey, altKey, shiftKey }) {
  const control = (
    /** @type {Element} */
    target
  );
  const isPlain = !(ctrlKey || metaKey || altKey || shiftKey);
  if (control.matches("button, summary")) return isPlain && [" ", "Enter"].includes(key);
  if (!control.matches("select, input:not([type=range])") || key === "Escape") return false;
  return key === "Enter" ? isPlain : !((ctrlKey || metaKey) && key.toLowerCase() === "s");
}
function withOwnKeys(root, onKey = () => false) {
  root.addEventListener("keydown", (event) => {
    const target = (
      /** @type {HTMLElement} */
      event.target
    );
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (isForControl(event)) event.stopPropagation();
    else if (isShortcut) return;
    else if (!target.matches("select, input:not([type=range])") && onKey(event)) {
      event.preventDefault();
      event.stopPropagation();
    } else if (root.closest(".ha-answered") && EXPLORER_KEYS.test(event.key)) {
      event.stopPropagation();
    } else if (event.key === "Escape") {
      target.blur();
      root.closest(".jp-Cell")?.focus({ preventScroll: true });
    }
  });
  return root;
}

// labels.js
var ACTIONS = [
  { name: "Delete", letter: "D", arrow: "\u2193", down: 1, across: 0 },
  { name: "CopyShift", letter: "CS", arrow: "\u2198", down: 1, across: 1 },
  { name: "Substitution", letter: "S", arrow: "\u2198", down: 1, across: 1 },
  { name: "Copy", letter: "C", arrow: "\u2192", down: 0, across: 1 },
  { name: "Insertion", letter: "I", arrow: "\u2192", down: 0, across: 1 }
];
var [DELETE, COPY_SHIFT, SUBSTITUTION, COPY, INSERTION] = ACTIONS.keys();
var inActionColour = (action, ...text) => html("span", { class: `ha-ink ha-a${action}` }, text);

// sliders.js
var STEPS = 100;
function withProbability(policy, moved, value) {
  const others = policy.map((probability, action) => action === moved ? 0 : probability);
  let shares = others;
  if (sumOf(others) + value > 1 + 1e-9) {
    const room = Math.round(STEPS * (1 - value));
    const exact = others.map((probability) => room * probability / sumOf(others));
    const steps = exact.map(Math.floor);
    const byLoss = range(policy.length).sort((a, b) => exact[b] % 1 - exact[a] % 1);
    for (const action of byLoss.slice(0, room - sumOf(steps))) steps[action]++;
    shares = steps.map((count) => count / STEPS);
  }
  return shares.map((probability, action) => action === moved ? value : probability);
}
function readout(probability) {
  const short = probability.toFixed(2);
  return Number(short) === probability ? short : String(Number(probability.toPrecision(4)));
}
function policySliders(first, change) {
  let shown = first;
  let origin = { action: -1, policy: first };
  const move = (action) => {
    if (origin.action !== action) origin = { action, policy: shown };
    change(withProbability(origin.policy, action, inputs[action].valueAsNumber));
  };
  const reset = () => {
    origin = { action: -1, policy: first };
    change(first);
  };
  const inputs = ACTIONS.map(({ name }, action) => {
    const oninput = () => move(action);
    return html("input", { type: "range", max: 1, step: 1 / STEPS, "aria-label": name, oninput });
  });
  const outputs = ACTIONS.map(() => html("output"));
  const sliders = ACTIONS.map(
    ({ name }, action) => html(
      "div",
      { class: `ha-a${action}` },
      inActionColour(action, name),
      outputs[action],
      inputs[action]
    )
  );
  return {
    element: html("div", { class: "ha-sliders" }, sliders, button("Reset", reset)),
    /** @param {number[]} policy */
    show(policy) {
      shown = policy;
      policy.forEach((probability, action) => {
        inputs[action].value = String(probability);
        outputs[action].textContent = readout(probability);
      });
    }
  };
}

// controls.js
var LABELS = { source: "Source", target: "Target", tags: "Tags" };
function render({ model, el }) {
  const { fields, models, policy } = model.get("form");
  const latest = () => {
    const [request, answer] = [model.get("request"), model.get("answer")];
    return request && request.serial > answer.serial ? request : answer;
  };
  const ask = (changes) => {
    const { values, serial } = latest();
    model.set("request", { values: { ...values, ...changes }, serial: serial + 1 });
    model.save_changes();
  };
  const type = (name, text) => {
    const isNewWord = name === "source" && text.trim() !== latest().values.source.trim();
    ask({ [name]: text, ...isNewWord && !policy && { target: "" } });
  };
  const inputs = fields.map((name) => {
    const input = html("input", {
      type: "text",
      maxlength: MAX_TYPED,
      dir: "auto",
      placeholder: name === "target" && !policy ? "the model\u2019s prediction" : null,
      spellcheck: "false",
      autocapitalize: "off",
      autocomplete: "off"
    });
    input.addEventListener("input", () => type(name, input.value));
    return input;
  });
  const options = models.map((name) => html("option", { value: name }, name));
  const menu = html("select", { "aria-label": "Model" }, options);
  menu.addEventListener("change", () => ask({ model: menu.value }));
  const sliders = policy && policySliders(policy, (moved) => ask({ policy: moved }));
  const root = html(
    "div",
    { class: "ha ha-controls" },
    fields.map((name, at) => html("label", null, LABELS[name], inputs[at])),
    models.length > 1 && html("label", null, "Model", menu),
    sliders?.element,
    html("span", { class: "ha-wait", role: "status" }, "Waiting for the model\u2026")
  );
  const show = () => {
    const { values } = latest();
    fields.forEach((name, at) => {
      if (inputs[at].value !== values[name]) inputs[at].value = values[name];
    });
    menu.value = values.model;
    if (values.policy) sliders?.show(values.policy);
    root.classList.toggle("ha-waiting", latest() !== model.get("answer"));
  };
  model.on("change:request", show);
  model.on("change:answer", () => {
    root.classList.remove("ha-waiting");
    if (latest() !== model.get("answer")) root.getBoundingClientRect();
    show();
  });
  show();
  el.append(withOwnKeys(root));
}
var controls_default = { render };
export {
  controls_default as default
};
