document.querySelector("[data-print]")?.addEventListener("click", () => print());
document.querySelector("[data-tick-all]")?.addEventListener("change", ({ target }) => {
  for (const box of target.form.querySelectorAll("[name=match]")) box.checked = target.checked;
});
// As one field, since the server takes no more than a thousand.
document.addEventListener("formdata", ({ formData }) => {
  if (formData.has("match")) formData.set("match", formData.getAll("match").join());
});
