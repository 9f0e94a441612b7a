// The desk's keys. templates/review/keys.html lists them.

const WITH_ALT = {
  KeyS: ({ desk }) => desk.skip(),
  KeyR: ({ desk }) => desk.askReason(),
  KeyT: ({ desk }) => desk.editText(),
  KeyK: ({ desk }) => desk.chooseSchema(),
  KeyX: ({ form }) => form.remove(),
  KeyA: ({ form }) => form.add(),
  KeyC: ({ desk }) => desk.markColumns(),
  KeyM: ({ form }) => form.showDetails(),
  KeyO: ({ viewer }) => viewer.rotate(),
  Digit0: ({ viewer }) => viewer.fit(),
  KeyG: ({ viewer }) => (viewer.pageInput.focus(), viewer.pageInput.select()),
};

const NAMED = /^(Enter|Tab|Escape|Backspace|Delete|Home|End|Page(Up|Down)|Arrow\w+)$/;

export const isUndo = ({ key, altKey, ctrlKey }) => altKey && !ctrlKey && (key.toLowerCase() === "z" || "Ω¥".includes(key));

export const isSelectAll = ({ key, ctrlKey, metaKey }) => (ctrlKey || metaKey) && key === "a";

/** Whether the key does something other than write text. */
export function isCommand(event) {
  const isShortcut = event.altKey && !event.ctrlKey && Boolean(withAlt(event));
  return !event.isComposing && (NAMED.test(event.key) || isShortcut || isUndo(event) || isSelectAll(event));
}

/** Whether the key changes nothing unseen, and shows that the clerk is no longer typing blind. */
export function isDeliberate(event) {
  return event.key === "Escape" || isUndo(event) || isSelectAll(event) || (event.altKey && withAlt(event) === WITH_ALT.KeyS);
}

export const isTextBox = (target) => target.matches("textarea, input:not([type=checkbox], [type=radio])");

/** By the key's place where the Option key of a Mac turns its letter into another sign. */
function withAlt({ key, code }) {
  if ("+=±≠".includes(key)) return ({ viewer }) => viewer.zoomIn();
  if ("-–".includes(key)) return ({ viewer }) => viewer.zoomOut();
  return WITH_ALT[/^[a-z]$/i.test(key) ? `Key${key.toUpperCase()}` : code];
}

function onEnter({ ctrlKey, metaKey }, target) {
  if (ctrlKey || metaKey) return ({ desk }) => desk.acceptAll();
  if (target.closest(".tools") && isTextBox(target)) return ({ form }) => (target.blur(), form.stop?.control.focus());
  if (target.closest(".stop") && !target.matches("a, [data-do]")) return ({ desk }) => desk.confirm();
}

function actionFor(event, target) {
  const { key } = event;
  if (key === "Enter") return onEnter(event, target);
  if (event.ctrlKey || event.metaKey) return;
  if (event.altKey) return key === "ArrowDown" && isTextBox(target) ? ({ form }) => form.suggest() : withAlt(event);
  if (key === "PageDown" || key === "PageUp") return ({ viewer }) => viewer.scroll(key === "PageUp" ? -1 : 1);
  if (!target.matches(".cell")) return;
  if (key === "Escape") return ({ form }) => form.revert();
  // In a list of choices too, where a clerk who is only passing through would else change the value.
  if (key === "ArrowDown" || key === "ArrowUp") return ({ form }) => form.step(key === "ArrowUp" ? -1 : 1);
}

function inDialog(event, dialog) {
  if (event.key === "Escape") dialog.close();
  else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) dialog.querySelector("form")?.requestSubmit();
  else return;
  event.preventDefault();
}

export function listenForKeys(desk) {
  addEventListener("keydown", (event) => {
    const [key, target] = [event.key, document.activeElement];
    const dialog = document.querySelector("dialog[open]");
    if (dialog) return inDialog(event, dialog);
    if (event.isComposing) return;
    const columnTool = desk.current?.form.columnTool;
    if (columnTool) return columnTool.pressed(event) && event.preventDefault();
    // A key that is held down must not run through documents.
    if (event.repeat && (key === "Enter" || event.altKey)) return event.preventDefault();
    // A question mark is text only once something is being typed.
    const isTyping = isTextBox(target) && target.value && target.selectionEnd - target.selectionStart < target.value.length;
    let action = desk.current && actionFor(event, target);
    if (key === "?" && !isTyping) action = () => desk.listKeys();
    if (isUndo(event)) action = () => desk.undo();
    if (!action) return;
    event.preventDefault();
    action({ desk, form: desk.current?.form, viewer: desk.current?.viewer });
  });
}
