// The screen that asks for a key.

import { field, submitting } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

export function keyForm({ title, advice, command, label, submit }) {
  const secret = { type: "password", required: true, autocomplete: "current-password" };
  function check({ key }) {
    if (!/^[\w-]+$/.test(key.trim())) throw new Error("A key has only letters, digits, - and _.");
    return submit(key.trim());
  }
  return h(
    "section.panel.key-form",
    h("span.emblem", icon("lock")),
    h("h1", title),
    h("p.muted", advice),
    command && h("code", command),
    submitting(check, field(label, "key", "", secret), h("button.button.primary", "Continue")),
  );
}
