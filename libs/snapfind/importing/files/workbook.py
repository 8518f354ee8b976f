"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

from snapfind import limits
from snapfind.errors import InvalidInputError, SnapfindError, TooLargeError, naming
from snapfind.importing.files.archive import open_archive
from snapfind.importing.files.cells import Lines, Number
from snapfind.importing.files.text import check_rows

DIGITS = 15  # that a spreadsheet keeps of a number

# It warns of styles and extensions that it would not write back.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def sheets(path: Path) -> Iterator[tuple[str, Lines]]:
    """The visible sheets, by name."""
    import openpyxl  # a quarter of a second, which other files need not wait for

    with naming(str(path)), open_archive(path) as archive:
        if not is_workbook(archive):
            raise InvalidInputError("an archive, but no Excel workbook; save it as .xlsx or CSV")
        # Sheets are read row by row, and the rest of the XML is held in memory.
        held = sum(
            member.file_size
            for member in archive.infolist()
            if not member.filename.startswith(("xl/worksheets/sheet", "xl/media/"))
        )
        if held > limits.WORKBOOK_TEXT_BYTES:
            raise TooLargeError(
                f"more than {limits.WORKBOOK_TEXT_BYTES // limits.MEGABYTE} MB of text and styles;"
                " save it as CSV"
            )
    with path.open("rb") as file:
        with _parsing(path):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    yield sheet.title, _lines(path, sheet)


@contextmanager
def _parsing(path: Path) -> Iterator[None]:
    try:
        yield
    except SnapfindError:
        raise
    except Exception as error:  # openpyxl reports bad data with many exception types
        raise InvalidInputError(f"{path}: the workbook is damaged: {error}") from error


def _lines(path: Path, sheet: Any) -> Lines:
    with _parsing(path):
        sheet.reset_dimensions()  # some programs declare fewer rows than they write
        for line, cells in enumerate(sheet.iter_rows(), 1):
            check_rows(path, line)
            yield line, [_text(cell) for cell in cells]


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    if abs(value) >= 10**DIGITS:
        return f"{value:E}"  # its last digits are lost, so it must not pass for an id
    # The format holds an id's leading zeros and a price's trailing ones. It never rounds here.
    whole, _, fraction = f"{Decimal(f'{value:.{DIGITS}g}'):f}".partition(".")
    if re.fullmatch("0+", cell.number_format):
        whole = whole.zfill(len(cell.number_format))
    elif shown := re.search(r"\.(0{1,6})", cell.number_format):
        fraction = fraction.ljust(len(shown[1]), "0")
    return Number(f"{whole}.{fraction}" if fraction else whole)
