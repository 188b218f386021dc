// The shapes of the data that Python and the views exchange. This file holds only types.
//
// The letters are the same as in Python: i is the source position (0 is SOS), j is the number of
// target symbols written, and q is the slot. An action is an index into ACTIONS in labels.js.
// JSON cannot hold −∞, so a log-probability of null means that the probability is 0.

// Places in a lattice

/** @typedef {{ i: number, j: number }} Cell One dot of the drawn lattice. */
/** @typedef {Cell & { action: number }} CellArc The arc by which an action leaves a cell. */
/** @typedef {Cell & { q?: number, action?: number }} Place A cell, or one of its slots or arcs. */
/** @typedef {CellArc & { kind: "pin" | "ban" }} Constraint An arc that paths must take or avoid. */

// Lattices, from trace.py

/**
 * A flattened array. Python sends its bytes, and the model of a saved page passes the values.
 * @typedef {{ type: "u1" | "f4" | "f8", base64: string } | { values: Float64Array | Uint8Array }}
 *   PackedArray
 */

/**
 * Everything that is needed to compute the sums over one pair's lattice.
 * @typedef {object} LatticeData
 * @property {string[]} source The m source symbols, without SOS and EOS.
 * @property {string[]} target The n target symbols.
 * @property {number} slots The number of slots in each cell.
 * @property {PackedArray} logPolicy (m+2, n+1, slots, 5). Each action's log-probability.
 * @property {PackedArray} open (m+2, n+1, slots). Bit a is set if the lattice has action a's arc.
 * @property {{ labels: string[], weights: PackedArray }} [attention] The attention over the tags,
 *   if the model has any. The weights have the shape (m+2, n+1, labels).
 * @property {{ places: PackedArray, shares: PackedArray }} [pointer] Both are (m+2, n+1): the source
 *   position that adds most to each cell's Insertion, and its share of that Insertion.
 */

// The explorer, from tracers.py and explorer.py

/**
 * One entry of the n-best list.
 * @typedef {object} Hypothesis
 * @property {string[]} symbols
 * @property {string} text
 * @property {number | null} logProb
 * @property {boolean} certified Whether no string that the search left out can be more probable.
 * @property {boolean} truncated Whether the string was cut at the length limit.
 * @property {boolean} isShown Whether this string is the target that the explorer shows.
 */

/**
 * An action that the decoder could take, with the symbol that it writes and its probability.
 * @typedef {{ action: number, symbol: string | null, probability: number }} Choice
 */

/**
 * The action that greedy decoding took in one state. `top` lists the most probable choices there.
 * @typedef {Cell & Choice & { q: number, top: Choice[] }} DecodeStep
 */

/**
 * The result of greedy decoding. It has a lattice of its own only if `text` is not the target.
 * @typedef {{ text: string, steps: DecodeStep[], lattice: LatticeData | null }} Decoding
 */

/**
 * Everything that the explorer shows about one pair.
 * @typedef {object} Trace
 * @property {string} source
 * @property {string} target
 * @property {string[]} tags
 * @property {LatticeData} lattice
 * @property {Hypothesis[]} nbest
 * @property {Decoding | null} decode Null if there is no model to decode with.
 * @property {{ step: number, lattice: LatticeData }[] | null} snapshots The pair's lattice at
 *   earlier training steps. It is null until the Learn stage is opened.
 * @property {string[]} notes Warnings to show to the user.
 * @property {boolean} [isPrediction] Whether the target is the model's own prediction.
 * @property {number} [confidence] The chance that the target is right, if the model predicts it.
 * @property {boolean} [sharesRows] Whether the policy is the same for every j, as it is in a
 *   non-autoregressive decoder.
 * @property {boolean} [isSaved] Whether the trace belongs to a saved page, where no kernel can
 *   supply missing snapshots.
 */

/** @typedef {{ error: string }} Failure The message that Python sends in place of a result. */
/** @typedef {"Paths" | "Forward" | "Backward" | "Posterior" | "Decode" | "Learn"} StageName */

