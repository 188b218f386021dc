// Keeps the description of a saved view in the page's address, after the #, and offers that link.
import { button, fill, html } from "./dom.js";

/** @typedef {Record<string, string>} Description What a view shows, as a text for each control. */

/**
 * @typedef {object} LinkedView
 * @property {() => Description} describe
 * @property {(parts: Description) => Promise<void> | void} follow Shows what a link describes. A
 *   link may leave parts out, and may get them wrong.
 */

// Safari lets a page change its address only 100 times in 30 seconds.
const MILLISECONDS_BETWEEN_WRITES = 350;

export class Address {
  #isDue = false;
  #isFollowing = false;

  /**
   * Put the button "Copy link" at the top of `el`, and follow the page's address from now on.
   * @param {HTMLElement} el
   * @param {number} place The view's place among those of the page, counted from 0.
   * @param {LinkedView} view
   */
  constructor(el, place, view) {
    this.el = el;
    this.place = place;
    this.view = view;
    this.saved = view.describe();
    this.written = this.#link();
    this.status = html("span", { role: "status" });
    const copy = button("Copy link", () => this.#copy());
    el.prepend(html("div", { class: "ha ha-link" }, this.status, copy));
    addEventListener("hashchange", () => this.#follow());
    this.#follow();
  }

  /** Return the link to the view as it is now. An empty part is there only if it was emptied. */
  #link() {
    const parts = new URLSearchParams(this.place ? { view: String(this.place) } : {});
    for (const [name, text] of Object.entries(this.view.describe()))
      if (text || this.saved[name]) parts.set(name, text);
    return new URL(`#${parts}`, location.href).href;
  }

  /** Bring the address up to date soon, without adding to the browser's history. */
  update() {
    if (this.#isDue) return;
    this.#isDue = true;
    setTimeout(() => {
      this.#isDue = false;
      if (this.#isFollowing || this.written === this.#link()) return;
      history.replaceState(null, "", (this.written = this.#link()));
      fill(this.status);
    }, MILLISECONDS_BETWEEN_WRITES);
  }

  /** Show what the address describes, and name the parts of it that cannot be shown. */
  async #follow() {
    const all = new URLSearchParams(location.hash.slice(1));
    const parts = Object.fromEntries([...all].filter(([name]) => Object.hasOwn(this.saved, name)));
    if (!Object.keys(parts).length || Number(all.get("view")) !== this.place) return;
    if (!this.el.closest(".ha-page")) this.el.scrollIntoView();
    this.#isFollowing = true;
    await this.view.follow(parts);
    this.#isFollowing = false;
    this.written = this.#link();
    const shown = this.view.describe();
    const lost = Object.keys(parts).filter((name) => parts[name] && parts[name] !== shown[name]);
    const note = `This page cannot show these parts of the link: ${lost.join(", ")}.`;
    fill(this.status, lost.length > 0 && html("span", { class: "ha-note" }, note));
  }

  async #copy() {
    const link = (this.written = this.#link());
    history.replaceState(null, "", link);
    try {
      await navigator.clipboard.writeText(link);
      const isLocal = !location.protocol.startsWith("http");
      const advice = " It names a file here. Others need that file, and the part from the # on.";
      fill(this.status, "Copied.", isLocal && advice);
    } catch {
      // A page that is served without HTTPS has no clipboard.
      const field = html("input", { value: link, readonly: true, "aria-label": "Link" });
      fill(this.status, "Copy this: ", field);
      field.select();
    }
  }
}
