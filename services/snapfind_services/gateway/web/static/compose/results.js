// The photos that fit the collage, with where each thing was found.

import { call } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { dialog } from "../shared/dialog.js";
import { fill, h, placed } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { photoPicture, picture } from "../shared/pictures.js";
import { failure, loading, notice } from "../shared/states.js";
import { pause, turns } from "../shared/timing.js";

const SETTLE = 150; // milliseconds without a change before a search; also within a drag
const PAGE = 18; // fills rows of two and of three

const caption = ({ photo }) => photo.title || photo.description || photo.photo_id;

function marked(found, colours, side) {
  const { photo, sightings } = found;
  const mark = ({ keyword, box }, index) =>
    box &&
    h(
      "span.sighting",
      { style: { ...placed(box), "--entity": colours[index] } },
      h("span.label", keyword),
    );
  return h(
    "span.marked",
    { style: { "--shape": photo.width / photo.height } },
    picture(photoPicture(photo.photo_id, side), caption(found)),
    sightings.map(mark),
  );
}

function tile(found, colours) {
  const { title, description, place } = found.photo;
  const enlarge = () =>
    dialog(
      title || "Photo",
      marked(found, colours, 1280),
      description && h("p", description),
      place && h("p.muted", place),
    );
  const opener = h(
    "button",
    { type: "button", "aria-label": caption(found), onclick: enlarge },
    marked(found, colours, 400),
  );
  return h("li", { "data-photo": found.photo_id }, opener);
}

export function resultGrid(collage) {
  const [count, body] = [h("p.muted", { role: "status" }), h("div")];
  const element = h("section.found", h("div.heading", h("h2", "Photos"), count), body);
  const next = turns();
  let asked = null;

  async function search(elements, earlier = [], token = "") {
    const [signal, colours] = [next(), collage.entities.map((entity) => entity.colour)];
    element.ariaBusy = "true";
    // The last results stay until the new ones are here, so that the page does not jump.
    if (!body.querySelector("ul")) fill(body, loading("Searching"));
    try {
      await pause(token ? 0 : SETTLE, signal);
      const page = await call("POST", "v1/collage", {
        json: { elements, page_size: PAGE, page_token: token },
        signal,
      });
      const tiles = [...earlier, ...page.photos.map((found) => tile(found, colours))];
      count.textContent = tiles.length ? `${counted(tiles.length, "photo")}, best first` : "";
      fill(
        body,
        page.degraded && h("p.note", "The newest photos may not be searchable yet."),
        tiles.length
          ? h("ul", tiles)
          : notice("search", "No photo fits", "Try other words, or fewer things."),
        page.next_page_token &&
          button("More photos", () => search(elements, tiles, page.next_page_token)),
      );
    } catch (error) {
      if (signal.aborted) return;
      count.textContent = "";
      fill(
        body,
        failure(error, () => search(elements, earlier, token)),
      );
    }
    element.ariaBusy = null;
  }

  function refresh() {
    const { elements } = collage;
    if (asked === (asked = JSON.stringify(elements))) return;
    element.classList.toggle("idle", !elements.length);
    if (elements.length) return void search(elements);
    next();
    element.ariaBusy = null;
    count.textContent = "";
    fill(
      body,
      notice("image", "Photos will appear here", "They follow the canvas as you move things."),
    );
  }

  collage.addEventListener("change", refresh);
  refresh();
  return element;
}
