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
function table(heading, rows, numbersFrom = 1) {
  const cells = (tag, row) => row.map((cell, n) => html(tag, { class: n >= numbersFrom ? "ha-number" : null }, cell));
  const line = (row) => Array.isArray(row) ? html("tr", null, cells("td", row)) : html("tr", row.attributes, cells("td", row.cells));
  return html(
    "table",
    { class: "ha-table" },
    html("thead", null, html("tr", null, cells("th", heading))),
    html("tbody", null, rows.map(line))
  );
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

// rules.js
var symbols = (text) => html("bdi", { class: "ha-symbol" }, text);
function overview({ tab, rows, total, opened }, send) {
  const heading = tab === "Rules" ? ["rule", "where", "forms"] : ["class", "rules", "lemmas"];
  const lines = rows.map(([name, about, count, share]) => [
    button(symbols(name), send("open", name), { "aria-pressed": name === opened }),
    // Each part stays whole, since a line would otherwise break after the hyphen of a suffix.
    html(
      "bdi",
      { class: "ha-symbol" },
      about.split(" ").map((part) => [html("span", null, part), " "])
    ),
    count.toLocaleString("en"),
    `${(100 * share).toFixed(1)}%`
  ]);
  const rest = total - rows.length;
  return [table([...heading, "share"], lines, 2), rest > 0 && hint(`${rest} more are not shown.`)];
}
function wordList({ title, total, lines }, { word, opened }, send) {
  const items = lines.map(
    ({ lemma, forms, note }) => html(
      "li",
      null,
      symbols(lemma),
      forms.map(([at, cut, tags]) => {
        const label = [symbols(cut), forms.length > 1 && html("small", null, ` ${tags}`)];
        return button(label, send("word", at), { title: tags, "aria-pressed": at === word });
      }),
      note !== opened && html("small", null, note)
    )
  );
  const rest = total - lines.length;
  return html(
    "section",
    null,
    html("h4", null, `${title} (${total.toLocaleString("en")})`),
    html("ul", null, items),
    rest > 0 && button(`Show more (${rest})`, send("more"))
  );
}
function render({ model, el }) {
  const send = sender(model);
  const [tabs, left, right, status] = ["c-tabs", "r-overview", "r-words", "c-status"].map(
    (name) => html("div", { class: `ha-${name}` })
  );
  const cell = html("select", { "aria-label": "Cell", onchange: () => send("cell", cell.value)() });
  const search = html("input", {
    type: "search",
    placeholder: "Find a lemma",
    "aria-label": "Find a lemma",
    maxlength: MAX_TYPED,
    oninput: () => send("search", search.value)()
  });
  const keep = button("Keep the alignment below", send("keep"));
  const body = html(
    "div",
    null,
    tabs,
    html("div", { class: "ha-c-actions" }, cell, search, keep),
    html("div", { class: "ha-r-columns" }, left, right)
  );
  const root = keyboardRoot("ha-corrections ha-rules", "Rules and classes", () => false);
  el.append(fill(root, body, status));
  tabs.setAttribute("role", "tablist");
  status.setAttribute("role", "status");
  let listed = "";
  function drawPage() {
    const page = model.get("page");
    body.hidden = !page;
    if (!page) return;
    const tab = (name) => button(name, send("tab", name), { role: "tab", "aria-selected": name === page.tab });
    fill(tabs, ["Rules", "Classes"].map(tab));
    fill(
      cell,
      page.cells.map((name) => html("option", { value: name, selected: name === page.cell }, name))
    );
    cell.hidden = !page.cells.some(Boolean);
    keep.hidden = !page.canKeep;
    if (page.opened != null && document.activeElement !== search) search.value = "";
    fill(left, overview(page, send));
    const paradigm = page.paradigm.map((line) => line.map(symbols));
    fill(
      right,
      paradigm.length > 0 && html(
        "section",
        null,
        table(["cell", "rule", "model"], paradigm, 3),
        hint("A form with * is not in the data, but made by the rule.")
      ),
      page.lists.map((list) => wordList(list, page, send))
    );
    const now = JSON.stringify([page.tab, page.cell, page.opened]);
    if (now !== listed) right.scrollTop = 0;
    listed = now;
  }
  const drawStatus = () => fill(status, statusLine(model.get("status")));
  model.on("change:page", drawPage);
  model.on("change:status", drawStatus);
  drawPage();
  drawStatus();
  return onReturn(el, send("refresh"));
}
var rules_default = { render };
export {
  rules_default as default
};
