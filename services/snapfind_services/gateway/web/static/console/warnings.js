// Why a reference image may not serve well.

import { call, path } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { sentence, words } from "../shared/format.js";
import { productPage } from "./products.js";

export const referenceAddress = (image) =>
  path`v1/products/${image.product_id}/images/${image.reference_image_id}`;

/** Against the catalog as it is now; none for an image that has just been deleted. */
export async function warningsOf(image, signal) {
  const checked = await call("GET", `${referenceAddress(image)}/check`, { signal, allow: [404] });
  return checked.warnings ?? [];
}

export const warningLine = ({ kind, message, product_id: other }) =>
  h(
    "p.warning",
    h("span.badge.warn", words(kind)),
    ` ${sentence(message)} `,
    other && h("a", { href: productPage(other) }, "Open the other"),
  );
