// Lets the clerk mark a table's columns on its page. The form shows the rows that they give, until she takes or drops them.

import { fillIn } from "./drafts.js";
import { insist } from "./server.js";

const STEP = 0.005; // Of the page, for one press of an arrow key.
const NARROWEST = 0.01;
const SETTLE_MS = 150;
const TIERS = 3; // The names of narrow columns stand at different heights.
const ABSENT = { value: null, quote: null, page: null, box: null, text: "" };
const OPPOSITE = { left: "right", right: "left", top: "bottom", bottom: "top" };

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const percent = (share) => `${share * 100}%`;

export class ColumnTool {
  table = null;
  #asking = Promise.resolve(true);
  #timer = null;
  #isClosed = false;

  constructor(form, list, typeAhead) {
    Object.assign(this, { form, list, typeAhead, viewer: form.viewer, field: list.dataset.field });
    const parts = document.importNode(list.querySelector(".column-tool").content, true).children;
    [this.root, this.blankBand, this.help] = parts;
    this.before = {
      rows: [...list.querySelector(".rows").children],
      wasTouched: form.touched.has(this.field),
      wasTogether: list.matches("[data-together]"),
    };
    const cells = form.stopsOf(this.field).flatMap((stop) => stop.cells);
    this.cells = cells.map(({ reading: { page, box }, input }) => ({ field: this.field, column: input.dataset.column, page, box }));
    this.root.addEventListener("change", ({ target }) => this.#name(target));
    this.root.addEventListener("pointerdown", (event) => event.target.dataset.edge && this.#drag(event));
    this.root.addEventListener("mousedown", (event) => event.stopPropagation());
    this.help.addEventListener("click", ({ target }) => this[target.closest("[data-tool]")?.dataset.tool]?.());
  }

  /** What it shows cannot be foreseen, so keys that were typed ahead are set aside. */
  open() {
    return this.typeAhead.during(async () => {
      this.form.columnTool = this;
      this.form.root.inert = true;
      this.viewer.turns = 0;
      this.viewer.layOut();
      if (await this.#ask()) this.#show();
      else this.cancel();
      this.typeAhead.halt();
    });
  }

  /** Takes a box that was drawn around the rows, and has columns proposed for it. */
  async pick(page, [, top, , bottom]) {
    if (bottom - top < NARROWEST) return;
    this.table = { page, top, bottom, bands: [] };
    if (await this.#ask()) this.#show();
  }

  /** Does what the key means here. Says whether that was all, or the browser is to act on it. */
  pressed({ key, code, altKey, shiftKey, repeat }) {
    const target = document.activeElement;
    const way = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 }[key];
    if (key === "Escape") this.cancel();
    else if (key === "Enter" && !target.matches("button")) repeat || this.finish();
    else if (altKey && code === "KeyA") this.split();
    else if (key === "PageDown" || key === "PageUp") this.viewer.scroll(key === "PageUp" ? -1 : 1);
    else if (way && target.matches("[role=slider]")) this.#nudge(this.table, target.dataset.edge, way);
    else if (/^Arrow(Left|Right)$/.test(key) && this.#bandOf(target)) this.#nudge(this.#bandOf(target), shiftKey ? "right" : "left", way);
    else return altKey;
    return true;
  }

  /** Cuts the column with the focus in two. */
  split() {
    const { bands } = this.table;
    const band = this.#bandOf(document.activeElement) ?? bands.at(-1) ?? { left: 0.1, right: 0.9 };
    const [at, middle] = [bands.indexOf(band) + 1, (band.left + band.right) / 2];
    bands.splice(at, 0, { left: middle, right: band.right, column: "", is_negative: false });
    band.right = middle;
    this.#show(at);
    this.#changed();
  }

  /** Leaves the rows in the form, to be confirmed there. */
  finish() {
    return this.typeAhead.during(async () => {
      if (await (this.#timer ? this.#ask() : this.#asking)) {
        this.list.setAttribute("data-together", "");
        this.#close();
      }
      this.typeAhead.halt();
    });
  }

  cancel() {
    const { rows, wasTouched, wasTogether } = this.before;
    this.list.querySelector(".rows").replaceChildren(...rows);
    this.list.querySelector(".no-rows").hidden = rows.length > 0;
    this.list.toggleAttribute("data-together", wasTogether);
    if (!wasTouched) this.form.touched.delete(this.field);
    this.#close();
    this.form.recheck();
  }

  #close() {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.root.remove();
    this.help.remove();
    this.form.columnTool = null;
    this.form.root.inert = false;
    this.form.refresh();
    this.form.focus(this.form.stopsOf(this.field)[0]);
  }

  #show(focused = 0) {
    const { page, top, bottom, bands } = this.table;
    const drawn = bands.map((band, at) => {
      const element = this.blankBand.cloneNode(true);
      element.style.setProperty("--tier", at % TIERS);
      Object.assign(element.querySelector("select"), {
        value: `${band.is_negative ? "-" : ""}${band.column}`,
        ariaLabel: `${this.root.dataset.column} ${at + 1}`,
      });
      return element;
    });
    this.root.querySelector(".bands").replaceChildren(...drawn);
    this.viewer.scroller.after(this.help);
    this.viewer.show({ page, box: [0, Math.max(top - 0.11, 0), 1, Math.min(bottom, top + 0.2)] });
    this.viewer.mark.remove();
    this.viewer.sheets[page - 1].firstElementChild.append(this.root);
    this.#draw();
    (drawn[focused]?.querySelector("select") ?? this.root.querySelector("[role=slider]")).focus({ preventScroll: true });
  }

  #draw() {
    const { top, bottom, bands } = this.table;
    Object.assign(this.root.style, { top: percent(top), height: percent(bottom - top) });
    for (const slider of this.root.querySelectorAll("[role=slider]")) slider.ariaValueNow = Math.round(this.table[slider.dataset.edge] * 100);
    [...this.root.querySelectorAll(".column-band")].forEach((element, at) => {
      Object.assign(element.style, { left: percent(bands[at].left), width: percent(bands[at].right - bands[at].left) });
      element.classList.toggle("named", Boolean(bands[at].column));
    });
  }

  #bandOf(inside) {
    return this.table.bands[[...this.root.querySelectorAll(".column-band")].indexOf(inside.closest(".column-band"))];
  }

  /** Only amounts may come from several columns, as debits and credits do. Any other name moves to its new column. */
  #name(select) {
    const [band, column] = [this.#bandOf(select), select.value.replace(/^-/, "")];
    const isShared = !column || select.querySelector(`[value="-${column}"]`);
    for (const other of this.root.querySelectorAll("select")) {
      if (isShared || other === select || other.value !== column) continue;
      other.value = this.#bandOf(other).column = "";
    }
    Object.assign(band, { column, is_negative: select.value.startsWith("-") });
    this.#changed();
  }

  #nudge(owner, edge, way) {
    this.#move(owner, edge, owner[edge] + way * STEP);
  }

