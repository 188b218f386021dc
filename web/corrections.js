// Keep, Teach and the lists of pairs, and the entry point of their widget.
import { button, fill, hint, html, keyboardRoot } from "./dom.js";
import { percent } from "./labels.js";
import { onReturn, sender, statusLine } from "./project.js";

/** @import { Alignment, Correspondence, CorrectionsState, ListedPair } from "./types.js" */
/** @import { WidgetModel } from "./types.js" */
/** @import { Send } from "./project.js" */

/**
 * Draw a small alignment, and mark the columns that another alignment of the pair lacks.
 * @param {Alignment | null} alignment
 * @param {Alignment | null} [other]
 */
function smallAlignment(alignment, other) {
  if (!alignment) return html("span", { class: "ha-hint" }, "no alignment");
  const shared = new Set((other ?? alignment).columns.map(String));
  const columns = alignment.columns.map(([s, t]) =>
    html(
      "span",
      { class: shared.has(String([s, t])) ? null : "ha-moved" },
      html("bdi", null, s == null ? "–" : alignment.source[s]),
      html("bdi", null, t == null ? "–" : alignment.target[t]),
    ),
  );
  return html("span", { class: "ha-small-columns ha-symbol" }, columns);
}

/**
 * @param {ListedPair} pair
 * @param {Send} send
 */
function listedPair({ index, alignment, before, tags, note, canRemove }, send) {
  const pictures = html(
    "span",
    { class: "ha-pictures" },
    before !== undefined && [smallAlignment(before, alignment), "→"],
    smallAlignment(alignment, before),
  );
  const remarks = html("small", null, [tags, note].filter(Boolean).join(" · "));
  return html(
    "li",
    null,
    button([pictures, remarks], send("open", index), { title: "Open this pair" }),
    canRemove && button("Remove", send("remove", index)),
  );
}

/**
 * Draw a line for each source, with a cell for each thing that it becomes.
 * @param {Correspondence[]} cells
 * @param {number | null | undefined} opened
 * @param {Send} send
 */
function correspondenceLines(cells, opened, send) {
  /** @type {Map<string, HTMLElement[]>} */
  const lines = new Map();
  for (const { index, source, target, neighbourhood, count, share, exception } of cells) {
    const label = [html("bdi", { class: "ha-symbol" }, target || "–"), html("small", null, count)];
    if (!exception) label.push(html("small", { class: "ha-where" }, neighbourhood));
    const name = `${source || "–"} → ${target || "–"}`;
    const cell = button(label, send("cell", index), {
      class: exception ? "ha-exception" : null,
      style: `--share: ${share}`,
      title: `${name} / ${neighbourhood}: ${percent(share)}${exception ? ", an exception" : ""}`,
      "aria-pressed": index === opened,
    });
    lines.set(source, [...(lines.get(source) ?? []), cell]);
  }
  return [...lines].flatMap(([source, own]) => [
    html("bdi", { class: "ha-symbol" }, source || "inserted"),
    html("div", null, own),
  ]);
}

/**
 * Draw the correspondences that recur, and fold away those that occur only once.
 * @param {Correspondence[]} cells
 * @param {number | null | undefined} opened
 * @param {Send} send
 */
function correspondenceTable(cells, opened, send) {
  const once = cells.filter(({ count }) => count === 1);
  const recurring = cells.filter(({ count }) => count > 1);
  const open = !recurring.length || once.some(({ index }) => index === opened);
  const fold = html(
    "details",
    { class: "ha-once", open: open ? "" : null },
    html("summary", null, `Seen only once (${once.length})`),
    html("div", null, correspondenceLines(once, opened, send)),
  );
  return [...correspondenceLines(recurring, opened, send), once.length > 0 && fold];
}

/** @param {{ model: WidgetModel<CorrectionsState>, el: HTMLElement }} context */
function render({ model, el }) {
  const send = sender(model);
  const [toolbar, status, tabs, table, list] = ["actions", "status", "tabs", "lines", "list"].map(
    (name) => html("div", { class: `ha-c-${name}` }),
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
        title: "Add this alignment and target to the corrections file",
      }),
      button("Add as a second form", send("keep", true), {
        disabled: isBusy || !canAdd,
        title: "Keep this target beside the one that the word has already",
      }),
      button("Undo", send("undo"), {
        disabled: isBusy || !canUndo,
        title: "Take back the last change to the corrections file",
      }),
      button("Teach", send("teach"), {
        disabled: isBusy,
        title: "Fine-tune the model on all the kept corrections",
      }),
      html("span", { class: "ha-hint" }, `${kept} kept. ${verdict}`),
      models.length > 1 &&
        models.map((name) => button(name, send("model", name), { "aria-pressed": name === shown })),
    );
    fill(status, statusLine(model.get("status")));
  }

  function drawList() {
    const listing = model.get("listing");
    const { entries, total, cells } = listing;
    /** @param {string} name */
    const tab = (name) =>
      button(name, send("tab", name), { role: "tab", "aria-selected": name === listing.tab });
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

export default { render };
