document.querySelector("[data-print]")?.addEventListener("click", () => print());
document.querySelector("[data-tick-all]")?.addEventListener("change", ({ target }) => {
  for (const box of target.form.querySelectorAll("[name=filing]")) box.checked = target.checked;
});
