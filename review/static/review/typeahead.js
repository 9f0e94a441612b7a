// Holds back the keys that are pressed while the desk waits for the server, and plays them once it is ready.
// If the desk then shows something that the clerk could not foresee, they are set aside instead, and listed.

import { isCommand, isDeliberate } from "./keys.js";
import { replay } from "./replay.js";
import { isLoggedOut } from "./server.js";

const REACTION_MS = 250; // A key that comes sooner is no answer to what has just appeared, but more of the same typing.
const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock"];

const [main, catcher, ahead, unused] = ["main", "catcher", "ahead", "unused"].map((id) => document.getElementById(id));

export class TypeAhead {
  #keys = []; // Each is a piece of text, or a command as the properties of its event.
  #setAside = [];
  #waits = 0;
  #halted = null; // The timer that ends the halt.
  #hasBegun = false;
  #focused;

  constructor() {
    addEventListener("keydown", (event) => event.isTrusted && this.#pressed(event), { capture: true });
    addEventListener("pointerdown", () => ((this.#hasBegun = true), this.#resume()), { capture: true });
    addEventListener("focusin", ({ target }) => target !== catcher && this.#resume());
    addEventListener("beforeinput", (event) => this.#written(event), { capture: true });
    catcher.addEventListener("input", () => this.#draw());
  }

  get isWaiting() {
    return this.#waits > 0;
  }

  /** Holds keys back until `work` has ended. */
  async during(work) {
    this.#resume();
    if (!this.#waits++) [this.#focused, this.#setAside] = [document.activeElement, []];
    this.#draw();
    try {
      await work();
    } finally {
      if (!--this.#waits) this.#play();
    }
  }

  /** Sets aside the keys held back, except a first that `isSpared`, and all that follow without a pause. */
  halt(isSpared = () => false) {
    if (!this.#hasBegun) return;
    this.#gather();
    this.#returnFocus();
    const spared = this.#keys[0]?.key && isSpared(this.#keys[0]) ? this.#keys.splice(0, 1) : [];
    this.#setAside.push(...this.#keys);
    this.#keys = spared;
    this.#prolongHalt();
  }

  #pressed(event) {
    this.#hasBegun = true;
    if (this.#halted && !this.isWaiting && isDeliberate(event)) this.#resume();
    // The way to the link that logs in again must stay free.
    if (!(this.isWaiting || this.#halted) || MODIFIERS.includes(event.key) || isLoggedOut()) return;
    event.stopImmediatePropagation();
    if (isCommand(event)) {
      event.preventDefault();
      const { key, code, altKey, ctrlKey, metaKey, shiftKey, repeat } = event;
      this.#hold({ key, code, altKey, ctrlKey, metaKey, shiftKey, repeat });
    } else if (document.activeElement !== catcher) {
      // The browser writes the text there, so that accents, input methods and pasting all work as usual.
      if (document.activeElement !== document.body) this.#focused = document.activeElement;
      catcher.focus({ preventScroll: true });
    }
    if (this.#halted) this.#prolongHalt();
  }

  /** Catches text that comes without a key, such as dictation. */
  #written(event) {
    if (!(this.isWaiting || this.#halted) || event.target === catcher || !event.data || isLoggedOut()) return;
    event.preventDefault();
    this.#hold(event.data);
  }

  #hold(key) {
    this.#gather();
    (this.#halted ? this.#setAside : this.#keys).push(key);
    this.#draw();
  }

  #gather() {
    if (catcher.value) (this.#halted ? this.#setAside : this.#keys).push(catcher.value);
    catcher.value = "";
  }

  #play() {
    this.#gather();
    this.#returnFocus();
    while (!this.isWaiting && this.#keys.length) {
      const key = this.#keys.shift();
      if (replay(key)) continue;
      this.#keys.unshift(key);
      this.halt();
    }
    this.#draw();
  }

  #prolongHalt() {
    clearTimeout(this.#halted);
    this.#halted = setTimeout(() => this.#resume(), REACTION_MS);
    this.#draw();
  }

  #resume() {
    if (!this.#halted) return;
    this.#gather();
    clearTimeout(this.#halted);
    this.#halted = null;
    this.#returnFocus();
    this.#draw();
  }

  #returnFocus() {
    if ([catcher, document.body].includes(document.activeElement)) this.#focused?.focus({ preventScroll: true });
  }

  #draw() {
    main.toggleAttribute("data-holds-keys", this.isWaiting || Boolean(this.#halted));
    list(ahead, this.#halted ? [] : [...this.#keys, catcher.value]);
    list(unused, [...this.#setAside, this.#halted ? catcher.value : ""]);
  }
}

function list(notice, keys) {
  const nameOf = ({ key, altKey, ctrlKey, metaKey }) => `[${altKey ? "Alt " : ""}${ctrlKey || metaKey ? "Ctrl " : ""}${key}]`;
  const text = keys.map((key) => (key.key ? nameOf(key) : key)).join("");
  notice.querySelector("b").textContent = text;
  notice.hidden = !text;
}
