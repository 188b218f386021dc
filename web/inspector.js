// The panel that describes one cell: its actions, its slots, and buttons to pin or ban an arc.
import { button, hint, html, range, table } from "./dom.js";
import { arcKey } from "./geometry.js";
import { DELETE, actionLabel, figure, percent, probability, symbol } from "./labels.js";
import { arcOf, unpack } from "./lattice.js";
import { actionsOf } from "./selection_keys.js";

/** @import { Lattice } from "./lattice.js" */
/** @import { Constraint, Place } from "./types.js" */

/**
 * Return the attention weight of each tag in cell (i, j), or null if the model has no attention.
 * @param {Lattice} lattice
 * @param {number} i
 * @param {number} j
 */
export function tagWeights(lattice, i, j) {
  const { attention } = lattice.data;
  if (!attention) return null;
  const weights = lattice.remember("attention", () => unpack(attention.weights));
  const first = (i * lattice.columns + j) * attention.labels.length;
  return weights.subarray(first, first + attention.labels.length);
}

/**
 * Say where the Insertion of a cell points, if it does.
 * @param {Lattice} lattice
 * @param {Place} cell
 */
export function pointerHint(lattice, cell) {
  const pointed = lattice.pointedAt(cell);
  if (!pointed) return null;
  const rest = ` in row ${pointed.k}, which gives it ${percent(pointed.share)} of its probability.`;
  return hint("The Insertion points at ", symbol(lattice.source[pointed.k]), rest);
}

/**
 * Create a button for each slot of a cell.
 * @param {Lattice} lattice
 * @param {Place} place
 * @param {number} chosen The slot that is being shown.
 * @param {(place: Place) => void} select
 */
function slotChoice(lattice, place, chosen, select) {
  const { i, j } = place;
  /** @param {number} q */
  const slot = (q) =>
    button([`${q}: `, percent(lattice.occupancy(lattice.at(i, j, q)))], () => select({ i, j, q }), {
      "aria-pressed": q === chosen,
      "aria-label": `slot ${q}`,
    });
  return html(
    "div",
    { class: "ha-slots" },
    "slot",
    range(Math.min(lattice.slots, j + 1)).map(slot),
  );
}

/**
 * Describe the state at a place, or explain how to choose one if there is none.
 * @param {Lattice} lattice
 * @param {Place | null | undefined} place
 * @param {object} handlers
 * @param {(place: Place) => void} handlers.select
 * @param {(constraint: Constraint) => void} [handlers.constrain] The pin and ban buttons are shown
 *   only if this is given.
 */
export function inspector(lattice, place, { select, constrain }) {
  if (!place || place.i >= lattice.rows) {
    return hint(
      "Point at a dot or an arc to look at it. Click to lock it",
      constrain && ", and then pin or ban it",
      ".",
    );
  }
  const state = lattice.stateOf(place);
  const { i, j, q } = lattice.place(state);
  const hasSlots = lattice.slots > 1;
  /** @type {(kind: Constraint["kind"], action: number) => HTMLElement} */
  const toggle = (kind, action) => {
    const isSet = lattice.constraints.some(
      (set) => set.kind === kind && arcKey(set) === arcKey({ i, j, action }),
    );
    return button(kind, () => constrain?.({ kind, i, j, action }), {
      "aria-pressed": isSet,
      class: `ha-${kind}`,
      title: `${kind === "pin" ? "Keep only" : "Remove"} the paths that take this arc (${kind[0]})`,
    });
  };
  /** @param {number} action */
  const line = (action) => ({
    attributes: { class: action === place.action ? "ha-current" : null, "data-action": action },
    cells: [
      actionLabel(action, action === DELETE ? null : lattice.target[j]),
      figure(`policy-${action}`, probability(lattice.logPolicy[arcOf(state, action)])),
      figure(`posterior-${action}`, percent(lattice.posterior[arcOf(state, action)])),
      ...(hasSlots ? [figure(`total-${action}`, percent(lattice.share(i, j, action)))] : []),
      constrain && [toggle("pin", action), toggle("ban", action)],
    ],
  });
  const actions = actionsOf(lattice, place);
  /** @param {string} where */
  const posteriorIn = (where) => ["posterior", html("br"), where];
  const posteriors = hasSlots ? [`slot ${q}`, "all slots"].map(posteriorIn) : ["posterior"];
  const weights = tagWeights(lattice, i, j);
  const attention =
    weights &&
    lattice.data.attention?.labels.map((label, tag) => [
      tag ? ", " : "",
      symbol(label),
      ` ${percent(weights[tag])}`,
    ]);
  return [
    html(
      "h4",
      null,
      `State ${lattice.stateName(state)}: reading `,
      symbol(lattice.source[i]),
      j < lattice.columns - 1
        ? [", with ", symbol(lattice.target[j]), " next"]
        : ", with the whole target written",
    ),
    hasSlots && slotChoice(lattice, place, q, select),
    actions.length
      ? table(["", "policy", ...posteriors, ""], actions.map(line))
      : hint("No action here leads on to the target."),
    hasSlots && constrain && hint("A pin or ban covers all slots of its cell."),
    pointerHint(lattice, place),
    attention && hint("Attention: ", attention),
  ];
}
