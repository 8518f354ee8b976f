"""The library's index: each photo's pooled embedding, and JIGSAW+'s inverted file."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from snapfind.arrays import F32, F64, I8, I64, U64, kernel
from snapfind.collage import ranking
from snapfind.collage.method import CollageMethod
from snapfind.collage.query import CollageQuery
from snapfind.errors import InvalidInputError
from snapfind.generations.shelf import Shelf
from snapfind.index.following import FollowedIndex
from snapfind.index.segment import Entry, LiveSegment, Segment
from snapfind.index.sketches import nearest
from snapfind.index.snapshot_files import SnapshotFiles
from snapfind.index.vectors import dots, rounded
from snapfind.jigsaw.codebooks import Bag
from snapfind.jigsaw.inverted_file import InvertedFile
from snapfind.jigsaw.relevance import similarities
from snapfind.library.generation import LibraryGeneration
from snapfind.library.photos import Photos
from snapfind.library.sketching import Sketcher
from snapfind.storage.originals import surviving
from snapfind.storage.record import Pin
from snapfind.text.index import OTHER_FORM, Mentions

# A larger library is not scanned. Its photos are compared if a text names them, and unless there
# are enough of those to fill the candidates, if they are in the pool that sketches choose.
SCANNED, NAMED_ENOUGH, POOL = 20_000, 4 * ranking.CANDIDATES, 5_000
POOL_SHARE = 120  # the pool has one photo in so many, if that is more
MOST_NAMED = 8 * ranking.CANDIDATES  # that a collage's text search passes on to the partitions
TOO_FEW = 10  # photos that pass the text filter


@dataclass(frozen=True)
class Wholes:
    codes: I8  # (slots, WIDTH)
    scales: F32  # (slots,)
    sketches: U64  # (4, slots)

    @classmethod
    def merged(cls, parts: Sequence[tuple["Wholes", I64]]) -> "Wholes":
        return cls(
            np.concatenate([part.codes[moves >= 0] for part, moves in parts]),
            np.concatenate([part.scales[moves >= 0] for part, moves in parts]),
            np.hstack([part.sketches.compress(moves >= 0, axis=1) for part, moves in parts]),
        )


@dataclass(frozen=True)
class PhotoPostings:
    wholes: Wholes
    pieces: InvertedFile


@dataclass(frozen=True)
class PhotoHits:
    references: I64  # (n,)
    scores: F64  # (n,)
    facts: F32  # (n, entities, 2): for auto, named and whole; for jigsaw, x and y

    @classmethod
    def best(cls, parts: Sequence["PhotoHits"], most: int, entities: int) -> "PhotoHits":
        """Of several segments or partitions, best first."""
        nothing = cls(np.empty(0, np.int64), np.empty(0), np.empty((0, entities, 2), np.float32))
        references, scores, facts = (
            np.concatenate([vars(part)[name] for part in (nothing, *parts)])
            for name in vars(nothing)
        )
        order = np.arange(len(scores))
        if len(scores) > most > 0:
            order = order[scores >= np.partition(scores, -most)[-most]]
        order = order[np.lexsort((references[order], -scores[order]))[:most]]
        return cls(references[order], scores[order], facts[order])


class LibraryIndex(FollowedIndex[LibraryGeneration, tuple[Bag, F32], PhotoPostings]):
    postings = PhotoPostings
    folder = "library-indexes"

    def __init__(
        self, photos: Photos, shelf: Shelf[LibraryGeneration], files: SnapshotFiles
    ) -> None:
        super().__init__(photos.record, shelf, files)
        self._photos = photos

    def changes_after(self, change: int, most: int) -> tuple[int, dict[str, Entry | None]]:
        reached, photos = self._photos.changes_after(change, most)
        return reached, {
            name: Entry(name, frozenset(), (photo.reference,), "") if photo else None
            for name, photo in photos.items()
        }

    def describe(
        self, generation: LibraryGeneration, entry: Entry
    ) -> tuple[Entry, tuple[Bag, F32]] | None:
        for likeness in surviving(self._photos.blobs.likeness, entry.references).values():
            return entry, (generation.codebooks.bag(likeness.pieces), likeness.pooled)
        return None

    def build(
        self, generation: LibraryGeneration, described: Sequence[tuple[Bag, F32]]
    ) -> PhotoPostings:
        bags, pooled = zip(*described, strict=True)
        rows = np.stack(pooled)
        wholes = Wholes(*rounded(rows), generation.sketcher.of_photos(rows))
        return PhotoPostings(wholes, InvertedFile.of(bags, generation.codebooks.size))

    def look_up(
        self,
        pin: Pin,
        numbers: Sequence[int],
        method: CollageMethod,
        query: CollageQuery,
        mentions: Mentions,
        most: int,
        patience: float,
    ) -> tuple[PhotoHits, int]:
        """The best photos of these partitions, and the last change that they reflect."""
        generation = self._shelf.get(pin.generation)
        if query.histograms.shape[1] != generation.codebooks.size:
            raise InvalidInputError(f"the words are not of generation {pin.generation}")
        segments, applied = self._reach(pin, numbers, patience)
        if method is CollageMethod.JIGSAW:
            parts = [_by_pieces(part, query, mentions) for part in segments]
        else:
            pools = _pools(segments, generation.sketcher, query, mentions)
            parts = [_by_embedding(pools, query, mentions)] if pools else []
        return PhotoHits.best(parts, most, len(query.boxes)), applied


def _pools(
    parts: Sequence[LiveSegment[PhotoPostings]],
    sketcher: Sketcher,
    query: CollageQuery,
    mentions: Mentions,
) -> list[tuple[Segment[PhotoPostings], I64]]:
    """Each segment, with the slots that are worth comparing."""
    if (size := sum(part.size for part in parts)) <= SCANNED:
        return [(part.segment, np.flatnonzero(part.live)) for part in parts]
    aim = sketcher.of_keywords(query.wholes) if len(mentions.references) < NAMED_ENOUGH else None
    pools = []
    for part in parts:
        slots = part.segment.slots_of(mentions.references)
        if aim:
            # A small segment gets more than its share, which would leave too much to chance.
            most = max(POOL * part.size // size, POOL // 20, part.size // POOL_SHARE)
            alike = nearest(part.segment.postings.wholes.sketches, aim, part.live, most)
            slots = np.union1d(slots, alike) if len(slots) else alike
        pools.append((part.segment, slots[part.live[slots]]))
    return pools


def _by_embedding(
    pools: Sequence[tuple[Segment[PhotoPostings], I64]], query: CollageQuery, mentions: Mentions
) -> PhotoHits:
    codes, steps = rounded(query.wholes)
    references = np.concatenate([segment.references[slots] for segment, slots in pools])
    whole = steps * np.concatenate(
        [
            _cosines(s.postings.wholes.codes, s.postings.wholes.scales, slots, codes)
            for s, slots in pools
        ]
    )
    named = mentions.shares_of(references)
    kept = ranking.evident(named, whole).any(axis=1)
    facts = np.stack([named[kept], whole[kept]], axis=2)
    return PhotoHits(
        references[kept], ranking.chances(named[kept], whole[kept]).mean(axis=1), facts
    )


@kernel
def _cosines(codes: I8, scales: F32, slots: I64, queries: I8) -> F32:
    """(slots, queries), but for each query's step. By blocks of rows, so each is fetched once."""
    found = np.empty((len(slots), len(queries)), np.float32)
    for first in range(0, len(slots), 256):
        some = slots[first : first + 256]
        for query in range(len(queries)):
            for row, dot in enumerate(dots(codes, some, 0, queries[query])):
                found[first + row, query] = dot * scales[some[row]]
    return found


def _by_pieces(
    part: LiveSegment[PhotoPostings], query: CollageQuery, mentions: Mentions
) -> PhotoHits:
    """Equation 3.8. Too few photos pass the text filter if they do not fill a first page; then the
    others follow by their looks alone, at scores below the least of any that passed."""
    references = part.segment.references
    scores, places = similarities(
        part.segment.postings.pieces, len(references), query.exemplars(), query.boxes
    )
    telling = mentions.references[mentions.shares.max(axis=1) > OTHER_FORM]
    passed = np.isin(references, telling if len(telling) >= TOO_FEW else mentions.references)
    kept = part.live & (scores > 0) & (passed | (len(mentions.references) < TOO_FEW))
    return PhotoHits(references[kept], (scores - ~passed)[kept], places[kept])