  #move(owner, edge, to) {
    const other = owner[OPPOSITE[edge]];
    owner[edge] = clamp(["left", "top"].includes(edge) ? Math.min(to, other - NARROWEST) : Math.max(to, other + NARROWEST), 0, 1);
    this.#changed();
  }

  #drag({ target, pointerId }) {
    const { edge } = target.dataset;
    const band = this.#bandOf(target);
    target.setPointerCapture(pointerId);
    target.onpointermove = ({ clientX, clientY }) => {
      const page = this.root.parentElement.getBoundingClientRect();
      this.#move(band ?? this.table, edge, band ? (clientX - page.left) / page.width : (clientY - page.top) / page.height);
    };
    target.onlostpointercapture = () => {
      target.onpointermove = null;
      (band ? target.parentElement.querySelector("select") : target).focus({ preventScroll: true });
    };
  }

  #changed() {
    this.#draw();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#ask(), SETTLE_MS);
  }

  /** Has the server read the table as it is marked now. One question at a time. Resolves to whether it answered. */
  #ask() {
    clearTimeout(this.#timer);
    this.#timer = null;
    return (this.#asking = this.#asking.then(async () => {
      const { field, table, cells } = this;
      const status = this.help.querySelector("[role=status]");
      const question = { field, table, page: this.viewer.page, cells: table?.bands.length ? [] : cells };
      const answer = await insist(`${this.form.url}columns/`, question, { awaitsLogin: false }).catch((error) => {
        status.textContent = error.message;
      });
      if (!answer || this.#isClosed) return false;
      if (this.table === table && !table?.bands.length) this.table = answer.table;
      status.textContent = `${this.root.dataset.rows}: ${answer.rows.length}`;
      this.#fill(answer.rows);
      return true;
    }));
  }

  #fill(rows) {
    const blank = this.list.querySelector(":scope > template:not(.column-tool)").content;
    const columns = [...blank.querySelectorAll(".cell")].map(({ dataset }) => dataset.column);
    const cellOf = (reading = ABSENT) => ({ original: reading, reading, typed: reading.text });
    fillIn(this.form, [{ field: this.field, rows: rows.map((row) => ({ state: "open", cells: columns.map((name) => cellOf(row[name])) })) }]);
    this.list.scrollIntoView({ block: "nearest" });
  }
}
