// Hands the clerk one document after another, and sends their decisions in the background.

import { ColumnTool } from "./columns.js";
import { KeptDialog } from "./dialogs.js";
import * as drafts from "./drafts.js";
import { isUndo, listenForKeys } from "./keys.js";
import { OpenDocument } from "./open_document.js";
import { DRAWING_MS, insist, kept, Outbox, pause, post, setup, words } from "./server.js";
import { element } from "./stops.js";
import { TypeAhead } from "./typeahead.js";

const RENEW_MS = 30_000;
const WATCH_MS = 4000;
const IDLE_MS = 600_000; // After this long without a key or a click, the desk lets its documents go.
const LOOK_AGAIN_MS = 5000;
const READING_MS = 400;
const MOST_UNDOABLE = 20;

const byId = (id) => document.getElementById(id);
const urls = byId("main").dataset;
const query = Object.keys(setup.filters).length ? `?${new URLSearchParams(setup.filters)}` : "";

class Desk {
  current = null;
  upcoming = null; // A promise of the next open document, or of null.
  skipped = [];
  held = new Set();
  activeAt = Date.now();
  #turn = 0; // Changes whenever another document is asked for, which ends the wait for an earlier one.

  typeAhead = new TypeAhead();
  reason = new KeptDialog(byId("reason"));
  text = new KeptDialog(byId("text"));
  outbox = new Outbox((letter, answer) => this.#answered(letter, answer), (letter, error) => this.#refused(letter, error));

  start() {
    setInterval(() => this.#renew(), RENEW_MS);
    setInterval(() => this.#watch(), WATCH_MS);
    byId("undo").hidden = !this.#undoable.length;
    return this.#changeOver(async () => {
      await this.outbox.emptied;
      await (setup.filing ? this.open(setup.filing) : this.advance());
      const { filing } = this.current ?? {};
      if (this.reason.wasOpen(filing)) this.askReason();
      if (this.text.wasOpen(filing)) await this.editText(this.text.wasOpen(filing).page);
    });
  }

  /** Shows this filing as it is now. */
  open(filing) {
    const turn = ++this.#turn;
    return this.#changeOver(async () => {
      const taken = await this.#take({ filing });
      const upcoming = await this.upcoming;
      if (turn !== this.#turn) return;
      if (!taken) return this.advance();
      if (this.current?.filing !== filing) this.release(this.current?.filing);
      if (upcoming?.filing === filing) this.upcoming = null;
      this.#show(taken);
    });
  }

  async advance() {
    const turn = ++this.#turn;
    const upcoming = this.upcoming;
    this.upcoming = this.current = null;
    const offer = (next) => (turn === this.#turn ? this.#show(next) : this.release(next?.filing));
    await this.#changeOver(async () => offer((await upcoming) ?? (await this.#take())));
    if (!this.current) this.#awaitArrival(turn, offer);
  }

  confirm() {
    const { form } = this.current;
    if (!form.fillsRow()) return this.#close(form.focused());
  }

  acceptAll() {
    return this.#close(this.current.form.everyOpenStop());
  }

  skip() {
    this.skipped.push(this.current.filing);
    this.release(this.current.filing);
    this.advance();
  }

  askReason() {
    const { filing, root } = this.current;
    if (!root.querySelector("[data-do=askReason]")) return;
    this.reason.fill({ filing }, {}, (entered) => this.#send("reject", entered));
    this.reason.root.showModal();
  }

  /** Beside the page and not over it, which stays free to scroll. */
  editText(wanted) {
    const shown = this.current;
    const { filing, viewer, form } = shown;
    if (!form.schema) return;
    const page = wanted ?? (Number(form.stop?.root.dataset.page) || viewer.page);
    return this.typeAhead.during(async () => {
      const read = await viewer.text(page).catch(() => null);
      if (this.current !== shown) return;
      if (!read) return this.#alert(null, words.fault), this.typeAhead.halt();
      this.text.fill({ filing, page }, { text: read.text }, (entered) => this.#decide("retype", { page, ...entered }));
      this.text.root.querySelector("h2 span").textContent = page;
      this.text.root.show();
      form.root.inert = true;
      this.text.root.addEventListener("close", () => form.uncover(), { once: true });
    });
  }

  /** For the list of the button, else that with the focus, else the first. */
  markColumns(button) {
    const { form } = this.current;
    const lists = [button?.closest(".list"), form.stop?.list, ...form.root.querySelectorAll(".list")];
    const list = lists.find((one) => one?.querySelector(".column-tool"));
    if (list && !form.root.inert) return new ColumnTool(form, list, this.typeAhead).open();
  }

  undo() {
    if (!this.#undoable.length && !this.outbox.letters.length) return;
    return this.#changeOver(async () => {
      await this.outbox.emptied;
      const letter = this.#undoable.at(-1);
      if (!letter) return;
      const isUndone = await insist(`${letter.url}decide/`, letter.body).catch((error) => this.#alert(letter, error.message));
      this.#undoable = this.#undoable.slice(0, -1);
      if (!isUndone) return this.typeAhead.halt();
      this.#say(words.undone, letter);
      drafts.giveBack(letter.filing, letter.draft);
      await this.open(letter.filing);
    });
  }

  dropDraft() {
    this.current.dropDraft();
    this.showAgain();
  }

  showAgain() { this.open(this.current.filing); }
  chooseSchema() { this.current.form.schema?.focus(); }
  listKeys() { byId("keys").showModal(); }
  closeDialog() { document.querySelector("dialog[open]")?.close(); }

  release(...filings) {
    const release = filings.filter((filing) => this.held.delete(filing));
    if (release.length) post(urls.hold, { lease: setup.lease, release }, { keepalive: true }).catch(() => {});
  }

  stir() {
    const wasIdle = this.#isIdle;
    this.activeAt = Date.now();
    if (wasIdle) this.#renew().then(() => this.#watch());
  }

  get #isIdle() {
    return Date.now() - this.activeAt > IDLE_MS;
  }

  /** The latest decisions that can be taken back, each as the letter that does so. */
  get #undoable() {
    return kept.get("undoable") ?? [];
  }

  set #undoable(letters) {
    kept.set("undoable", letters.slice(-MOST_UNDOABLE));
    byId("undo").hidden = !letters.length;
  }

