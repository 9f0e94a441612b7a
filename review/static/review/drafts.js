// A form's unsaved state, as plain data.

import { words } from "./server.js";
import { element } from "./stops.js";

export function draftOf(form) {
  const typedIn = form.stops.filter((stop) => stop.cells.some((cell) => cell.isDirty)).map((stop) => stop.field);
  const fields = [...new Set([...form.touched, ...typedIn])].map((field) => ({
    field,
    label: form.root.querySelector(`[data-field="${field}"] :is(label, legend)`).textContent,
    rows: form.stopsOf(field).filter((stop) => stop.cells.length).map((stop) => ({
      state: ["open", "done"].find((state) => stop.is(state)) ?? "",
      cells: stop.cells.map(({ reading, input }) => ({ reading, typed: input.value })),
    })),
  }));
  return fields.length ? fields : null;
}

export function restore(form, fields) {
  for (const { field, rows } of fields) {
    const root = form.root.querySelector(`[data-field="${field}"]`);
    if (!root) continue;
    if (root.matches(".list")) {
      root.querySelector(".rows").replaceChildren();
      root.querySelector(".no-rows").hidden = false;
    }
    root.closest("details")?.setAttribute("open", "");
    for (const { state, cells } of rows) {
      const stop = root.matches(".list") ? form.newRow(root) : form.stopsOf(field)[0];
      stop.mark(state);
      stop.wasOpen ||= state === "open";
      stop.cells.forEach((cell, index) => {
        cell.take(cells[index].reading);
        cell.input.value = cells[index].typed;
      });
    }
    form.touched.add(field);
  }
  form.recheck();
}

export function listed(fields) {
  return fields.map(({ label, rows }) => {
    const text = rows.map(({ cells }) => cells.map(({ typed }) => typed).join(" ")).join("; ");
    return element("li", {}, `${label}: `, element("b", {}, text.slice(0, 200) || words.notGiven));
  });
}
