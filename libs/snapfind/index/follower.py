"""Keeping one partition in step with the record, by replaying the change log."""

import logging
import math
import re
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from snapfind.catalog.reference_blobs import ReferenceBlobs
from snapfind.catalog.reference_embeddings import ReferenceEmbeddings
from snapfind.catalog.searchable import Entry, changes_after
from snapfind.embedding.layout import WIDTH
from snapfind.errors import NotFoundError
from snapfind.generations.generation import Generation
from snapfind.index.partition import Partition, partition_of
from snapfind.index.segment import Described, Segment, build_segment
from snapfind.index.snapshots import load_snapshot, save_snapshot
from snapfind.index.vectors import Vectors
from snapfind.parallel import parallel_map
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
    embeddings: ReferenceEmbeddings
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
        batch, slots = list[Described](), 0
        for product in filter(None, parallel_map(self._describe, products)):
            batch.append(product)
            slots += len(product.slots)
            if slots >= REFERENCES_PER_SEGMENT:
                yield build_segment(batch, self.generation.idf)
                batch, slots = [], 0
        if batch:
            yield build_segment(batch, self.generation.idf)

    def _describe(self, entry: Entry) -> Described | None:
        """None if all its images have been deleted since the log was read."""
        features, embeddings, metric = {}, [], self.generation.metric
        for reference in entry.references:
            with suppress(NotFoundError):
                found = self.blobs.features(reference)
                embeddings += [self.embeddings.of(reference)] if metric else []
                features[reference] = found
        if not features:
            return None
        vectors = Vectors.none(len(features))
        if metric:
            name = np.zeros(WIDTH, np.float32)
            if re.search(r"[^\W\d_]", entry.name):  # a number says nothing of looks
                name = self.embeddings.of_name(min(features), entry.name)
            vectors = Vectors.of_product(metric, np.stack(embeddings), name)
        slots = self.generation.describe(list(features.values()))
        return Described(replace(entry, references=tuple(features)), slots, vectors)
