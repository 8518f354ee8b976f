// The sample photos that a server may offer, as the demo's does.

import { call } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { words } from "../shared/format.js";
import { toast } from "../shared/toast.js";

export function sampleStrip(take) {
  const element = h("section.samples");

  function tile({ name, path }) {
    const onclick = () => call("GET", path).then(take, (error) => toast(error.message));
    const alt = words(name.replace(/^\d+-/, "").replaceAll("-", " "));
    return h(
      "li",
      h("button", { type: "button", onclick }, h("img", { src: path, alt, loading: "lazy" })),
    );
  }

  call("GET", "samples").then(
    (offered) =>
      offered.length && fill(element, h("h2", "Or tap a sample photo"), h("ul", offered.map(tile))),
    () => element.remove(), // scanning works without them
  );
  return element;
}
