// A form in a modal dialog. It stays open, with what was typed, until `save` has succeeded.

import { h } from "./dom.js";
import { refreshNow } from "./source.js";

/** `other` is a second action, as [label, function]. */
export function formDialog({ heading, fields, save, other }) {
  const problem = h("p.problem", { role: "alert" });

  async function attempt(action) {
    try {
      await action(new FormData(form));
      dialog.close();
      refreshNow();
    } catch (error) {
      problem.textContent = error.message;
    }
  }

  const form = h(
    "form",
    { onsubmit: (event) => (event.preventDefault(), attempt(save)) },
    h("h2", { id: "dialog-heading" }, heading),
    h("div.fields", fields),
    problem,
    h(
      "div.buttons",
      other && h("button.danger", { type: "button", onclick: () => attempt(other[1]) }, other[0]),
      h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
      h("button.primary", "Save"),
    ),
  );
  const dialog = h("dialog", { "aria-labelledby": "dialog-heading" }, form);
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}
