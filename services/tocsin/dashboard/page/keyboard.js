// Shortcuts, and closing a menu.

function move(step) {
  const rows = [...document.querySelectorAll(".list li")];
  const place = rows.indexOf(document.activeElement.closest(".list li"));
  rows[place < 0 ? 0 : place + step]?.focus();
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
}

export function listenToKeys() {
  addEventListener("click", ({ target }) => closeMenus(target.closest("summary")?.parentNode));
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (key === "Escape") closeMenus();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.closest("input, select, textarea, dialog")) return;
    const row = key === "Enter" ? target.matches("li") && target : target.closest(".list li");
    const control = row && row.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (control) control.click();
    else if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
    else if (key === "/") document.querySelector("input[type=search]")?.focus();
    else return;
    event.preventDefault();
  });
}
