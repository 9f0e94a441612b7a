import { Viewer } from "./viewer.js";

const viewer = new Viewer(document.querySelector(".viewer"));

addEventListener("click", ({ target }) => {
  const row = target.closest("tr[data-reading]");
  if (!row) return;
  document.querySelector("tr.shown")?.classList.remove("shown");
  row.classList.add("shown");
  viewer.show(JSON.parse(row.dataset.reading));
});
