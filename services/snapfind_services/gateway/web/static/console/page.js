// The top of each of the console's pages.

import { h } from "../shared/dom.js";

export const pageHead = (title, purpose, ...actions) =>
  h(
    "div.page-head",
    h("div", h("h1", title), purpose && h("p.muted", purpose)),
    h("div.actions", actions),
  );
