"""Matching quotes with the offers that they change."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

import sqlalchemy as sa

from snapfind import limits
from snapfind.barcodes.numbers import gtin
from snapfind.catalog.models import Offer
from snapfind.errors import InvalidInputError
from snapfind.importing.listings import Failure, Quote
from snapfind.storage import schema

_OF_PRODUCT = sa.select(schema.offers).where(schema.offers.c.product_id == sa.bindparam("id"))


class NoCurrencyError(InvalidInputError):
    """Neither the file, an option nor the stored offer tells a price's currency."""


def offer_id_of(sku: str, store_id: str) -> str:
    """The id of an imported offer that has none of its own."""
    name = "@".join(filter(None, [sku or "default", store_id]))
    return (
        name
        if len(name) <= limits.ID_LENGTH
        else hashlib.sha256(name.encode(errors="replace")).hexdigest()
    )


class ProductOffers:
    """A product's offers as they were stored, and as its quotes have them."""

    def __init__(self, connection: sa.Connection, product_id: str) -> None:
        rows = connection.execute(_OF_PRODUCT, {"id": product_id}).mappings()
        self.stored = {row["offer_id"]: Offer.model_validate(row) for row in rows}
        self._product_id = product_id
        self._quoted: dict[str, Offer] = {}
        self._at = defaultdict[str, list[Offer]](list)
        self._of = defaultdict[tuple[str, str], list[Offer]](list)
        for offer in self.stored.values():
            self._at[offer.store_id or ""].append(offer)
            self._of[offer.store_id or "", offer.sku].append(offer)

    def quoted(self, quote: Quote) -> Offer:
        """The offer as it is to be stored."""
        stored = self._meant(quote)
        name = stored.offer_id if stored else quote.offer_id
        name = name or offer_id_of(quote.sku, quote.store_id)
        if not stored and name in self.stored:
            raise InvalidInputError(f"the offer {name!r} is another one; give this an offer_id")
        earlier = self._quoted.get(name)
        fields = dict(earlier or stored or {"product_id": self._product_id, "offer_id": name})
        said = {"store_id": quote.store_id, "sku": quote.sku, "availability": quote.availability}
        if quote.price:
            said["currency"] = quote.price.currency_or(fields.get("currency", ""))
            if not said["currency"]:
                raise NoCurrencyError
            if "price" not in fields or Decimal(fields["price"]) != Decimal(quote.price.amount):
                said["price"] = quote.price.amount
        elif not fields.get("price"):
            raise InvalidInputError("stock belongs to an offer, and a new offer needs a price")
        offer = Offer.checked(fields | {key: value for key, value in said.items() if value})
        if earlier and offer != earlier:
            raise InvalidInputError(
                "a row further up gives this offer another price or stock; "
                "tell them apart by sku, store_id or offer_id"
            )
        self._quoted[name] = offer
        return offer

    def withdrawn(self) -> list[Offer]:
        """The offers of earlier imports, at no store, that no quote was for, as out of stock."""
        return [
            offer.model_copy(update={"availability": "out_of_stock"})
            for offer in self._at[""]
            if offer.offer_id not in self._quoted
            and offer.offer_id == offer_id_of(offer.sku, "")
            and offer.availability != "out_of_stock"
        ]

    def _meant(self, quote: Quote) -> Offer | None:
        if quote.offer_id:
            return self.stored.get(quote.offer_id)
        found = self._of[quote.store_id, quote.sku] or (
            [] if quote.sku else self._at[quote.store_id]
        )
        if quote.price and len(found) > 1:
            found = [offer for offer in found if offer.currency == quote.price.currency] or found
        if len(found) > 1:
            raise InvalidInputError(
                f"the product has {len(found)} such offers; say which with a sku or an offer_id"
            )
        return found[0] if found else None


def place_quotes(
    connection: sa.Connection, unplaced: Sequence[tuple[Quote, str]]
) -> tuple[list[tuple[str, str, Quote]], list[Failure]]:
    """The product and SKU of each quote that has only a SKU or a barcode. One pass finds all."""
    keys = [
        [("sku", q.sku)] if q.sku else [("gtin", n) for n in gtin(code)] for q, code in unplaced
    ]
    owners = {key: set[tuple[str, str]]() for several in keys for key in several}
    whole_products = set()
    products = schema.products.c
    for name, variants in connection.execute(sa.select(products.product_id, products.variants)):
        if ("sku", name) in owners:
            whole_products.add(name)
        for variant in variants:
            for key in [("sku", variant["sku"]), *(("gtin", n) for n in gtin(variant["barcode"]))]:
                if key in owners:
                    owners[key].add((name, variant["sku"]))
    placed, failures = [], []
    for (quote, barcode), several in zip(unplaced, keys, strict=True):
        found = sorted({owner for key in several for owner in owners[key]})
        found = found or ([(quote.sku, "")] if quote.sku in whole_products else [])
        what = f"the SKU {quote.sku!r:.80}" if quote.sku else f"the barcode {barcode!r:.80}"
        if len(found) == 1:
            placed.append((*found[0], quote))
        elif found:
            cause = f"{len(found)} variants have {what}; say which with a product_id and a sku"
            failures.append(Failure(quote.source, cause))
        else:
            failures.append(Failure(quote.source, f"no product has {what}"))
    return placed, failures
