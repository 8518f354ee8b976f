"""What a catalog file says, before any of it is compared with the record."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from snapfind.barcodes.numbers import gtin
from snapfind.catalog.models import Product
from snapfind.importing.prices import Price


@dataclass(frozen=True)
class Failure:
    """One input that was left out."""

    source: str
    cause: str


@dataclass(frozen=True, slots=True)
class ListedImage:
    place: Path | str  # a file, or an address
    name: str  # by which the next import knows it
    polygon: tuple[float, ...] = ()  # x, y, x, y... around the product

    @property
    def is_remote(self) -> bool:
        return isinstance(self.place, str)


@dataclass(frozen=True, slots=True)
class Quote:
    """What is said of one offer. What is empty keeps its stored value."""

    source: str
    offer_id: str
    store_id: str
    sku: str
    price: Price | None
    availability: str


@dataclass(frozen=True, slots=True)
class Statement:
    """What is said of one store or review."""

    source: str
    fields: dict[str, Any]


@dataclass(slots=True)
class Listing:
    """What is said of one product. A field that is not mentioned keeps its stored value."""

    product_id: str
    source: str
    fields: dict[str, Any] = field(default_factory=dict)
    variants: dict[str, dict[str, str]] = field(default_factory=dict)  # by SKU
    pictures: dict[ListedImage, str] = field(default_factory=dict)  # each with where it was listed
    quotes: list[Quote] = field(default_factory=list)
    reviews: dict[str, Statement] = field(default_factory=dict)  # by id
    # The format that describes it. Empty if only its prices or reviews are given: it must exist.
    origin: str = ""
    whole: bool = False  # whether that format lists all its images and variants

    @property
    def images(self) -> list[Path]:
        """Its local image files."""
        return [image.place for image in self.pictures if isinstance(image.place, Path)]

    def adopt_skus(self, stored: Product) -> None:
        """A variant that is given by its barcode alone is the stored one with that barcode."""
        skus = {n: variant.sku for variant in stored.variants for n in gtin(variant.barcode)}
        renamed = {}
        for given, said in list(self.variants.items()):
            numbers = gtin(given) if given == said.get("barcode") else []
            if sku := next((skus[n] for n in numbers if n in skus), None):
                renamed[given] = sku
                del self.variants[given]
                if "name" in said:
                    self.variants.setdefault(sku, {"sku": sku})["name"] = said["name"]
        self.quotes = [replace(q, sku=renamed.get(q.sku, q.sku)) for q in self.quotes]

    def product(self, stored: Product | None) -> Product:
        """The product as it is to be stored."""
        before: dict[str, Any] = stored.model_dump() if stored else {"name": self.product_id}
        variants = {variant["sku"]: variant for variant in before.get("variants", ())}
        for sku, said in self.variants.items():
            if self.origin or len(said) > 1:  # a SKU mistyped in a price list is no new variant
                variants[sku] = {**variants.get(sku, {}), **said}
        return Product.checked(
            {
                **before,
                **self.fields,
                "product_id": self.product_id,
                "variants": list(variants.values()),
            }
        )


@dataclass
class Source:
    listings: dict[str, Listing] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    ignored_columns: set[str] = field(default_factory=set)
    stores: dict[str, Statement] = field(default_factory=dict)
    # Quotes that name no product, each with its barcode. The record knows whose they are.
    unplaced: list[tuple[Quote, str]] = field(default_factory=list)
    flawed: set[str] = field(default_factory=set)  # products with a bad row; "" if it names none

    def listing(self, product_id: str, source: str) -> Listing:
        if product_id not in self.listings:
            self.listings[product_id] = Listing(product_id, source)
        return self.listings[product_id]
