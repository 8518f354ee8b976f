// Dragging, pinching and stretching pieces with fingers, a pen or a mouse.

import { stretched, transformed } from "./boxes.js";

const WHEEL = 0.01; // growth for each pixel of a trackpad's pinch, which arrives as Ctrl + wheel

function centreAndSpread(points) {
  const [a, b = a] = points;
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) };
}

/** `entityAt` gives the entity of an element on the canvas. A second finger may land anywhere. */
export function followGestures(canvas, collage, entityAt) {
  const pointers = new Map();
  let held = null;

  // Whenever a finger comes or goes, the gesture starts anew from where things are.
  function regrip() {
    if (!pointers.size) held = null;
    if (held)
      Object.assign(held, { box: held.entity.box, from: centreAndSpread(pointers.values()) });
  }

  canvas.addEventListener("pointerdown", (event) => {
    const entity = entityAt(event.target);
    if (event.button !== 0 || !collage.entities.length) return;
    if (entity) held ??= { entity, corner: event.target.matches(".handle") };
    event.target.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    regrip();
  });

  canvas.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    if (!held) return;
    const { entity, corner, box, from } = held;
    const to = centreAndSpread(pointers.values());
    const [dx, dy] = [(to.x - from.x) / canvas.clientWidth, (to.y - from.y) / canvas.clientHeight];
    const scale = from.spread ? to.spread / from.spread : 1;
    collage.place(
      entity,
      corner && pointers.size === 1 ? stretched(box, dx, dy) : transformed(box, dx, dy, scale),
    );
  });

  // On the window, since a piece may be removed while it is held.
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, (event) => pointers.delete(event.pointerId) && regrip());
  }

  function onwheel(event) {
    const entity = entityAt(event.target);
    if (!entity || !event.ctrlKey) return;
    event.preventDefault();
    const pixels = Math.max(-20, Math.min(20, event.deltaY)); // a mouse's notch is about 100
    collage.place(entity, transformed(entity.box, 0, 0, Math.exp(-WHEEL * pixels)));
  }
  canvas.addEventListener("wheel", onwheel, { passive: false });
}
