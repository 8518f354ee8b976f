"""A partition of the catalog's index at one point of the change log. Changes make a new one."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from snapfind.catalog.searchable import Entry
from snapfind.index.segment import MOST_SLOTS, LiveSegment, Segment, merge_segments

# A segment is merged into the one before when that is no more than this many times as large.
# Higher means fewer segments for a query to search, and more merging for a write.
MERGE_RATIO = 8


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


def _append(segments: list[LiveSegment], part: LiveSegment) -> None:
    if not part.size:
        return
    tail, size = [part], part.size
    while segments and segments[-1].size <= min(MERGE_RATIO * size, MOST_SLOTS - size):
        size += segments[-1].size
        tail.insert(0, segments.pop())
    mostly_gone = 2 * part.size < len(part.live)
    segments.append(LiveSegment(merge_segments(tail)) if len(tail) > 1 or mostly_gone else part)
