// What stands above the lattice: the pair, its probability, the n-best list, pins and bans.
import { button, html } from "./dom.js";
import { actionLabel, bar, counted, figure, percent, probability, symbol } from "./notation.js";

function hypothesis({ text, logProb, certified, truncated, isShown }, rank, choose) {
  const remarks = [
    certified
      ? "Certified: no string left out by the search can beat it."
      : "Not certified: the search may have missed a better string.",
    truncated ? "Cut at the length limit." : "",
  ];
  return button(
    [
      symbol(text || "(empty)"),
      truncated && "…",
      html("small", null, probability(logProb), certified && " ✓"),
      bar(Math.exp(logProb ?? -Infinity)),
    ],
    () => choose(rank),
    { "aria-pressed": isShown, title: remarks.join(" ").trim() },
  );
}

export function summary(trace, free, choose) {
  const tags = trace.tags.map((tag) => html("bdi", { class: "ha-tag" }, tag));
  return [
    html(
      "div",
      { class: "ha-headline" },
      html(
        "h3",
        null,
        symbol(trace.source),
        html("span", { class: "ha-becomes" }, " → "),
        symbol(trace.target),
      ),
      html(
        "span",
        null,
        tags,
        trace.isPrediction && html("span", { class: "ha-hint" }, " the model’s prediction"),
      ),
      html(
        "span",
        { class: "ha-figures" },
        html(
          "span",
          null,
          "P(target | source) = ",
          figure("probability", probability(free.logProb)),
        ),
        html("span", null, figure("paths", counted(free.pathCount, "path"))),
        html("span", null, "entropy ", figure("entropy", free.entropy.toFixed(2)), " nats"),
      ),
    ),
    trace.nbest.length > 0 &&
      html(
        "div",
        { class: "ha-nbest" },
        html("span", { class: "ha-hint" }, "n-best"),
        trace.nbest.map((each, rank) => hypothesis(each, rank, choose)),
      ),
    trace.notes.map((note) => html("p", { class: "ha-note" }, note)),
    !free.reachable &&
      html(
        "p",
        { class: "ha-note" },
        "No path reaches this target. It may need a symbol that can be neither copied nor written, or more slots than the model has. Forward shows how far the paths get.",
      ),
  ];
}

export function constraintBar(lattice, free, constrain, clear) {
  if (!lattice.constraints.length) return null;
  const chip = (constraint) => {
    const { kind, i, j, action } = constraint;
    const label = [
      kind === "pin" ? "pinned " : "banned ",
      actionLabel(action, lattice.target[j]),
      ` at (${i}, ${j}) ×`,
    ];
    return button(label, () => constrain(constraint), { title: "Lift this" });
  };
  const share = lattice.reachable ? Math.exp(lattice.logProb - free.logProb) : 0;
  return html(
    "div",
    { class: "ha-constraints", role: "status" },
    html(
      "span",
      null,
      bar(share),
      figure("remaining-share", percent(share)),
      " of the probability remains: P = ",
      figure("remaining", probability(lattice.logProb)),
      !lattice.reachable && ". No path obeys all of these.",
    ),
    lattice.constraints.map(chip),
    button("Lift all", clear),
  );
}
