// An opened row: the target's lattice and the prediction's, side by side on one scale.
import { fill, hint, html, paragraph, table } from "./dom.js";
import { verdictBadge } from "./browser_table.js";
import { inspector } from "./inspector.js";
import { Lattice } from "./lattice.js";
import { LatticeView, fittingPitch, posteriorScene } from "./lattice_view.js";
import { figure, legend, probability, symbol } from "./notation.js";

const MEANINGS = {
  correct: "The prediction is a form that the data accepts.",
  "search error":
    "The model prefers the target, but decoding missed it. A wider beam can mend this.",
  "model error": "The model prefers its own prediction, so no better search would mend this.",
  unreachable:
    "No path writes the target: it needs a symbol that can be neither copied nor written, or more slots.",
};

function precedents({ edit, pairs }) {
  const line = ({ source, tags, target }) => [
    symbol(source),
    html("small", null, tags),
    symbol(target),
  ];
  return html(
    "div",
    { class: "ha-precedents" },
    html("h4", null, "Training pairs with the same edit: ", symbol(edit)),
    pairs.length
      ? table(["source", "", "target"], pairs.map(line), 3)
      : hint("None was found among the pairs most like this one."),
  );
}

function pane(side, lattice, pitch) {
  let selection = side.selection;
  const close = html("div", { class: "ha-inspector" });
  const look = (hover) => {
    view.mark(hover, selection);
    fill(close, inspector(lattice, hover ?? selection, { select }));
  };
  const select = (place) => {
    selection = place && place.i < lattice.rows ? place : side.selection;
    view.draw(lattice, posteriorScene(lattice), pitch, selection);
    look(null);
  };
  const view = new LatticeView({ onHover: look, onPick: select });
  select(selection);
  if (selection) requestAnimationFrame(() => view.reveal(selection));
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
    close,
    html("div", null, side.precedents && precedents(side.precedents)),
  );
}

export function rowDetail(detail, width, modelSwitch) {
  if (detail.error) return html("p", { class: "ha-error", role: "alert" }, detail.error);
  const lattices = detail.sides.map(({ lattice }) => new Lattice(lattice));
  const pitch = fittingPitch(lattices, (width - 60) / lattices.length, 440, 22);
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
          " The strings part at the selected arcs: the target needs ",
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
      detail.sides.map((side, index) => pane(side, lattices[index], pitch)),
    ),
  ];
}
