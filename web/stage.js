// What the explorer needs from a stage, which is one of its tabs. This file holds only types.

/** @import { Child } from "./dom.js" */
/** @import { Lattice } from "./lattice.js" */
/** @import { Scene } from "./lattice_view.js" */
/** @import { Place, Trace } from "./types.js" */

/**
 * What the explorer gives to a stage when it opens it.
 * @typedef {object} StageContext
 * @property {Trace} trace
 * @property {Lattice} lattice The pair's lattice with its pins and bans.
 * @property {boolean} best Whether to keep only the best path, instead of summing all paths.
 * @property {number[]} actions How the path in Paths begins. It goes on in the most probable way.
 * @property {(step: number) => void} go Moves the explorer to a step.
 */

/**
 * A sequence of steps, each with a picture of the lattice and an explanation next to it.
 * @typedef {object} Stage
 * @property {number} length The number of steps.
 * @property {number} start The step to show first.
 * @property {Lattice} lattice The lattice to draw.
 * @property {(step: number) => Lattice} [latticeAt] Replaces `lattice` if each step has its own.
 * @property {(step: number, selection: Place | null) => Scene} scene Returns the picture.
 * @property {(step: number, hover: Place | null, selection: Place | null) => Child} panel Returns
 *   the explanation.
 * @property {(place: Place, step: number) => boolean} [pick] Handles a click on the lattice, and
 *   returns true if the click should not also select the place.
 * @property {(place: Place) => number} [stepAt] Returns the step that is about a place, or -1.
 * @property {number[]} [actions] Those of the path on show, unless that is the best one.
 * @property {number} [interval] The milliseconds between steps while playing.
 * @property {boolean} [hasMax] Whether to offer the switch between sum and max.
 * @property {boolean} [showsValues] Whether the dots have numbers, which need room.
 * @property {boolean} [ignoresConstraints] Whether there are pins or bans that it leaves out.
 * @property {boolean} [hidesInspector] Whether the panel describes the cell, so that the inspector
 *   is not needed.
 * @property {boolean} [showsOtherWord] Whether the lattice is that of a word other than the target.
 */

export {};
