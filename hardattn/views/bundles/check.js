// Built by "make bundle". Edit the modules in web/.

// dom.js
var MAX_TYPED = 1e5;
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
var hint = (...children) => html("p", { class: "ha-hint" }, children);

// labels.js
var ACTIONS = [
  { name: "Delete", letter: "D", arrow: "\u2193", down: 1, across: 0 },
  { name: "CopyShift", letter: "CS", arrow: "\u2198", down: 1, across: 1 },
  { name: "Substitution", letter: "S", arrow: "\u2198", down: 1, across: 1 },
  { name: "Copy", letter: "C", arrow: "\u2192", down: 0, across: 1 },
  { name: "Insertion", letter: "I", arrow: "\u2192", down: 0, across: 1 }
];
var [DELETE, COPY_SHIFT, SUBSTITUTION, COPY, INSERTION] = ACTIONS.keys();
var SMALLEST_DECIMAL = 9995e-7;
function probability(logProb, digits = 3) {
  if (logProb === -Infinity || logProb === null) return "0";
  if (logProb > Math.log(SMALLEST_DECIMAL))
    return String(Number(Math.exp(logProb).toPrecision(digits)));
  const exponent = Math.floor(logProb / Math.LN10);
  const [mantissa, carry] = (10 ** (logProb / Math.LN10 - exponent)).toExponential(digits - 1).split("e");
  return `${mantissa}e${exponent + Number(carry)}`;
}

// project.js
function statusLine({ text, isError, progress }) {
  const bar = progress != null && html("progress", { value: progress });
  return text && html("p", { class: isError ? "ha-error" : "ha-note" }, bar, text);
}
function onReturn(el, refresh) {
  let notebook = null;
  let isAway = false;
  const follow = ({ type, target }) => {
    notebook = el.closest(".jp-NotebookPanel") ?? notebook;
    const isHere = target instanceof Node ? Boolean(notebook?.contains(target)) : type === "focus";
    if (isHere && isAway) refresh();
    isAway = !isHere;
  };
  const events = ["focusin", "focus", "blur"];
  for (const name of events) window.addEventListener(name, follow);
  return () => events.forEach((name) => window.removeEventListener(name, follow));
}

