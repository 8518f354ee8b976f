// Each entity as a chip that can be edited, beside its strip of exemplars.

import { button, iconButton } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { picture } from "../shared/pictures.js";
import { toast } from "../shared/toast.js";
import { exemplarPicture, MOST_ENTITIES, MOST_EXEMPLARS } from "./collage.js";

const KEYWORD = {
  maxlength: 100,
  autocapitalize: "none",
  autocomplete: "off",
  enterkeyhint: "done",
};

function entityRow(collage, entity, removed) {
  const strip = h("div.strip", { role: "group" });
  const input = h("input", { ...KEYWORD, value: entity.keyword, onchange: rename });
  const remove = iconButton("close", "Remove", () => removed(collage.remove(entity)));
  let shown; // the exemplars that the strip has buttons for

  function rename() {
    input.value = input.value.trim() || entity.keyword;
    if (input.value !== entity.keyword) collage.rename(entity, input.value);
  }

  function exemplarButton(exemplar, index) {
    const onclick = () =>
      collage.toggle(entity, exemplar) || toast(`Choose at most ${MOST_EXEMPLARS} pictures.`);
    const label = `Picture ${index + 1} of ${entity.keyword}`;
    return h(
      "button.exemplar",
      { type: "button", "aria-label": label, onclick },
      picture(exemplarPicture(exemplar)),
      icon("check"),
    );
  }

  function update() {
    const { keyword, offered, chosen, error } = entity;
    input.ariaLabel = `Name of ${keyword}`;
    remove.ariaLabel = `Remove ${keyword}`;
    strip.ariaLabel = `Pictures of ${keyword}`;
    if (error)
      fill(
        strip,
        button("No pictures. Try again", () => collage.suggest(entity), ".small"),
      );
    else if (!offered)
      fill(
        strip,
        [1, 2, 3].map(() => h("span.exemplar.waiting")),
      );
    else if (!offered.length)
      fill(strip, h("p.muted", "No pictures of this; searching by the word."));
    else if (offered !== shown) fill(strip, offered.map(exemplarButton));
    shown = offered;
    offered?.forEach(
      (exemplar, index) => (strip.children[index].ariaPressed = String(chosen.includes(exemplar))),
    );
  }

  update();
  return {
    update,
    element: h(
      "li.entity",
      { style: { "--entity": entity.colour } },
      h("div.chip", input, remove),
      strip,
    ),
  };
}

export function entityChips(collage) {
  const rows = new Map();
  const list = h("ul", { "aria-label": "Things in the photo" });
  const input = h("input", { ...KEYWORD, "aria-label": "Add a thing", placeholder: "Add a thing" });

  function onsubmit(event) {
    event.preventDefault();
    if (input.value.trim()) collage.add(input.value.trim());
    input.value = "";
  }

  const adder = h(
    "form.chip.adder",
    { onsubmit },
    input,
    h("button.icon-button", { "aria-label": "Add" }, icon("plus")),
  );
  const keepFocus = () => adder.lastChild.focus();

  collage.addEventListener("entities", () => {
    rows.clear();
    for (const entity of collage.entities) rows.set(entity, entityRow(collage, entity, keepFocus));
    fill(
      list,
      [...rows.values()].map((row) => row.element),
    );
    adder.hidden = rows.size >= MOST_ENTITIES;
  });
  collage.addEventListener("entity", ({ detail }) => rows.get(detail)?.update());
  return h("div.entities", list, adder);
}
