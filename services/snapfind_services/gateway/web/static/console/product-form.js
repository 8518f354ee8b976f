// A product's fields.

import { button, field, iconButton, submitting } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { joined, split } from "./lists.js";

const NEW = {
  name: "",
  description: "",
  category: "",
  labels: [],
  link: "",
  published: true,
  variants: [],
};

// Its inputs have no names, so that they stay out of the form's own fields.
function variantRow({ sku = "", name = "", barcode = "" }) {
  const row = h(
    "div.variant",
    field("SKU", null, sku, { required: true }),
    field("Variant", null, name),
    field("Barcode", null, barcode, { inputmode: "numeric" }),
    iconButton("trash", "Remove variant", () => row.remove()),
  );
  return row;
}

function variantOf(row) {
  const [sku, name, barcode] = [...row.querySelectorAll("input")].map((input) =>
    input.value.trim(),
  );
  return { sku, name, barcode };
}

/** `product` is null for a new one. `save` gets the fields as the API takes them. */
export function productForm(product, save) {
  const { name, description, category, labels, link, published, variants } = product ?? NEW;
  const rows = h("div.form", variants.map(variantRow));
  const submit = (fields) =>
    save({
      ...fields,
      labels: split(fields.labels, labels),
      published: "published" in fields,
      variants: [...rows.children].map(variantOf),
    });
  return submitting(
    submit,
    [
      field("Name", "name", name, { required: true }),
      !product && field("Id", "product_id", "", { placeholder: "Random if left empty" }),
      h(
        "div.pair",
        field("Category", "category", category),
        field("Labels, with commas", "labels", joined(labels)),
      ),
      field("Description", "description", description, { lines: 4 }),
      field("Link", "link", link, { type: "url", placeholder: "https://" }),
      rows,
      h(
        "div",
        button("Add variant", () => rows.append(variantRow({})), ".small", "plus"),
      ),
      h(
        "label.check",
        h("input", { type: "checkbox", name: "published", checked: published }),
        "Published: shoppers can find it",
      ),
    ],
    h("button.button.primary", product ? "Save" : "Create product"),
  );
}
