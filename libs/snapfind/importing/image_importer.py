"""Storing products' images, and removing those that they replace."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

import sqlalchemy as sa

from snapfind import limits
from snapfind.catalog.models import ReferenceImage
from snapfind.catalog.storefront import CONFIRMED
from snapfind.embedding.layout import pack_vectors
from snapfind.errors import AlreadyExistsError, SnapfindError
from snapfind.features.extraction import REFERENCE, extract
from snapfind.holdings import Holdings
from snapfind.imaging.decoding import decode
from snapfind.importing.fetching import BATCH, Fetcher
from snapfind.importing.listings import Failure, ListedImage, Listing
from snapfind.importing.options import Options
from snapfind.importing.provenance import Provenance, forget, note, recall, source_key
from snapfind.importing.summary import Added, Summary
from snapfind.storage.record import Write

_OWNER = "product_id"


@dataclass(eq=False)
class _Product:
    listing: Listing
    whole: bool  # whether it lists all its images, and each could be read
    digests: set[str]  # of its stored images
    recalled: list[Provenance]
    current: dict[str, str] = field(default_factory=dict)  # each source's digest, in this import

    def stale(self) -> list[Provenance]:
        return [
            old
            for old in self.recalled
            if self.current.get(old.source, old.sha256) != old.sha256
            or (self.whole and old.origin == self.listing.origin and old.source not in self.current)
        ]


@dataclass(frozen=True, slots=True)
class _Wanted:
    product: _Product
    image: ListedImage
    source: str
    key: str
    known: Provenance | None


@dataclass(frozen=True, slots=True)
class _Found:
    provenance: Provenance
    staged: ReferenceImage | None = None


def import_images(
    data: Holdings,
    listings: Sequence[tuple[Listing, bool]],
    options: Options,
    summary: Summary,
    advance: Callable[[], object],
) -> None:
    """Each listing comes with whether it is whole. Nothing goes before its successor is stored."""
    fetcher, embed = Fetcher(options), data.record.pin().embedded
    doubtful = list[_Product]()  # the only ones that are kept to the end

    def find(one: _Wanted) -> tuple[_Wanted, _Found | Failure]:
        try:
            return one, _find(data, fetcher, one, embed=embed, dry_run=options.dry_run)
        except SnapfindError as error:
            return one, Failure(one.source, str(error))

    def news() -> Iterator[tuple[_Wanted, _Found]]:
        remote = any(image.is_remote for listing, _ in listings for image in listing.pictures)
        wanted = (one for product in _products(data, listings) for one in _wanted(product))
        results = fetcher.map(find, wanted, remote=remote)
        for product, group in itertools.groupby(results, lambda result: result[0].product):
            unstored = False
            for one, found in group:
                advance()
                if isinstance(found, Failure):
                    summary.failures.append(found)
                    product.whole = False
                elif options.dry_run or (found.provenance == one.known and not found.staged):
                    _count(summary, one, found, new=found.provenance.sha256 not in product.digests)
                else:
                    unstored = True
                    yield one, found
            if product.recalled and (unstored or product.stale()):
                doubtful.append(product)

    ready = news()
    while batch := list(itertools.islice(ready, BATCH)):
        with data.record.writing() as write:
            for one, found in batch:
                _store(data, write, one, found, summary)
    for product in doubtful:
        if product.stale():
            _prune(data, product, summary)


def _products(data: Holdings, listings: Sequence[tuple[Listing, bool]]) -> Iterator[_Product]:
    """Those with images, and what the record has of each."""
    pictured = (pair for pair in listings if pair[0].pictures)
    while batch := list(itertools.islice(pictured, BATCH)):
        with data.record.reading() as connection:
            products = [
                _Product(
                    listing,
                    whole,
                    set(data.images.of(connection, listing.product_id).values()),
                    recall(connection, _OWNER, listing.product_id),
                )
                for listing, whole in batch
            ]
        yield from products


def _wanted(product: _Product) -> Iterator[_Wanted]:
    stored = defaultdict[str, list[Provenance]](list)
    for old in product.recalled:
        if old.sha256 in product.digests:
            stored[old.source].append(old)
    for image, source in product.listing.pictures.items():
        key = source_key(_OWNER, product.listing.product_id, image)
        # An import that was interrupted may have left two, of which either may be the present one.
        yield _Wanted(
            product, image, source, key, stored[key][0] if len(stored[key]) == 1 else None
        )


def _find(data: Holdings, fetcher: Fetcher, one: _Wanted, *, embed: bool, dry_run: bool) -> _Found:
    listing = one.product.listing
    if dry_run and one.image.is_remote:
        return _Found(one.known or Provenance(one.key, one.key, listing.origin, ""))
    image, provenance = fetcher.fetch(one.image, one.key, listing.origin, one.known)
    if image is None or provenance.sha256 in one.product.digests:
        return _Found(provenance)
    with fetcher.computing:
        picture = decode(image)
        if dry_run:
            return _Found(provenance)
        features = extract(picture.pixels, REFERENCE).to_bytes()
        embedding = pack_vectors(data.model.embed(picture.pixels)) if embed else b""
    name = one.image.name.partition("?")[0] if one.image.is_remote else one.image.name
    title = PurePath(name).name.encode(errors="replace").decode()[: limits.LINE_LENGTH]
    fields = {"product_id": listing.product_id, "title": title}
    if title.startswith(CONFIRMED):  # a shopper's photo, exported; it must stay hidden from others
        fields["reference_image_id"] = f"{CONFIRMED}{provenance.sha256[:16]}"
    return _Found(provenance, data.images.stage(fields, image, picture.frame, features, embedding))


def _store(data: Holdings, write: Write, one: _Wanted, found: _Found, summary: Summary) -> None:
    owner, new = one.product.listing.product_id, False
    try:
        if found.staged:
            stored = data.images.insert(write, found.staged)
            summary.added.append(Added(one.source, owner, stored.reference_image_id))
            new = True
        else:
            data.products.require(write.connection, owner)
    except AlreadyExistsError:
        pass  # the same picture under another name
    except SnapfindError as error:
        summary.failures.append(Failure(one.source, str(error)))
        one.product.whole = False
        return
    note(write.connection, _OWNER, owner, found.provenance)
    _count(summary, one, found, new=new)


def _count(summary: Summary, one: _Wanted, found: _Found, *, new: bool) -> None:
    one.product.current[one.key] = found.provenance.sha256
    if summary.dry_run:
        one.product.digests.add(found.provenance.sha256)
    summary.count("image", "added" if new else "unchanged", one.source)


def _prune(data: Holdings, product: _Product, summary: Summary) -> None:
    """Remove the images that no source gives any more."""
    owner, stale, table = product.listing.product_id, product.stale(), data.images.table
    kept = {
        *product.current.values(),
        *(old.sha256 for old in product.recalled if old not in stale),
    }
    rows = sa.select(table.c.reference_image_id, table.c.title, table.c.reference).where(
        table.c.product_id == owner, table.c.sha256.in_({old.sha256 for old in stale} - kept)
    )
    with data.record.writing() as write:
        gone = write.connection.execute(rows).all()
        for row in gone:
            summary.count("image", "removed", f"{row.title} of {owner}")
        if summary.dry_run:
            return
        for old in stale:
            forget(write.connection, old)
        for row in gone:
            data.images.remove(write, owner, row.reference_image_id)
    data.images.blobs.delete(row.reference for row in gone)
