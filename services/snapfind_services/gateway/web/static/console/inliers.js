// A photo beside its best reference, with a line for each spot that they share.

import { call } from "../shared/api.js";
import { h, svg } from "../shared/dom.js";
import { corners } from "../shared/outlines.js";
import { decoded, referencePicture } from "../shared/pictures.js";

const HEIGHT = 480; // of the figure, in its own units
const GAP = 24;
const MOST_LINES = 60; // more would hide both pictures

export async function inlierFigure(file, answer, signal) {
  const [best] = answer.candidates;
  const reference = await decoded(
    await call("GET", referencePicture(best), { signal }),
    `Reference image of ${best.name}`,
  );
  const photo = await decoded(file, "The photo").catch(() =>
    h("p.muted", "This browser cannot show the photo."),
  );
  const scale = HEIGHT / answer.height;
  const [left, right] = [
    answer.width * scale,
    (reference.naturalWidth * HEIGHT) / reference.naturalHeight,
  ];
  const inPhoto = ({ x, y }) => ({ x: x * scale, y: y * scale });
  const inReference = ({ x, y }) => ({ x: left + GAP + x * right, y: y * HEIGHT });
  const pairs = answer.explanation.inliers.map((one) => [
    inPhoto(one.photo),
    inReference(one.reference),
  ]);
  const every = Math.ceil(pairs.length / MOST_LINES);

  const columns = {
    "grid-template-columns": `${left}fr ${GAP}fr ${right}fr`,
    "--shape": (left + GAP + right) / HEIGHT,
  };
  const drawing = svg(
    "svg.outlines",
    { viewBox: `0 0 ${left + GAP + right} ${HEIGHT}`, "aria-hidden": "true" },
    svg("g.outline.chosen", svg("polygon", { points: corners(best.outline.map(inPhoto)) })),
    pairs
      .filter((_, index) => index % every === 0)
      .map((pair) => svg("polyline.link", { points: corners(pair) })),
    pairs.flat().map(({ x, y }) => svg("circle.inlier", { cx: x, cy: y, r: 2.5 })),
  );
  const caption = pairs.length
    ? `${pairs.length} inliers: spots that the photo shares with “${best.name}”, in the same arrangement.`
    : `No inliers: “${best.name}” comes first by ${best.barcode ? "its barcode" : "its overall look"}.`;
  return h(
    "figure",
    h("div.pairing", { style: columns }, photo, h("span"), reference, drawing),
    h("figcaption.muted", caption),
  );
}
