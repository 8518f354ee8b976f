// Shows the view that the address names, as #/section or #/section/id.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { turns } from "./timing.js";

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // typed by hand, with a stray %
  }
}

/** A section's `view(signal, id)` returns its content. The signal aborts when the user leaves. */
export function startRouter(sections) {
  const [main, nav] = [document.querySelector("main"), document.querySelector("nav")];
  const [next, site] = [turns(), document.title];
  let covered = false;

  function show() {
    const [, asked, id = ""] = location.hash.split("/");
    const name = Object.hasOwn(sections, asked) ? asked : Object.keys(sections)[0];
    const link = ([own, section]) =>
      h(
        "a",
        { href: `#/${own}`, "aria-current": own === name && "page" },
        icon(section.icon),
        section.title,
      );
    fill(nav, Object.entries(sections).map(link));
    nav.hidden = covered = false;
    document.title = `${sections[name].title} · ${site}`;
    fill(main, sections[name].view(next(), decoded(id)));
  }

  /** Show `content` in place of every section, until `show` is called. */
  function cover(content) {
    next();
    nav.hidden = covered = true;
    fill(main, content);
  }

  addEventListener("hashchange", () => {
    if (covered) return;
    show();
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  });
  return { show, cover };
}