/**
 * The values that the explorer shares with Python.
 * @typedef {object} ExplorerState
 * @property {Trace | Failure} trace
 * @property {StageName} stage
 * @property {Place | null} selection
 * @property {Constraint[]} constraints
 */

/**
 * The rest of what the explorer shows. Python never sees it, but a link to a saved page holds it.
 * @typedef {object} Viewpoint
 * @property {number | null} step Null stands for the step at which the stage starts.
 * @property {boolean} best Whether Forward and Backward keep only the best path.
 * @property {number[]} path The actions of the path in Paths. It is empty for the best path.
 * @property {Place | null} selection The selected place in the lattice that is drawn.
 * @property {{ dx: number, dy: number } | null} zoom Null unless the user has zoomed.
 */

// The explorer's controls, from explorer.py

/** @typedef {"source" | "target" | "tags"} FieldName */
/** @typedef {Record<FieldName, string> & { model: string, policy: number[] | null }} ControlValues */

/**
 * Which controls there are. `policy` holds the first probabilities, if they are set by hand.
 * @typedef {{ fields: FieldName[], models: string[], policy: number[] | null }} Form
 */

/**
 * The user's requests are numbered. An answer has the number of the last request that it obeys.
 * @typedef {object} ControlsState
 * @property {Form} form
 * @property {{ values: ControlValues, serial: number } | null} request
 * @property {{ values: ControlValues, serial: number }} answer
 */

// Saved explorers and their models, from tracers.py and page_model.py

/** @typedef {string | string[] | null} TextOrSymbols Each model cuts text in its own way. */
/** @typedef {Record<FieldName, TextOrSymbols>} PairInput */

/**
 * One entry of a saved explorer's model menu.
 * @typedef {object} SavedTracer
 * @property {string} name
 * @property {string[]} separators What goes between source symbols, and between target symbols.
 * @property {Trace | Failure} trace The trace of the saved input.
 * @property {string | null} model The key of the model, if the page has it.
 * @property {(Trace | Failure)[]} nbest If it has not, the trace of each n-best entry.
 */

/**
 * What a saved page holds for one explorer.
 * @typedef {object} SavedExplorer
 * @property {Omit<ExplorerState, "trace">} state
 * @property {Form} form
 * @property {ControlValues} values
 * @property {PairInput} given The input that `values` shows as text.
 * @property {SavedTracer[]} tracers
 */

/**
 * The settings that inference reads. docs/settings.md says what each one means.
 * @typedef {{ decoder: string, slots: number | null, embedding_size: number, hidden_size: number,
 *   allow_copy: boolean, enforce_copy: boolean, use_features: boolean, features_pooling: string,
 *   num_heads: number | null, split_hangul: boolean, max_sequence_length: number | null,
 *   pointer: boolean, beam_search: boolean, num_beams: number,
 *   max_decoding_length: number | null }} ModelSettings
 */

/**
 * @typedef {object} ModelData
 * @property {ModelSettings} settings
 * @property {{ weights: Record<string, number>, bundles: string[][] }} confidence
 * @property {{
 *   source_sep: string, target_sep: string, normalize: string | null, tag_names: string[],
 *   sound: string | null
 * }} notation
 * @property {Record<"source" | "target" | "features", string[]>} vocabularies
 * @property {Record<string, PackedArray>} weights By their names in PyTorch's `state_dict`.
 */

// An exported model, from page_model.py

/** @typedef {string | string[]} Sequence Text, or symbols that are read as they stand. */

/**
 * How running text becomes words like those of training. See `Habits` and `TextCutter`.
 * @typedef {object} TextRules
 * @property {Record<string, Record<string, [string, boolean | null]>>} cases
 * @property {string} marks
 * @property {boolean} lemmatises
 * @property {string[]} known The characters of the training sources.
 * @property {boolean} writes_text
 * @property {Record<string, string>} respelt The apostrophe that stands for each other one.
 */

