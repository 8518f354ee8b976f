"""What a CSV file or a folder lists for the photo library."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snapfind.errors import InvalidInputError
from snapfind.importing.sources import IMAGE_SUFFIXES, Failure, image_files
from snapfind.importing.table import beside, items, read_table

_TEXTS = ("title", "description", "place")
ALIASES = {
    **{name: name for name in (*_TEXTS, "photo_id", "tags", "latitude", "longitude")},
    **dict.fromkeys(("image_path", "image_file", "file"), "image"),
    "caption": "description",
    "keywords": "tags",
    "location": "place",
}


@dataclass(frozen=True)
class PhotoListing:
    source: str
    path: Path
    fields: dict[str, Any]  # what is not mentioned keeps its stored value


def read_photos(path: Path) -> tuple[list[PhotoListing], list[Failure]]:
    """A photo's id is its path in the folder or as the CSV gives it, unless it has a photo_id."""
    if path.is_dir():
        path = next((file for file in path.iterdir() if file.name.lower() == "photos.csv"), path)
    if path.is_dir():
        named = ((file, file.relative_to(path).as_posix()) for file in image_files(path))
        listings, failures = (
            [PhotoListing(str(f), f, {"photo_id": n}) for f, n in named],
            list[Failure](),
        )
    elif path.suffix.lower() in IMAGE_SUFFIXES:
        listings, failures = [PhotoListing(str(path), path, {"photo_id": path.name})], []
    else:
        listings, failures = _read_csv(path)
    if not listings and not failures:
        raise InvalidInputError(f"{path}: no photos found")
    return listings, failures


def _read_csv(path: Path) -> tuple[list[PhotoListing], list[Failure]]:
    listings, failures = dict[str, PhotoListing](), list[Failure]()
    for row in read_table(path, ["image"], ALIASES):
        cells, where = row.cells, f"{path}, line {row.line}"
        image = cells.get("image", "").replace("\\", "/")
        fields: dict[str, Any] = {name: cells[name] for name in _TEXTS if name in cells}
        fields["photo_id"] = name = cells.get("photo_id", image)
        if "tags" in cells:
            fields["tags"] = items(cells["tags"])
        if position := {
            k: cells[k].replace(",", ".") for k in ("latitude", "longitude") if k in cells
        }:
            fields["position"] = position
        if not image:
            failures.append(Failure(where, row.error or "the image is empty"))
        elif name in listings:
            failures.append(Failure(where, f"the photo {name!r} is already listed further up"))
        else:
            listings[name] = PhotoListing(f"{where}: {image}", beside(path, image), fields)
    return list(listings.values()), failures
