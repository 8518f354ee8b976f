// A place to drop a file, with a button for those who cannot.

import { fileButton } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";

export function dropzone({ title, advice, label, accept }, take) {
  const hover = (over) => () => element.classList.toggle("over", over);
  function ondrop(event) {
    element.classList.remove("over");
    for (const file of event.dataTransfer.files) take(file);
  }
  const element = h(
    "section.dropzone",
    { "aria-label": title, ondragover: hover(true), ondragleave: hover(false), ondrop },
    h("span.emblem", icon("upload")),
    h("h2", title),
    h("p.muted", advice),
    fileButton(label, { accept }, ([file]) => take(file), "", null),
  );
  return element;
}
