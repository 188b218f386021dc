// Play, step and scrub.
import { button, fill, html, svg } from "./dom.js";

const ICONS = {
  back: "M11 3L5 8L11 13Z M3 3h1.6v10H3Z",
  next: "M5 3L11 8L5 13Z M11.4 3H13v10h-1.6Z",
  play: "M4 2L14 8L4 14Z",
  pause: "M4 3h3v10H4Z M9 3h3v10H9Z",
};
const icon = (name) =>
  svg("svg", { viewBox: "0 0 16 16", width: 14, height: 14 }, svg("path", { d: ICONS[name] }));

export class Transport {
  #timer = null;

  /** `go(step)` is asked for every move, and answers with `show`. */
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
      { class: "ha-transport" },
      this.back,
      this.play,
      this.next,
      this.slider,
      this.counter,
    );
  }

  show(step, length, interval) {
    Object.assign(this, { step, last: length - 1 });
    // A long walk is played faster, so that it ends within about half a minute.
    this.interval = interval ?? Math.max(40, Math.min(650, 30000 / length));
    this.slider.max = this.last;
    this.slider.value = step;
    this.counter.textContent = `${step} / ${this.last}`;
    this.back.setAttribute("aria-disabled", step === 0);
    this.next.setAttribute("aria-disabled", step === this.last);
    this.play.disabled = this.slider.disabled = length === 1;
  }

  move(stride) {
    this.pause();
    this.go(this.step + stride);
  }

  toggle() {
    if (this.#timer !== null) return this.pause();
    if (this.last === 0) return;
    this.#label("Pause");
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

  #label(name) {
    fill(this.play, icon(name.toLowerCase())).setAttribute("aria-label", name);
  }

  /** Whether the key was one of the transport's. */
  press(key) {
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
