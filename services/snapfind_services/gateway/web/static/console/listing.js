// A listing that can be searched, shown a page at a time.

import { call, path } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { load, notice } from "../shared/states.js";
import { pause, turns } from "../shared/timing.js";

const PAGE = 48;
const TYPING = 250; // milliseconds without a key before a search
const searches = new Map(); // by kind, so that a search is still there on the way back

/** Lists /v1/`kind` with `item` for each; `empty` makes what is shown when there are none at all. */
export function listing(kind, item, empty, signal) {
  const [body, next] = [h("div"), turns(signal)];
  const label = `Search ${kind}`;
  const input = h("input", {
    type: "search",
    "aria-label": label,
    placeholder: label,
    maxlength: 500,
  });
  input.value = searches.get(kind) ?? "";
  input.addEventListener("input", () => refresh(TYPING));

  function refresh(delay = 0) {
    const [turn, search, list, foot] = [
      next(),
      input.value.trim(),
      h(`ul.grid.${kind}`),
      h("div.foot"),
    ];
    searches.set(kind, search);

    async function extend(token) {
      const query = path`?page_size=${PAGE}&page_token=${token}&search=${search}`;
      const page = await call("GET", `v1/${kind}${query}`, { signal: turn });
      list.append(...page[kind].map((one) => h("li", item(one))));
      const more = () => load(foot, "Loading", () => extend(page.next_page_token), turn);
      return page.next_page_token && button("Show more", more);
    }

    async function first() {
      await pause(delay, turn);
      fill(foot, await extend(""));
      if (list.children.length) return [list, foot];
      return search
        ? notice("search", "Nothing found", `No ${kind} mention “${search}”.`)
        : empty();
    }
    return load(body, `Loading ${kind}`, first, turn);
  }

  refresh();
  return { refresh, element: [h("div.search", { role: "search" }, icon("search"), input), body] };
}
