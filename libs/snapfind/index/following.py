"""An index of any generation, as partitions that each follow the change log."""

import functools
import shutil
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from cachetools import LRUCache

from snapfind.generations.shelf import OPEN_GENERATIONS, G, Shelf
from snapfind.index.follower import Follower
from snapfind.index.segment import Entry, LiveSegment, P, Segment
from snapfind.parallel import parallel_map
from snapfind.storage.record import Pin, Record

REFERENCES_PER_SEGMENT = 4_000  # bounds the memory of a replay
D = TypeVar("D")


class FollowedIndex(Generic[G, D, P]):
    """With generations G, an entry is described as a D, and many of those become postings P."""

    postings: type[P]

    def __init__(self, record: Record, shelf: Shelf[G], folder: Path) -> None:
        self._record, self._shelf, self._folder = record, shelf, folder
        self._open: LRUCache[int, list[Follower[G, P]]] = LRUCache(OPEN_GENERATIONS)
        self._opening = threading.Lock()

    def changes_after(self, change: int, most: int) -> tuple[int, dict[str, Entry | None]]:
        """Read on in the log: the number reached, and each entry changed, or None if it is gone."""
        raise NotImplementedError

    def describe(self, generation: G, entry: Entry) -> tuple[Entry, D] | None:
        """The entry without the images deleted since the log was read; None if that is all."""
        raise NotImplementedError

    def build(self, generation: G, described: Sequence[D]) -> P:
        raise NotImplementedError

    def catch_up(self, pin: Pin) -> list[LiveSegment[P]]:
        return [part for f in self._followers(pin) for part in f.reach(pin.change).segments]

    def bytes_by_kind(self, pin: Pin) -> dict[str, int]:
        sizes = dict.fromkeys(vars(self.postings)["__annotations__"], 0)
        for part in self.catch_up(pin):
            for kind, postings in vars(part.segment.postings).items():
                sizes[kind] += sum(array.nbytes for array in vars(postings).values())
        return sizes

    def drop(self, generation: int) -> None:
        with self._opening:
            self._open.pop(generation, None)
        shutil.rmtree(self._folder / str(generation), ignore_errors=True)

    def _followers(self, pin: Pin) -> list[Follower[G, P]]:
        generation, folder = self._shelf.get(pin.generation), self._folder / str(pin.generation)
        with self._opening:
            if pin.generation not in self._open:
                ways = (
                    self.postings,
                    self.changes_after,
                    functools.partial(self._segments, generation),
                )
                self._open[pin.generation] = [
                    Follower(self._record, generation, *ways, n, pin.partitions, folder / str(n))
                    for n in range(pin.partitions)
                ]
            return self._open[pin.generation]

    def _segments(self, generation: G, entries: Sequence[Entry]) -> Iterator[Segment[P]]:
        def segment() -> Segment[P]:
            held, described = zip(*batch, strict=True)
            return Segment(held, self.build(generation, described))

        batch, slots = list[tuple[Entry, D]](), 0
        for found in filter(
            None, parallel_map(functools.partial(self.describe, generation), entries)
        ):
            batch.append(found)
            slots += len(found[0].references)
            if slots >= REFERENCES_PER_SEGMENT:
                yield segment()
                batch, slots = [], 0
        if batch:
            yield segment()
