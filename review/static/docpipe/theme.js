// Runs before the page is drawn, so that a chosen theme never flashes. The admin reads the same key.
{
  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("theme") ?? "auto";

  // The desk keeps unsaved entries in the tab, and the next person to use it must not find them.
  addEventListener("submit", ({ target }) => target.matches('[action="/logout/"]') && sessionStorage.clear());

  addEventListener("click", ({ target }) => {
    for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(target);
    if (!target.closest("[data-switch-theme]")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const shown = root.dataset.theme === "auto" ? system : root.dataset.theme;
    const wanted = shown === "dark" ? "light" : "dark";
    localStorage.setItem("theme", (root.dataset.theme = wanted === system ? "auto" : wanted));
  });
}
