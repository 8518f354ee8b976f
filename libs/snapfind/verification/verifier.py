"""Verifying a shortlist against stored references."""

import threading
from collections.abc import Sequence
from contextlib import suppress

import sqlalchemy as sa
from cachetools import LRUCache, cachedmethod

from snapfind.catalog.references import ReferenceImages
from snapfind.errors import NotFoundError
from snapfind.generations.generation import Generation
from snapfind.generations.shelf import Shelf
from snapfind.parallel import CORES, fan_out
from snapfind.recognition.method import Method
from snapfind.storage.originals import surviving
from snapfind.verification.verify import Query, Reference, Verification, verify

PER_THREAD = 8  # references; for fewer, a thread costs more than it saves
CACHED_REFERENCES = 3_000  # at up to 170 KB each; a miss costs about as much as two verifications


class Verifier:
    def __init__(self, images: ReferenceImages, shelf: Shelf[Generation]) -> None:
        self._images, self._shelf = images, shelf
        self._preloaded: int | None = None
        self._cache: LRUCache[object, Reference] = LRUCache(CACHED_REFERENCES)
        self._lock = threading.Lock()

    def verify(
        self, generation: int, query: Query, references: Sequence[int], method: Method
    ) -> dict[int, Verification]:
        """Those of `references` that appear in the query."""
        waiting, found = iter(references), dict[int, Verification]()

        def work(_: int) -> None:
            for reference in waiting:
                with suppress(NotFoundError):  # deleted since it was shortlisted
                    if seen := verify(query, self._prepared(generation, reference), method):
                        found[reference] = seen

        fan_out(work, min(CORES, 1 + len(references) // PER_THREAD))
        return {reference: found[reference] for reference in references if reference in found}

    def preload(self) -> None:
        """Once a generation, read a catalog that fits the cache, so that no query has to."""
        record = self._images.record
        if (generation := record.pin().generation) != self._preloaded:
            some = sa.select(self._images.table.c.reference).limit(CACHED_REFERENCES + 1)
            with record.glancing() as connection:
                references = connection.scalars(some).all()
            if len(references) <= CACHED_REFERENCES:
                with self._lock:
                    self._cache.clear()
                surviving(lambda reference: self._prepared(generation, reference), references)
            self._preloaded = generation

    @cachedmethod(lambda self: self._cache, lock=lambda self: self._lock)
    def _prepared(self, generation: int, reference: int) -> Reference:
        return Reference.of(
            self._images.blobs.features(reference), self._shelf.get(generation).tree
        )
