"""CSV files as people save them, read by the names of their columns."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from snapfind import limits
from snapfind.errors import InvalidInputError, TooLargeError

SEPARATORS = ",;\t|"
HEADER_LINES = 30  # the header may follow a title, notes and empty rows

csv.field_size_limit(limits.TABLE_BYTES)  # an overlong cell is its row's error, not the file's


@dataclass(frozen=True)
class Row:
    """The cells that are not empty, by column, or why the row cannot be read."""

    line: int
    cells: dict[str, str]
    error: str = ""


def read_table(path: Path, required: Sequence[str], aliases: Mapping[str, str]) -> list[Row]:
    """The rows below the first line that has the `required` columns.

    Column names are compared in lower case with `_` between words, then renamed by `aliases`.
    """
    text = read_text(path)
    lines = io.StringIO(text, newline="")
    for line in range(1, HEADER_LINES + 1):
        first = lines.readline()
        for separator in SEPARATORS:
            cells = next(csv.reader([first], delimiter=separator, skipinitialspace=True), [])
            header = [aliases.get(name, name) for name in map(_column_name, cells)]
            if set(required) <= set(header):
                if twice := {n for n in header if header.count(n) > 1} & {
                    *required,
                    *aliases.values(),
                }:
                    raise InvalidInputError(
                        f"{path}, line {line}: two columns give the {min(twice)}"
                    )
                return list(_rows(path, lines, separator, header, line))
    start = next((line[:80] for line in text.splitlines() if line.strip()), None)
    raise InvalidInputError(
        f"{path}: no header with the columns {' and '.join(required)}; "
        + (f"the file starts with {start!r}" if start else "the file is empty")
    )


def beside(table: Path, cell: str) -> Path:
    """The file that a cell names, relative to the table, with either kind of slash."""
    return table.parent / cell.replace("\\", "/")


def items(cell: str) -> list[str]:
    """The labels or tags that a cell lists."""
    return [item.strip() for item in re.split("[,;|]", cell) if item.strip()]


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > limits.TABLE_BYTES:
            raise TooLargeError(f"{path}: larger than {limits.TABLE_BYTES // limits.MEGABYTE} MB")
        return path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise InvalidInputError(f"{path}: cannot read the file: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidInputError(
            f'{path}, line {line}: not UTF-8 text; save the file as "CSV UTF-8"'
        ) from error


def _column_name(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell))).lower()


def _rows(
    path: Path, lines: io.StringIO, separator: str, header: list[str], above: int
) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for raw in reader:
            values = [cell.strip() for cell in raw]
            cells = {name: value for name, value in zip(header, values, strict=False) if value}
            if any(values[len(header) :]):
                cause = (
                    f"more cells than columns; put quotes around a cell that holds {separator!r}"
                )
                yield Row(line, {}, cause)
            elif cells and values != ["```"]:  # the end of a table pasted from Markdown
                yield Row(line, cells)
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InvalidInputError(
            f"{path}, line {line}: the quotes do not pair up ({error})"
        ) from error
