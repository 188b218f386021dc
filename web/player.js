// The controls that play, pause and step through a stage of the explorer.
import { button, fill, html, svg } from "./dom.js";

const ICONS = {
  back: "M11 3L5 8L11 13Z M3 3h1.6v10H3Z",
  next: "M5 3L11 8L5 13Z M11.4 3H13v10h-1.6Z",
  play: "M4 2L14 8L4 14Z",
  pause: "M4 3h3v10H4Z M9 3h3v10H9Z",
};
/** @param {keyof typeof ICONS} name */
const icon = (name) =>
  svg("svg", { viewBox: "0 0 16 16", width: 14, height: 14 }, svg("path", { d: ICONS[name] }));

export class Player {
  /** @type {number | null} */
  #timer = null;
  step = 0;
  last = 0;
  interval = 0;

  /** @param {(step: number) => void} go Draws a step, and must then call `show`. */
  constructor(go) {
    this.go = go;
    this.back = button(icon("back"), () => this.move(-1), {
      "aria-label": "Back",
      title: "Back (←)",
    });
    this.next = button(icon("next"), () => this.move(1), {
      "aria-label": "Next",
      title: "Next (→)",
    });
    this.play = button(icon("play"), () => this.toggle(), {
      "aria-label": "Play",
      title: "Play (space)",
      class: "ha-play",
    });
    const oninput = () => this.move(Number(this.slider.value) - this.step);
    this.slider = html("input", { type: "range", min: 0, "aria-label": "Step", oninput });
    this.counter = html("span", { class: "ha-counter" });
    this.element = html(
      "div",
      { class: "ha-player" },
      this.back,
      this.play,
      this.next,
      this.slider,
      this.counter,
    );
  }

  /**
   * Update the controls to show the current step.
   * @param {number} step
   * @param {number} length The number of steps.
   * @param {number} [interval] The milliseconds between steps while playing.
   */
  show(step, length, interval) {
    this.step = step;
    this.last = length - 1;
    // A stage with many steps plays faster, so that it ends in about half a minute.
    this.interval = interval ?? Math.max(40, Math.min(650, 30000 / length));
    this.slider.max = String(this.last);
    this.slider.value = String(step);
    this.counter.textContent = `${step} / ${this.last}`;
    this.back.setAttribute("aria-disabled", String(step === 0));
    this.next.setAttribute("aria-disabled", String(step === this.last));
    this.play.disabled = this.slider.disabled = length === 1;
  }

  /**
   * Pause, and move by a number of steps.
   * @param {number} stride
   */
  move(stride) {
    this.pause();
    this.go(this.step + stride);
  }

  /** Pause if playing. Otherwise play, starting again if the last step has been reached. */
  toggle() {
    if (this.#timer !== null) {
      this.pause();
      return;
    }
    if (this.last === 0) return;
    this.#label("Pause");
    /** @param {number} step */
    const advance = (step) => {
      this.go(step);
      this.#timer = setTimeout(() => advance(this.step + 1), this.interval);
      if (this.step === this.last) this.pause();
    };
    advance(this.step === this.last ? 0 : this.step + 1);
  }

  pause() {
    if (this.#timer === null) return;
    clearTimeout(this.#timer);
    this.#timer = null;
    this.#label("Play");
  }

  /** @param {"Play" | "Pause"} name */
  #label(name) {
    fill(this.play, icon(name === "Play" ? "play" : "pause")).setAttribute("aria-label", name);
  }

  /**
   * Handle a key, and return whether it is one that these controls use.
   * @param {string} key
   */
  press(key) {
    /** @type {Record<string, number>} */
    const strides = {
      ArrowLeft: -1,
      ArrowUp: -1,
      ArrowRight: 1,
      ArrowDown: 1,
      Home: -this.step,
      End: this.last,
    };
    if (key === " ") this.toggle();
    else if (key in strides) this.move(strides[key]);
    return key === " " || key in strides;
  }
}
