"""A shortlist: the references that phrases rank first, and the products that look most alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import numpy as np

from snapfind.arrays import F64, I64, U64, Bools, kernel
from snapfind.catalog.filters import Tags
from snapfind.index.phrase_postings import PhrasePostings
from snapfind.index.segment import LiveSegment, Segment
from snapfind.index.sketches import Aim, aim, nearest, sketch
from snapfind.index.vectors import SIMILARITY, TEXT, Vectors
from snapfind.index.word_postings import WordPostings

# At most this many references of one product are shortlisted, to leave room for its look-alikes.
REFERENCES_PER_PRODUCT = 5
# Products of a partition whose embeddings are compared. Trades time for those that sketches miss.
POOL = 2_000
TEXT_PULL = 2.5  # what a cosine with the query's text is worth, in cosines with its photo


@dataclass(frozen=True)
class ProductPostings:
    phrases: PhrasePostings
    words: WordPostings
    vectors: Vectors


@dataclass(frozen=True)
class Hit:
    """A shortlisted reference. The cosines are its product's, and 0 without embeddings."""

    reference: int
    score: float  # by phrases or words; 0 if only its looks shortlisted it
    similarity: float = 0  # with the photo, by the catalog's metric
    resemblance: float = 0  # the same for its closest reference, with nothing fitted
    text: float = 0  # with the query's text
    name: float = 0  # of its name with the photo; 0 if the name tells nothing

    @property
    def appeal(self) -> float:
        return self.similarity + TEXT_PULL * self.text


@dataclass(frozen=True)
class Quota:
    """What a look-up asks for."""

    wanted: Tags
    references: int  # by score
    products: int = 0  # by appeal


@dataclass(frozen=True)
class Shortlist:
    scored: list[Hit] = field(default_factory=list)
    alike: list[Hit] = field(default_factory=list)  # the closest reference of each product

    @classmethod
    def merged(cls, parts: Sequence["Shortlist"], quota: Quota) -> "Shortlist":
        """The best of several segments or partitions."""
        scored = sorted((hit for part in parts for hit in part.scored), key=lambda h: -h.score)
        alike = sorted((hit for part in parts for hit in part.alike), key=lambda h: -h.appeal)
        return cls(scored[: quota.references], alike[: quota.products])

    @property
    def hits(self) -> list[Hit]:
        """Each reference once, the highest score first."""
        scored = {hit.reference for hit in self.scored}
        return self.scored + [hit for hit in self.alike if hit.reference not in scored]


def shortlist(
    parts: Sequence[LiveSegment[ProductPostings]],
    scores: Sequence[F64],
    photo: Vectors | None,
    quota: Quota,
) -> Shortlist:
    """The best that pass the filter, given the (slots,) scores of each segment of a partition.

    A partition so small that all of it fits the shortlist gives all of it, scoring or not:
    its vocabulary was fitted to too little to be trusted with ruling anything out.
    """
    size = sum(part.size for part in parts)
    floor = -1.0 if size <= quota.references else 0.0
    by_score, by_appeal = list[_Place](), list[_Place]()
    query: Aim = ()
    for part, scored in zip(parts, scores, strict=True):
        segment, passing = part.segment, part.passing(quota.wanted)
        by_score += (
            _Place(float(scored[slot]), segment, slot)
            for slot in _best_slots(scored, segment.owners, passing, floor, quota.references)
        )
        if photo is not None:
            pool = max(POOL * part.size // size, 4 * quota.products)
            if len(passing) <= pool or photo.scales[0, TEXT]:
                owners = np.flatnonzero(passing)
            else:
                query = query or aim(photo.folded(np.arange(2))[0])
                owners = nearest(_sketches(segment), query, passing, pool)
            by_appeal += _best_products(segment, owners, photo, quota.products)
    scored_first, alike_first = (
        sorted(places, key=lambda place: -place.merit)[:most]
        for places, most in ((by_score, quota.references), (by_appeal, quota.products))
    )
    return Shortlist(
        [_hit(place.segment, place.slot, place.merit, photo) for place in scored_first],
        [_hit(place.segment, place.slot, 0, photo) for place in alike_first],
    )


class _Place(NamedTuple):
    merit: float
    segment: Segment[ProductPostings]
    slot: int


@kernel
def _best_slots(scores: F64, owners: I64, passing: Bools, floor: float, most: int) -> I64:
    """Best first, and the earlier of two equals. A product's slots lie side by side."""
    best = np.empty(most + 1, np.int64)
    count, least = 0, floor
    for slot in range(len(scores) if most else 0):
        if scores[slot] > least and passing[owners[slot]]:
            place = count
            while place and scores[best[place - 1]] < scores[slot]:
                best[place] = best[place - 1]
                place -= 1
            best[place] = slot
            kept, own = 0, 0
            for other in best[: count + 1]:
                same = owners[other] == owners[slot]
                own += same
                if not (same and own > REFERENCES_PER_PRODUCT):
                    best[kept] = other
                    kept += 1
            count = min(kept, most)
            if count == most:
                least = scores[best[count - 1]]
    return best[:count]


def _sketches(segment: Segment[ProductPostings]) -> U64:
    if "sketches" not in segment.derived:
        segment.derived["sketches"] = sketch(segment.postings.vectors.folded(segment.starts))
    return cast("U64", segment.derived["sketches"])


def _best_products(
    segment: Segment[ProductPostings], owners: I64, photo: Vectors, most: int
) -> list[_Place]:
    """Of these products, each with its closest reference."""
    vectors, with_text = segment.postings.vectors, photo.scales[0, TEXT]
    if not len(owners):
        return []
    counts = segment.starts[owners + 1] - segment.starts[owners]
    firsts = np.cumsum(counts) - counts
    slots = np.repeat(segment.starts[owners] - firsts, counts) + np.arange(counts.sum())
    shares = vectors.scores(photo, SIMILARITY, slots)
    appeal = np.add.reduceat(shares, firsts)
    if with_text:
        appeal += TEXT_PULL * np.add.reduceat(vectors.scores(photo, TEXT, slots), firsts) / counts
    best = np.argsort(-appeal, kind="stable")[:most]
    return [
        _Place(merit, segment, int(slots[first + shares[first : first + count].argmax()]))
        for merit, first, count in zip(
            *(column[best].tolist() for column in (appeal, firsts, counts)), strict=True
        )
    ]


def _hit(segment: Segment[ProductPostings], slot: int, score: float, photo: Vectors | None) -> Hit:
    reference, owner = int(segment.references[slot]), segment.owners[slot]
    if photo is None:
        return Hit(reference, score)
    own = segment.starts[owner], segment.starts[owner + 1]
    return Hit(reference, score, *segment.postings.vectors.cosines(photo, *own))
