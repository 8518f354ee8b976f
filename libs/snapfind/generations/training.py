"""When the catalog has outgrown its generation, and how the next one takes over."""

import logging
from datetime import timedelta
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from snapfind.catalog.references import ReferenceImages
from snapfind.generations.generation import fit_generation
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
        self, record: Record, images: ReferenceImages, shelf: Shelf, index: CatalogIndex, lock: Path
    ) -> None:
        self._record, self._images, self._shelf, self._index = record, images, shelf, index
        self._lock = FileLock(lock)  # one trainer a folder; the system frees it if that one dies

    def due(self) -> bool:
        current = sa.select(generations).join(state, state.c.generation == generations.c.number)
        with self._record.reading() as connection:
            fitted = connection.execute(current).one()
            added = connection.execute(_COUNT.where(reference_images.c.change > fitted.change))
            return bool(added.scalar_one() > GROWTH * fitted.references)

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

    def retrain(self) -> int:
        """Fit and swap in a new generation; returns its number."""
        # The lowest digests are a fair sample, and the same one wherever the catalog is imported.
        lowest = sa.select(reference_images).order_by(reference_images.c.sha256).limit(SAMPLE)
        with self._lock:
            with self._record.reading() as connection:
                before = connection.execute(sa.select(state)).one()
                count = connection.execute(_COUNT).scalar_one()
                sample = [row.reference for row in connection.execute(lowest)]
            number, partitions = before.generation + 1, count // PARTITION_REFERENCES + 1
            self._discard(number)  # what a crashed attempt left
            features = self._images.blobs.surviving_features(sample)
            self._shelf.put(number, fit_generation(list(features.values()), count))
            del features
            self._index.catch_up(Pin(self._record.pin().change, number, partitions))
            row = {
                "number": number,
                "partitions": partitions,
                "change": before.change,
                "references": count,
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
