// Cuts, normalises and labels text, as the library's text.py and spelling.py and labels.py do.

/** @import { ModelData, TextOrSymbols } from "../types.js" */

const MAX_TYPED_CHARACTERS = 2000;
// Python counts four control characters as white space, and JavaScript does not.
const SPACE = "[\\p{White_Space}\\x1c-\\x1f]";
const [SPACES, OUTER_SPACES] = [`${SPACE}+`, `^${SPACE}+|${SPACE}+$`].map(
  (pattern) => new RegExp(pattern, "gu"),
);
const NO_TAG = "_"; // Lexicons write this for a word that needs no tag.
const SYLLABLE = /^[\uac00-\ud7a3]$/;
const JAMO = /^[\u1100-\u11ff]$/;

/** @param {string} symbol */
const isOneCharacter = (symbol) => [...symbol].length === 1;

/**
 * Return a field's text without the white space around it, and refuse a very long text.
 * @param {string} text
 * @param {string} name
 */
function typed(text, name) {
  if (text.length > MAX_TYPED_CHARACTERS) {
    const limit = MAX_TYPED_CHARACTERS.toLocaleString("en");
    throw new Error(`The ${name} field has more than ${limit} characters. Shorten it.`);
  }
  return text.replace(OUTER_SPACES, "");
}

/**
 * Refuse a sequence that is longer than the limit.
 * @param {string[]} symbols
 * @param {string} name
 * @param {number | null} limit
 */
function refuseLong(symbols, name, limit) {
  if (limit && symbols.length > limit) {
    throw new Error(
      `The ${name} has ${symbols.length} symbols, but the limit is ${limit}. Shorten it.`,
    );
  }
  return symbols;
}

/**
 * Cut text at a separator, or into characters if the separator is empty.
 * @param {string} text
 * @param {string} separator
 */
export const splitSymbols = (text, separator) =>
  separator ? text.split(separator === " " ? SPACES : separator).filter(Boolean) : [...text];

/**
 * Return the symbols in the source or target field, or null if it is empty.
 * @param {TextOrSymbols} given
 * @param {string} separator An empty separator cuts text into characters.
 * @param {string} name
 * @param {number} limit The most symbols that text may have.
 */
export function splitField(given, separator, name, limit) {
  if (typeof given !== "string") return given;
  const symbols = refuseLong(splitSymbols(typed(given, name), separator), name, limit);
  return symbols.length ? symbols : null;
}

/**
 * Cut text at a separator, but not inside parentheses, so that ABL(PL;PSS(2)) is one tag.
 * @param {string} text
 * @param {string} separator
 */
