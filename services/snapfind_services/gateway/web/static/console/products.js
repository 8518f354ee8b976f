// The list of products, and adding one.

import { call, path } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { dialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { picture, productPicture, referencePicture } from "../shared/pictures.js";
import { notice } from "../shared/states.js";
import { listing } from "./listing.js";
import { pageHead } from "./page.js";
import { productForm } from "./product-form.js";

export const productPage = (id) => path`#/products/${id}`;

// Shoppers' pictures are of published products only.
async function draftPicture(id) {
  const page = await call("GET", path`v1/products/${id}/images?page_size=1`);
  if (!page.reference_images.length) throw new Error("The product has no image.");
  return referencePicture(page.reference_images[0]);
}

const item = ({ product_id: id, name, category, published }) =>
  h(
    "a.entry",
    { href: productPage(id) },
    picture(published ? productPicture(id, 160) : () => draftPicture(id)),
    h("div", h("b", name), h("p.muted", [category, id].filter(Boolean).join(" · "))),
    !published && h("span.badge", "Draft"),
  );

function add() {
  async function create(fields) {
    location.hash = productPage((await call("POST", "v1/products", { json: fields })).product_id);
  }
  dialog("New product", productForm(null, create));
}

export function productsView(signal) {
  const empty = () =>
    notice(
      "tag",
      "No products yet",
      "Add one, or import a whole catalog.",
      h("a.button", { href: "#/import" }, "Import a catalog"),
    );
  return [
    pageHead(
      "Products",
      "What shoppers can find by photo.",
      button("Add product", add, ".primary", "plus"),
    ),
    listing("products", item, empty, signal).element,
  ];
}