/** @typedef {ModelData & { text: TextRules, columns: string[], widest_beam: number }} ExportedModel */
/**
 * An answer in a ranked list.
 * @typedef {{ symbols: string[], logProb: number, certified: boolean, truncated: boolean }} Ranked
 */

// The error browser, from error_traces.py and error_browser.py

/** @typedef {"correct" | "search error" | "model error" | "unreachable"} Verdict */

/**
 * One row of the error browser's table, with the columns of Python's `ErrorAnalysis.rows`.
 * @typedef {object} Row
 * @property {number} row The row's index in the data.
 * @property {string} [place] Where the row stands in the user's file, if it was read from one.
 * @property {string} source
 * @property {string[]} tags
 * @property {string} target
 * @property {string} prediction
 * @property {Verdict} verdict
 * @property {string} target_edit The edit at which the target first differs from the prediction.
 * @property {string} prediction_edit The edit that the prediction makes there instead.
 * @property {string[]} edits The edits by which the row can be filtered.
 * @property {number | null} target_log_prob
 * @property {number | null} prediction_log_prob
 * @property {number} confidence The chance that the prediction is right.
 * @property {string} [baseline_prediction] This is there if two models are compared.
 * @property {"fixed" | "broken" | "unchanged"} [change] How the row differs from the baseline's.
 */

/**
 * Training pairs that use a given edit.
 * @typedef {{ source: string, tags: string, target: string, place: string }} Precedent
 * @typedef {{ edit: string, pairs: Precedent[] }} Precedents
 */

/**
 * The target or the prediction of an opened row.
 * @typedef {object} Side
 * @property {"target" | "prediction"} name
 * @property {string} text
 * @property {number | null} logProb
 * @property {LatticeData} lattice
 * @property {string | null} member For an ensemble, the member whose lattice this is.
 * @property {string | null} edit This string's edit at the place where the two strings diverge.
 * @property {Place | null} selection The place where the two strings diverge.
 * @property {Precedents | null} precedents
 */

/**
 * @typedef {object} RowDetail
 * @property {string} source
 * @property {string[]} tags
 * @property {string} place
 * @property {Verdict} verdict
 * @property {{ width: number, text: string, isRight: boolean } | null} widerBeam For a search
 *   error, what a wide beam answers.
 * @property {Side[]} sides
 */

/** @typedef {{ row: number, side: number }} OpenedRow Side 0 is the model, and 1 the baseline. */

/**
 * How the table is narrowed and sorted. `sign` is 1 for ascending order and -1 for descending.
 * @typedef {{ search: string, chosen: Record<string, string>, column: string, sign: number }}
 *   Filters
 */

/**
 * The values that the error browser shares with Python.
 * @typedef {object} BrowserState
 * @property {{ data: string, models: { name: string, accuracy: number }[] }} _about The names of
 *   the data, of the model and of any baseline.
 * @property {Filters | null} _filters Null until the user changes them.
 * @property {Row[]} _rows
 * @property {number[] | null} [_shown] The rows that pass the filters, in the order shown.
 * @property {OpenedRow | null} _opened
 * @property {((RowDetail | Failure) & OpenedRow) | null} _detail Python's answer to `_opened`.
 */

/**
 * A row's detail in a saved page. In place of a lattice it can name the model that computes it.
 * @typedef {LatticeData | { model: string, source: string[], target: string[] }} SavedLattice
 * @typedef {Omit<Side, "lattice"> & { lattice: SavedLattice }} SavedSide
 * @typedef {Omit<RowDetail, "sides"> & { sides: SavedSide[] }} SavedDetail
 */

/**
 * What a saved page holds for one error browser.
 * @typedef {object} SavedBrowser
 * @property {BrowserState} state
 * @property {Record<number, SavedDetail | undefined>[]} details For the model and for the baseline,
 *   the details of as many rows as the file had room for.
 */

// Correcting alignments

