"""What a catalog file or folder lists: products, and the image files of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from snapfind.catalog.models import Product
from snapfind.errors import InvalidInputError
from snapfind.importing.table import Row, beside, items, read_table

TEXT_COLUMNS = ("name", "description", "category", "link")
ALIASES = {
    **{name: name for name in (*TEXT_COLUMNS, "image", "labels", "published", "sku", "barcode")},
    "image_path": "image",
    "image_file": "image",
    "product_name": "name",
}
IMAGE_SUFFIXES = frozenset(
    {
        ".jpg",
        ".jpeg",
        ".jfif",
        ".mpo",
        ".png",
        ".webp",
        ".avif",
        ".heic",
        ".heif",
        ".gif",
        ".bmp",
        ".tif",
        ".tiff",
    }
)


@dataclass(frozen=True)
class Failure:
    """One input that was left out."""

    source: str
    cause: str


@dataclass
class Listing:
    """What is said of one product. A field that is not mentioned keeps its stored value."""

    product_id: str
    source: str
    fields: dict[str, Any] = field(default_factory=dict)
    variants: dict[str, dict[str, str]] = field(default_factory=dict)  # by SKU
    images: dict[Path, str] = field(default_factory=dict)  # each with where it was listed

    def product(self, stored: Product | None) -> Product:
        """The product as it is to be stored."""
        before: dict[str, Any] = stored.model_dump() if stored else {"name": self.product_id}
        variants = {variant["sku"]: variant for variant in before.get("variants", ())}
        for sku, said in self.variants.items():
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

    def listing(self, product_id: str, source: str) -> Listing:
        return self.listings.setdefault(product_id, Listing(product_id, source))


def read_source(path: Path) -> Source:
    """Read a CSV file, or a folder of products."""
    source = _read_folder(path) if path.is_dir() else _read_csv(path)
    if not source.listings and not source.failures:
        raise InvalidInputError(f"{path}: no products found")
    return source


def _read_csv(path: Path) -> Source:
    source = Source()
    for row in read_table(path, ["product_id"], ALIASES):
        where = f"{path}, line {row.line}"
        source.ignored_columns |= row.cells.keys() - {"product_id", "", *ALIASES}
        try:
            _add_row(source, row, path, where)
        except InvalidInputError as error:
            source.failures.append(Failure(where, str(error)))
    return source


def _add_row(source: Source, row: Row, path: Path, where: str) -> None:
    cells = row.cells
    if "product_id" not in cells:
        raise InvalidInputError(row.error or "the product_id is empty")
    said = Listing(cells["product_id"], where)
    said.fields = {name: cells[name] for name in (*TEXT_COLUMNS, "published") if name in cells}
    if sku := cells.get("sku", cells.get("barcode")):
        said.variants[sku] = {"sku": sku} | {n: cells[n] for n in ("barcode",) if n in cells}
    labels = items(cells.get("labels", ""))
    product = Product.checked({**dict(said.product(None)), "labels": labels})

    listing = source.listing(product.product_id, where)
    for name in said.fields:
        value = getattr(product, name)
        if (first := listing.fields.get(name, value)) != value:
            raise InvalidInputError(
                f"the {name} of {product.product_id!r} is {value!r} here but {first!r} further up; "
                "rows with one id are one product"
            )
    listing.fields |= {name: getattr(product, name) for name in said.fields}
    if labels:
        listing.fields["labels"] = list(dict.fromkeys([*listing.fields.get("labels", ()), *labels]))
    for sku, variant in said.variants.items():
        listing.variants.setdefault(sku, {}).update(variant)
    if image := cells.get("image"):
        if re.match(r"https?://", image, re.IGNORECASE):
            raise InvalidInputError(f"{image}: an image must be a local file, not an address")
        listing.images.setdefault(beside(path, image), f"{where}: {image}")


def _read_folder(folder: Path) -> Source:
    """A subfolder is a product with every image below it; a loose image is a product by itself."""
    for path in folder.iterdir():
        if path.name.lower() == "catalog.csv":
            return _read_csv(path)  # its subfolders are not products, then
    source = Source()
    for path in image_files(folder):
        parts = path.relative_to(folder).parts
        product_id = parts[0] if len(parts) > 1 else path.stem
        source.listing(product_id.strip(), str(folder / parts[0])).images[path] = str(path)
    return source


def is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX"))


def image_files(folder: Path) -> Iterator[Path]:
    """Every image below a folder that is not hidden, in order."""
    for path in sorted(folder.rglob("*")):
        hidden = any(map(is_hidden, path.relative_to(folder).parts))
        if not hidden and path.suffix.lower() in IMAGE_SUFFIXES and not path.is_dir():
            yield path