// check.js
var PAUSE_MILLISECONDS = 700;
var word = (text) => html("bdi", { class: "ha-symbol" }, text);
var key = (name) => html("kbd", null, name);
function question({ source, tags, asides, options, verdict, alignment, remark }, decide) {
  const choices = options.map(
    ({ text, p }, rank) => button(
      [key(rank ? `${rank + 1}` : "Enter"), word(text), html("small", null, `P ${probability(Math.log(p))}`)],
      () => decide(text),
      { class: rank ? null : "ha-k-best" }
    )
  );
  return [
    html(
      "div",
      { class: "ha-headline" },
      html("h3", null, word(source)),
      tags && html("b", { class: "ha-tag" }, tags),
      html("span", { class: "ha-hint" }, asides)
    ),
    html("p", null, verdict, remark && html("span", { class: "ha-k-remark" }, remark)),
    html("div", { class: "ha-k-options" }, choices),
    alignment && hint("Alignment: ", word(alignment))
  ];
}
function knownForms(known) {
  const rows = known.map(({ tags, text, checked }) => [
    html("span", { class: "ha-hint" }, tags),
    html("span", { class: checked ? "ha-k-checked" : null }, word(text))
  ]);
  return known.length > 0 && [html("h4", null, "Known forms"), html("div", null, rows)];
}
var listed = (answers, send) => answers.map(
  ({ index, source, tags, before, text }) => button(
    [
      [word(source), " ", html("small", null, tags), " "],
      [before && html("del", null, word(before)), " ", html("b", null, word(text))]
    ],
    () => send("open", index),
    { title: "Open this answer" }
  )
);
function render({ model, el }) {
  let timer = 0;
  const refresh = () => model.send({ command: "refresh", values: [] });
  const stopFollowing = onReturn(el, refresh);
  const send = (command, ...values) => {
    if (model.get("status").progress != null) return;
    model.send({ command, values });
    clearTimeout(timer);
    timer = setTimeout(refresh, PAUSE_MILLISECONDS);
  };
  const decide = (text) => {
    const { card: card2 } = model.get("page");
    if (card2) send("decide", card2.index, text);
  };
  const input = html("input", {
    "aria-label": "the right form",
    placeholder: "or type the right form",
    class: "ha-symbol",
    dir: "auto",
    maxlength: MAX_TYPED,
    spellcheck: "false"
  });
  const keepTyped = () => input.value.trim() && decide(input.value);
  const edit = () => {
    input.value = model.get("page").card?.options[0]?.text ?? "";
    input.focus();
  };
  const [outlook, asked, known, actions, status, changes, decisions] = [
    "outlook",
    "asked",
    "known",
    "actions",
    "status",
    "list",
    "list"
  ].map((name) => html("div", { class: `ha-k-${name}` }));
  const typing = html(
    "div",
    { class: "ha-k-actions" },
    input,
    button("Keep", keepTyped),
    button([key("F2"), "Edit the guess"], edit),
    button([key("-"), "No such form"], () => decide("-"))
  );
  const card = html("div", { class: "ha-k-card" }, html("div", null, asked, typing), known);
  const summary = html("summary");
  const done = html("details", null, summary, decisions);
  const root = html(
    "div",
    { class: "ha ha-check", tabindex: 0, role: "group", "aria-label": "Check next" },
    [outlook, card, actions, status, changes, done]
  );
  status.setAttribute("role", "status");
  el.append(root);
  function actionOf({ key: name, shiftKey, target }) {
    const { card: shown, canUndo } = model.get("page");
    const isPressing = target instanceof Element && target.matches("button, summary");
    if (name === "ArrowLeft" && canUndo) return () => send("undo");
    if (!shown || name === "Enter" && (shiftKey || isPressing)) return void 0;
    const option = shown.options[name === "Enter" ? 0 : Number(name) - 1];
    if (option) return () => decide(option.text);
    if (name === "-") return () => decide("-");
    if (name === "ArrowRight") return () => send("skip");
    return name === "F2" ? edit : void 0;
  }
  function onKey(event) {
    if (!(event.target instanceof Node) || !root.contains(event.target)) return;
    const isShortcut = event.metaKey || event.ctrlKey && !event.getModifierState("AltGraph");
    if (isShortcut || event.isComposing) return;
    const leave = () => root.focus({ preventScroll: true });
    const inField = { Enter: event.shiftKey ? void 0 : keepTyped, Escape: leave }[event.key];
    const action = event.target === input ? inField : !event.altKey && actionOf(event);
    if (action) {
      event.preventDefault();
      event.stopPropagation();
      if (!event.repeat) action();
    } else if (!card.hidden && /^(\S|Dead|Process)$/u.test(event.key)) {
      event.stopPropagation();
      input.focus();
    }
  }
  window.addEventListener("keydown", onKey, true);
  root.addEventListener("click", ({ detail }) => {
    if (detail > 0 && document.activeElement !== input) root.focus({ preventScroll: true });
  });
  function drawActions() {
    const { card: shown, canUndo, isUnlearnt } = model.get("page");
    const isBusy = model.get("status").progress != null;
    card.inert = isBusy;
    fill(
      actions,
      button([key("\u2190"), "Undo"], () => send("undo"), { disabled: isBusy || !canUndo }),
      button([key("\u2192"), "Skip"], () => send("skip"), { disabled: isBusy || !shown }),
      button("Relearn and refill", () => send("relearn"), {
        disabled: isBusy,
        class: isUnlearnt ? "ha-k-due" : null,
        title: "Learn from all your decisions, and guess the other gaps again"
      }),
      html("span", { class: "ha-hint" }, isUnlearnt && "There are new decisions to learn."),
      html("span", { class: "ha-hint ha-k-focus" }, "Click here to use the keys.")
    );
    fill(status, statusLine(model.get("status")));
  }
  let shownIndex = -1;
  function drawPage() {
    const page = model.get("page");
    if (shownIndex !== (shownIndex = page.card?.index ?? -1)) {
      input.value = "";
      if (document.activeElement === input) root.focus({ preventScroll: true });
    }
    fill(outlook, html("p", null, page.outlook));
    card.hidden = !page.card;
    fill(asked, page.card && question(page.card, decide));
    fill(known, page.card && knownForms(page.card.known));
    fill(changes, page.changes.length > 0 && html("h4", null, "What changed"));
    changes.append(...listed(page.changes, send));
    done.hidden = !page.checked;
    fill(summary, `${page.checked} checked`);
    fill(decisions, listed(page.decisions, send));
    drawActions();
  }
  model.on("change:page", drawPage);
  model.on("change:status", drawActions);
  drawPage();
  return () => {
    window.removeEventListener("keydown", onKey, true);
    stopFollowing();
  };
}
var check_default = { render };
export {
  check_default as default
};