  /** Keeps keys and clicks away from the document in view while `work` fetches the one that replaces it. */
  #changeOver(work) {
    return this.typeAhead.during(async () => {
      byId("stage").inert = true;
      await work().finally(() => (byId("stage").inert = false));
    });
  }

  async #awaitArrival(turn, offer) {
    for (await pause(LOOK_AGAIN_MS); turn === this.#turn; await pause(LOOK_AGAIN_MS)) {
      const next = !this.#isIdle && (await this.#take());
      if (next) return offer(next);
    }
  }

  /** Shows a document again once the machines have read it. */
  async #awaitReading(shown) {
    const turn = this.#turn;
    for (await pause(READING_MS); turn === this.#turn; await pause(READING_MS)) {
      const taken = await this.#take({ filing: shown.filing });
      if (turn !== this.#turn) return;
      if (taken?.version !== shown.version) return taken ? this.#show(taken) : this.advance();
    }
  }

  #close(stops) {
    const shown = this.current;
    const { form } = shown;
    if (!form.schema) return;
    if (shown.conflicts.length) return shown.start(), this.typeAhead.halt();
    if (form.wantsOtherSchema) return this.#decide("reclassify", { schema_name: form.schema.value });
    return this.typeAhead.during(async () => {
      const outcome = await form.close(stops);
      if (this.current !== shown) return;
      if (outcome === "stopped") this.typeAhead.halt();
      if (outcome === "finished") this.#save(form);
    });
  }

  /** A document that waits for a ruling on another page stays in view, unless the entries have made that needless. */
  #save({ values, waived, linkToRuling }) {
    if (!linkToRuling) return this.#send("save", { values, waived });
    const { filing } = this.#post("save", { values, waived });
    this.skipped = this.skipped.filter((other) => other !== filing);
    this.#changeOver(() => this.outbox.emptied.then(() => (this.skipped.includes(filing) ? this.open(filing) : this.advance())));
  }

  /** For decisions that end the work on a document. */
  #send(action, details) {
    this.#post(action, details);
    this.advance();
  }

  /** For decisions after which the same document is read again. */
  #decide(action, details) {
    const { filing } = this.#post(action, details);
    return this.#changeOver(() => this.outbox.emptied.then(() => this.open(filing)));
  }

  #post(action, details) {
    const letter = this.current.letter(action, details);
    this.#say(words.saving, letter);
    this.outbox.send(letter);
    return letter;
  }

  #answered(letter, { status, reason, canUndo, isMerged }) {
    const { filing, body: { action, page, version, token } } = letter;
    this.#say(isMerged ? `${words[status]}, ${words.merged}` : words[status], letter);
    if (action === "retype") this.text.forget({ filing, page });
    if (action === "reject") this.reason.forget({ filing });
    if (action !== "save" && action !== "reject") return;
    const draft = drafts.withdraw(filing);
    if (canUndo) this.#undoable = [...this.#undoable, { ...letter, body: { action: "undo", version, token }, draft }];
    if (status !== "review") return this.held.delete(filing);
    this.#setAside(letter);
    this.#alert(letter, `${words.review}. ${reason}`);
  }

  #refused(letter, error) {
    this.#say(words.notSaved, letter);
    this.#setAside(letter);
    this.#alert(letter, `${words.notSaved}. ${error.message}`);
  }

  #setAside({ filing }) {
    this.skipped.push(filing);
    this.release(filing);
  }

  async #take(which) {
    const passed = [...this.skipped, ...this.outbox.letters.map(({ filing }) => filing)];
    // A desk that is left while it takes a document never learns of that claim, so the tab's next desk gives it back.
    const earlier = sessionStorage.getItem("lease");
    sessionStorage.setItem("lease", setup.lease);
    const leases = { lease: setup.lease, earlier_lease: earlier === setup.lease ? null : earlier };
    const html = await insist(urls.take, { ...leases, filters: setup.filters, passed, ...which }).catch((error) => {
      this.#alert(null, error.message);
    });
    if (!html) return null;
    const taken = new OpenDocument(html);
    taken.form.addEventListener("confirm", () => this.confirm());
    this.held.add(taken.filing);
    const waiting = Math.max(taken.waiting - this.outbox.letters.length, 0);
    byId("waiting").textContent = taken.waiting < setup.mostCounted ? waiting : `${setup.mostCounted - 1}+`;
    return taken;
  }

  #show(next) {
    const wasFinished = !byId("finished").hidden;
    this.current = next;
    Object.assign(byId("stage"), { inert: false, hidden: !next });
    byId("finished").hidden = Boolean(next);
    history.replaceState(null, "", (next?.url ?? urls.start) + query);
    if (next) {
      this.closeDialog();
      next.showIn(byId("stage"));
      if (next.status === "processing") this.#awaitReading(next);
      this.upcoming ??= Promise.all([next.loaded, pause(DRAWING_MS)]).then(() => this.#take());
    } else if (!wasFinished) {
      byId("stage").replaceChildren();
      byId("waiting").textContent = this.skipped.length;
      byId("finished").querySelector("h1").focus();
    }
    this.typeAhead.halt(isUndo); // No key that was pressed before the clerk saw a document is meant for it.
  }

  async #renew() {
    if (this.#isIdle) return;
    const upcoming = await this.upcoming;
    const keep = [this.current?.filing, upcoming?.filing].filter(Boolean);
    const answer = await post(urls.hold, { lease: setup.lease, keep }).catch(() => null);
    if (!answer) return;
    this.current?.heldBy(answer.lost[this.current.filing]);
    if (answer.lost[upcoming?.filing] && this.current !== upcoming) this.upcoming = this.#take();
  }

  /** Looks whether the document in view, or the next, has changed. A form with entries is not redrawn unasked. */
  async #watch() {
    if (this.#isIdle) return;
    const [turn, shown, upcoming] = [this.#turn, this.current, await this.upcoming];
    const watched = [shown, upcoming].filter((one) => one && one.status !== "processing");
    if (!watched.length) return;
    const watch = Object.fromEntries(watched.map(({ filing, version }) => [filing, version]));
    const { changed = {} } = await post(urls.hold, { lease: setup.lease, watch }).catch(() => ({}));
    const stillUpcoming = await this.upcoming;
    if (turn !== this.#turn || this.current !== shown || this.typeAhead.isWaiting) return;
    if (changed[upcoming?.filing] && stillUpcoming === upcoming) this.#replaceUpcoming(upcoming);
    const news = changed[shown?.filing];
    if (!news) return;
    if (shown.hasEntries || shown.form.columnTool || document.querySelector("dialog[open]")) return shown.tell(news, { isShown: false });
    await this.open(shown.filing);
    if (this.current?.filing === shown.filing) this.current.tell(news, { isShown: true });
  }

  #replaceUpcoming({ filing }) {
    this.held.delete(filing);
    const released = post(urls.hold, { lease: setup.lease, release: [filing] }).catch(() => {});
    this.upcoming = released.then(() => this.#take());
  }

  #say(what, { title }) {
    byId("last").textContent = `${what}: ${title}`;
  }

  #alert(letter, message) {
    const notice = element("p", { className: "notice error" }, element("span", {}, letter ? `${letter.title}: ${message}` : message));
    const button = (label, then) => element("button", { type: "button", onclick: () => (notice.remove(), then()) }, label);
    if (letter && letter.filing !== this.current?.filing) notice.append(button(words.openAgain, () => this.open(letter.filing)));
    notice.append(button(words.dismiss, () => this.current?.start()));
    byId("alerts").append(notice);
  }
}

const desk = new Desk();
listenForKeys(desk);
addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-do]");
  button?.closest("details")?.removeAttribute("open");
  // The second half of a double click would fall on the next document.
  if (button && detail < 2) desk[button.dataset.do](button.closest(".list") ? button : undefined);
});
for (const type of ["keydown", "pointerdown", "pointermove"]) addEventListener(type, () => desk.stir(), { capture: true });
addEventListener("beforeunload", (event) => desk.outbox.letters.length && byId("logged-out").hidden && event.preventDefault());
addEventListener("pagehide", () => desk.release(...desk.held));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
desk.start();
