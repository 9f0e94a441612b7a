// Does for a key that was held back what the browser would have done, since it ignores keys that a script sends.

import { isSelectAll, isTextBox } from "./keys.js";

const TABBABLE = "input, select, textarea, button, summary, a[href]";

/** Plays a piece of text or a command where the focus is. Says whether it could. */
export function replay(key) {
  const target = document.activeElement;
  if (typeof key === "string") return write(target, key);
  const isLeftToBrowser = target.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true, cancelable: true }));
  if (!isLeftToBrowser) return true;
  if (key.key === "Tab") return tab(target, key.shiftKey ? -1 : 1);
  return hasCaret(target) && edit(target, key);
}

const hasCaret = (target) => isTextBox(target) && target.selectionStart !== null;

function write(target, text, start = target.selectionStart, end = target.selectionEnd) {
  if (target.type === "checkbox" && text === " ") return target.click(), true;
  if (!hasCaret(target)) return false;
  target.setRangeText(text, start, end, "end");
  return target.dispatchEvent(new Event("input", { bubbles: true }));
}

function tab(target, direction) {
  const controls = [...(target.form?.querySelectorAll(TABBABLE) ?? [])].filter((one) => one.tabIndex >= 0 && one.checkVisibility());
  const next = controls[controls.indexOf(target) + direction];
  next?.focus();
  if (next?.matches("input")) next.select();
  return Boolean(next);
}

function edit(target, key) {
  if (isSelectAll(key)) return target.select(), true;
  if (key.altKey || key.ctrlKey || key.metaKey || key.shiftKey) return false;
  if (key.key === "Enter") return target.matches("textarea") && write(target, "\n");
  const { selectionStart: start, selectionEnd: end, value } = target;
  const [before, after] = start < end ? [start, end] : [Math.max(start - 1, 0), end + 1];
  if (key.key === "Backspace") return write(target, "", before, end);
  if (key.key === "Delete") return write(target, "", start, after);
  const caret = { ArrowLeft: before, ArrowRight: after, Home: 0, End: value.length }[key.key];
  if (caret === undefined || value.includes("\n")) return false;
  target.setSelectionRange(caret, caret);
  return true;
}