function splitOutsideParentheses(text, separator) {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    depth = Math.max(0, depth + +(character === "(") - +(character === ")"));
    if (character === separator && depth === 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts;
}

/** Converts between a user's symbols and those that one network reads and writes. */
export class Spelling {
  /** @param {ModelData} model */
  constructor({ notation, settings, vocabularies }) {
    this.notation = notation;
    this.settings = settings;
    this.readable = new Set(vocabularies.source);
    this.writable = new Set(vocabularies.target);
    this.knownTags = [...vocabularies.features].sort();
  }

  /** @param {string} text */
  normal(text) {
    return this.notation.normalize ? text.normalize(this.notation.normalize) : text;
  }

  /**
   * Return a source or a target as the network reads it.
   * @param {string[]} given
   * @param {"source" | "target"} side
   */
  read(given, side) {
    let symbols = given;
    // The model may have predicted this very target, so normalising must not change its score.
    if (side === "source" || !given.every((symbol) => this.writable.has(symbol))) {
      const isText = !this.notation[`${side}_sep`] && given.every(isOneCharacter);
      symbols = isText ? [...this.normal(given.join(""))] : given.map((s) => this.normal(s));
    }
    if (this.notation.sound && !this.notation[`${side}_sep`])
      symbols = symbols.join("").match(new RegExp(this.notation.sound, "gu")) ?? [];
    refuseLong(symbols, side, this.settings.max_sequence_length);
    if (!this.settings.split_hangul) return symbols;
    return symbols.flatMap((s) => (SYLLABLE.test(s) ? [...s.normalize("NFD")] : [s]));
  }

  /**
   * Cut text at semicolons or, if there are none, at bars, commas or spaces. A tag that the model
   * knows stays whole, and may be typed in any letter case.
   * @param {string} given
   */
  splitTags(given) {
    const known = this.knownTags;
    const text = this.normal(typed(given, "tags"));
    let tags = [text];
    // In Case=Acc,Nom the comma joins two values of one feature.
    for (const separator of text.includes("=") ? ";|" : ";|, ") {
      if (tags.length === 1 && !known.includes(text))
        tags = splitOutsideParentheses(text, separator);
    }
    // In pos=V,tense=PST it starts a new feature.
    if (tags.length === 1 && !known.includes(text) && !text.includes("("))
      tags = text.split(/[,\s]+(?=[^\s,=()]+=)/);
    /** @param {string} tag */
    const respelt = (tag) => known.find((each) => each.toLowerCase() === tag.toLowerCase()) ?? tag;
    tags = tags
      .map((tag) => tag.replace(OUTER_SPACES, ""))
      .filter(Boolean)
      .map((tag) => (known.includes(tag) ? tag : respelt(tag)));
    // Bare values get the names of their columns in order, so 1SG;3SG is subject=1SG;object=3SG.
    const names = this.notation.tag_names.filter(Boolean);
    const bare = tags.filter((tag) => !known.includes(tag));
    if (bare.length !== names.length || text.includes("=")) return tags;
    return tags.map((tag) => (known.includes(tag) ? tag : respelt(`${names.shift()}=${tag}`)));
  }

  /**
   * Return the tags that the user gave, which a model that reads tags cannot do without.
   * @param {string | string[]} given
   */
  tagsFor(given) {
    if (!this.settings.use_features) return [];
    if (Array.isArray(given)) return given;
    const tags = this.splitTags(given);
    if (tags.length) return tags;
    if (this.knownTags.includes(NO_TAG)) return [NO_TAG];
    const known = this.knownTags.slice(0, 12).join(", ");
    throw new Error(`This model needs tags, with ; between them. It knows ${known}.`);
  }

  /**
   * Return a warning about the symbols and tags that training never showed, if there are any.
   * @param {string[]} source
   * @param {string[]} tags
   */
  unseen(source, tags) {
    /** @type {(given: string[], known: Set<string>, kind: string) => string[]} */
    const note = (given, known, kind) => {
      const unseen = [...new Set(given)].filter((symbol) => !known.has(symbol)).sort();
      const listed = unseen.map((symbol) => `'${wordLabel([symbol])}'`).join(", ");
      return unseen.length ? [`Training never showed these ${kind}: [${listed}].`] : [];
    };
    return [
      ...note(source, this.readable, "source symbols (all are read as unknown)"),
      ...note(tags, new Set(this.knownTags), "tags (they are ignored)"),
    ];
  }

  /** @param {string[]} tags */
  readTags(tags) {
    refuseLong(tags, "list of tags", this.settings.max_sequence_length);
    return tags.map((tag) => this.normal(tag));
  }

  /**
   * Join the jamo that the network wrote into Hangul syllables again.
   * @param {string[]} symbols
   */
  forUser(symbols) {
    if (!this.settings.split_hangul) return symbols;
    /** @type {string[]} */
    const joined = [];
    let run = "";
    for (const symbol of symbols) {
      if (JAMO.test(symbol)) run += symbol;
      else {
        joined.push(...run.normalize("NFC"), symbol);
        run = "";
      }
    }
    return [...joined, ...run.normalize("NFC")];
  }
}

/** @param {string} character */
const codePoint = (character) =>
  `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;

/**
 * Return a symbol with its spaces, control characters and lone marks made visible.
 * @param {string} symbol
 */
export const visible = (symbol) =>
  symbol
    .replaceAll(" ", "␣")
    .replace(/[\p{C}\p{Z}]/gu, codePoint)
    .replace(/^\p{M}/u, "◌$&");

/**
 * Join symbols into a word. Unlike `visible`, this leaves spaces and combining marks alone.
 * @param {string[]} symbols
 * @param {string} [separator] By default, a space if any symbol has several characters.
 */
export const wordLabel = (symbols, separator = symbols.every(isOneCharacter) ? "" : " ") =>
  symbols.join(separator).replace(/[\p{Cc}\p{Cs}]/gu, codePoint);
