// Buttons and form fields.

import { h } from "./dom.js";
import { sentence } from "./format.js";
import { icon } from "./icons.js";

/** `kind` holds more classes, such as ".primary.small". */
export const button = (text, onclick, kind = "", symbol = null) =>
  h(`button.button${kind}`, { type: "button", onclick }, symbol && icon(symbol), text);

export const iconButton = (symbol, label, onclick) =>
  h(
    "button.icon-button",
    { type: "button", "aria-label": label, title: label, onclick },
    icon(symbol),
  );

/** A button that opens the file chooser, and passes on the files. */
export function fileButton(text, options, take, kind = "", symbol = "upload") {
  const onchange = () => {
    const files = [...input.files];
    input.value = ""; // or else the same file could not be chosen twice
    if (files.length) take(files);
  };
  const input = h("input", { type: "file", hidden: true, onchange, ...options });
  return [button(text, () => input.click(), kind, symbol), input];
}

export const IMAGES = { accept: "image/*,.heic,.heif,.avif" };

export function field(label, name, value = "", { lines, ...attributes } = {}) {
  const input = lines ? h("textarea", { name, rows: lines }) : h("input", { name, ...attributes });
  input.value = value;
  return h("label.field", h("span", label), input);
}

export const choice = (label, name, options) =>
  h(
    "label.field",
    h("span", label),
    h(
      "select",
      { name },
      options.map(([value, text]) => h("option", { value }, text)),
    ),
  );

/** A form that passes its fields to `submit`, once at a time, and shows what that throws. */
export function submitting(submit, fields, ...actions) {
  const complaint = h("p.complaint", { role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    complaint.textContent = "";
    try {
      await submit(Object.fromEntries(new FormData(element)));
    } catch (error) {
      complaint.textContent = sentence(error.message);
    }
    element.ariaBusy = null;
  }
  const element = h("form.form", { onsubmit }, fields, complaint, h("div.actions", actions));
  return element;
}
