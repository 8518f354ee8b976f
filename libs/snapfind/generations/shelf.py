"""Stored generations, by number."""

import threading

from cachetools import LRUCache, cachedmethod

from snapfind.errors import NotFoundError, StoredFormatError
from snapfind.generations.generation import Generation, starter_generation
from snapfind.storage.blobs import Blobs

STARTER = 0  # the number of a new catalog's generation, which is computed rather than stored
OPEN_GENERATIONS = 2  # the current one, and the one that queries in flight have pinned


class Shelf:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._open: LRUCache[int, Generation] = LRUCache(OPEN_GENERATIONS)
        self._loading = threading.Condition()

    @cachedmethod(
        lambda self: self._open, lambda _, number: number, condition=lambda self: self._loading
    )
    def get(self, number: int) -> Generation:
        if number == STARTER:
            return starter_generation()
        try:
            return Generation.from_bytes(self._blobs.get(_name(number)))
        except (NotFoundError, StoredFormatError) as error:
            raise StoredFormatError(
                f"generation {number} cannot be read ({error}); `snapfind rebuild` makes a new one"
            ) from error

    def put(self, number: int, generation: Generation) -> None:
        self._blobs.put(_name(number), generation.to_bytes(), precious=True)

    def delete(self, number: int) -> None:
        self._blobs.delete(_name(number))
        with self._loading:
            self._open.pop(number, None)


def _name(number: int) -> str:
    return f"generations/{number}"
