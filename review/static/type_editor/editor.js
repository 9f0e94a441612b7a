// Adds rows to the list of fields, and asks before entries or a draft would be lost.

const byId = (id) => document.getElementById(id);
let hasEntries = false;

byId("add-field").addEventListener("click", () => {
  const count = byId("id_fields-TOTAL_FORMS");
  byId("field-rows").insertAdjacentHTML("beforeend", byId("blank-row").innerHTML.replaceAll("__prefix__", count.value));
  byId(`id_fields-${count.value++}-name`).focus();
});
byId("type").addEventListener("input", () => (hasEntries = true));
byId("type").addEventListener("submit", () => (hasEntries = false));
byId("delete").addEventListener("submit", (event) => confirm(event.target.dataset.question) || event.preventDefault());
addEventListener("beforeunload", (event) => hasEntries && event.preventDefault());
