// Shows an opened row: the lattices of its target and its prediction, side by side at one scale.
import { fill, hint, html, paragraph, table } from "./dom.js";
import { verdictBadge } from "./browser_table.js";
import { inspector } from "./inspector.js";
import { Lattice } from "./lattice.js";
import { LatticeView, fittingSpacing, posteriorScene } from "./lattice_view.js";
import { figure, legend, probability, symbol } from "./notation.js";

/** @import { Child } from "./dom.js" */
/** @import { Spacing } from "./geometry.js" */
/** @import { Failure, Place, Precedents, RowDetail, Side } from "./types.js" */

const MEANINGS = {
  correct: "The prediction is a form that the data accepts.",
  "search error":
    "The model prefers the target, but decoding missed it. A wider beam can fix this.",
  "model error": "The model prefers its own prediction, so no better search would fix this.",
  unreachable:
    "No path writes the target: it needs a symbol that can be neither copied nor written, or more slots.",
};

/**
 * List the training pairs that use an edit.
 * @param {Precedents} found
 */
function precedents({ edit, pairs }) {
  const lines = pairs.map(({ source, tags, target }) => [
    symbol(source),
    html("small", null, tags),
    symbol(target),
  ]);
  return html(
    "div",
    { class: "ha-precedents" },
    html("h4", null, "Training pairs with the same edit: ", symbol(edit)),
    pairs.length
      ? table(["source", "", "target"], lines, 3)
      : hint("None of the most similar training pairs makes this edit."),
  );
}

/**
 * Draw the lattice of the target or of the prediction, with its inspector and training pairs.
 * @param {Side} side
 * @param {Lattice} lattice
 * @param {Spacing} spacing
 */
function pane(side, lattice, spacing) {
  let selection = side.selection;
  const inspectorBox = html("div", { class: "ha-inspector" });
  /** @param {Place | null} hover */
  const inspect = (hover) => {
    view.mark(hover, selection);
    fill(inspectorBox, inspector(lattice, hover ?? selection, { select }));
  };
  /** @param {Place | null} place */
  const select = (place) => {
    selection = place && place.i < lattice.rows ? place : side.selection;
    view.draw(lattice, posteriorScene(lattice), spacing, selection);
    inspect(null);
  };
  const view = new LatticeView({ onHover: inspect, onPick: select });
  select(selection);
  // Scroll in the next frame, because the pane has no size until it has been added to the page.
  requestAnimationFrame(() => selection && view.reveal(selection));
  const heading = html(
    "h4",
    null,
    `${side.name} `,
    symbol(side.text),
    html("span", null, "P = ", figure("probability", probability(lattice.logProb))),
  );
  return html(
    "div",
    { class: "ha-pane", "data-pane": side.name },
    heading,
    view.element,
    inspectorBox,
    html("div", null, side.precedents && precedents(side.precedents)),
  );
}

/**
 * Show an opened row, or the reason why it cannot be opened.
 * @param {RowDetail | Failure} detail
 * @param {number} width The available width in pixels.
 * @param {Child} modelSwitch The buttons that switch between the model and the baseline.
 */
export function rowDetail(detail, width, modelSwitch) {
  if ("error" in detail) return html("p", { class: "ha-error", role: "alert" }, detail.error);
  const lattices = detail.sides.map(({ lattice }) => new Lattice(lattice));
  const spacing = fittingSpacing(lattices, (width - 60) / lattices.length, 440, 22);
  const [wanted, made] = detail.sides.map(({ edit }) => edit);
  return [
    html(
      "div",
      { class: "ha-headline" },
      html("h3", null, symbol(detail.source)),
      html(
        "span",
        null,
        detail.tags.map((tag) => html("bdi", { class: "ha-tag" }, tag)),
      ),
      verdictBadge(detail.verdict),
      modelSwitch,
    ),
    paragraph(
      MEANINGS[detail.verdict],
      wanted &&
        made && [
          " The two strings first differ at the selected arcs: the target needs ",
          symbol(wanted),
          " where the model has ",
          symbol(made),
          ".",
        ],
    ),
    legend(),
    html(
      "div",
      { class: "ha-panes" },
      detail.sides.map((side, index) => pane(side, lattices[index], spacing)),
    ),
  ];
}
