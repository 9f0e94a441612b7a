// One document's fields: what the clerk has changed or confirmed, and what is still open.

import { insist, post, words } from "./server.js";
import { addUp, Cell, showFilledDetails, Stop } from "./stops.js";

const PREVIEW_MS = 120;
const ABSENT = { value: null, quote: null, page: null, box: null, text: "" };

/** Fires "changed" when there is something to keep, and "confirm" when a button asks for what Enter does. */
export class Form extends EventTarget {
  touched = new Set();
  columnTool = null; // While it is open, it has the keys and the page.
  #asking = Promise.resolve();
  #typing;
  #shown;
  #closing; // Aborted when the mouse takes over.

  constructor(root, viewer, url) {
    super();
    Object.assign(this, { root, viewer, url, schema: root.querySelector("#schema") });
    // This also has each cell note its text before anything is typed.
    this.asDrawn = new Map([...new Set(this.stops.map(({ field }) => field))].map((field) => [field, this.stated(field)]));
    root.addEventListener("pointerdown", () => this.#closing?.abort());
    root.addEventListener("submit", (event) => event.preventDefault());
    root.addEventListener("focusin", ({ target }) => this.#enter(target));
    root.addEventListener("focusout", ({ target }) => target.matches(".cell") && this.#interpret(Cell.of(target)));
    root.addEventListener("input", ({ target }) => this.#typed(target));
    root.addEventListener("mousedown", (event) => event.target.closest("[data-edit], footer button") && event.preventDefault());
    root.addEventListener("click", ({ target }) => {
      const button = target.closest("[data-edit]");
      if (button) this[button.dataset.edit](button);
    });
    root.addEventListener("mouseover", ({ target }) => {
      if (target.matches("[data-edit=suggest]")) viewer.show((this.#shown = this.cell.suggestions[target.dataset.index]), true);
    });
    root.addEventListener("mouseout", ({ target }) => target.matches("[data-edit=suggest]") && this.#point());
    viewer.onPick((page, box) => {
      if (this.columnTool) return this.columnTool.pick(page, box);
      if (!this.cell?.input.checkVisibility() || root.inert) return; // Only a field that the clerk can see is filled.
      this.#closing?.abort();
      this.#ask(this.cell, { page, box });
    });
  }

  get stops() {
    return [...this.root.querySelectorAll(".stop:not([hidden])")].map(Stop.of);
  }

  get open() {
    return this.stops.filter((stop) => stop.is("open") || stop.error || (stop.warning && !stop.warned));
  }

  get wantsOtherSchema() {
    return Boolean(this.schema) && this.schema.value !== this.schema.dataset.was;
  }

  /** Every cell of the fields that were touched. A list is saved whole. */
  get values() {
    return [...this.touched].flatMap((field) => {
      const rows = this.stopsOf(field).filter((stop) => !stop.list || stop.cells.some((cell) => cell.reading.value !== null));
      const cells = rows.flatMap((stop, row) => stop.cells.map((cell) => this.#entry(cell, stop, row)));
      return cells.length ? cells : [{ field }];
    });
  }

  get waived() {
    return this.stops.filter((stop) => stop.root.dataset.problem && stop.is("done")).map(({ root }) => root.dataset.problem);
  }

  /** What holds the document as a whole may be settled on a page of its own. */
  get linkToRuling() {
    return this.root.querySelector(".fields a.button");
  }

  stopsOf(field) {
    return this.stops.filter((stop) => stop.field === field);
  }

  /** A field's values as one text, which is the same for the same values. */
  stated(field) {
    const rows = this.stopsOf(field).map(({ cells }) => cells.map((cell) => (cell.isDirty ? [cell.input.value] : cell.reading.value)));
    return JSON.stringify(rows.filter((row) => row.some((value) => value !== null)));
  }

  touch(field) {
    this.touched.add(field);
    this.root.querySelector(`[data-field="${field}"]`).removeAttribute("data-together");
  }

  /** A ruling on another page comes before doubts that would not hold the document. */
  start() {
    this.refresh();
    const holds = (stop) => stop.check || !stop.root.closest("[data-optional]");
    const first = this.linkToRuling && !this.open.some(holds) ? null : this.open[0];
    if (first) this.focus(first);
    else (this.linkToRuling ?? this.root.querySelector("footer button:last-of-type")).focus();
  }

  focus(stop, control = stop.control) {
    stop.root.closest("details")?.setAttribute("open", "");
    control.focus({ preventScroll: true });
    control.select?.();
    this.#enter(control);
    stop.root.scrollIntoView({ block: "nearest" });
  }

  /** Takes keys and clicks again, after the page's text has lain over it. */
  uncover() {
    this.root.inert = false;
    if (this.root.isConnected && this.stop) this.focus(this.stop, this.cell?.input);
  }

  /** To the stop above or below, in the same column. */
  step(direction) {
    const stops = this.stops.filter((stop) => stop.cells.length && stop.root.checkVisibility());
    const stop = stops[stops.indexOf(this.stop) + direction];
    const column = this.cell?.input.dataset.column;
    if (stop) this.focus(stop, stop.cells.find(({ input }) => input.dataset.column === column)?.input);
  }

  /** What Enter confirms: the stop with the focus, or a whole table that does not block and that nobody has edited. */
  *focused() {
    const { stop } = this;
    if (stop?.is("open") && stop.list?.matches("[data-together]")) yield* this.stopsOf(stop.field);
    else if (stop) yield stop;
  }

  /** Confirming a row can open others of its list, so this goes on until none is left. */
  *everyOpenStop() {
    for (let open; (open = this.open).length; ) yield* open;
  }

  /** In a new row, moves to the next empty cell. Says whether there was one. */
  fillsRow() {
    const { stop, cell } = this;
    const next = cell && stop.isNew && stop.cells.slice(stop.cells.indexOf(cell) + 1).find(({ input }) => !input.value && !input.closest(".details"));
    if (next) this.focus(stop, next.input);
    return Boolean(next);
  }

  /**
   * Confirms these stops once every entry is interpreted, and moves on. Resolves to "finished" if nothing is left open,
   * to "moved" if the focus went where the clerk could expect it, and else to "stopped".
   */
  async close(stops) {
    const expected = this.#nextOpen();
    const { signal } = (this.#closing = new AbortController());
    const aborted = new Promise((resolve) => (signal.onabort = () => resolve(false)));
    if (!(await Promise.race([this.#interpretAll(signal), aborted]))) return "stopped";
    for (const stop of stops) {
      const objects = stop.error || (stop.warning && !stop.warned) || (stop.tick && !stop.tick.checked);
      stop.warned = Boolean(stop.warning);
      if (objects) {
        if (stop.tick) stop.root.dataset.doubt = words.tick;
        this.focus(stop);
        this.refresh();
        return "stopped";
      }
      stop.caution = stop.answersForCheck = false;
      stop.mark("done");
      this.#touch(stop);
    }
    const next = this.#nextOpen();
    if (next) this.focus(next);
    this.#changed();
    if (!next) return "finished";
    return next === expected ? "moved" : "stopped";
  }

  confirm(button) {
    this.focus(Stop.of(button));
    this.dispatchEvent(new Event("confirm"));
  }

  confirmRows(button) {
    const stops = this.stopsOf(button.closest(".list").dataset.field);
    for (const stop of stops) stop.mark("done");
    this.#touch(stops[0]);
    this.#changed();
  }

  suggest(button) {
    const { cell } = this;
    if (!cell?.suggestions.length) return;
    const index = Number(button?.dataset.index ?? 0);
    const others = [...cell.suggestions.slice(index + 1), ...cell.suggestions.slice(0, index)];
    if (!cell.error) others.push(cell.reading);
    this.#set(cell, cell.suggestions[index], others);
  }

  revert() {
    if (!this.cell || (this.cell.reading === this.cell.original && !this.cell.isDirty && !this.cell.error)) return;
    const { stop, cell } = this;
    cell.take(cell.original);
    stop.caution = stop.answersForCheck = false;
    stop.mark(stop.wasOpen ? "open" : "");
    if (!stop.list) this.touched.delete(stop.field);
    this.focus(stop, cell.input);
    this.#ask();
  }

  add(button) {
    const list = button?.closest(".list") ?? this.stop?.list ?? this.root.querySelector(".list");
    if (!list) return;
    const row = this.newRow(list);
    if (!button && this.stop?.list && this.stop.cells.length) this.stop.root.after(row.root);
    this.#touch(row);
    this.focus(row);
    this.#changed();
  }

  newRow(list) {
    const row = document.importNode(list.querySelector("template").content.firstElementChild, true);
    list.querySelector(".rows").append(row);
    list.querySelector(".no-rows").hidden = true;
    return Stop.of(row);
  }

  /** Shows the describing columns that no row has filled yet. */
  showDetails(button) {
    const list = button?.closest(".list") ?? this.stop?.list ?? this.root.querySelector(".list");
    list?.setAttribute("data-all-details", "");
    this.refresh();
  }

  /** Deletes a row, or marks a field as not given. */
  remove(button) {
    const stop = Stop.of(button) ?? this.stop;
    if (!stop?.cells.length) return;
    if (!stop.list) return this.#set(stop.cells[0], ABSENT);
    const none = Stop.of(stop.list.querySelector(".no-rows"));
    const neighbour = Stop.of(stop.root.nextElementSibling ?? stop.root.previousElementSibling) ?? none;
    for (const cell of stop.cells) cell.take(ABSENT);
    none.root.hidden = neighbour !== none;
    this.focus(neighbour);
    stop.root.remove();
    this.#touch(neighbour);
    this.#ask();
  }

  /** Brings the checks up to date with values that were put in from outside. */
  recheck() {
    return this.#ask();
  }

  refresh() {
    const left = this.root.querySelector("[data-left]");
    left.textContent = this.open.length ? `${this.open.length} ${left.dataset.left}` : "";
    for (const list of this.root.querySelectorAll(".list")) {
      addUp(list, this.root);
      showFilledDetails(list);
      list.querySelector("[data-edit=confirmRows]").hidden = !list.querySelector(".line.doubted:not(.done)");
    }
    if (this.schema) this.schema.nextElementSibling.hidden = !this.wantsOtherSchema;
  }

  #nextOpen() {
    const { stops, open } = this;
    return open.find((stop) => stops.indexOf(stop) > stops.indexOf(this.stop)) ?? open[0];
  }

  #enter(control) {
    const stop = Stop.of(control);
    if (!stop) return;
    if (this.stop !== stop) this.stop?.explain(null, false);
    if (this.stop !== stop && stop.root.dataset.page) this.viewer.goTo(stop.root.dataset.page);
    this.root.querySelector("[aria-describedby]")?.removeAttribute("aria-describedby");
    Object.assign(this, { stop, cell: control.matches(".cell") ? Cell.of(control) : null });
    this.#explain();
    if (stop.root.querySelector("#remark")) control.setAttribute("aria-describedby", "remark");
  }

  #explain() {
    const { stop, cell, viewer } = this;
    if (!stop || !this.root.isConnected || this.columnTool) return;
    stop.explain(cell, true);
    this.#point();
    const [canvas, reading] = [stop.root.querySelector("canvas"), cell?.reading];
    if (!canvas) return;
    const draw = () => viewer.crop(reading, canvas) || canvas.remove();
    if (reading.box && !viewer.image(reading.page)?.naturalWidth) viewer.preload(reading.page).then(draw);
    else draw();
  }

  #point() {
    const { stop, cell, viewer } = this;
    const reading = cell?.preview ?? cell?.reading ?? ABSENT;
    // Of a value that was not found, the likeliest place is shown.
    const guess = !reading.box && !stop.is("done") && cell?.suggestions.find(({ box }) => box);
    // A clerk who has scrolled away to look for the value is not pulled back.
    if (this.#shown !== (guess || reading)) viewer.show((this.#shown = guess || reading), Boolean(guess));
  }

  #typed(input) {
    const stop = Stop.of(input);
    if (stop?.tick && !stop.tick.checked) stop.mark("open");
    this.#changed();
    if (!input.matches(".cell")) return;
    const cell = Cell.of(input);
    if (input.options) return this.#interpret(cell);
    clearTimeout(this.#typing);
    this.#typing = setTimeout(async () => {
      const question = { cell: this.#entry(cell, stop, 0), text: input.value, page: this.viewer.page };
      const answer = cell.isDirty && (await post(`${this.url}interpret/`, question).catch(() => null));
      if (input.value !== question.text) return;
      cell.preview = cell.isDirty && answer?.options.length === 1 ? answer.options[0] : null;
      if (cell.preview?.box && cell === this.cell) this.#point();
      this.refresh();
    }, PREVIEW_MS);
  }

  #entry(cell, stop, row) {
    const { text, ...reading } = cell.reading;
    return { ...reading, field: stop.field, row: stop.list ? row : null, column: cell.input.dataset.column };
  }

  #touch(stop) {
    if (!stop.field || this.touched.has(stop.field)) return;
    this.touch(stop.field);
    // Saving one cell vouches for its whole list, so the list's other doubts can no longer wait.
    for (const row of this.stopsOf(stop.field)) if (row.is("doubted") && !row.is("done")) row.mark("open");
  }

  #set(cell, reading, suggestions) {
    this.#accept(cell, reading);
    if (suggestions) cell.suggestions = suggestions;
    this.focus(Stop.of(cell.input), cell.input);
    this.#ask(null, {}, Stop.of(cell.input));
  }

  #accept(cell, reading, warning = "") {
    const stop = Stop.of(cell.input);
    cell.take(reading);
    Object.assign(stop, { caution: warning, warned: false });
    this.#touch(stop);
    if (!stop.list) stop.mark("done");
  }

  #interpret(cell) {
    if (cell.isDirty) return this.#ask(cell);
    if (cell.error) cell.take(cell.reading);
  }

  /** Resolves to whether the server has given its word on every cell's present text. */
  async #interpretAll(signal) {
    await this.#asking;
    if (signal.aborted) return false;
    const cells = this.stops.flatMap((stop) => stop.cells);
    const answers = await Promise.all(cells.map((cell) => this.#interpret(cell)));
    return !answers.includes(false) && cells.every((cell) => !cell.isDirty || cell.error);
  }

  /** Has the server interpret a cell's text or a place on the page, and run the checks. One question at a time. */
  #ask(cell, picked, edited = cell && Stop.of(cell.input)) {
    this.#changed();
    return (this.#asking = this.#asking.then(async () => {
      if (cell && !picked && !cell.isDirty) return true;
      const text = cell?.input.value;
      const question = { values: this.values, page: this.viewer.page, ...picked };
      if (cell) {
        // The list as it would be with this entry, empty rows and all.
        const rows = this.stopsOf(edited.field);
        const own = rows.flatMap((stop, row) => stop.cells.map((one) => this.#entry(one, stop, row)));
        question.values = [...question.values.filter(({ field }) => field !== edited.field), ...own];
        Object.assign(question, { cell: this.#entry(cell, edited, rows.indexOf(edited)), text });
      }
      const answer = await insist(`${this.url}interpret/`, question, { awaitsLogin: false }).catch((error) => {
        if (error.message) cell?.complain(error.message);
      });
      if (answer && cell?.input.value === text) this.#learn(answer, cell, picked, edited);
      if (edited && edited !== this.stop) edited.explain(null, false);
      this.#explain();
      this.#changed();
      return Boolean(answer);
    }));
  }

  #learn({ options, error, warning, failed }, cell, picked, edited) {
    if (error) {
      cell.complain(error);
      if (options.length) cell.suggestions = options;
      // Where nothing could be read, the box still says where the value is that the clerk will type.
      else if (picked && picked.box[0] < picked.box[2]) cell.reading = { ...cell.reading, ...picked, quote: null };
      return;
    }
    if (cell) this.#accept(cell, options[0], warning);
    if (picked && cell && document.activeElement === cell.input) this.focus(edited, cell.input);
    for (const stop of this.stops) {
      stop.check = failed.find(({ fields }) => fields.includes(stop.field))?.message ?? "";
      const isOwed = stop.wasOpen || stop.check || (stop.is("doubted") && this.touched.has(stop.field));
      if (!stop.is("done")) stop.mark(isOwed ? "open" : "");
    }
    // An entry that breaks a check, or is the last chance to mend it, takes a second Enter.
    const isLast = !this.open.some((stop) => stop !== edited && stop.check === edited?.check);
    if (edited) edited.answersForCheck = Boolean(edited.check) && (edited.check !== edited.firstCheck || isLast);
  }

  #changed() {
    this.refresh();
    this.dispatchEvent(new Event("changed"));
  }
}
