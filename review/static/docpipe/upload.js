// Sends dropped files a few at a time, and follows each until it has been read.
const AT_ONCE = 3;
const FEW = 3;
const FOLLOWED_AT_ONCE = 12;
const CLUTTER = /(^|\/)(\.|~\$|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/;

const form = document.getElementById("upload");
const results = document.getElementById("results");
const table = results.querySelector("table");
const waiting = [];
let sending = 0;

function add(files) {
  const rows = files.map(({ file, path }) => {
    const row = document.getElementById("sending").content.firstElementChild.cloneNode(true);
    row.dataset.new = "";
    row.querySelector("td").textContent = path;
    const body = new FormData(form);
    body.set("path", path);
    body.set("among_many", files.length > FEW);
    body.set("file", file);
    if (file.size > Number(form.dataset.limit)) fail(row, form.dataset.tooLarge);
    else waiting.push({ row, body });
    return row;
  });
  for (const row of rows.reverse()) table.tHead.after(row);
  results.hidden = !table.tBodies.length;
  sendMore();
}

function sendMore() {
  while (sending < AT_ONCE && waiting.length) send(waiting.shift());
  tally();
}

function send({ row, body }) {
  const request = new XMLHttpRequest();
  request.upload.onprogress = event => { row.querySelector("progress").value = event.loaded / event.total; };
  request.onloadend = () => {
    if (request.status === 400 || request.status === 503) fail(row, request.responseText);
    else if (request.status !== 200 || !replace(row, request.responseText)) fail(row, form.dataset.notSent);
    sending -= 1;
    sendMore();
  };
  sending += 1;
  request.open("POST", form.action);
  request.send(body);
}

// Says whether the answer was a row. After a logout it is the login page.
function replace(row, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const fresh = template.content.firstElementChild;
  if (!fresh?.matches("tbody[data-state]")) return false;
  if ("new" in row.dataset) fresh.dataset.new = "";
  if (!row.isEqualNode(fresh)) row.replaceWith(fresh);
  return true;
}

function fail(row, reason) {
  row.dataset.state = "done";
  row.querySelector("progress").hidden = true;
  row.querySelector(".badge").hidden = false;
  row.querySelector("td:last-child").textContent = reason;
}

function tally() {
  const line = document.getElementById("tally");
  const count = selector => table.querySelectorAll(selector).length;
  const text = line.dataset.text.replace("{done}", count("[data-new][data-state=done]")).replace("{all}", count("[data-new]"));
  if (count("[data-new]") && line.textContent !== text) line.textContent = text;
}

let turn = 0;
async function follow() {
  const rows = [...table.querySelectorAll("[data-state=reading]")];
  turn = turn < rows.length ? turn : 0;
  for (const row of rows.slice(turn, (turn += FOLLOWED_AT_ONCE))) {
    const answer = await fetch(row.dataset.url).catch(() => null);
    if (answer?.status === 404) row.remove();
    else if (answer?.ok) replace(row, await answer.text());
  }
  tally();
  setTimeout(follow, 700);
}

async function filesIn(entry) {
  const path = entry.fullPath.slice(1);
  if (CLUTTER.test(path)) return [];
  if (entry.isFile) return [{ file: await new Promise((done, failed) => entry.file(done, failed)), path }];
  const reader = entry.createReader();
  const files = [];
  for (;;) {  // A folder comes in portions.
    const entries = await new Promise((done, failed) => reader.readEntries(done, failed));
    if (!entries.length) return files;
    for (const child of entries) files.push(...await filesIn(child));
  }
}

for (const button of form.querySelectorAll("[data-choose]")) {
  const input = document.getElementById(button.dataset.choose);
  button.addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    const files = [...input.files].map(file => ({ file, path: file.webkitRelativePath || file.name }));
    add(files.filter(({ path }) => !input.webkitdirectory || !CLUTTER.test(path)));
    input.value = "";
  });
}
document.addEventListener("dragover", event => {
  event.preventDefault();
  form.classList.add("dragging");
});
document.addEventListener("dragleave", () => form.classList.remove("dragging"));
document.addEventListener("drop", async event => {
  event.preventDefault();
  form.classList.remove("dragging");
  const dropped = [...event.dataTransfer.items].filter(item => item.kind === "file").map(item => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : [{ file, path: file.name }];
  });
  add((await Promise.all(dropped)).flat());
});
window.addEventListener("beforeunload", event => {
  if (sending) event.preventDefault();
});
follow();
