// One document at the desk: its pages, its form, and the draft that protects the clerk's typing.

import * as drafts from "./drafts.js";
import { Form } from "./form.js";
import { Viewer } from "./viewer.js";

export class OpenDocument {
  conflicts = [];
  #keepsDraft = true;

  /** It is built outside the page, so that the next document can load while this one is worked on. */
  constructor(html) {
    this.root = document.createRange().createContextualFragment(html).querySelector(".open-document");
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
    const { restored, conflicts } = drafts.restore(this.filing, this.form);
    this.root.querySelector("[data-restored]").hidden = !restored;
    this.#ask(conflicts);
  }

  /** Puts the focus on what has to be settled first. */
  start() {
    this.form.start();
    if (this.conflicts.length) this.root.querySelector("[data-conflicts]").focus();
  }

  get hasEntries() {
    return drafts.entriesOf(this.form).length > 0 || this.form.wantsOtherSchema || this.form.waived.length > 0;
  }

  dropDraft() {
    this.#keepsDraft = false;
    drafts.withdraw(this.filing);
  }

  /** Says that somebody else has changed the document, and offers to show that if the form does not yet. */
  tell(news, { isShown }) {
    const notice = this.root.querySelector("[data-changed]");
    notice.hidden = false;
    notice.firstChild.textContent = news;
    notice.querySelector("button").hidden = isShown;
  }

  heldBy(name) {
    const notice = this.root.querySelector("[data-colleague]");
    notice.hidden = !name;
    notice.firstChild.textContent = name;
  }

  letter(action, details) {
    const { filing, url, title, version, token } = this;
    const seconds = (performance.now() - this.shownAt) / 1000;
    return { filing, url, title, body: { action, version, seen: JSON.parse(this.seen), token, seconds, ...details } };
  }

  /** Lists the entries that the document's present state contradicts. It cannot be saved until each is decided. */
  #ask(conflicts) {
    this.conflicts = conflicts;
    const notice = this.root.querySelector("[data-conflicts]");
    const decide = (entry, isUsed) => {
      if (isUsed) drafts.fillIn(this.form, [entry]);
      this.#ask(conflicts.filter((other) => other !== entry));
    };
    notice.querySelector("ul").replaceChildren(...conflicts.map((entry) => drafts.question(this.form, entry, decide)));
    notice.hidden = !conflicts.length;
    this.#keep();
    this.start();
  }

  #keep() {
    if (this.root.isConnected && this.#keepsDraft) drafts.keep(this.filing, this.form, this.conflicts);
  }
}
