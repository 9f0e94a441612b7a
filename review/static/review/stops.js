// The parts of the form. A cell holds one value; a stop is what one Enter confirms: a field, a row or a problem.

import { setup, words } from "./server.js";

const instances = new WeakMap();

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export class Cell {
  static of(input) {
    return instances.get(input) ?? new Cell(input);
  }

  constructor(input) {
    instances.set(input, this);
    this.input = input;
    this.original = this.reading = { ...JSON.parse(input.dataset.reading), text: input.value };
    this.suggestions = this.alternatives = JSON.parse(input.dataset.alternatives);
  }

  /** Whether it has text that the server has not interpreted yet. */
  get isDirty() {
    return this.input.value !== this.reading.text;
  }

  take(reading) {
    const { selectionStart, selectionEnd, value } = this.input;
    this.input.value = reading.text;
    // A clerk who has come back to the cell is about to type over it.
    if (value && selectionEnd - selectionStart === value.length && document.activeElement === this.input) this.input.select();
    this.reading = { ...reading, text: this.input.value };
    this.suggestions = [...this.alternatives, this.original].filter(({ value }) => value !== reading.value);
    this.preview = null;
    this.complain("");
  }

  complain(error) {
    this.error = error;
    this.input.setAttribute("aria-invalid", Boolean(error));
  }
}

export class Stop {
  static of(inside) {
    const root = inside?.closest(".stop");
    return root && (instances.get(root) ?? new Stop(root));
  }

  constructor(root) {
    instances.set(root, this);
    this.root = root;
    this.field = root.closest("[data-field]")?.dataset.field;
    this.list = root.closest(".list");
    this.cells = [...root.querySelectorAll(".cell")].map(Cell.of);
    this.check = this.firstCheck = root.dataset.check ?? "";
    this.wasOpen = this.is("open");
    this.tick = root.querySelector("[type=checkbox]");
  }

  is(state) {
    return this.root.classList.contains(state);
  }

  /** "open" until it is "done". Neither, if the document can be accepted without it. */
  mark(state) {
    this.root.classList.toggle("open", state === "open");
    this.root.classList.toggle("done", state === "done");
  }

  get error() {
    return this.cells.find((cell) => cell.error)?.error ?? "";
  }

  /** What speaks against the clerk's own entry. Going ahead with it takes a second Enter. */
  get warning() {
    return this.caution || (this.answersForCheck && this.check) || (this.#emptyAmount && words.noAmount) || "";
  }

  /** Whether it is a row that the clerk added. */
  get isNew() {
    return Boolean(this.list) && this.cells.length > 0 && this.cells.every(({ original }) => original.value === null);
  }

  /** Where the amount belongs, in a new row that has other values but no amount. */
  get #emptyAmount() {
    if (!this.isNew || !this.cells.some(({ reading }) => reading.value !== null)) return null;
    const summed = this.cells.filter(({ input }) => this.list.querySelector(`[data-sum="${input.dataset.column}"]`));
    return summed.every(({ reading }) => reading.value === null) ? summed[0] : null;
  }

  get control() {
    const cell = this.cells.find((cell) => cell.error) ?? this.#emptyAmount ?? this.cells.find(({ input }) => input.matches(".doubted"));
    return cell?.input ?? this.root.querySelector("input, textarea, select, button");
  }

  get message() {
    if (this.error) return this.error;
    if (this.warning === words.noAmount && !this.warned) return ""; // The clerk may still be filling it in.
    if (this.warning) return `${this.warning}. ${words.again}`;
    if (this.is("done")) return "";
    const { doubt = "" } = this.root.dataset;
    if (this.check) return doubt && doubt !== this.check ? `${doubt}. ${this.check}` : this.check;
    return this.firstCheck && [this.firstCheck, ""].includes(doubt) ? words.fitsNow : doubt;
  }

  /** Redraws what it says under itself. `cell` is the one with the focus, if it has it. */
  explain(cell, isActive) {
    this.root.classList.toggle("active", isActive);
    this.root.querySelector(".remark")?.remove();
    const message = isActive || this.error ? this.message : "";
    const wantsLook = isActive && cell && (this.is("open") || this.is("doubted") || cell.reading !== cell.original);
    if (!message && !wantsLook) return;
    const remark = element("div", { className: "remark" }, element("p", { textContent: message }));
    if (wantsLook && cell.reading === cell.original && "derived" in cell.input.dataset) {
      remark.append(element("span", { className: "muted" }, words.derived));
    }
    if (isActive && this.is("open") && this.list?.matches("[data-together]") && this.cells.length) {
      remark.append(element("span", { className: "muted" }, words.allRows));
    }
    remark.classList.toggle("error", Boolean(this.error));
    if (wantsLook) remark.append(element("canvas", { ariaHidden: "true" }));
    if (isActive) remark.firstChild.id = "remark";
    if (isActive && cell?.suggestions.length) remark.append(suggestionsOf(cell));
    this.root.append(remark);
  }
}

function suggestionsOf(cell) {
  const buttons = cell.suggestions.map((reading, index) => {
    const choice = [...(cell.input.options ?? [])].find((option) => option.value === reading.text);
    const button = element("button", { type: "button", tabIndex: -1 }, choice?.text || reading.text || words.notGiven);
    Object.assign(button.dataset, { edit: "suggest", index });
    return button;
  });
  const key = cell.input.options ? "" : element("kbd", {}, "Alt ↓");
  return element("div", { className: "row" }, element("span", { className: "muted" }, words.or), ...buttons, key);
}

/** Shows the describing columns in which any row has something, and keeps showing them. */
export function showFilledDetails(list) {
  const inputs = [...list.querySelectorAll(".details .cell")];
  const isWanted = (input) => input.value || input.matches(".doubted") || !input.parentElement.hidden;
  const shown = new Set(inputs.filter((input) => list.matches("[data-all-details]") || isWanted(input)).map(({ dataset }) => dataset.column));
  for (const input of inputs) input.parentElement.hidden = !shown.has(input.dataset.column);
  list.querySelector("[data-edit=showDetails]").hidden = inputs.every(({ dataset }) => shown.has(dataset.column));
}

/** Shows each column's sum, and names the field that it equals. */
export function addUp(list, form) {
  const valueOf = (input) => Number((Cell.of(input).preview ?? Cell.of(input).reading).value ?? NaN);
  const format = new Intl.NumberFormat(setup.locale, { minimumFractionDigits: 2, maximumFractionDigits: 4 });
  const totals = [...form.querySelectorAll(".field .cell.amount")];
  const equalled = [...list.querySelectorAll("[data-sum]")].map((output) => {
    const amounts = [...list.querySelectorAll(`[data-column="${output.dataset.sum}"]`)].map(valueOf).filter(Number.isFinite);
    const sum = amounts.reduce((a, b) => a + b, 0);
    output.textContent = amounts.length ? format.format(sum) : "";
    return amounts.length && totals.find((total) => Math.abs(valueOf(total) - sum) < 0.005)?.previousElementSibling.textContent;
  }).filter(Boolean);
  const tally = list.querySelector(".tally");
  tally.textContent = equalled.length ? `${tally.dataset.equals}: ${equalled.join(", ")}` : "";
}
