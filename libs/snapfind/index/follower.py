"""Keeping one partition in step with the record, by replaying the change log."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout

from snapfind.arrays import I32
from snapfind.catalog.reference_blobs import ReferenceBlobs
from snapfind.catalog.searchable import Entry, changes_after
from snapfind.generations.generation import Generation
from snapfind.index.partition import Partition, partition_of
from snapfind.index.segment import Segment, build_segment
from snapfind.index.snapshots import load_snapshot, save_snapshot
from snapfind.parallel import parallel_map
from snapfind.phrases.candidates import Phrases
from snapfind.storage.record import Record

# These bound the memory of a replay, and the time between two looks at its deadline.
CHANGES_PER_STEP = 2_000
REFERENCES_PER_SEGMENT = 4_000

_log = logging.getLogger(__name__)


@dataclass
class Follower:
    """Processes that share a folder take turns, and each starts from the other's snapshot."""

    record: Record
    blobs: ReferenceBlobs
    generation: Generation
    number: int
    partitions: int
    folder: Path
    partition: Partition = field(default_factory=Partition)
    _turn: threading.Lock = field(default_factory=threading.Lock)

    def reach(self, change: int, patience: float = math.inf) -> Partition:
        """The partition with `change` applied, or as far as `patience` seconds get it."""
        deadline = time.monotonic() + patience
        timeout = -1 if math.isinf(patience) else max(patience, 0)
        if self.partition.applied < change and self._turn.acquire(timeout=timeout):
            try:
                with FileLock(self.folder.with_suffix(".lock"), timeout):
                    self.partition = load_snapshot(self.folder, self.partition, self.record)
                    while self.partition.applied < change and time.monotonic() < deadline:
                        if not self._step():
                            break
            except Timeout:
                pass
            finally:
                self._turn.release()
        return self.partition

    def _step(self) -> bool:
        # The log only says which products to look at, so replaying a row twice does no harm.
        before = self.partition
        reached, products = changes_after(self.record, before.applied, CHANGES_PER_STEP)
        stale = {
            name: entry
            for name, entry in products.items()
            if partition_of(name, self.partitions) == self.number and entry != before.entry(name)
        }
        added = list(self._segments([entry for entry in stale.values() if entry]))
        self.partition = before.changed(reached, stale, added)
        if products:
            try:
                self.partition = save_snapshot(self.folder, self.partition, self.record)
            except OSError as error:
                _log.warning("cannot store the index in %s: %s", self.folder, error)
        return reached > before.applied

    def _segments(self, products: list[Entry]) -> Iterator[Segment]:
        entries: list[Entry] = []
        slots: list[tuple[I32, Phrases]] = []
        for count, (entry, described) in enumerate(parallel_map(self._describe, products), 1):
            entries.append(entry)
            slots += described
            if slots and (len(slots) >= REFERENCES_PER_SEGMENT or count == len(products)):
                yield build_segment(entries, slots, self.generation.idf)
                entries, slots = [], []

    def _describe(self, entry: Entry) -> tuple[Entry, list[tuple[I32, Phrases]]]:
        features = self.blobs.surviving_features(entry.references)
        return replace(entry, references=tuple(features)), self.generation.describe(
            list(features.values())
        )
