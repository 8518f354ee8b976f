"""Storing what a source lists. Running it again changes only what differs."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from snapfind.catalog.models import ReferenceImage
from snapfind.catalog.pictured import sha256
from snapfind.embedding.layout import pack_vectors
from snapfind.errors import AlreadyExistsError, SnapfindError
from snapfind.features.extraction import REFERENCE, extract
from snapfind.holdings import Holdings
from snapfind.imaging.decoding import decode, read_image_file
from snapfind.importing.sources import Failure, Listing, Source
from snapfind.parallel import CORES, parallel_map

# Rows in one commit. Trades the wait for the disk against how long other writers are held up.
BATCH = 64


@dataclass
class Summary:
    products_created: int = 0
    products_updated: int = 0
    products_unchanged: int = 0
    images_unchanged: int = 0
    failures: list[Failure] = field(default_factory=list)
    # Each new image, with where it was listed.
    added: list[tuple[str, ReferenceImage]] = field(default_factory=list, compare=False)

    @property
    def counts(self) -> dict[str, int]:
        plain = {name: count for name, count in vars(self).items() if isinstance(count, int)}
        return plain | {"images_added": len(self.added), "failed": len(self.failures)}


@dataclass(frozen=True)
class _File:
    product_id: str
    path: Path
    source: str
    stored: frozenset[str]  # the digests of the product's images


def import_source(
    data: Holdings, source: Source, advance: Callable[[], object] = lambda: None
) -> Summary:
    """Store products, then images, calling `advance` after each image. A bad one stops nothing."""
    summary = Summary(failures=list(source.failures))
    listings, files = iter(source.listings.values()), list[_File]()
    while products := list(itertools.islice(listings, BATCH)):
        files += _store_products(data, products, summary)

    embed = data.record.pin().embedded

    def stage(file: _File) -> tuple[_File, ReferenceImage | Failure | None]:
        try:
            return file, _stage(data, file, embed=embed)
        except SnapfindError as error:
            return file, Failure(file.source, str(error))

    def staged() -> Iterator[tuple[_File, ReferenceImage]]:
        # Twice the cores, since each worker spends part of its time waiting for the disk.
        for file, outcome in parallel_map(stage, files, ahead=BATCH, workers=2 * CORES):
            advance()
            if isinstance(outcome, ReferenceImage):
                yield file, outcome
            elif outcome:
                summary.failures.append(outcome)
            else:
                summary.images_unchanged += 1

    ready = staged()
    while images := list(itertools.islice(ready, BATCH)):
        _store_images(data, images, summary)
    return summary


def _store_products(data: Holdings, listings: list[Listing], summary: Summary) -> list[_File]:
    files: list[_File] = []
    with data.record.writing() as write:
        for listing in listings:
            try:
                listing.product(None)  # an id that is not valid cannot even be looked up
                stored = data.products.find(write.connection, listing.product_id)
                product = listing.product(stored)
                if stored is None:
                    data.products.insert(write, product)
                    summary.products_created += 1
                elif product != stored:
                    data.products.replace(write, product)
                    summary.products_updated += 1
                else:
                    summary.products_unchanged += 1
            except SnapfindError as error:
                summary.failures.append(Failure(listing.source, str(error)))
                continue
            digests = frozenset(data.images.of(write.connection, product.product_id).values())
            files += (
                _File(product.product_id, *image, digests) for image in listing.images.items()
            )
    return files


def _stage(data: Holdings, file: _File, *, embed: bool) -> ReferenceImage | None:
    image = read_image_file(file.path)
    if sha256(image) in file.stored:
        return None
    picture = decode(image)
    features = extract(picture.pixels, REFERENCE).to_bytes()
    embedding = pack_vectors(data.model.embed(picture.pixels)) if embed else b""
    title = file.path.name.encode(errors="replace").decode()
    return data.images.stage(
        {"product_id": file.product_id, "title": title}, image, picture.frame, features, embedding
    )


def _store_images(
    data: Holdings, images: list[tuple[_File, ReferenceImage]], summary: Summary
) -> None:
    with data.record.writing() as write:
        for file, image in images:
            try:
                summary.added.append((file.source, data.images.insert(write, image)))
            except AlreadyExistsError:  # the same picture under another name
                summary.images_unchanged += 1
            except SnapfindError as error:
                summary.failures.append(Failure(file.source, str(error)))
