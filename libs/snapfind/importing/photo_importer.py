"""Storing listed photos. Running it again, also after an interruption, does only what is left."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from snapfind.catalog.pictured import sha256
from snapfind.errors import ConflictError, SnapfindError
from snapfind.imaging.captions import embedded_fields
from snapfind.imaging.decoding import decode, read_image_file
from snapfind.importing.importer import BATCH
from snapfind.importing.photo_sources import PhotoListing
from snapfind.importing.sources import Failure
from snapfind.library.blobs import packed
from snapfind.library.features import describe
from snapfind.library.library import Library
from snapfind.library.photos import Photo
from snapfind.parallel import CORES, parallel_map


@dataclass
class PhotoSummary:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    failures: list[Failure] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        plain = {"added": self.added, "updated": self.updated, "unchanged": self.unchanged}
        return plain | {"failed": len(self.failures)}


def import_photos(
    library: Library, listings: Sequence[PhotoListing], advance: Callable[[], object] = lambda: None
) -> PhotoSummary:
    """Call `advance` after each photo. A bad one stops nothing."""
    summary, photos = PhotoSummary(), library.photos

    def prepare(listing: PhotoListing) -> tuple[Photo, Photo | None] | Failure:
        try:
            return _prepare(library, listing)
        except SnapfindError as error:
            return Failure(listing.source, str(error))

    prepared = zip(
        listings, parallel_map(prepare, listings, ahead=BATCH, workers=2 * CORES), strict=True
    )
    while batch := list(itertools.islice(prepared, BATCH)):
        with library.record.writing() as write:
            for listing, outcome in batch:
                advance()
                if isinstance(outcome, Failure):
                    summary.failures.append(outcome)
                    continue
                photo, stored = outcome
                try:
                    if stored is None:
                        photos.insert(write, photo)
                        summary.added += 1
                    elif photo != stored:
                        photos.replace(write, photo)
                        summary.updated += 1
                    else:
                        summary.unchanged += 1
                except SnapfindError as error:
                    summary.failures.append(Failure(listing.source, str(error)))
    return summary


def _prepare(library: Library, listing: PhotoListing) -> tuple[Photo, Photo | None]:
    """The photo as it is to be stored, and as it is now."""
    image = read_image_file(listing.path)
    name = Photo.checked(
        {"sha256": "", "width": 0, "height": 0, "reference": 0, **listing.fields}
    ).photo_id
    with library.record.reading() as connection:
        stored = library.photos.find(connection, name)
    if stored is None:
        picture = decode(image)
        derived = packed(*describe(library.model, picture.pixels))
        fields = embedded_fields(image) | listing.fields
        return library.photos.stage(fields, image, picture.frame, *derived), None
    # Two cameras both have an IMG_0001.JPG, and neither may quietly replace the other's.
    if stored.sha256 != sha256(image):
        raise ConflictError(
            f"the library has another picture as {name!r}; delete it, or give this one another id"
        )
    return Photo.checked(dict(stored) | listing.fields), stored
