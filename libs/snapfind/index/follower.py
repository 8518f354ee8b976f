"""Keeping one partition in step with the record, by replaying the change log."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic

from filelock import FileLock, Timeout

from snapfind.generations.shelf import G
from snapfind.index.partition import Partition, partition_of
from snapfind.index.segment import Entry, P, Segment
from snapfind.index.snapshots import load_snapshot, save_snapshot
from snapfind.storage.record import Record

CHANGES_PER_STEP = 2_000  # bounds the time between two looks at a replay's deadline

_log = logging.getLogger(__name__)


@dataclass
class Follower(Generic[G, P]):
    """Processes that share a folder take turns, and each starts from the other's snapshot."""

    record: Record
    generation: G
    postings: type[P]
    changes_after: Callable[[int, int], tuple[int, dict[str, Entry | None]]]
    segments: Callable[[Sequence[Entry]], Iterable[Segment[P]]]
    number: int
    partitions: int
    folder: Path
    partition: Partition[P] = field(default_factory=Partition)
    _turn: threading.Lock = field(default_factory=threading.Lock)

    def reach(self, change: int, patience: float = math.inf) -> Partition[P]:
        """The partition with `change` applied, or as far as `patience` seconds get it."""
        deadline = time.monotonic() + patience
        timeout = -1 if math.isinf(patience) else max(patience, 0)
        if self.partition.applied < change and self._turn.acquire(timeout=timeout):
            try:
                with FileLock(self.folder.with_suffix(".lock"), timeout):
                    self.partition = load_snapshot(
                        self.folder, self.partition, self.record, self.postings
                    )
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
        reached, products = self.changes_after(before.applied, CHANGES_PER_STEP)
        stale = {
            name: entry
            for name, entry in products.items()
            if partition_of(name, self.partitions) == self.number and entry != before.entry(name)
        }
        added = list(self.segments([entry for entry in stale.values() if entry]))
        self.partition = before.changed(reached, stale, added)
        if products:
            try:
                self.partition = save_snapshot(self.folder, self.partition, self.record)
            except OSError as error:
                _log.warning("cannot store the index in %s: %s", self.folder, error)
        return reached > before.applied
