// Going through the whole catalog for poor, duplicate and missing reference images.

import { all, listed, path } from "../shared/api.js";
import { button, iconButton } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { picture, referencePicture } from "../shared/pictures.js";
import { failure, notice } from "../shared/states.js";
import { turns } from "../shared/timing.js";
import { confirmDeletion } from "./deletion.js";
import { pageHead } from "./page.js";
import { productPage } from "./products.js";
import { referenceAddress, warningLine, warningsOf } from "./warnings.js";

const MISSING = {
  kind: "no_image",
  message: "the product has no image, so only a barcode can find it",
};

function finding(product, image, warnings) {
  const remove = () =>
    confirmDeletion(
      "image",
      "Photos will no longer be compared with it.",
      referenceAddress(image),
      () => row.remove(),
    );
  const row = h(
    "li.entry",
    image ? picture(referencePicture(image)) : h("span.picture", icon("image")),
    h(
      "div",
      h("a", { href: productPage(product.product_id) }, h("b", product.name)),
      warnings.map(warningLine),
    ),
    image && iconButton("trash", `Delete this image of ${product.name}`, remove),
  );
  return row;
}

export function qualityView(signal) {
  const [body, next] = [h("section.panel"), turns(signal)];

  async function check() {
    const [turn, rows, tally, state] = [
      next(),
      h("ul.rows"),
      h("p.muted"),
      h("h2", { "aria-live": "polite" }, "Checking"),
    ];
    const [control, bar] = [
      h("div", button("Stop", next, ".small")),
      h("progress", { "aria-label": "Progress" }),
    ];
    fill(body, h("div.heading", h("div", state, tally), control), bar, rows);
    let [products, images, outcome] = [0, 0, "Checked"];
    try {
      // One call at a time, so that shoppers' queries keep the server.
      for await (const product of listed("v1/products", "products", turn)) {
        const own = await all(
          path`v1/products/${product.product_id}/images`,
          "reference_images",
          turn,
        ).catch((error) => {
          if (error.status !== 404) throw error; // or else it was deleted meanwhile
        });
        if (own?.length === 0) rows.append(finding(product, null, [MISSING]));
        for (const image of own ?? []) {
          const warnings = await warningsOf(image, turn);
          if (warnings.length) rows.append(finding(product, image, warnings));
          images++;
        }
        tally.textContent = `${counted(images, "image")} of ${counted(++products, "product")}`;
      }
      if (!rows.children.length)
        body.append(
          notice("check", "Nothing to fix", "No image is poor, missing or another product's."),
        );
    } catch (error) {
      outcome = "Stopped";
      if (!turn.aborted) rows.before(failure(error));
    }
    state.textContent = `${outcome}: ${counted(rows.children.length, "finding")}`;
    bar.remove();
    fill(control, button("Check again", check, ".small"));
  }

  check();
  return [
    pageHead("Quality", "Reference images that are too poor to match, or that two products share."),
    body,
  ];
}
