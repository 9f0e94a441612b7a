// A dialog whose entries outlast a reload. They are kept until the server has them or the clerk cancels.

import { kept } from "./server.js";

export class KeptDialog {
  constructor(root) {
    this.root = root;
    this.form = root.querySelector("form");
    root.addEventListener("close", () => root.open || kept.remove(root.id));
  }

  /** What it was open for when the page was left, if that was about this filing. */
  wasOpen(filing) {
    const subject = kept.get(this.root.id);
    return subject && subject.filing === filing ? subject : null;
  }

  /** Fills it with what was entered for `subject` before, or else with `initial`. */
  fill(subject, initial, submitted) {
    const { root, form } = this;
    const entered = () => Object.fromEntries(new FormData(form));
    form.reset();
    for (const [name, value] of Object.entries(kept.get(this.#keyOf(subject)) ?? initial)) form.elements[name].value = value;
    kept.set(root.id, subject);
    form.oninput = () => kept.set(this.#keyOf(subject), entered());
    form.onsubmit = () => {
      root.close();
      submitted(entered());
    };
    form.querySelector("[data-cancel]").onclick = () => {
      this.forget(subject);
      root.close();
    };
  }

  forget(subject) {
    kept.remove(this.#keyOf(subject));
  }

  #keyOf({ filing, page = "" }) {
    return `${this.root.id} ${filing} ${page}`;
  }
}
