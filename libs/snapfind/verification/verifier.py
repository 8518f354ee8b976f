"""Verifying a shortlist against stored references."""

import threading
from collections.abc import Iterable

from cachetools import LRUCache, cachedmethod

from snapfind.catalog.reference_blobs import ReferenceBlobs
from snapfind.errors import NotFoundError
from snapfind.generations.generation import Generation
from snapfind.generations.shelf import Shelf
from snapfind.recognition.method import Method
from snapfind.verification.verify import Query, Reference, Verification, verify

CACHED_REFERENCES = 1_000  # at up to 220 KB each; a miss costs about as much as two verifications


class Verifier:
    def __init__(self, blobs: ReferenceBlobs, shelf: Shelf[Generation]) -> None:
        self._blobs, self._shelf = blobs, shelf
        self._cache: LRUCache[object, Reference] = LRUCache(CACHED_REFERENCES)
        self._lock = threading.Lock()

    def verify(
        self, generation: int, query: Query, references: Iterable[int], method: Method
    ) -> dict[int, Verification]:
        """Those of `references` that appear in the query."""
        found = {}
        for reference in references:
            try:
                prepared = self._prepared(generation, reference)
            except NotFoundError:
                continue  # deleted since it was shortlisted
            if verification := verify(query, prepared, method):
                found[reference] = verification
        return found

    @cachedmethod(lambda self: self._cache, lock=lambda self: self._lock)
    def _prepared(self, generation: int, reference: int) -> Reference:
        return Reference.of(self._blobs.features(reference), self._shelf.get(generation).tree)
