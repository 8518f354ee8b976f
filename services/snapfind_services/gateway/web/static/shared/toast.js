// A short message at the foot of the screen.

import { fill, h } from "./dom.js";

const SHOWN = 5000; // milliseconds
// It is in the page from the start, since screen readers announce only changes to such a region.
const region = document.body.appendChild(h("div.toasts", { role: "status" }));

export function toast(text) {
  const message = h("p", text);
  fill(region, message);
  setTimeout(() => message.remove(), SHOWN);
}
