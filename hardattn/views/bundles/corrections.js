// Built by "make bundle". Edit the modules in web/.

// dom.js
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
var hint = (...children) => html("p", { class: "ha-hint" }, children);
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
function keyboardRoot(className, label, onKey) {
  const attributes = { class: `ha ${className}`, tabindex: 0, role: "group", "aria-label": label };
  const root = withOwnKeys(html("div", attributes), onKey);
  root.addEventListener("click", (event) => {
    const target = (
      /** @type {Element} */
      event.target
    );
    const byMouse = event.detail > 0 && !target.closest("select, input");
    if (byMouse) root.focus({ preventScroll: true });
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
function percent(share) {
  if (share > 1 - 1e-9) return "100%";
  if (share > 0.9995) return ">99.9%";
  if (share === 0) return "0%";
  return share < 5e-4 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

// project.js
function sender(model) {
  return (command, ...values) => () => model.send({ command, values });
}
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

// corrections.js
function smallAlignment(alignment, other) {
  if (!alignment) return html("span", { class: "ha-hint" }, "no alignment");
  const shared = new Set((other ?? alignment).columns.map(String));
  const columns = alignment.columns.map(
    ([s, t]) => html(
      "span",
      { class: shared.has(String([s, t])) ? null : "ha-moved" },
      html("bdi", null, s == null ? "\u2013" : alignment.source[s]),
      html("bdi", null, t == null ? "\u2013" : alignment.target[t])
    )
  );
  return html("span", { class: "ha-small-columns ha-symbol" }, columns);
}
function listedPair({ index, alignment, before, tags, note, canRemove }, send) {
  const pictures = html(
    "span",
    { class: "ha-pictures" },
    before !== void 0 && [smallAlignment(before, alignment), "\u2192"],
    smallAlignment(alignment, before)
  );
  const remarks = html("small", null, [tags, note].filter(Boolean).join(" \xB7 "));
  return html(
    "li",
    null,
    button([pictures, remarks], send("open", index), { title: "Open this pair" }),
    canRemove && button("Remove", send("remove", index))
  );
}
function correspondenceLines(cells, opened, send) {
  const lines = /* @__PURE__ */ new Map();
  for (const { index, source, target, neighbourhood, count, share, exception } of cells) {
    const label = [html("bdi", { class: "ha-symbol" }, target || "\u2013"), html("small", null, count)];
    if (!exception) label.push(html("small", { class: "ha-where" }, neighbourhood));
    const name = `${source || "\u2013"} \u2192 ${target || "\u2013"}`;
    const cell = button(label, send("cell", index), {
      class: exception ? "ha-exception" : null,
      style: `--share: ${share}`,
      title: `${name} / ${neighbourhood}: ${percent(share)}${exception ? ", an exception" : ""}`,
      "aria-pressed": index === opened
    });
    lines.set(source, [...lines.get(source) ?? [], cell]);
  }
  return [...lines].flatMap(([source, own]) => [
    html("bdi", { class: "ha-symbol" }, source || "inserted"),
    html("div", null, own)
  ]);
}
function correspondenceTable(cells, opened, send) {
  const once = cells.filter(({ count }) => count === 1);
  const recurring = cells.filter(({ count }) => count > 1);
  const open = !recurring.length || once.some(({ index }) => index === opened);
  const fold = html(
    "details",
    { class: "ha-once", open: open ? "" : null },
    html("summary", null, `Seen only once (${once.length})`),
    html("div", null, correspondenceLines(once, opened, send))
  );
  return [...correspondenceLines(recurring, opened, send), once.length > 0 && fold];
}
function render({ model, el }) {
  const send = sender(model);
  const [toolbar, status, tabs, table, list] = ["actions", "status", "tabs", "lines", "list"].map(
    (name) => html("div", { class: `ha-c-${name}` })
  );
  const caption = html("div");
  const root = keyboardRoot("ha-corrections", "Corrections", () => false);
  const lists = html("div", { class: "ha-c-lists" }, table, list);
  el.append(fill(root, toolbar, status, tabs, caption, lists));
  tabs.setAttribute("role", "tablist");
  status.setAttribute("role", "status");
  function drawToolbar() {
    const { verdict, canKeep, canAdd, canUndo, kept, models, model: shown } = model.get("toolbar");
    const isBusy = model.get("status").progress != null;
    fill(
      toolbar,
      button("Keep", send("keep"), {
        disabled: isBusy || !canKeep,
        title: "Add this alignment and target to the corrections file"
      }),
      button("Add as a second form", send("keep", true), {
        disabled: isBusy || !canAdd,
        title: "Keep this target beside the one that the word has already"
      }),
      button("Undo", send("undo"), {
        disabled: isBusy || !canUndo,
        title: "Take back the last change to the corrections file"
      }),
      button("Teach", send("teach"), {
        disabled: isBusy,
        title: "Fine-tune the model on all the kept corrections"
      }),
      html("span", { class: "ha-hint" }, `${kept} kept. ${verdict}`),
      models.length > 1 && models.map((name) => button(name, send("model", name), { "aria-pressed": name === shown }))
    );
    fill(status, statusLine(model.get("status")));
  }
  function drawList() {
    const listing = model.get("listing");
    const { entries, total, cells } = listing;
    const tab = (name) => button(name, send("tab", name), { role: "tab", "aria-selected": name === listing.tab });
    fill(tabs, listing.tabs.map(tab));
    const legend = cells && [" ", html("span", { class: "ha-exception" }, "Exceptions are marked.")];
    fill(caption, hint(listing.hint, legend));
    table.hidden = !cells;
    fill(table, cells && correspondenceTable(cells, listing.cell, send));
    const pairs = entries.map((pair) => listedPair(pair, send));
    const rest = total - entries.length;
    fill(list, html("ul", null, pairs), rest > 0 && button(`Show more (${rest})`, send("more")));
  }
  model.on("change:toolbar", drawToolbar);
  model.on("change:status", drawToolbar);
  model.on("change:listing", drawList);
  drawToolbar();
  drawList();
  return onReturn(el, send("refresh"));
}
var corrections_default = { render };
export {
  corrections_default as default
};
