// The explorer's text fields, model menu and sliders, and the entry point of their widget.
import { MAX_TYPED, html, withOwnKeys } from "./dom.js";
import { policySliders } from "./sliders.js";

/** @import { ControlValues, ControlsState, FieldName, WidgetModel } from "./types.js" */

const LABELS = { source: "Source", target: "Target", tags: "Tags" };

/**
 * Draw the controls into `el`.
 * @param {{ model: WidgetModel<ControlsState>, el: HTMLElement }} context
 */
function render({ model, el }) {
  const { fields, models, policy } = model.get("form");
  /** The user's request until it has been answered, and from then on the answer. */
  const latest = () => {
    const [request, answer] = [model.get("request"), model.get("answer")];
    return request && request.serial > answer.serial ? request : answer;
  };
  /** @param {Partial<ControlValues>} changes */
  const ask = (changes) => {
    const { values, serial } = latest();
    model.set("request", { values: { ...values, ...changes }, serial: serial + 1 });
    model.save_changes();
  };
  /** @type {(name: FieldName, text: string) => void} */
  const type = (name, text) => {
    // A target belongs to its source. A hand-set policy keeps it, having no prediction to show.
    const isNewWord = name === "source" && text.trim() !== latest().values.source.trim();
    ask({ [name]: text, ...(isNewWord && !policy && { target: "" }) });
  };
  const inputs = fields.map((name) => {
    const input = html("input", {
      type: "text",
      maxlength: MAX_TYPED,
      dir: "auto",
      placeholder: name === "target" && !policy ? "the model’s prediction" : null,
      spellcheck: "false",
      autocapitalize: "off",
      autocomplete: "off",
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
    html("span", { class: "ha-wait", role: "status" }, "Waiting for the model…"),
  );
  const show = () => {
    const { values } = latest();
    fields.forEach((name, at) => {
      // Setting a field to its own text would move the caret, and end an unfinished accent.
      if (inputs[at].value !== values[name]) inputs[at].value = values[name];
    });
    menu.value = values.model;
    if (values.policy) sliders?.show(values.policy);
    root.classList.toggle("ha-waiting", latest() !== model.get("answer"));
  };
  model.on("change:request", show);
  model.on("change:answer", () => {
    // Restart the delay before the sign of waiting, so that it stays away while answers come.
    root.classList.remove("ha-waiting");
    if (latest() !== model.get("answer")) root.getBoundingClientRect();
    show();
  });
  show();
  el.append(withOwnKeys(root));
}

export default { render };
