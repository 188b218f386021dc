// Shows an opened row: the lattices of its target and its prediction, side by side at one scale.
import { verdictBadge } from "./browser_table.js";
import { fill, hint, html, paragraph, table } from "./dom.js";
import { inspector } from "./inspector.js";
import { editLabel, errorMessage, figure, legend, probability, symbol } from "./labels.js";
import { Lattice } from "./lattice.js";
import { LatticeView, fittingSpacing, posteriorScene } from "./lattice_view.js";
import { obstacle } from "./obstacle.js";
import { placeAfterKey } from "./selection_keys.js";

/** @import { Child } from "./dom.js" */
/** @import { Spacing } from "./geometry.js" */
/** @import { Failure, Place, Precedents, RowDetail, Side } from "./types.js" */

const MAX_WIDTH_FOR_STACKING = 562; // This includes the padding that browser.css does not count.
const MEANINGS = {
  correct: "The prediction is a form that the data accepts.",
  "search error": "The model prefers the target to its prediction, but decoding missed it.",
  "model error": "The model prefers its own prediction, so no better search would fix this.",
};

/**
 * List the training pairs that use an edit.
 * @param {Precedents} found
 */
function precedents({ edit, pairs }) {
  const lines = pairs.map(({ source, tags, target, place }) => [
    symbol(source),
    html("small", null, tags),
    symbol(target),
    html("small", null, place),
  ]);
  return html(
    "div",
    { class: "ha-precedents" },
    html("h4", null, "Training pairs with the same edit: ", editLabel(edit)),
    pairs.length
      ? table(["source", "", "target", ""], lines, 3)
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
  const first = lattice.reachable ? side.selection : obstacle(lattice).cell;
  let selection = first;
  const inspectorBox = html("div", { class: "ha-inspector" });
  /** @param {Place | null} hover */
  const inspect = (hover) => {
    view.mark(hover, selection);
    fill(inspectorBox, inspector(lattice, hover ?? selection, { select }));
  };
  /** @param {Place | null} place */
  const select = (place) => {
    selection = place && place.i < lattice.rows ? place : first;
    view.draw(lattice, posteriorScene(lattice), spacing, selection);
    inspect(null);
  };
  const view = new LatticeView({ onHover: inspect, onPick: select });
  select(selection);
  view.element.tabIndex = 0;
  view.element.addEventListener("keydown", (event) => {
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    const moved = !hasModifier && placeAfterKey(lattice, selection ?? { i: 0, j: 0 }, event);
    if (!moved) return;
    event.preventDefault();
    event.stopPropagation();
    select(moved);
    view.reveal(moved);
  });
  // Scroll in the next frame, because the pane has no size until it has been added to the page.
  requestAnimationFrame(() => selection && view.reveal(selection));
  const heading = html(
    "h4",
    null,
    `${side.name} `,
    symbol(side.text),
    html("span", null, "P = ", figure("probability", probability(side.logProb))),
    side.member &&
      hint(`The lattice is that of ${side.member}, with P = ${probability(lattice.logProb)}.`),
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
  if ("error" in detail) return errorMessage(detail.error);
  const lattices = detail.sides.map(({ lattice }) => new Lattice(lattice));
  const sideBySide = width > MAX_WIDTH_FOR_STACKING ? lattices.length : 1;
  // This leaves room for the padding, and for a scroll bar that the open row may bring up.
  const spacing = fittingSpacing(lattices, (width - 76) / sideBySide, 440, 22);
  const [wanted, made] = detail.sides.map(({ edit }) => edit);
  const { widerBeam } = detail;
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
      html("span", { class: "ha-hint" }, detail.place),
      modelSwitch,
    ),
    paragraph(
      detail.verdict === "unreachable" ? obstacle(lattices[0]).text : MEANINGS[detail.verdict],
      widerBeam && [
        ` A beam of ${widerBeam.width} finds `,
        symbol(widerBeam.text),
        widerBeam.isRight ? ", and so fixes this." : ", which is wrong too.",
      ],
      wanted &&
        made && [
          " The two best paths part at the selected arcs: the target needs ",
          editLabel(wanted),
          " where the model has ",
          editLabel(made),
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
