// Products' outlines, drawn over their photo.

import { svg } from "./dom.js";

export const corners = (points) => points.map(({ x, y }) => `${x},${y}`).join(" ");

/** To lie on the photo of `answer`. Several products are numbered, and a tap calls `choose`. */
export function outlines(answer, found, chosen, choose) {
  const { width, height } = answer;
  const radius = Math.max(width, height) / 28;

  function drawn(candidate, index) {
    if (!candidate.outline.length) return null;
    const middle = (axis, most) =>
      Math.min(
        most - radius,
        Math.max(radius, candidate.outline.reduce((sum, at) => sum + at[axis], 0) / 4),
      );
    const [x, y] = [middle("x", width), middle("y", height)];
    return svg(
      candidate === chosen ? "g.outline.chosen" : "g.outline",
      { onclick: () => choose(candidate) },
      svg("polygon", { points: corners(candidate.outline) }),
      found.length > 1 && [
        svg("circle", { cx: x, cy: y, r: radius }),
        svg("text", { x, y, "font-size": 1.2 * radius }, String(index + 1)),
      ],
    );
  }
  return svg(
    "svg.outlines",
    { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" },
    found.map(drawn),
  );
}
