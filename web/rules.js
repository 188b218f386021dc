// The rules and the inflection classes with their words, and the entry point of their widget.
import { button, fill, hint, html, keyboardRoot, MAX_TYPED, table } from "./dom.js";
import { onReturn, sender, statusLine } from "./project.js";

/** @import { RulesPage, RulesState, WidgetModel, WordList } from "./types.js" */
/** @import { Send } from "./project.js" */

/** @param {string} text */
const symbols = (text) => html("bdi", { class: "ha-symbol" }, text);

/**
 * Draw the rules of a cell, or the classes.
 * @param {RulesPage} page
 * @param {Send} send
 */
function overview({ tab, rows, total, opened }, send) {
  const heading = tab === "Rules" ? ["rule", "where", "forms"] : ["class", "rules", "lemmas"];
  const lines = rows.map(([name, about, count, share]) => [
    button(symbols(name), send("open", name), { "aria-pressed": name === opened }),
    // Each part stays whole, since a line would otherwise break after the hyphen of a suffix.
    html(
      "bdi",
      { class: "ha-symbol" },
      about.split(" ").map((part) => [html("span", null, part), " "]),
    ),
    count.toLocaleString("en"),
    `${(100 * share).toFixed(1)}%`,
  ]);
  const rest = total - rows.length;
  return [table([...heading, "share"], lines, 2), rest > 0 && hint(`${rest} more are not shown.`)];
}

/**
 * @param {WordList} list
 * @param {RulesPage} page
 * @param {Send} send
 */
function wordList({ title, total, lines }, { word, opened }, send) {
  const items = lines.map(({ lemma, forms, note }) =>
    html(
      "li",
      null,
      symbols(lemma),
      forms.map(([at, cut, tags]) => {
        const label = [symbols(cut), forms.length > 1 && html("small", null, ` ${tags}`)];
        return button(label, send("word", at), { title: tags, "aria-pressed": at === word });
      }),
      note !== opened && html("small", null, note),
    ),
  );
  const rest = total - lines.length;
  return html(
    "section",
    null,
    html("h4", null, `${title} (${total.toLocaleString("en")})`),
    html("ul", null, items),
    rest > 0 && button(`Show more (${rest})`, send("more")),
  );
}

/** @param {{ model: WidgetModel<RulesState>, el: HTMLElement }} context */
function render({ model, el }) {
  const send = sender(model);
  const [tabs, left, right, status] = ["c-tabs", "r-overview", "r-words", "c-status"].map((name) =>
    html("div", { class: `ha-${name}` }),
  );
  const cell = html("select", { "aria-label": "Cell", onchange: () => send("cell", cell.value)() });
  const search = html("input", {
    type: "search",
    placeholder: "Find a lemma",
    "aria-label": "Find a lemma",
    maxlength: MAX_TYPED,
    oninput: () => send("search", search.value)(),
  });
  const keep = button("Keep the alignment below", send("keep"));
  const body = html(
    "div",
    null,
    tabs,
    html("div", { class: "ha-c-actions" }, cell, search, keep),
    html("div", { class: "ha-r-columns" }, left, right),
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
    /** @param {string} name */
    const tab = (name) =>
      button(name, send("tab", name), { role: "tab", "aria-selected": name === page.tab });
    fill(tabs, ["Rules", "Classes"].map(tab));
    fill(
      cell,
      page.cells.map((name) => html("option", { value: name, selected: name === page.cell }, name)),
    );
    cell.hidden = !page.cells.some(Boolean);
    keep.hidden = !page.canKeep;
    if (page.opened != null && document.activeElement !== search) search.value = "";
    fill(left, overview(page, send));
    const paradigm = page.paradigm.map((line) => line.map(symbols));
    fill(
      right,
      paradigm.length > 0 &&
        html(
          "section",
          null,
          table(["cell", "rule", "model"], paradigm, 3),
          hint("A form with * is not in the data, but made by the rule."),
        ),
      page.lists.map((list) => wordList(list, page, send)),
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

export default { render };
