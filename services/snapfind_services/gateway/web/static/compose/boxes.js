// Boxes on the canvas, in fractions of its width and height.

const SMALLEST = 0.12; // a side that a finger can still take hold of
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export const around = (x, y, width, height) => ({
  left: x - width / 2,
  top: y - height / 2,
  right: x + width / 2,
  bottom: y + height / 2,
});

export const measured = ({ left, top, right, bottom }) => ({
  x: (left + right) / 2,
  y: (top + bottom) / 2,
  width: right - left,
  height: bottom - top,
});

/** Pushed back on to the canvas, at its size if that is allowed. */
export function fitted(box) {
  function span(start, end) {
    const size = clamp(end - start, SMALLEST, 1);
    const from = clamp((start + end - size) / 2, 0, 1 - size);
    return [from, from + size].map((edge) => Number(edge.toFixed(4)));
  }
  const [[left, right], [top, bottom]] = [span(box.left, box.right), span(box.top, box.bottom)];
  return { left, top, right, bottom };
}

/** Moved, and scaled about its centre. */
export function transformed(box, dx, dy, scale = 1) {
  const { x, y, width, height } = measured(box);
  return around(x + dx, y + dy, width * scale, height * scale);
}

/** With its bottom right corner moved. */
export const stretched = (box, dx, dy) => ({
  ...box,
  right: clamp(box.right + dx, box.left + SMALLEST, 1),
  bottom: clamp(box.bottom + dy, box.top + SMALLEST, 1),
});
