"""Google Merchant Center's feeds, in XML or as a table."""

from snapfind.importing.files.cells import Several, items
from snapfind.importing.formats.format import Cells, Format, converted, first, plain_text
from snapfind.importing.locating import image_cells
from snapfind.importing.table import Layout, spelled

_LABELS = tuple(f"custom_label_{number}" for number in range(5))
_DESCRIBING = ("title", "description", "summary", "link", "image_link", "item_group_id")
_COLUMNS = spelled(
    *("id", *_DESCRIBING, "additional_image_link", "product_type", "google_product_category"),
    *("gtin", "price", "sale_price", "sale_price_effective_date", "currency", "availability"),
    *("store_code", *_LABELS),
    quantity="stock",
)


def _convert(cells: Cells) -> Cells:
    start, _, end = first(cells, "sale_price_effective_date").partition("/")
    said = {
        "sku": first(cells, "id"),
        "store_id": first(cells, "store_code"),
        "sale_start": start.strip(),
        "sale_end": end.strip(),
        "stock": first(cells, "quantity"),
        **{
            name: first(cells, name) for name in ("price", "sale_price", "currency", "availability")
        },
    }
    if cells.keys().isdisjoint(_DESCRIBING):  # a supplemental or local inventory feed
        return said
    category = first(cells, "product_type", "google_product_category")
    images = [first(cells, "image_link"), *image_cells(first(cells, "additional_image_link"))]
    return said | {
        "product_id": first(cells, "item_group_id", "id"),
        "name": first(cells, "title"),
        "variant_name": first(cells, "title") if "item_group_id" in cells else "",
        "description": plain_text(first(cells, "description", "summary")),
        "category": category.values[0] if isinstance(category, Several) else category,
        "labels": Several(first(cells, name) for name in _LABELS),
        "link": first(cells, "link"),
        "barcode": next(iter(items(first(cells, "gtin"))), ""),
        "images": Several(images),
    }


_MARKS = ("title", "link", "price", "sale_price", "availability", "quantity")
MERCHANT = Format(
    "merchant",
    Layout(
        ["id image_link", *(f"id {name} -name -image -images -image_url -sku" for name in _MARKS)],
        _COLUMNS,
        ["additional_image_link", "product_type", "gtin"],
    ),
    lambda table: converted(table.rows, _convert),
    whole=True,
    first_wins=True,
)
