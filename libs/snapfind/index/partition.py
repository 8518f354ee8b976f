"""A partition of the catalog's index at one point of the change log. Changes make a new one."""

import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from snapfind.arrays import F64
from snapfind.catalog.filters import Tags
from snapfind.catalog.searchable import Entry
from snapfind.index.segment import MOST_SLOTS, LiveSegment, Segment, merge_segments

# A segment is merged into the one before when that is no more than this many times as large.
# Higher means fewer segments for a query to search, and more merging for a write.
MERGE_RATIO = 8
# At most this many references of one product are shortlisted, to leave room for its look-alikes.
REFERENCES_PER_PRODUCT = 5


@dataclass(frozen=True)
class Hit:
    """A shortlisted reference."""

    reference: int
    score: float


def partition_of(product_id: str, partitions: int) -> int:
    """A product lives whole in one partition, so selection and filters never span two."""
    return zlib.crc32(product_id.encode()) % partitions


@dataclass(frozen=True)
class Partition:
    """Segments, oldest and largest first."""

    applied: int = 0  # the number of the last change it holds
    segments: tuple[LiveSegment, ...] = ()

    def entry(self, product_id: str) -> Entry | None:
        for part in self.segments:
            position = part.segment.positions.get(product_id)
            if position is not None and position not in part.gone:
                return part.segment.entries[position]
        return None

    def changed(
        self, applied: int, removed: Collection[str], added: Sequence[Segment]
    ) -> "Partition":
        segments: list[LiveSegment] = []
        for part in self.segments:
            positions = part.segment.positions
            gone = part.gone.union(positions[name] for name in removed if name in positions)
            _append(segments, part if gone == part.gone else LiveSegment(part.segment, gone))
        for segment in added:
            _append(segments, LiveSegment(segment))
        return Partition(applied, tuple(segments))

    def top(self, scores: Sequence[F64], wanted: Tags, most: int) -> list[Hit]:
        """The best references that pass the filter, given the (slots,) scores of each segment.

        A partition so small that all of it fits the shortlist gives all of it, scoring or not:
        its vocabulary was fitted to too little to be trusted with ruling anything out.
        """
        floor = -1 if sum(part.size for part in self.segments) <= most else 0
        hits: list[Hit] = []
        for part, scored in zip(self.segments, scores, strict=True):
            segment, enough, seen = part.segment, len(hits) + most, Counter[int]()
            slots = np.flatnonzero(part.live & (scored > floor))
            for slot in slots[np.argsort(-scored[slots], kind="stable")]:
                owner = int(segment.owners[slot])
                if seen[owner] < REFERENCES_PER_PRODUCT and wanted <= segment.entries[owner].tags:
                    seen[owner] += 1
                    hits.append(Hit(int(segment.references[slot]), float(scored[slot])))
                    if len(hits) == enough:
                        break
        return best_hits(hits, most)


def best_hits(hits: Sequence[Hit], most: int) -> list[Hit]:
    """Merge the hits of several segments or partitions."""
    return sorted(hits, key=lambda hit: -hit.score)[:most]


def _append(segments: list[LiveSegment], part: LiveSegment) -> None:
    if not part.size:
        return
    tail, size = [part], part.size
    while segments and segments[-1].size <= min(MERGE_RATIO * size, MOST_SLOTS - size):
        size += segments[-1].size
        tail.insert(0, segments.pop())
    mostly_gone = 2 * part.size < len(part.live)
    segments.append(LiveSegment(merge_segments(tail)) if len(tail) > 1 or mostly_gone else part)
