// The explorer's headline with the n-best list, and the bar that lists pins and bans.
import { button, html } from "./dom.js";
import {
  actionLabel,
  bar,
  countWithNoun,
  figure,
  inOrder,
  percent,
  probability,
  symbol,
  wholePercent,
} from "./labels.js";
import { obstacle } from "./obstacle.js";

/** @import { Lattice } from "./lattice.js" */
/** @import { Constraint, Hypothesis, Trace } from "./types.js" */

// These lengths are in characters. A longer hypothesis is shortened, and a longer headline shrinks.
const MAX_HYPOTHESIS_LENGTH = 24;
const MAX_HEADLINE_LENGTH = 70;

/**
 * Shorten long hypotheses by dropping most of the prefix that they share.
 * @param {string[]} texts
 */
function withoutSharedPrefix(texts) {
  const words = texts.map((text) => [...text]);
  if (words.length < 2 || words.every((word) => word.length <= MAX_HYPOTHESIS_LENGTH)) return texts;
  const firstDifference = words[0].findIndex((letter, at) =>
    words.some((word) => word[at] !== letter),
  );
  const cut = (firstDifference < 0 ? words[0].length : firstDifference) - 6;
  return cut > 1 ? words.map((word) => `…${word.slice(cut).join("")}`) : texts;
}

/**
 * Create the button of one n-best entry.
 * @param {Hypothesis} entry
 * @param {string} label
 * @param {() => void} choose
 */
function hypothesis({ text, logProb, certified, truncated, isShown }, label, choose) {
  const remarks = [
    text === label ? "" : `${text}.`,
    certified
      ? "No string that the search left out is more probable."
      : "The search may have missed a more probable string.",
    truncated ? "Cut at the length limit." : "",
  ];
  return button(
    [
      symbol(label || "(empty)"),
      truncated && "…",
      html("small", null, probability(logProb), !certified && ", rank unsure"),
      bar(Math.exp(logProb ?? -Infinity)),
    ],
    choose,
    { "aria-pressed": isShown, title: remarks.join(" ").trim(), "data-log": logProb },
  );
}

/**
 * Show the chance that the model's prediction is right.
 * @param {number} chance
 */
const confidence = (chance) =>
  html(
    "span",
    { title: "The chance that this prediction is right. The model’s own P is usually too high." },
    "confidence ",
    figure("confidence", wholePercent(chance), Math.log(chance)),
  );

/**
 * Show the pair, its probability and confidence, the n-best list and any warnings.
 * @param {Trace} trace
 * @param {Lattice} unconstrained
 * @param {(rank: number) => void} choose Called when an n-best entry is clicked.
 */
export function summary(trace, unconstrained, choose) {
  const tags = trace.tags.map((tag) => html("bdi", { class: "ha-tag" }, tag));
  const labels = withoutSharedPrefix(trace.nbest.map(({ text }) => text));
  const isLong = trace.source.length + trace.target.length > MAX_HEADLINE_LENGTH;
  return [
    html(
      "div",
      { class: "ha-headline" },
      html(
        "h3",
        { class: isLong ? "ha-long" : null },
        symbol(trace.source),
        html("span", { class: "ha-arrow" }, " → "),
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
          figure("probability", probability(unconstrained.logProb), unconstrained.logProb),
        ),
        trace.confidence !== undefined && confidence(trace.confidence),
        html("span", null, figure("paths", countWithNoun(unconstrained.pathCount, "path"))),
        html(
          "span",
          null,
          "entropy ",
          figure("entropy", unconstrained.entropy.toFixed(2)),
          " nats",
        ),
      ),
    ),
    trace.nbest.length > 0 &&
      html(
        "div",
        { class: "ha-nbest" },
        html("span", { class: "ha-hint" }, "n-best, with P"),
        trace.nbest.map((each, rank) => hypothesis(each, labels[rank], () => choose(rank))),
      ),
    trace.notes.map((note) => html("p", { class: "ha-note" }, inOrder(note))),
    !unconstrained.reachable && html("p", { class: "ha-note" }, obstacle(unconstrained).text),
  ];
}

/**
 * List the pins and bans, with the share of the probability that they leave.
 * @param {Lattice} lattice
 * @param {(constraint: Constraint) => void} constrain Called to remove one constraint.
 * @param {() => void} clear Called to remove all constraints.
 */
export function constraintBar(lattice, constrain, clear) {
  if (!lattice.constraints.length) return null;
  /** @param {Constraint} constraint */
  const chip = (constraint) => {
    const { kind, i, j, action } = constraint;
    const label = [
      kind === "pin" ? "pinned " : "banned ",
      actionLabel(action, lattice.target[j]),
      ` at (${i}, ${j})${lattice.slots > 1 ? ", all slots" : ""} ×`,
    ];
    return button(label, () => constrain(constraint), { title: "Remove this pin or ban" });
  };
  const share = lattice.reachable ? Math.exp(lattice.logProb - lattice.whole.logProb) : 0;
  return html(
    "div",
    { class: "ha-constraints", role: "status" },
    html(
      "span",
      null,
      `${lattice.probabilityName} = `,
      figure("remaining", probability(lattice.logProb)),
      ", or ",
      figure("remaining-share", percent(share)),
      " of the whole",
      !lattice.reachable && ". No path satisfies all these pins and bans.",
    ),
    lattice.constraints.map(chip),
    button("Remove all", clear),
  );
}
