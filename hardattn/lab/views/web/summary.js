// What stands above the lattice: the pair, its probability, the n-best list, pins and bans.
import { button, html } from "./dom.js";
import { actionLabel, bar, counted, figure, percent, probability, symbol } from "./notation.js";

const LONGEST_WHOLE = 24; // characters; of longer words, a button shows where they differ
const LONGEST_HEADLINE = 70;

/** Long hypotheses without the beginning that they share, but for a little of it. */
function telling(texts) {
  const words = texts.map((text) => [...text]);
  if (words.length < 2 || words.every((word) => word.length <= LONGEST_WHOLE)) return texts;
  const parting = words[0].findIndex((letter, at) => words.some((word) => word[at] !== letter));
  const cut = (parting < 0 ? words[0].length : parting) - 6;
  return cut > 1 ? words.map((word) => `…${word.slice(cut).join("")}`) : texts;
}

function hypothesis({ text, logProb, certified, truncated, isShown }, label, choose) {
  const remarks = [
    text === label ? "" : `${text}.`,
    certified
      ? "Certified: no string left out by the search can beat it."
      : "Not certified: the search may have missed a better string.",
    truncated ? "Cut at the length limit." : "",
  ];
  return button(
    [
      symbol(label || "(empty)"),
      truncated && "…",
      html("small", null, probability(logProb), certified && " ✓"),
      bar(Math.exp(logProb ?? -Infinity)),
    ],
    choose,
    { "aria-pressed": isShown, title: remarks.join(" ").trim() },
  );
}

export function summary(trace, free, choose) {
  const tags = trace.tags.map((tag) => html("bdi", { class: "ha-tag" }, tag));
  const labels = telling(trace.nbest.map(({ text }) => text));
  const isLong = trace.source.length + trace.target.length > LONGEST_HEADLINE;
  return [
    html(
      "div",
      { class: "ha-headline" },
      html(
        "h3",
        { class: isLong ? "ha-long" : null },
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
        trace.nbest.map((each, rank) => hypothesis(each, labels[rank], () => choose(rank))),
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
