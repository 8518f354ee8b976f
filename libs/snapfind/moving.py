"""Copying one holdings' catalog, library and keys into another's, with nothing computed again."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from snapfind.catalog.pictured import Pictured
from snapfind.errors import ConflictError, NotFoundError, StoredFormatError
from snapfind.generations.shelf import STARTER, G
from snapfind.generations.training import Trainer
from snapfind.holdings import Holdings
from snapfind.jobs.progress import Progress
from snapfind.parallel import CORES, parallel_map
from snapfind.storage import schema
from snapfind.storage.record import Write

BATCH = 500  # rows
# Owners before what they own, each with what the change log calls it, if indexes follow it.
_TABLES = {
    schema.products: None,
    schema.barcodes: None,
    schema.reference_images: ("product", "product_id"),
    schema.stores: None,
    schema.offers: None,
    schema.reviews: None,
    schema.photos: ("photo", "photo_id"),
    schema.image_sources: None,
    schema.retired_products: None,
    schema.exemplar_keywords: None,
    schema.exemplars: None,
}
_MARK = "copy"  # the subject of the change that ends a copy; its id tells of what


def copy_holdings(source: Holdings, target: Holdings, progress: Progress) -> dict[str, int]:
    """Copy one moment of `source`, which may be serving, into a `target` with no catalog or
    library. Gives the number of rows of each table, and of `lost_images`.

    The rows arrive in one transaction, after their blobs. Run again, it finishes what is left.
    """
    kinds = [
        _Images(source.images, target.images),
        _Images(source.library.photos, target.library.photos),
    ]
    with target.record.lock(target.trainer.lock), target.record.lock(target.library.trainer.lock):
        while True:
            with source.record.reading() as reading:
                if not _has_copy(target, moment := _moment(reading)):
                    # An image deleted since this moment is gone, so then a later moment is taken.
                    if not all([kind.copy(reading, progress) for kind in kinds]):  # noqa: C419
                        continue
                    with progress("Copying the record", 0), target.record.writing() as write:
                        _require_empty(write.connection)
                        _copy_rows(reading, write)
                        write.log(_MARK, moment)
                with progress("Indexing", 0):
                    _adopt(source.trainer, target.trainer, reading)
                    _adopt(source.library.trainer, target.library.trainer, reading)
                count = sa.select(sa.func.count())
                return {
                    table.name: reading.execute(count.select_from(table)).scalar_one()
                    for table in (*_TABLES, schema.keys)
                } | {"lost_images": sum(len(kind.lost) for kind in kinds)}


@dataclass
class _Images:
    source: Pictured[Any]
    target: Pictured[Any]
    copied: set[int] = field(default_factory=set)
    lost: set[int] = field(default_factory=set)

    def copy(self, reading: sa.Connection, progress: Progress) -> bool:
        """The blobs of one moment; False if one is missing that was not missing the last time."""

        def copy_one(reference: int) -> bool:
            with suppress(NotFoundError):
                self.source.blobs.copy(reference, self.target.blobs)
                return True
            return False

        listed = set(reading.scalars(sa.select(self.source.table.c.reference)))
        self.target.blobs.delete(self.copied - listed)
        left, lost = sorted(listed - self.copied), set[int]()
        if left:
            with progress(f"Copying {self.source.noun}s", len(left)) as advance:
                results = parallel_map(copy_one, left, workers=4 * CORES)  # they mostly wait
                for reference, found in zip(left, results, strict=True):
                    (self.copied if found else lost).add(reference)
                    advance()
        settled, self.lost = lost <= self.lost, lost
        return settled


def _moment(reading: sa.Connection) -> str:
    last = sa.select(schema.changes.c.stamp).order_by(schema.changes.c.number.desc())
    return str(reading.scalar(last.limit(1)))


def _has_copy(target: Holdings, moment: str) -> bool:
    """Raises if it has anything else."""
    with target.record.reading() as connection:
        marks = sa.select(schema.changes).filter_by(subject=_MARK, subject_id=moment)
        if not (copied := bool(connection.execute(marks).first())):
            _require_empty(connection)
    return copied


def _adopt(source: Trainer[G], target: Trainer[G], reading: sa.Connection) -> None:
    """With the same generation, the target gives the same answers."""
    fitted = dict(reading.execute(source.ledger.current).mappings().one())
    del fitted["latest"]
    if fitted["number"] != STARTER:
        try:
            target.adopt(source.shelf.get(fitted["number"]), fitted)
        except StoredFormatError:  # damaged, or replaced and retired during a long copy
            target.adopt(None, fitted)


def _require_empty(connection: sa.Connection) -> None:
    for table in _TABLES:
        if connection.execute(sa.select(table).limit(1)).first():
            raise ConflictError(f"the target already has {table.name}; nothing was copied")


def _copy_rows(reading: sa.Connection, write: Write) -> None:
    """The target's own log goes on, so that its running indexes follow the copy like any write."""
    for table, logged in _TABLES.items():
        listed = sa.select(table).order_by(table.c.change) if logged else sa.select(table)
        for batch in reading.execute(listed).mappings().partitions(BATCH):
            rows = [dict(row) for row in batch]
            if logged:
                for row in rows:
                    row["change"] = write.log(logged[0], row[logged[1]])
            write.connection.execute(table.insert(), rows)
    known = set(write.connection.scalars(sa.select(schema.keys.c.digest)))
    for key in reading.execute(sa.select(schema.keys)).mappings():
        if key["digest"] not in known:
            write.connection.execute(schema.keys.insert(), dict(key))
