// Hands the clerk one document after another, and sends their decisions in the background.

import { Case } from "./case.js";
import { listenForKeys } from "./keys.js";
import { DRAWING_MS, insist, kept, Outbox, pause, post, setup, words } from "./server.js";
import { element } from "./stops.js";

const RENEW_MS = 30_000;
const IDLE_MS = 600_000; // After this long without a key or a click, the desk lets its documents go.
const LOOK_AGAIN_MS = 5000;
const READING_MS = 400;

const byId = (id) => document.getElementById(id);
const urls = byId("main").dataset;
const query = Object.keys(setup.filters).length ? `?${new URLSearchParams(setup.filters)}` : "";

class Desk {
  current = null;
  upcoming = null; // A promise of the next case, or of null.
  skipped = [];
  undoable = [];
  held = new Set();
  activeAt = Date.now();
  #turn = 0; // Changes whenever another document is asked for, which ends the wait for an earlier one.

  outbox = new Outbox((letter, answer) => this.#answered(letter, answer), (letter, error) => this.#refused(letter, error));

  async start() {
    setInterval(() => this.#renew(), RENEW_MS);
    await this.outbox.emptied;
    await (setup.filing ? this.open(setup.filing) : this.advance());
  }

  /** Shows this filing. One that is being read is shown again when that is done. */
  async open(filing) {
    const turn = ++this.#turn;
    do {
      const taken = await this.#take({ filing });
      if (turn !== this.#turn) return;
      if (!taken) return this.advance();
      if (this.current?.filing !== filing) this.release(this.current?.filing);
      if ((await this.upcoming)?.filing === filing) this.upcoming = null;
      if (this.current?.filing !== filing || taken.version !== this.current.version) this.#show(taken);
    } while (this.current.status === "processing" && (await pause(READING_MS), turn === this.#turn));
  }

  async advance() {
    const turn = ++this.#turn;
    const upcoming = this.upcoming;
    this.upcoming = this.current = null;
    byId("stage").inert = true;
    let next = (await upcoming) ?? (await this.#take());
    while (!next && turn === this.#turn) {
      this.#show(null);
      await pause(LOOK_AGAIN_MS);
      if (turn === this.#turn && !this.#isIdle) next = await this.#take();
    }
    if (turn === this.#turn) this.#show(next);
    else this.release(next?.filing);
  }

  confirm() {
    const { form } = this.current;
    return this.#close([form.stop].filter(Boolean));
  }

  /** Confirming a row can open others of its list, so this goes on until none is left or one objects. */
  acceptAll() {
    const { form } = this.current;
    function* everyOpenStop() {
      for (let open; (open = form.open).length; ) yield* open;
    }
    return this.#close(everyOpenStop());
  }

  skip() {
    this.skipped.push(this.current.filing);
    this.release(this.current.filing);
    this.advance();
  }

  askReason() {
    if (!this.current.root.querySelector("[data-do=askReason]")) return;
    const form = byId("reason").querySelector("form");
    form.reset();
    form.onsubmit = () => {
      byId("reason").close();
      this.#send("reject", Object.fromEntries(new FormData(form)));
    };
    byId("reason").showModal();
  }

  /** Beside the page and not over it, which stays free to scroll. */
  async editText() {
    const { filing, viewer, form: fields } = this.current;
    if (!fields.schema) return;
    const [dialog, page] = [byId("text"), Number(fields.stop?.root.dataset.page) || viewer.page];
    const [form, key] = [dialog.querySelector("form"), `text ${filing} ${page}`];
    form.text.value = kept.get(key) ?? (await viewer.text(page)).text;
    form.text.oninput = () => kept.set(key, form.text.value);
    form.onsubmit = async () => {
      if (await this.#decide("retype", { page, text: form.text.value })) kept.remove(key);
    };
    dialog.querySelector("h2 span").textContent = page;
    dialog.show();
  }

  async undo() {
    await this.outbox.emptied;
    const letter = this.undoable.pop();
    byId("undo").hidden = !this.undoable.length;
    if (!letter) return;
    try {
      await insist(`${letter.url}decide/`, { ...letter.body, action: "undo", values: [] });
    } catch (error) {
      return this.#alert(letter, error.message);
    }
    this.#say(words.undone, letter);
    if (letter.draft) kept.set(`draft ${letter.filing}`, letter.draft);
    await this.open(letter.filing);
  }

  chooseSchema() { this.current.form.schema?.focus(); }
  applyDraft() { this.current.applyDraft(); }
  dropDraft() { this.current.dropDraft(); }
  listKeys() { byId("keys").showModal(); }
  closeDialog() { document.querySelector("dialog[open]")?.close(); }

  release(...filings) {
    const release = filings.filter((filing) => this.held.delete(filing));
    if (release.length) post(urls.hold, { lease: setup.lease, release }, { keepalive: true }).catch(() => {});
  }

  stir() {
    const wasIdle = this.#isIdle;
    this.activeAt = Date.now();
    if (wasIdle) this.#renew();
  }

  get #isIdle() {
    return Date.now() - this.activeAt > IDLE_MS;
  }

  async #close(stops) {
    const shown = this.current;
    const { form } = shown;
    if (!form.schema) return;
    if (form.wantsOtherSchema) return this.#decide("reclassify", { schema_name: form.schema.value });
    if ((await form.close(stops)) && this.current === shown) this.#send("save", { values: form.values, waived: form.waived });
  }

  /** For decisions that end the work on a document. */
  #send(action, details) {
    const letter = this.current.letter(action, details);
    this.#say(words.saving, letter);
    this.outbox.send(letter);
    this.advance();
  }

  /** For decisions after which the same document is read again. */
  async #decide(action, details) {
    const letter = this.current.letter(action, details);
    const answer = await insist(`${letter.url}decide/`, letter.body).catch((error) => this.#alert(letter, error.message));
    await this.open(letter.filing);
    return Boolean(answer);
  }

  #answered(letter, { status, reason }) {
    this.undoable.push({ ...letter, draft: kept.get(`draft ${letter.filing}`) });
    kept.remove(`draft ${letter.filing}`);
    byId("undo").hidden = false;
    this.#say(words[status], letter);
    if (status !== "review") return this.held.delete(letter.filing);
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
    const html = await insist(urls.take, { lease: setup.lease, filters: setup.filters, passed, ...which }).catch((error) => {
      this.#alert(null, error.message);
    });
    if (!html) return null;
    const taken = new Case(html);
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
      this.upcoming ??= Promise.all([next.loaded, pause(DRAWING_MS)]).then(() => this.#take());
    } else if (!wasFinished) {
      byId("stage").replaceChildren();
      byId("waiting").textContent = this.skipped.length;
      byId("finished").querySelector("h1").focus();
    }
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

  #say(what, { title }) {
    byId("last").textContent = `${what}: ${title}`;
  }

  #alert(letter, message) {
    const notice = element("p", { className: "notice error" }, element("span", {}, letter ? `${letter.title}: ${message}` : message));
    const button = (label, then) => element("button", { type: "button", onclick: () => (notice.remove(), then()) }, label);
    if (letter) notice.append(button(words.openAgain, () => this.open(letter.filing)));
    notice.append(button(words.dismiss, () => this.current?.form.start()));
    byId("alerts").append(notice);
  }
}

const desk = new Desk();
listenForKeys(desk);
addEventListener("click", ({ target }) => {
  const button = target.closest("[data-do]");
  button?.closest("details")?.removeAttribute("open");
  if (button) desk[button.dataset.do]();
});
for (const type of ["keydown", "pointerdown"]) addEventListener(type, () => desk.stir(), { capture: true });
addEventListener("beforeunload", (event) => desk.outbox.letters.length && byId("logged-out").hidden && event.preventDefault());
addEventListener("pagehide", () => desk.release(...desk.held));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
desk.start();
