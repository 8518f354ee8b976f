"""What every format has."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from snapfind.errors import InvalidInputError
from snapfind.importing.table import Layout, Row, Table

Cells = dict[str, str]


@dataclass(frozen=True)
class Format:
    name: str
    layout: Layout
    rows: Callable[[Table], Iterable[Row]]  # in Snapfind's own columns
    whole: bool = False  # whether it lists all of a product's images and variants
    first_wins: bool = False  # whether a product's rows may differ in its name and the like


def converted(rows: Iterable[Row], convert: Callable[[Cells], Cells]) -> Iterator[Row]:
    """A bad row is converted too, as far as it goes, since its product's id is still of use."""
    for row in rows:
        try:
            cells = {name: cell for name, cell in convert(row.cells).items() if cell}
            yield Row(row.line, cells, row.error)
        except InvalidInputError as error:
            yield Row(row.line, {}, row.error or str(error))


def first(cells: Cells, *names: str) -> str:
    return next((cells[name] for name in names if name in cells), "")


def plain_text(cell: str) -> str:
    """A description without its HTML. One that has none keeps its lines."""
    if not re.search(r"<[a-zA-Z/!][^<>]*>|&#?\w{1,10};", cell):
        return cell
    import html_text  # with lxml, which only shops' exports need

    try:
        return html_text.extract_text(re.sub(r"[\0-\x08\x0b\x0c\x0e-\x1f]", " ", cell))
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"the description's HTML cannot be read: {error}") from error
