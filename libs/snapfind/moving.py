"""Copying one holdings' catalog, library and keys into another's, with nothing computed again."""

from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from snapfind.catalog.pictured import Pictured
from snapfind.errors import ConflictError, StoredFormatError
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
    schema.exemplar_keywords: None,
    schema.exemplars: None,
}
_MARK = "copy"  # the subject of the change that ends a copy; its id tells of what


def copy_holdings(source: Holdings, target: Holdings, progress: Progress) -> dict[str, int]:
    """Copy one moment of `source` into a `target` with no catalog or library. Gives row counts.

    The rows arrive in one transaction, after their blobs. Run again, it finishes what is left.
    """
    with (
        source.record.reading() as reading,
        target.record.lock(target.trainer.lock),
        target.record.lock(target.library.trainer.lock),
    ):
        last = sa.select(schema.changes.c.stamp).order_by(schema.changes.c.number.desc())
        moment = str(reading.scalar(last.limit(1)))
        with target.record.reading() as connection:
            marks = sa.select(schema.changes).filter_by(subject=_MARK, subject_id=moment)
            if not (copied := connection.execute(marks).first()):
                _require_empty(connection)
        if not copied:
            _copy_blobs(source.images, target.images, reading, progress)
            _copy_blobs(source.library.photos, target.library.photos, reading, progress)
            with progress("Copying the record", 0), target.record.writing() as write:
                _require_empty(write.connection)
                _copy_rows(reading, write)
                write.log(_MARK, moment)
        with progress("Indexing", 0):
            _adopt(source.trainer, target.trainer, reading)
            _adopt(source.library.trainer, target.library.trainer, reading)
            target.trainer.keep_up()
            target.library.keep_up()
        count = sa.select(sa.func.count())
        return {
            table.name: reading.execute(count.select_from(table)).scalar_one()
            for table in (*_TABLES, schema.keys)
        }


def _adopt(source: Trainer[G], target: Trainer[G], reading: sa.Connection) -> None:
    """With the same generation, the target gives the same answers."""
    fitted = dict(reading.execute(source.ledger.current).mappings().one())
    del fitted["latest"]
    if fitted["number"] != STARTER:
        with suppress(StoredFormatError):  # then it is fitted again
            target.adopt(source.shelf.get(fitted["number"]), fitted)


def _require_empty(connection: sa.Connection) -> None:
    for table in _TABLES:
        if connection.execute(sa.select(table).limit(1)).first():
            raise ConflictError(f"the target already has {table.name}; nothing was copied")


def _copy_blobs(
    source: Pictured[Any], target: Pictured[Any], reading: sa.Connection, progress: Progress
) -> None:
    references = reading.scalars(sa.select(source.table.c.reference)).all()
    with progress(f"Copying {source.noun}s", len(references)) as advance:
        copied = parallel_map(
            lambda reference: source.blobs.copy(reference, target.blobs),
            references,
            workers=4 * CORES,  # they wait for the network
        )
        for _ in copied:
            advance()


def _copy_rows(reading: sa.Connection, write: Write) -> None:
    """The target's own log goes on, so that its running indexes follow the copy like any write."""
    for table, logged in _TABLES.items():
        for batch in reading.execute(sa.select(table)).mappings().partitions(BATCH):
            rows = [dict(row) for row in batch]
            if logged:
                for row in rows:
                    row["change"] = write.log(logged[0], row[logged[1]])
            write.connection.execute(table.insert(), rows)
    known = set(write.connection.scalars(sa.select(schema.keys.c.digest)))
    for key in reading.execute(sa.select(schema.keys)).mappings():
        if key["digest"] not in known:
            write.connection.execute(schema.keys.insert(), dict(key))
