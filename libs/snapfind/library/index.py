"""The library's index: each photo's pooled embedding, and JIGSAW+'s inverted file."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from snapfind.arrays import F32, F64, I8, I64
from snapfind.collage import ranking
from snapfind.collage.method import CollageMethod
from snapfind.collage.query import CollageQuery
from snapfind.errors import InvalidInputError
from snapfind.generations.shelf import Shelf
from snapfind.index.following import FollowedIndex
from snapfind.index.segment import Entry, LiveSegment
from snapfind.index.snapshot_files import SnapshotFiles
from snapfind.index.vectors import dots, rounded
from snapfind.jigsaw.codebooks import Bag
from snapfind.jigsaw.inverted_file import InvertedFile
from snapfind.jigsaw.relevance import similarities
from snapfind.library.generation import LibraryGeneration
from snapfind.library.photos import Photos
from snapfind.storage.originals import surviving
from snapfind.storage.record import Pin
from snapfind.text.index import OTHER_FORM, Mentions

# A larger partition is not scanned for a collage that the texts of this many photos speak of:
# the others could hardly get among the candidates.
SCANNED, NAMED_ENOUGH = 50_000, 4 * ranking.CANDIDATES
TOO_FEW = 10  # photos that pass the text filter


@dataclass(frozen=True)
class Wholes:
    codes: I8  # (slots, WIDTH)
    scales: F32  # (slots,)

    @classmethod
    def merged(cls, parts: Sequence[tuple["Wholes", I64]]) -> "Wholes":
        return cls(
            np.concatenate([part.codes[moves >= 0] for part, moves in parts]),
            np.concatenate([part.scales[moves >= 0] for part, moves in parts]),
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
        order = np.lexsort((references, -scores))[:most]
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
        return PhotoPostings(
            Wholes(*rounded(np.stack(pooled))), InvertedFile.of(bags, generation.codebooks.size)
        )

    def look_up(
        self,
        pin: Pin,
        number: int,
        method: CollageMethod,
        query: CollageQuery,
        mentions: Mentions,
        most: int,
        patience: float,
    ) -> tuple[PhotoHits, int]:
        """The best photos of one partition, and the last change that they reflect."""
        follower = self._followers(pin)[number]
        if query.histograms.shape[1] != follower.generation.codebooks.size:
            raise InvalidInputError(f"the words are not of generation {pin.generation}")
        partition = follower.reach(pin.change, patience)
        if method is CollageMethod.JIGSAW:
            parts = [_by_pieces(part, query, mentions) for part in partition.segments]
        else:
            large = sum(part.size for part in partition.segments) > SCANNED
            named = large and len(mentions.references) >= NAMED_ENOUGH
            parts = [_by_embedding(part, query, mentions, named) for part in partition.segments]
        return PhotoHits.best(parts, most, len(query.boxes)), partition.applied


def _by_embedding(
    part: LiveSegment[PhotoPostings], query: CollageQuery, mentions: Mentions, only_named: bool
) -> PhotoHits:
    slots = part.segment.slots_of(mentions.references) if only_named else np.arange(len(part.live))
    wholes, slots = part.segment.postings.wholes, slots[part.live[slots]]
    references = part.segment.references[slots]
    cosines = [
        dots(wholes.codes, slots, 0, code) * step
        for code, step in zip(*rounded(query.wholes), strict=True)
    ]
    whole = np.stack(cosines, axis=1) * wholes.scales[slots, None]
    named = mentions.shares_of(references)
    kept = ranking.evident(named, whole).any(axis=1)
    facts = np.stack([named[kept], whole[kept]], axis=2)
    return PhotoHits(
        references[kept], ranking.chances(named[kept], whole[kept]).mean(axis=1), facts
    )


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
