// A product's prices.

import { all, call, path } from "../shared/api.js";
import { button, choice, field, iconButton, submitting } from "../shared/controls.js";
import { dialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { availability, money, words } from "../shared/format.js";
import { load } from "../shared/states.js";
import { confirmDeletion } from "./deletion.js";

const STOCK = ["IN_STOCK", "OUT_OF_STOCK", "PREORDER", "BACKORDER"].map((name) => [
  `AVAILABILITY_${name}`,
  words(name),
]);

export function offerPanel(productId, signal) {
  const [address, body] = [path`v1/products/${productId}/offers`, h("div")];
  const own = (offer) => address + path`/${offer.offer_id}`;
  const stores = new Map([["", "Any store"]]);

  function edit(offer) {
    async function save(fields) {
      const json = { ...fields, currency: fields.currency.toUpperCase() };
      await (offer ? call("PATCH", own(offer), { json }) : call("POST", address, { json }));
      box.close();
      refresh();
    }
    const fields = [
      h(
        "div.pair",
        field("Price", "price", offer?.price, {
          required: true,
          inputmode: "decimal",
          placeholder: "12.90",
        }),
        field("Currency", "currency", offer?.currency, {
          required: true,
          maxlength: 3,
          placeholder: "EUR",
        }),
      ),
      h(
        "div.pair",
        choice("Store", "store_id", [...stores]),
        choice("Availability", "availability", STOCK),
      ),
    ];
    const element = submitting(save, fields, h("button.button.primary", "Save price"));
    if (offer)
      for (const name of ["store_id", "availability"]) element.elements[name].value = offer[name];
    const box = dialog(offer ? "Edit price" : "New price", element);
  }

  function row(offer) {
    const store = stores.get(offer.store_id) ?? offer.store_id;
    const remove = () =>
      confirmDeletion("price", "Shoppers will no longer see it.", own(offer), refresh);
    return h(
      "li.entry",
      h(
        "div",
        h("b", money(offer)),
        h("p.muted", [store, offer.sku, availability(offer)].filter(Boolean).join(" · ")),
      ),
      button("Edit", () => edit(offer), ".quiet.small"),
      iconButton("trash", `Delete price at ${store}`, remove),
    );
  }

  async function list() {
    const [offers, shops] = await Promise.all([
      all(address, "offers", signal),
      all("v1/stores", "stores", signal),
    ]);
    for (const shop of shops) stores.set(shop.store_id, shop.name);
    add.disabled = false;
    return offers.length
      ? h("ul.rows", offers.map(row))
      : h("p.muted", "Shoppers see no price yet.");
  }

  const refresh = () => load(body, "Loading the prices", list, signal);
  const add = Object.assign(
    button("Add price", () => edit(null), ".small", "plus"),
    { disabled: true },
  );
  refresh();
  return h("section.panel", h("div.heading", h("h2", "Prices"), add), body);
}
