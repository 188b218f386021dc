// One cell up close: its actions, its slots, and the buttons that pin and ban.
import { button, hint, html, range, table } from "./dom.js";
import { arcKey } from "./geometry.js";
import { unpack } from "./lattice.js";
import { DELETE, actionLabel, figure, percent, probability, symbol } from "./notation.js";

/** The attention over the tags in cell (i, j), or null if the pooling has none. */
export function tagWeights(lattice, i, j) {
  const { attention } = lattice.traced;
  if (!attention) return null;
  const weights = lattice.remember("attention", () => unpack(attention.weights));
  const first = (i * lattice.columns + j) * attention.labels.length;
  return weights.subarray(first, first + attention.labels.length);
}

function slotChoice(lattice, place, chosen, select) {
  const { i, j } = place;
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

/** Without `constrain`, there are no buttons to pin and ban. */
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
  const toggle = (kind, action) => {
    const isSet = lattice.constraints.some(
      (set) => set.kind === kind && arcKey(set) === arcKey({ i, j, action }),
    );
    return button(kind, () => constrain({ kind, i, j, action }), {
      "aria-pressed": isSet,
      class: `ha-${kind}`,
    });
  };
  const open = lattice.remember("open", () => unpack(lattice.traced.open))[state];
  const line = (action) => ({
    attributes: { class: action === place.action ? "ha-current" : null, "data-action": action },
    cells: [
      actionLabel(action, action === DELETE ? null : lattice.target[j]),
      figure(`policy-${action}`, probability(lattice.logPolicy[5 * state + action])),
      figure(`posterior-${action}`, percent(lattice.posterior[5 * state + action])),
      constrain && [toggle("pin", action), toggle("ban", action)],
    ],
  });
  const actions = range(5).filter((action) => (open >> action) & 1);
  const weights = tagWeights(lattice, i, j);
  const weight = (label, tag) => [tag ? ", " : "", symbol(label), ` ${percent(weights[tag])}`];
  return [
    html(
      "h4",
      null,
      `State ${lattice.stateName(state)}: reading `,
      symbol(lattice.source[i]),
      j < lattice.columns - 1
        ? [", with ", symbol(lattice.target[j]), " next"]
        : ", with all written",
    ),
    lattice.slots > 1 && slotChoice(lattice, place, q, select),
    actions.length
      ? table(["", "policy", "posterior", ""], actions.map(line))
      : hint("No action here leads on to the target."),
    weights && hint("Attention: ", lattice.traced.attention.labels.map(weight)),
  ];
}
