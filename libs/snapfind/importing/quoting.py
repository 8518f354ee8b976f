"""A row's price and stock."""

import re
from datetime import UTC, date, datetime, time

from snapfind.errors import InvalidInputError
from snapfind.importing.files.cells import whole
from snapfind.importing.formats.format import Cells, first
from snapfind.importing.listings import Quote
from snapfind.importing.prices import read_price

_AVAILABILITIES = {
    word: availability
    for availability, words in {
        "in_stock": "instock available yes y true 1 limitedavailability ondisplaytoorder",
        "out_of_stock": "outofstock soldout unavailable discontinued no n false 0",
        "preorder": "preorder",
        "backorder": "backorder onbackorder availablefororder buildtoorder",
    }.items()
    for word in words.split()
}


def read_quote(cells: Cells, where: str, currency: str, decimal: str) -> Quote | None:
    """None if the row gives neither. The price is the one in force at this moment."""
    cell = first(cells, "sale_price" if "sale_price" in cells and _on_sale(cells) else "price")
    price = read_price(cell, first(cells, "currency"), currency, decimal) if cell else None
    if price and "price" in cells and cell != cells["price"] and not price.amount.strip("0."):
        # Spreadsheets and feed generators write 0 where there is no sale.
        price = read_price(cells["price"], first(cells, "currency"), currency, decimal)
    availability = _availability(cells)
    if not price and not availability:
        return None
    ids = (str(first(cells, name)) for name in ("offer_id", "store_id", "sku"))
    return Quote(where, next(ids), next(ids), next(ids), price, availability)


def moment(cell: str, name: str, otherwise: time = time.min) -> datetime:
    """An ISO 8601 time, in UTC unless it has a zone; a day is taken at the time `otherwise`."""
    try:
        if len(cell) <= len("2030-12-31"):
            return datetime.combine(date.fromisoformat(cell), otherwise, UTC)
        # WooCommerce writes hours without a leading zero.
        found = datetime.fromisoformat(re.sub(r" (?=\d:)", " 0", cell))
        return found.replace(tzinfo=found.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise InvalidInputError(f"{name} {cell[:40]!r} must be written as 2030-12-31") from error


def _on_sale(cells: Cells) -> bool:
    now, start, end = datetime.now(UTC), first(cells, "sale_start"), first(cells, "sale_end")
    begun = not start or moment(start, "the sale's start") <= now
    return (not end or now <= moment(end, "the sale's end", time.max)) and begun


def _availability(cells: Cells) -> str:
    if word := first(cells, "availability"):
        if not (known := _availability_of(word)):
            raise InvalidInputError(
                f"the availability {word[:40]!r} is none of {', '.join(_names())}"
            )
        return known
    if not (stock := first(cells, "stock")):
        return ""
    if re.fullmatch(r"[-+]?[0-9][0-9.,' \xa0\u202f]*", stock):
        some = not stock.startswith("-") and re.search("[1-9]", stock)
        return "in_stock" if some else first(cells, "sold_out") or "out_of_stock"
    if not (known := _availability_of(stock)):
        raise InvalidInputError(f"the stock {stock[:40]!r} is not a number")
    return known


def _availability_of(word: str) -> str | None:
    return _AVAILABILITIES.get(re.sub(r"(?<=[a-z])[\s_-]", "", whole(word).lower()))


def _names() -> list[str]:
    return list(dict.fromkeys(_AVAILABILITIES.values()))
