"""A segment: the postings of some whole products, never changed once built."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from snapfind.arrays import F32, I32, I64, Bools
from snapfind.catalog.searchable import Entry
from snapfind.index.phrase_postings import SLOT_BITS, PhrasePostings
from snapfind.index.vectors import Vectors
from snapfind.index.word_postings import WordPostings
from snapfind.phrases.candidates import Phrases

MOST_SLOTS = 1 << SLOT_BITS


@dataclass(frozen=True, eq=False)
class Segment:
    """Slots follow the entries: the first product's references, then the second's."""

    entries: tuple[Entry, ...]
    phrases: PhrasePostings
    words: WordPostings
    vectors: Vectors
    name: str = field(default_factory=lambda: uuid.uuid4().hex)

    @cached_property
    def references(self) -> I64:
        """(slots,) the reference in each slot."""
        return np.array([r for entry in self.entries for r in entry.references], np.int64)

    @cached_property
    def owners(self) -> I64:
        """(slots,) the position in `entries` of each slot's product."""
        return np.repeat(np.arange(len(self.entries)), [len(e.references) for e in self.entries])

    @cached_property
    def starts(self) -> I64:
        """(entries + 1,) each product's first slot."""
        return np.cumsum([0, *(len(entry.references) for entry in self.entries)])

    @cached_property
    def positions(self) -> dict[str, int]:
        """The position in `entries` of each product."""
        return {entry.product_id: position for position, entry in enumerate(self.entries)}


@dataclass(frozen=True)
class LiveSegment:
    """A segment without the products that have since changed or gone."""

    segment: Segment
    gone: frozenset[int] = frozenset()  # positions in `entries`

    @cached_property
    def live(self) -> Bools:
        """(slots,)"""
        return ~np.isin(self.segment.owners, list(self.gone))

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.live))


@dataclass(frozen=True)
class Described:
    """A product, ready to be indexed."""

    entry: Entry
    slots: list[tuple[I32, Phrases]]  # the words and the selected phrases of each reference
    vectors: Vectors


def build_segment(products: Sequence[Described], idf: F32) -> Segment:
    slots = [slot for product in products for slot in product.slots]
    return Segment(
        tuple(product.entry for product in products),
        PhrasePostings.of([phrases for _, phrases in slots], len(idf)),
        WordPostings.of([words for words, _ in slots], idf),
        Vectors.joined([product.vectors for product in products]),
    )


def merge_segments(parts: Sequence[LiveSegment]) -> Segment:
    """One segment with what is live in `parts`, which must fit MOST_SLOTS."""
    starts = np.cumsum([0, *(part.size for part in parts)])
    moved = [
        (part.segment, np.where(part.live, start + np.cumsum(part.live) - 1, -1))
        for part, start in zip(parts, starts, strict=False)
    ]
    return Segment(
        tuple(
            e for part in parts for i, e in enumerate(part.segment.entries) if i not in part.gone
        ),
        PhrasePostings.merged([(segment.phrases, moves) for segment, moves in moved]),
        WordPostings.merged([(segment.words, moves) for segment, moves in moved]),
        Vectors.joined([part.segment.vectors.take(np.flatnonzero(part.live)) for part in parts]),
    )
