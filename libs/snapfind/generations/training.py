"""When the catalog has outgrown its generation, and how the next one takes over."""

import logging
from datetime import timedelta
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from snapfind.catalog.reference_embeddings import ReferenceEmbeddings
from snapfind.catalog.references import ReferenceImages
from snapfind.embedding.metric import HALF_EXPERIENCE
from snapfind.generations.generation import fit_generation
from snapfind.generations.lessons import PICTURED, Lessons
from snapfind.generations.shelf import Shelf
from snapfind.index.catalog_index import CatalogIndex
from snapfind.storage.record import Pin, Record, now
from snapfind.storage.schema import generations, reference_images, state

# Retrain when the references added since the last fit are this share of the ones it saw. All
# the fits of a growing catalog then add up to three times the last.
GROWTH = 0.5
SAMPLE = 3_000  # references that a fit reads, at 150 KB each
PARTITION_REFERENCES = 40_000  # with GROWTH, a partition still fits one segment
# A replaced generation outlives every query that pinned it.
GRACE = timedelta(minutes=10)

_log = logging.getLogger(__name__)
_COUNT = sa.select(sa.func.count()).select_from(reference_images)


class Trainer:
    """Builds a generation beside the current one, which keeps serving, then swaps them."""

    def __init__(
        self,
        record: Record,
        images: ReferenceImages,
        embeddings: ReferenceEmbeddings,
        shelf: Shelf,
        index: CatalogIndex,
        lock: Path,
    ) -> None:
        self._record, self._images, self._shelf, self._index = record, images, shelf, index
        self._embeddings = embeddings
        self._lock = FileLock(lock)  # one trainer a folder; the system frees it if that one dies

    def due(self) -> bool:
        current = sa.select(generations).join(state, state.c.generation == generations.c.number)
        with self._record.reading() as connection:
            fitted = connection.execute(current).one()
            added = connection.execute(_COUNT.where(reference_images.c.change > fitted.change))
            if (count := added.scalar_one()) > GROWTH * fitted.references:
                return True
            # Until the metric has seen how a shopper's photo differs from a studio's, the first
            # such reference draws every photo to its product. So those few count for more.
            learning = count and fitted.embedded and fitted.repeats < HALF_EXPERIENCE
            return bool(learning and _repeats(connection) > 2 * fitted.repeats)

    def keep_up(self, *, wait: bool = True) -> None:
        """Retrain if that is due, and bring the indexes up to date.

        If another process is training, `wait` chooses between waiting for it and leaving it to it.
        """
        try:
            with self._lock.acquire(blocking=wait):
                if self.due():
                    self.retrain()
                self._retire()
        except Timeout:
            pass
        self._index.catch_up(self._record.pin())

    def retrain(self, *, embedded: bool | None = None) -> int:
        """Fit and swap in a new generation; returns its number.

        `embedded` chooses whether it and its successors use the model; None keeps that as it is.
        """
        # The lowest digests are a fair sample, and the same one wherever the catalog is imported.
        lowest = sa.select(reference_images).order_by(reference_images.c.sha256).limit(SAMPLE)
        with self._lock:
            embedded = self._record.pin().embedded if embedded is None else embedded
            with self._record.reading() as connection:
                before = connection.execute(sa.select(state)).one()
                count = connection.execute(_COUNT).scalar_one()
                sample = [row.reference for row in connection.execute(lowest)]
                lessons, repeats = Lessons.choose(connection, sample), _repeats(connection)
            number, partitions = before.generation + 1, count // PARTITION_REFERENCES + 1
            self._discard(number)  # what a crashed attempt left
            metric = lessons.fit(self._embeddings) if embedded else None
            features = self._images.blobs.surviving_features(sample)
            self._shelf.put(number, fit_generation(list(features.values()), count, metric))
            del features
            self._index.catch_up(Pin(self._record.pin().change, number, partitions, embedded))
            row = {
                "number": number,
                "partitions": partitions,
                "change": before.change,
                "references": count,
                "repeats": repeats,
                "embedded": embedded,
            }
            with self._record.writing() as write:
                write.connection.execute(generations.insert(), row | {"create_time": write.time})
                write.connection.execute(state.update(), {"generation": number})
            self._images.sweep()
        _log.info("generation %d now serves, fitted to %d reference images", number, count)
        return int(number)

    def _retire(self) -> None:
        settled = sa.select(sa.func.max(generations.c.number)).where(
            generations.c.create_time < now() - GRACE
        )
        replaced = generations.c.number < settled.scalar_subquery()
        with self._record.reading() as connection:
            numbers = connection.scalars(sa.select(generations.c.number).where(replaced)).all()
        for number in numbers:
            self._discard(number)
            with self._record.writing() as write:
                write.connection.execute(generations.delete().where(generations.c.number == number))

    def _discard(self, number: int) -> None:
        self._index.drop(number)
        self._shelf.delete(number)


def _repeats(connection: sa.Connection) -> int:
    """References that are not the first of their product."""
    return connection.execute(_COUNT).scalar_one() - connection.execute(PICTURED).scalar_one()
