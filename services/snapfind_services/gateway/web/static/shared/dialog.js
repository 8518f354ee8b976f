// Modal dialogs.

import { iconButton } from "./controls.js";
import { h } from "./dom.js";

/** Opens at once, and leaves the page when it is closed. */
export function dialog(title, ...content) {
  const close = () => element.close();
  const element = h(
    "dialog",
    { "aria-label": title, onclose: () => element.remove() },
    h("div.heading", h("h2", title), iconButton("close", "Close", close)),
    content,
  );
  document.querySelector("main").append(element); // so that it goes with its view
  element.showModal();
  return element;
}
