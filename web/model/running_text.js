// Answers text word by word, as the library's running_text.py and habits.py do.

/** @import { Ranked, TextRules } from "../types.js" */

/**
 * A word of a text, or what stands between two words.
 * @typedef {object} Piece
 * @property {string} text
 * @property {string} [read] The word as the network reads it. Without it, the text is just kept.
 * @property {boolean} [restoresCase]
 */

const APOSTROPHES = "'’ʼ‘`´";
const HYPHENS = "-‐‑";
const LETTER = /[\p{L}\p{M}]|\u200c|\u200d/u;
const TITLE_CASE = /^(?:\P{Cased}*[\p{Uppercase}\p{Lt}]\p{Lowercase}*(?!\p{Cased}))+\P{Cased}*$/u;
const LONGEST_ACRONYM = 3;

/**
 * Return a word's letter case, or "" if its script has none.
 * @param {string} word
 */
function caseOf(word) {
  if (!/\p{Cased}/u.test(word)) return "";
  if (!/[\p{Lowercase}\p{Lt}]/u.test(word))
    return [...word].length > LONGEST_ACRONYM ? "upper" : "acronym";
  if (!/[\p{Uppercase}\p{Lt}]/u.test(word)) return "lower";
  return TITLE_CASE.test(word) ? "title" : "mixed";
}

/** Cuts text into words like those that one model was trained on. */
export class TextCutter {
  /** @param {TextRules} rules */
  constructor(rules) {
    this.rules = rules;
    this.known = new Set(rules.known);
  }

  /**
   * @param {string} word
   * @param {string} wanted A letter case.
   */
  #inCase(word, wanted) {
    const isTurkish = this.known.has("ı");
    const dotless = isTurkish ? word.replaceAll("I", "ı") : word;
    const lower = [...dotless.replaceAll("İ", "i").toLowerCase()];
    const capitals = { lower: 0, title: 1 }[wanted] ?? lower.length;
    const head = lower.slice(0, capitals).join("");
    const dotted = isTurkish ? head.replaceAll("i", "İ") : head;
    return dotted.toUpperCase() + lower.slice(capitals).join("");
  }

  /**
   * Cut text into words and what stands between them. With tags, it is a single word.
   * @param {string} text
   * @param {string[]} tags
   * @returns {Piece[]}
   */
  cut(text, tags) {
    const { known, rules } = this;
    const typed = [...text];
    const spelt = typed.map((character) => rules.respelt[character] ?? character);
    const marks = tags.length ? known : new Set(rules.marks);
    const inWord = spelt.map((character) => LETTER.test(character) || marks.has(character));
    const joining = APOSTROPHES + (rules.writes_text ? HYPHENS : "");
    const last = inWord.lastIndexOf(true);
    for (let at = inWord.indexOf(true); at < last; at++) {
      const joins = joining.includes(spelt[at]) || (known.has(spelt[at]) && spelt[at] !== " ");
      inWord[at] ||= tags.length > 0 || (joins && inWord[at - 1] && inWord[at + 1]);
    }
    const pieces = [];
    for (let [start, end] = [0, 1]; end <= typed.length; end++) {
      if (inWord[end] === inWord[start]) continue;
      const word = inWord[start] && this.word(spelt.slice(start, end).join(""), tags);
      pieces.push({ ...word, text: typed.slice(start, end).join("") });
      start = end;
    }
    return pieces.length ? pieces : [{ text: "", read: "" }];
  }

  /**
   * Return a word in the letter case in which training has such words.
   * @param {string} text
   * @param {string[]} tags
   * @returns {Piece}
   */
  word(text, tags) {
    const { cases, lemmatises, writes_text } = this.rules;
    const group = tags.find((tag) => Object.hasOwn(cases, tag)) ?? "";
    const [wanted, restores] = cases[group]?.[caseOf(text)] ?? ["", null];
    /** @param {string} spelling */
    const unknown = (spelling) => [...new Set(spelling)].filter((c) => !this.known.has(c)).length;
    const read = ["lower", "upper"]
      .map((other) => this.#inCase(text, other))
      .reduce(
        (best, other) => (unknown(other) < unknown(best) ? other : best),
        wanted ? this.#inCase(text, wanted) : text,
      );
    return { text, read, restoresCase: (restores ?? !lemmatises) && writes_text && read !== text };
  }

  /**
   * Give an answer the letter case of the word as it was typed.
   * @param {string[]} answer
   * @param {Piece} word
   */
  recased(answer, { text, read = "", restoresCase }) {
    if (!restoresCase) return answer;
    const [written, typed, own] = [[...answer.join("")], [...text], [...read]];
    if (["upper", "acronym"].includes(caseOf(text)) && typed.length > 1)
      return [...this.#inCase(written.join(""), "upper")];
    // The letters that the answer starts with are the word's own, as in "McDonald".
    const differing = own.findIndex((letter, at) => at < written.length && letter !== written[at]);
    const shared = differing < 0 ? Math.min(typed.length, written.length) : differing;
    const first = this.#inCase(written[0] ?? "", /^\p{Uppercase}/u.test(text) ? "title" : "lower");
    return [...(shared ? typed.slice(0, shared) : first), ...written.slice(Math.max(1, shared))];
  }
}

/**
 * Return the best answers to two pieces in a row, given the ranked answers to each.
 * @param {Ranked[]} firsts
 * @param {Ranked[]} seconds
 * @param {number} count
 * @returns {Ranked[]}
 */
export function joined(firsts, seconds, count) {
  /** @type {(first: Ranked, second: Ranked) => Ranked} */
  const both = (first, second) => ({
    symbols: [...first.symbols, ...second.symbols],
    logProb: first.logProb + second.logProb,
    certified: first.certified && second.certified,
    truncated: first.truncated || second.truncated,
  });
  // The answer of ranks a and b, counted from 1, is behind at least a × b − 1 others.
  return firsts
    .flatMap((first, a) => seconds.slice(0, count / (a + 1)).map((second) => both(first, second)))
    .sort((a, b) => b.logProb - a.logProb)
    .slice(0, count);
}
