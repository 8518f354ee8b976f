// The canvas, with a piece for each entity.

import { fill, h, placed, restyle } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { picture } from "../shared/pictures.js";
import { notice } from "../shared/states.js";
import { measured, stretched, transformed } from "./boxes.js";
import { exemplarPicture } from "./collage.js";
import { followGestures } from "./gestures.js";

const STEP = 0.04; // of the canvas, for each press of an arrow key
const ARROWS = {
  ArrowLeft: [-STEP, 0],
  ArrowRight: [STEP, 0],
  ArrowUp: [0, -STEP],
  ArrowDown: [0, STEP],
};
const SCALES = { "+": 1.1, "=": 1.1, "-": 1 / 1.1 };

function described({ keyword, box }) {
  const { x, y, width, height } = measured(box);
  return `${keyword}: ${percent(x)} across, ${percent(y)} down, ${percent(width)} wide, ${percent(height)} high`;
}

/** `example` is offered while the canvas is empty. */
export function collageCanvas(collage, example) {
  const pieces = new Map();
  const canvas = h("div.canvas", { "aria-label": "Canvas" });
  const announced = h("p.unseen", { role: "status" });
  const help = h(
    "p.help",
    { id: "canvas-help" },
    h("span.for-touch", "Drag to move. Pinch, or pull a corner, to resize."),
    h(
      "span.for-keys",
      "Drag or use the arrow keys to move. Pull a corner, or add Shift, to resize.",
    ),
  );

  function onkey(entity, event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [arrow, scale] = [ARROWS[event.key], SCALES[event.key]];
    if (arrow)
      collage.place(entity, (event.shiftKey ? stretched : transformed)(entity.box, ...arrow));
    else if (scale) collage.place(entity, transformed(entity.box, 0, 0, scale));
    else if (["Delete", "Backspace"].includes(event.key)) {
      collage.remove(entity);
      canvas.querySelector("button").focus();
    } else return;
    event.preventDefault();
    announced.textContent = arrow || scale ? described(entity) : `${entity.keyword} removed`;
  }

  function move(entity) {
    const [piece, { width, height }] = [pieces.get(entity), measured(entity.box)];
    // A small piece lies above a large one, so that every piece can be reached.
    restyle(piece, { ...placed(entity.box), "z-index": Math.round(100 * (1 - width * height)) });
    piece.ariaLabel = described(entity);
  }

  function dress(entity) {
    fill(
      pieces.get(entity),
      h(
        "span.stack",
        entity.chosen.map((exemplar) => picture(exemplarPicture(exemplar))),
      ),
      h("span.label", entity.keyword),
      h("span.handle"),
    );
    move(entity);
  }

  function rebuild() {
    const some = collage.entities.length > 0;
    pieces.clear();
    for (const entity of collage.entities) {
      const onkeydown = (event) => onkey(entity, event);
      const style = { "--entity": entity.colour };
      pieces.set(
        entity,
        h("button.piece", { type: "button", "aria-describedby": help.id, onkeydown, style }),
      );
      dress(entity);
    }
    // In an application, a screen reader passes the arrow keys on.
    canvas.role = some ? "application" : "group";
    help.hidden = !some;
    const invitation =
      "Hold the microphone and say what it shows, or type it. Then arrange the things here.";
    fill(
      canvas,
      some
        ? [...pieces.values()]
        : notice("layout", "Find a photo from memory", invitation, example),
    );
  }

  collage.addEventListener("entities", rebuild);
  collage.addEventListener("entity", ({ detail }) => pieces.has(detail) && dress(detail));
  collage.addEventListener("box", ({ detail }) => pieces.has(detail) && move(detail));
  followGestures(canvas, collage, (target) =>
    collage.entities.find((one) => pieces.get(one).contains(target)),
  );
  rebuild();
  return h("div", canvas, help, announced);
}
