"""The catalog and the library as tables and image files, which an import reads back."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from PIL import Image

from snapfind.catalog.pictured import Pictured
from snapfind.catalog.storefront import CONFIRMED
from snapfind.errors import NotFoundError
from snapfind.holdings import Holdings
from snapfind.imaging.decoding import FORMATS
from snapfind.jobs.progress import Progress
from snapfind.storage import schema

Row = Mapping[Any, Any]
COLUMNS = {
    "products": "product_id name description category link labels published "
    "sku variant_name barcode image",
    "stores": "store_id name address link latitude longitude",
    "offers": "product_id offer_id store_id sku price currency availability",
    "reviews": "product_id review_id rating title text author create_time",
    "photos": "photo_id image title description place tags latitude longitude",
}


def export(data: Holdings, folder: Path, progress: Progress) -> dict[str, int]:
    """Write one moment of the record into an empty `folder`; gives the rows of each table.

    An image that is deleted before its file has been copied is left out.
    """
    total = data.images.count() + data.library.photos.count()
    with data.record.reading() as connection, progress("Exporting", total) as advance:

        def rows(table: sa.Table) -> Iterable[Row]:
            # Images in the order of their arrival, since a product's first is its picture.
            order = [table.c.change] if "change" in table.c else table.primary_key
            ordered = sa.select(table).order_by(*order)
            return connection.execute(ordered, execution_options={"yield_per": 1_000}).mappings()

        def with_files(kind: Pictured[Any]) -> Iterator[Row]:
            for row in rows(kind.table):
                if name := _save_image(kind, row, folder):
                    yield {**row, "image": name}
                advance()

        images = (
            {name: row[name] for name in ("product_id", "image")} for row in with_files(data.images)
        )
        tables: dict[str, Iterable[Row]] = {
            "products": itertools.chain(_with_variants(rows(schema.products)), images),
            "stores": rows(schema.stores),
            "offers": rows(schema.offers),
            "reviews": rows(schema.reviews),
            "photos": with_files(data.library.photos),
        }
        return {name: _write(folder / f"{name}.csv", found) for name, found in tables.items()}


def inert(text: str) -> str:
    """With an apostrophe before what a spreadsheet would run, which an import drops again."""
    return f"'{text}" if re.match(r"'*[=+\-@\t\r]", text) else text


def _with_variants(products: Iterable[Row]) -> Iterator[Row]:
    for product in products:
        shared = product
        for variant in product["variants"] or [{}]:
            own = {name: variant.get(name) for name in ("sku", "barcode")}
            yield {**shared, **own, "variant_name": variant.get("name")}
            shared = {"product_id": product["product_id"]}


def _save_image(kind: Pictured[Any], row: Row, folder: Path) -> str | None:
    """Named by its digest: an id is the user's text, and no file name."""
    try:
        file = kind.blobs.image(row["reference"])
    except NotFoundError:
        return None
    encoding = Image.open(io.BytesIO(file), formats=FORMATS).format or ""
    suffix = {"JPEG": "jpg", "MPO": "jpg", "HEIF": "heic"}.get(encoding, encoding.lower())
    mark = CONFIRMED if row.get("reference_image_id", "").startswith(CONFIRMED) else ""
    name = f"{kind.table.name}/{mark}{row['sha256'][:32]}.{suffix}"
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(file)
    return name


def _write(path: Path, rows: Iterable[Row]) -> int:
    columns, count = COLUMNS[path.stem].split(), 0
    # With the mark, Excel knows that it is UTF-8. Within quotes, no other separator starts a cell.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(columns)
        for count, row in enumerate(rows, 1):  # noqa: B007
            cells = {**row, **(row.get("position") or {})}
            writer.writerow(_cell(cells.get(column)) for column in columns)
    return count


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return f"{Decimal(repr(value)):f}"
        case datetime():
            return f"{value.isoformat()}Z"
        case list():
            return inert(", ".join(re.sub("[,;|]", r"\\\g<0>", item) for item in value))
    return inert(str(value))
