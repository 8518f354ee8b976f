"""Rows in Snapfind's own columns, gathered into products, stores and reviews."""

import hashlib
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from snapfind import limits
from snapfind.catalog.models import Position, Product, Review, Store
from snapfind.errors import InvalidInputError
from snapfind.importing.files.cells import Several, bare, items, whole
from snapfind.importing.formats.format import Cells, Format, first
from snapfind.importing.listings import Failure, Listing, Source, Statement
from snapfind.importing.locating import Locator, image_cells
from snapfind.importing.polygons import read_polygon
from snapfind.importing.quoting import moment, read_quote

_FIELDS = ("name", "description", "category", "link", "published")
_DESCRIBING = frozenset({*_FIELDS, "labels", "image", "images"})
_AS_TYPED = str.maketrans(",\u2212", ".-")
_KEYS = ("product_id", "sku", "barcode", "store_id", "offer_id", "review_id")


def position_of(cells: Cells) -> dict[str, Position]:
    """The field that a row's latitude and longitude give, if it has either."""
    given = {k: cells[k].translate(_AS_TYPED) for k in ("latitude", "longitude") if k in cells}
    return {"position": Position.checked(given)} if given else {}


@dataclass
class Gathering:
    """Each method takes one row, or raises the error that leaves it out."""

    source: Source
    locator: Locator
    currency: str
    decimal: str
    _unnamed_reviews: Counter[str] = field(default_factory=Counter)

    def product(self, cells: Cells, where: str, kind: Format, *, quoting: bool) -> None:
        """In a `quoting` table, only a row that describes a product can create it."""
        cells = _with_keys(cells)
        if "product_id" not in cells:
            self._unplaced(cells, where)
            return
        said = Listing(cells["product_id"], where, origin=kind.name)
        said.fields = {name: cells[name] for name in _FIELDS if name in cells}
        if sku := first(cells, "sku", "barcode"):
            named = {"sku": sku, "name": first(cells, "variant_name")}
            variant = named | {"barcode": first(cells, "barcode")}
            said.variants[sku] = {name: str(cell) for name, cell in variant.items() if cell}
        labels = items(first(cells, "labels"))
        product = Product.checked({**dict(said.product(None)), "labels": labels})
        polygon = read_polygon(first(cells, "bounding_poly"))

        listing = self.source.listing(product.product_id, where)
        fields = {name: getattr(product, name) for name in said.fields}
        if labels:
            fields["labels"] = list(dict.fromkeys([*listing.fields.get("labels", ()), *labels]))
            Product.checked({**dict(product), "labels": fields["labels"][: limits.LABELS + 1]})
        if kind.first_wins:
            fields |= {name: listing.fields[name] for name in _FIELDS if name in listing.fields}
        _agree(listing.fields, fields, _FIELDS, product.product_id, "product")
        for sku, variant in said.variants.items():
            _agree(listing.variants.get(sku, {}), variant, ("name", "barcode"), sku, "variant")
            listing.variants.setdefault(sku, {}).update(variant)
        listing.fields |= fields
        if not quoting or not _DESCRIBING.isdisjoint(cells):
            listing.origin = listing.origin or kind.name
            listing.whole |= kind.whole and "name" in cells
        self._images(listing, cells, where, polygon)
        if quote := read_quote(cells | {"sku": sku}, where, self.currency, self.decimal):
            listing.quotes.append(quote)

    def store(self, cells: Cells, where: str) -> None:
        cells = _with_keys(cells, "store_id")
        fields: dict[str, Any] = position_of(cells)
        fields |= {n: str(cells[n]) for n in ("store_id", "name", "address", "link") if n in cells}
        store = Store.checked({"name": cells["store_id"], **fields})
        kept = self.source.stores.setdefault(store.store_id, Statement(where, fields))
        _agree(kept.fields, fields, tuple(fields), store.store_id, "store")
        kept.fields.update(fields)

    def review(self, cells: Cells, where: str) -> None:
        cells = _with_keys(cells, "product_id")
        names = ("product_id", "review_id", "title", "text", "author")
        fields: dict[str, Any] = {name: str(cells[name]) for name in names if name in cells}
        fields["rating"] = first(cells, "rating").replace(",", ".")
        fields["rating"] = Review.checked({"review_id": "-", **fields}).rating
        if "review_id" not in fields:  # the same in the next import, and two alike stay two
            said = unicodedata.normalize("NFKC", "\0".join(map(str, fields.values())))
            digest = hashlib.sha256(said.encode()).hexdigest()[:16]
            self._unnamed_reviews[digest] += 1
            fields["review_id"] = f"{digest}-{self._unnamed_reviews[digest]}"
        if "create_time" in cells:
            fields["create_time"] = moment(cells["create_time"], "the create_time")
        reviews = self.source.listing(fields["product_id"], where).reviews
        kept = reviews.setdefault(fields["review_id"], Statement(where, fields))
        _agree(kept.fields, fields, tuple(fields), fields["review_id"], "review")

    def _unplaced(self, cells: Cells, where: str) -> None:
        named = "sku" in cells or "barcode" in cells
        if not named or not _DESCRIBING.isdisjoint(cells):
            raise InvalidInputError("the product_id is empty")
        if quote := read_quote(cells, where, self.currency, self.decimal):
            self.source.unplaced.append((quote, first(cells, "barcode")))

    def _images(
        self, listing: Listing, cells: Cells, where: str, polygon: tuple[float, ...]
    ) -> None:
        main = first(cells, "image")
        names = main.values if isinstance(main, Several) else [main]
        for name in filter(None, [*names, *image_cells(first(cells, "images"))]):
            told = f"{where}: {name[: limits.LINE_LENGTH]}"
            try:
                listing.pictures.setdefault(self.locator.image(name, polygon), told)
            except InvalidInputError as error:
                self.source.failures.append(Failure(told, str(error)))
                self.source.flawed.add(listing.product_id)


def _with_keys(cells: Cells, *required: str) -> Cells:
    """Ids as they were before a spreadsheet saw them, where that can be told."""
    for name in required:
        if name not in cells:
            raise InvalidInputError(f"the {name} is empty")
    keys = {name: str(cells[name]) for name in _KEYS if name in cells}
    keys |= {name: whole(cells[name]) for name in ("barcode", "published") if name in cells}
    for name, key in keys.items():
        if re.fullmatch(r"[0-9]([.,][0-9]+)?[Ee]\+[0-9]+", key):
            raise InvalidInputError(
                f"the {name} {key!r} was rounded by a spreadsheet; format its column as text"
            )
        if name in ("sku", "barcode"):
            keys[name] = bare(key)
    return cells | keys


def _agree(
    kept: dict[str, Any], said: dict[str, Any], names: tuple[str, ...], key: str, noun: str
) -> None:
    for name in names:
        if name in said and kept.get(name, said[name]) != said[name]:
            raise InvalidInputError(
                f"the {name} of {key!r} is {said[name]!r:.80} here but {kept[name]!r:.80} "
                f"further up; rows with one id are one {noun}"
            )