/**
 * A pair's symbols, arranged by its links.
 * @typedef {object} Alignment
 * @property {string[]} source
 * @property {string[]} target
 * @property {(number | null)[][]} columns Each is a source and a target index, or null for a gap.
 */

/**
 * @typedef {object} EditorState
 * @property {(Alignment & { note: string, isEdited: boolean }) | null} alignment
 */

/**
 * @typedef {object} ListedPair
 * @property {number} index The number by which Python knows the pair.
 * @property {Alignment | null} alignment Null if the model cannot write the target.
 * @property {Alignment | null} [before] The alignment before teaching.
 * @property {string} tags
 * @property {string} note
 * @property {boolean} [canRemove]
 */

/**
 * A row of the table that Python's `correspondences` returns.
 * @typedef {{ index: number, source: string, target: string, neighbourhood: string,
 *   count: number, share: number, exception: boolean }} Correspondence
 */

/**
 * @typedef {object} CorrectionsState
 * @property {{ verdict: string, canKeep: boolean, canAdd: boolean, canUndo: boolean,
 *   kept: number, models: string[], model: string }} toolbar
 * @property {{ text?: string, isError?: boolean, progress?: number }} status
 * @property {{ tabs: string[], tab: string, hint: string, entries: ListedPair[], total: number,
 *   cells?: Correspondence[], cell?: number | null }} listing The open tab. `total` also counts
 *   the pairs that are not sent yet, and `cell` is the correspondence whose pairs are listed.
 */

// Checking answers

/**
 * @typedef {object} Card The answer that is being checked.
 * @property {number} index The number by which Python knows the answer.
 * @property {string} source
 * @property {string} tags
 * @property {string} asides The row's other cells, such as its gloss.
 * @property {string} verdict A sentence about the confidence, or about the user's decision.
 * @property {string} remark
 * @property {string} alignment
 * @property {{ text: string, p: number }[]} options The n-best list, with probabilities.
 * @property {{ tags: string, text: string, checked: boolean }[]} known The lemma's other forms.
 */

/**
 * @typedef {{ index: number, source: string, tags: string, before: string, text: string }}
 *   ListedAnswer
 */

/**
 * @typedef {object} CheckState
 * @property {{ outlook: string, card: Card | null, canUndo: boolean, isUnlearnt: boolean,
 *   checked: number, decisions: ListedAnswer[], changes: ListedAnswer[] }} page
 * @property {CorrectionsState["status"]} status
 */

// The rules and classes, from rule_browser.py

/**
 * @typedef {object} WordList
 * @property {string} title
 * @property {number} total This also counts the lines that are not sent yet.
 * @property {{ lemma: string, note: string, forms: [number, string, string][] }[]} lines A form has
 *   its index, its morphs and its tags.
 */

/**
 * @typedef {object} RulesPage
 * @property {string} tab
 * @property {string[]} cells The cells of the paradigm, of which `cell` is open.
 * @property {string} [cell]
 * @property {[string, string, number, number][]} rows The first of `total` rules or classes, each
 *   with its name, a description, its count and its share.
 * @property {number} total
 * @property {string | null} opened The name of the row whose words are listed.
 * @property {string[][]} paradigm Each cell of the open class, with its rule and its model's form.
 * @property {WordList[]} lists
 * @property {number | null} word The index of the form whose lattice is shown.
 * @property {boolean} canKeep
 */

/** @typedef {{ page: RulesPage | null, status: CorrectionsState["status"] }} RulesState */

// The connection to Python

/**
 * The part of anywidget's model that the views use. A saved page supplies a `SavedModel` instead.
 * @template State
 * @typedef {object} WidgetModel
 * @property {<Name extends keyof State>(name: Name) => State[Name]} get
 * @property {<Name extends keyof State>(name: Name, value: State[Name]) => void} set
 * @property {() => void} save_changes Send the values that were set to Python.
 * @property {(event: `change:${keyof State & string}`, listener: () => void) => void} on
 * @property {(message: Record<string, any>) => void} send Tell Python about a click.
 */

export {};
