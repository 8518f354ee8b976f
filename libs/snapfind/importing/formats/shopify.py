"""Shopify's product export, under the present names of its columns and the earlier ones."""

from collections.abc import Iterator

from snapfind.importing.files.cells import Several, bare, items
from snapfind.importing.formats.format import Cells, Format, converted, first, plain_text
from snapfind.importing.table import Layout, Row, Table, spelled

_OPTIONS = ("option1_value", "option2_value", "option3_value")
_COLUMNS = spelled(
    *("title", "type", "product_category", "tags", "status", "currency", *_OPTIONS),
    handle="url_handle",
    description="body_html",
    published="published_on_online_store",
    sku="variant_sku",
    barcode="variant_barcode variant_barcodes barcodes",
    price="variant_price",
    inventory_tracker="variant_inventory_tracker",
    inventory_quantity="variant_inventory_qty",
    inventory_policy="variant_inventory_policy continue_selling_when_out_of_stock",
    image_src="product_image_url",
    variant_image="variant_image_url",
)


def _rows(table: Table) -> Iterator[Row]:
    tells_tracking = "inventory_tracker" in table.columns
    holders: dict[tuple[str, str], str] = {}  # the options that first had a product's SKU

    def convert(cells: Cells) -> Cells:
        handle, status = first(cells, "handle"), first(cells, "status").lower()
        options = " / ".join(cells[name] for name in _OPTIONS if name in cells)
        options = "" if options.lower() == "default title" else options
        sku = bare(first(cells, "sku"))
        if sku and holders.setdefault((handle, sku), options) != options:
            sku = f"{sku} / {options}"  # Shopify lets variants share a SKU, or have none
        shown = first(cells, "published") or ("true" if status else "")
        said = {
            "product_id": handle,
            "name": first(cells, "title"),
            "description": plain_text(first(cells, "description")),
            "category": first(cells, "type", "product_category"),
            "labels": Several(items(first(cells, "tags"), ",")),
            "published": "false" if status in ("draft", "archived") else shown,
            "sku": sku or options,
            "variant_name": options,
            # The cell may list several, each after its type: "ean:4006381333931; upc:...".
            "barcode": first(cells, "barcode").partition(";")[0].rpartition(":")[2].strip(),
            "images": Several([first(cells, "image_src"), first(cells, "variant_image")]),
            "price": first(cells, "price"),
            "currency": first(cells, "currency"),
        }
        if tells_tracking and "inventory_tracker" not in cells:
            return said | {"availability": "in_stock" if "price" in cells else ""}
        goes_on = first(cells, "inventory_policy").lower() == "continue"
        return said | {
            "stock": first(cells, "inventory_quantity"),
            "sold_out": "backorder" if goes_on else "",
        }

    return converted(table.rows, convert)


_MARKS = ("title", "price", "image_src", "sku", "inventory_quantity")
SHOPIFY = Format(
    "shopify", Layout([f"handle {name} -product_id" for name in _MARKS], _COLUMNS), _rows, True
)
