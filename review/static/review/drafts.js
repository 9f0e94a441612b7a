// A form's unsaved entries as plain data, kept field by field so that they merge with whatever has changed since.

import { kept, words } from "./server.js";
import { element } from "./stops.js";

const keyOf = (filing) => `draft ${filing}`;

export function entriesOf(form) {
  const typedIn = form.stops.filter((stop) => stop.cells.some((cell) => cell.isDirty)).map((stop) => stop.field);
  return [...new Set([...form.touched, ...typedIn])].map((field) => ({
    field,
    label: form.root.querySelector(`[data-field="${field}"] :is(label, legend)`).textContent,
    before: form.asDrawn.get(field),
    after: form.stated(field),
    rows: rowsOf(form, field),
  }));
}

/** Stores the form's entries and its choice of type, together with the conflicts that are not decided yet. */
export function keep(filing, form, conflicts) {
  const entries = [...entriesOf(form), ...conflicts];
  const type = form.wantsOtherSchema ? { before: form.schema.dataset.was, after: form.schema.value } : null;
  if (entries.length || type) kept.set(keyOf(filing), { entries, type });
  else kept.remove(keyOf(filing));
}

/** Removes the filing's draft, and returns it. */
export function withdraw(filing) {
  const draft = kept.get(keyOf(filing));
  kept.remove(keyOf(filing));
  return draft;
}

/** Makes a withdrawn draft's changes a draft again, each to be confirmed anew. */
export function giveBack(filing, draft) {
  const entries = (draft?.entries ?? []).filter(isChange);
  for (const row of entries.flatMap(({ rows }) => rows)) row.state &&= "open";
  if (entries.length) kept.set(keyOf(filing), { entries });
}

/**
 * Fills in the entries whose fields are as they were. Returns whether there were any, and the conflicts: changes to a
 * field that has another value by now, or that the form lacks. A mere confirmation gives way to such a change.
 */
export function restore(filing, form) {
  const { entries = [], type } = kept.get(keyOf(filing)) ?? {};
  const fitting = entries.filter(({ field, before }) => form.asDrawn.get(field) === before);
  const isOvertaken = ({ field, before, after }) => ![before, after].includes(form.asDrawn.get(field));
  const hasType = Boolean(type) && form.schema?.dataset.was === type.before;
  if (hasType) form.schema.value = type.after;
  if (fitting.length) fillIn(form, fitting);
  return { restored: hasType || fitting.some(isChange), conflicts: entries.filter(isChange).filter(isOvertaken) };
}

export function fillIn(form, entries) {
  for (const { field, rows } of entries) {
    const root = form.root.querySelector(`[data-field="${field}"]`);
    const isList = root.matches(".list");
    if (isList) {
      root.querySelector(".rows").replaceChildren();
      root.querySelector(".no-rows").hidden = false;
    }
    root.closest("details")?.setAttribute("open", "");
    for (const { state, cells } of rows) {
      const stop = isList ? form.newRow(root) : form.stopsOf(field)[0];
      stop.mark(state);
      stop.wasOpen ||= state === "open";
      stop.cells.forEach((cell, index) => {
        if (!cells[index]) return; // The schema has gained this column since.
        if (isList) cell.original = cells[index].original;
        cell.take(cells[index].reading);
        cell.input.value = cells[index].typed;
      });
    }
    form.touch(field);
  }
  form.recheck();
}

/** A conflict as a list item, whose buttons call `decide` with the entry and whether to use it. */
export function question(form, entry, decide) {
  const button = (label, isUsed) => element("button", { type: "button", onclick: () => decide(entry, isUsed) }, label);
  const item = element("li", {}, `${entry.label}: `, element("b", {}, textOf(entry.rows)));
  const hasField = form.asDrawn.has(entry.field);
  if (hasField) item.append(element("div", {}, `${words.now}: `, element("b", {}, textOf(rowsOf(form, entry.field)))));
  item.append(element("div", { className: "row" }, hasField ? button(words.useMine, true) : "", button(words.dropMine, false)));
  return item;
}

const isChange = ({ before, after }) => before !== after;

function rowsOf(form, field) {
  return form.stopsOf(field).filter((stop) => stop.cells.length).map((stop) => ({
    state: ["open", "done"].find((state) => stop.is(state)) ?? "",
    cells: stop.cells.map(({ original, reading, input }) => ({ original, reading, typed: input.value })),
  }));
}

function textOf(rows) {
  return rows.map(({ cells }) => cells.map(({ typed }) => typed).join(" ")).join("; ").slice(0, 200) || words.notGiven;
}
