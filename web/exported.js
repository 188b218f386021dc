// The entry point of the module that `hardattn export` writes. It runs in a browser and in Node.
/* global MODEL */
import { Predictor } from "./model/predictor.js";

/** @import { ExportedModel, Sequence } from "./types.js" */

/** @type {ExportedModel} */
// @ts-expect-error views/page_model.py puts this constant before the bundle.
const model = MODEL;
const predictor = new Predictor(model);

/** @type {(source: Sequence, tags?: Sequence) => string} */
export const predict = (source, tags) =>
  // Array's map passes an index as the second argument.
  predictor.predict(source, typeof tags === "number" ? undefined : tags);

/** @type {(source: Sequence, tags?: Sequence, options?: { n?: number }) => object[]} */
export function nbest(source, tags, options) {
  const isOptions = tags && typeof tags === "object" && !Array.isArray(tags);
  if (isOptions) return nbest(source, undefined, tags);
  return predictor.nbest(source, tags, options?.n);
}

/**
 * Return the line of output for one line of input, with the columns of `hardattn predict`.
 * @param {string} line
 * @param {number | undefined} n The number of ranked answers, if they are wanted.
 */
function answerLine(line, n) {
  if (!line.trim()) return "";
  if (/[\0\ufffd]/.test(line)) throw new Error("Its bytes are not text in UTF-8.");
  const asked = model.columns.filter((role) => role !== "target");
  let cells = line.split("\t");
  // Spreadsheets end a line with a tab for each empty column.
  while (cells.length > asked.length && !cells.at(-1)?.trim()) cells.pop();
  // They may also put quotes around a word or its tags.
  if (asked.length === 2) cells = cells.map((cell) => cell.replace(/^"([^"]*)"$/, "$1"));
  const { spelling } = predictor;
  /** @param {string} text */
  const areKnown = (text) => spelling.splitTags(text).map((t) => spelling.knownTags.includes(t));
  if (cells.length === 1 && asked.length === 2) {
    // In a typed line, the tags start at the first word after which the model knows them all.
    const words = line.trim().split(/ +/);
    const at = words.findIndex((_, k) => k && areKnown(words.slice(k).join(" ")).every(Boolean));
    const cut = at < 0 ? Math.max(1, words.length - 1) : at;
    cells = asked.map((role) => (role === "source" ? words.slice(0, cut) : words.slice(cut)).join(" "));
  }
  const roles = cells.length === asked.length ? asked : model.columns;
  if (cells.length !== roles.length)
    throw new Error(`It has ${cells.length} columns, but should have ${asked.join(" and ")}.`);
  const given = Object.fromEntries(roles.map((role, at) => [role, cells[at]]));
  const source = given.source.trim();
  if (!source) throw new Error("It has no source.");
  if (given.features?.trim() && !areKnown(given.features).includes(true))
    throw new Error(`The model knows none of the tags ${given.features}. Is this a header?`);
  const ranked = n === undefined ? [] : predictor.nbest(source, given.features, n);
  given.target = ranked[0]?.prediction ?? predictor.predict(source, given.features);
  const extras = Array.from({ length: n ?? 0 }, (_, rank) => [
    ranked[rank]?.prediction ?? "",
    ranked[rank] ? Number(ranked[rank].probability.toPrecision(4)) : "",
  ]);
  return [...model.columns.map((role) => given[role]), ...extras.flat().slice(1)].join("\t");
}

/**
 * Answer each line of standard input as soon as it arrives.
 * @param {any} process Node's own.
 * @param {any} readline
 */
async function answerLines(process, readline) {
  const flags = process.argv.slice(2).join(" ");
  const [isKnown, count] = /^$|^(?:-n|--nbest)[ =]([1-9]\d*)$/.exec(flags) ?? [];
  if (isKnown === undefined) {
    console.error("usage: node model.mjs [--nbest N] < words.txt");
    process.exit(["-h", "--help"].includes(flags) ? 0 : 2);
  }
  process.stdout.on("error", (/** @type {Error & { code: string }} */ error) => {
    if (error.code !== "EPIPE") console.error(`hardattn: standard output: ${error.message}`);
    process.exit(error.code === "EPIPE" ? 0 : 1); // A reader such as `head` may have had enough.
  });
  let number = 0;
  /** @type {(message: string) => void} */
  const say = (message) => console.error(`hardattn: line ${number}: ${message}`);
  predictor.warn = say;
  for await (const line of readline.createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    let answer = "";
    number++;
    try {
      answer = answerLine(line.replace(/^\ufeff/, ""), count ? Number(count) : undefined);
    } catch (error) {
      say(/** @type {Error} */ (error).message);
      process.exitCode = 1;
    }
    if (!process.stdout.write(`${answer}\n`))
      await new Promise((resume) => process.stdout.once("drain", resume));
  }
}

/** @param {any} process Node's own. */
async function runIfMain(process) {
  // The names are computed, so that a bundler for browsers does not look for these modules.
  const load = (/** @type {string} */ name) =>
    import(/* webpackIgnore: true */ /* @vite-ignore */ name);
  const names = ["node:fs", "node:url", "node:readline"];
  const [fs, url, readline] = await Promise.all(names.map(load));
  const [started, own] = [process.argv[1], url.fileURLToPath(import.meta.url)];
  if (!fs.existsSync(started) || fs.realpathSync(started) !== own) return;
  // A program into which this module was bundled starts with other text, and is not the command.
  if (fs.readFileSync(own, "latin1").startsWith("// A model exported by hardattn"))
    await answerLines(process, readline);
}

const { process } = /** @type {any} */ (globalThis);
if (process?.argv?.[1] && import.meta.url?.startsWith("file:")) runIfMain(process);
