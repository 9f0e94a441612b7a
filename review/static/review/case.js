// One document at the desk: its pages, its form, and the draft that protects the clerk's typing.

import { draftOf, listed, restore } from "./drafts.js";
import { Form } from "./form.js";
import { kept } from "./server.js";
import { Viewer } from "./viewer.js";

export class Case {
  /** It is built outside the page, so that the next document can load while this one is worked on. */
  constructor(html) {
    this.root = document.createRange().createContextualFragment(html).querySelector(".case");
    Object.assign(this, this.root.dataset, { filing: Number(this.root.dataset.filing) });
    this.viewer = new Viewer(this.root.querySelector(".viewer"));
    this.form = new Form(this.root.querySelector(".panel"), this.viewer, this.url);
    this.form.addEventListener("changed", () => this.#keep());
    this.loaded = this.viewer.preload(this.form.open[0]?.cells[0]?.reading.page ?? 1);
  }

  showIn(stage) {
    stage.replaceChildren(this.root);
    this.viewer.layOut();
    this.shownAt = performance.now();
    const draft = kept.get(`draft ${this.filing}`);
    if (draft?.version === this.version) restore(this.form, draft.fields);
    else if (draft) this.offer(draft.fields);
    this.form.start();
  }

  /** Entries made on an older state of the document are shown, and used only if the clerk asks. */
  offer(fields) {
    this.offered = fields;
    const notice = this.root.querySelector("[data-outdated]");
    notice.querySelector("ul").replaceChildren(...listed(fields ?? []));
    notice.hidden = !fields;
  }

  applyDraft() {
    restore(this.form, this.offered);
    this.dropDraft();
  }

  dropDraft() {
    this.offer(null);
    this.#keep();
    this.form.start();
  }

  heldBy(name) {
    const notice = this.root.querySelector("[data-colleague]");
    notice.hidden = !name;
    notice.firstChild.textContent = name;
  }

  letter(action, details) {
    const { filing, url, title, version, token } = this;
    const seconds = (performance.now() - this.shownAt) / 1000;
    return { filing, url, title, body: { action, version, token, seconds, ...details } };
  }

  #keep() {
    if (!this.root.isConnected) return;
    const fields = draftOf(this.form);
    if (fields) kept.set(`draft ${this.filing}`, { version: this.version, fields });
    else if (!this.offered) kept.remove(`draft ${this.filing}`);
  }
}
