"""Looking at the patches of shortlisted photos."""

import threading
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from cachetools import LRUCache

from snapfind.arrays import F32, I64
from snapfind.collage.patch_maps import PatchMap, heat
from snapfind.collage.query import CollageQuery
from snapfind.errors import NotFoundError
from snapfind.library.blobs import PhotoBlobs

CACHED_PHOTOS = 20_000  # at 8 KB each


class Locator:
    def __init__(self, blobs: PhotoBlobs) -> None:
        self._blobs = blobs
        self._cache: LRUCache[int, PatchMap] = LRUCache(CACHED_PHOTOS)
        self._lock = threading.Lock()

    def heat(self, query: CollageQuery, references: Sequence[int]) -> tuple[I64, F32]:
        """The references that still exist, and (photos, entities, GRID²) for them.

        Of an entity's several exemplars, the one with the hottest patch in a photo counts.
        """
        maps = self._maps(references)
        if not maps:
            return np.empty(0, np.int64), np.empty((0, len(query.boxes), 1), np.float32)
        stacked = PatchMap(*map(np.array, zip(*(vars(m).values() for m in maps.values()), strict=True)))
        looks = heat(stacked, query.probes) - query.offsets[:, None]
        if len(query.owners) > len(query.boxes):
            peaks, entities = looks.max(axis=2), np.arange(len(query.boxes))[:, None]
            best = np.where(query.owners == entities, peaks[:, None], -np.inf).argmax(axis=2)
            looks = np.take_along_axis(looks, best[..., None], axis=1)
        return np.array(list(maps), np.int64), looks

    def _maps(self, references: Sequence[int]) -> dict[int, PatchMap]:
        with self._lock:
            cached = [self._cache.get(reference) for reference in references]
        maps = {}
        for reference, found in zip(references, cached, strict=True):
            if found:
                maps[reference] = found
                continue
            with suppress(NotFoundError):  # deleted since it was shortlisted
                maps[reference] = self._blobs.patch_map(reference)
                with self._lock:
                    self._cache[reference] = maps[reference]
        return maps
