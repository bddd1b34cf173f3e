// Asking for the access token.

import { h } from "./dom.js";
import { recall, remember } from "./memory.js";
import { notice } from "./notices.js";
import { refreshNow, source } from "./source.js";

export function entrance() {
  const problem = h("p.problem", { role: "alert" }, recall("token") && "Your token no longer works.");
  const input = h("input", {
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    "aria-label": "Access token",
    autocomplete: "current-password",
  });

  function onsubmit(event) {
    event.preventDefault();
    remember("token", input.value.trim());
    source.overview().then(refreshNow, (error) => {
      problem.textContent = error.status === 401 ? "That is not the token." : error.message;
    });
  }

  const form = h("form.entrance", { onsubmit }, input, h("button.primary", "Open"), problem);
  return notice("This board needs its access token", "Ask whoever runs the dashboard.", form);
}
