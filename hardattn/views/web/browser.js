// The error browser. `model` holds the `_rows`, and answers a change of `_opened` with `_detail`.
import { button, fill, html, keyboardRoot } from "./dom.js";
import { rowDetail } from "./browser_detail.js";
import { RowTable, verdictBadge } from "./browser_table.js";
import { figure, percent } from "./notation.js";

function tally(rows, key, values) {
  const count = (value) => rows.filter((row) => row[key] === value).length;
  return values.map((value) =>
    html("span", null, figure(value, count(value).toLocaleString("en")), " ", verdictBadge(value)),
  );
}

function render({ model, el }) {
  const rows = model.get("_rows");
  const isComparison = "change" in rows[0];
  const set = (name, value) => {
    model.set(name, value);
    model.save_changes();
  };
  const open = (row, side = model.get("_opened")?.side ?? 0) => set("_opened", { row, side });
  const listing = new RowTable(rows, { onOpen: open, onShow: (shown) => set("_shown", shown) });
  const opened = html("section", { class: "ha-detail" });
  const root = keyboardRoot("ha-browser", "Error browser", ({ key }) => {
    const stride = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (stride) listing.openNeighbour(stride);
    return Boolean(stride);
  });
  const accuracy = rows.filter(({ verdict }) => verdict === "correct").length / rows.length;
  const heading = html(
    "div",
    { class: "ha-headline" },
    html("h3", null, `${percent(accuracy)} of ${rows.length.toLocaleString("en")} rows correct`),
    html(
      "span",
      { class: "ha-figures" },
      tally(rows, "verdict", ["search error", "model error", "unreachable"]),
      isComparison && tally(rows, "change", ["fixed", "broken", "unchanged"]),
    ),
  );
  el.append(fill(root, heading, listing.element, opened));

  const showDetail = () => {
    const detail = model.get("_detail");
    const choice = (name, side) =>
      button(name, () => open(detail.row, side), { "aria-pressed": side === detail.side });
    const modelSwitch =
      detail &&
      isComparison &&
      html("span", { class: "ha-sides" }, ["model", "baseline"].map(choice));
    fill(opened, detail && rowDetail(detail, root.clientWidth || 900, modelSwitch));
  };
  const markRow = () => listing.mark(model.get("_opened")?.row ?? null);
  model.on("change:_detail", showDetail);
  model.on("change:_opened", markRow);
  listing.refresh();
  markRow();
  showDetail();
}

export default { render };
