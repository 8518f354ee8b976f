"""A shortlist: the references that phrases rank first, and the products that look most alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from snapfind.arrays import F64
from snapfind.catalog.filters import Tags
from snapfind.index.phrase_postings import PhrasePostings
from snapfind.index.segment import LiveSegment, Segment
from snapfind.index.vectors import NAME, RESEMBLANCE, SIMILARITY, TEXT, Vectors
from snapfind.index.word_postings import WordPostings

# At most this many references of one product are shortlisted, to leave room for its look-alikes.
REFERENCES_PER_PRODUCT = 5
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
    floor = -1 if sum(part.size for part in parts) <= quota.references else 0
    lists = []
    for part, scored in zip(parts, scores, strict=True):
        slots = list(_best_slots(part, scored, floor, quota))
        if photo is None:
            found = [Hit(int(part.segment.references[s]), float(scored[s])) for s in slots]
            lists.append(Shortlist(found))
        else:
            looks = _Looks(part.segment, photo)
            closest = [looks.hit(slot, 0) for slot in looks.best_slots(part.gone, quota)]
            lists.append(Shortlist([looks.hit(s, float(scored[s])) for s in slots], closest))
    return Shortlist.merged(lists, quota)


def _best_slots(
    part: LiveSegment[ProductPostings], scores: F64, floor: float, quota: Quota
) -> Iterator[int]:
    slots, seen, left = (
        np.flatnonzero(part.live & (scores > floor)),
        Counter[int](),
        quota.references,
    )
    for slot in slots[np.argsort(-scores[slots], kind="stable")]:
        if not left:
            return
        owner = int(part.segment.owners[slot])
        if (
            seen[owner] < REFERENCES_PER_PRODUCT
            and quota.wanted <= part.segment.entries[owner].tags
        ):
            seen[owner] += 1
            left -= 1
            yield int(slot)


class _Looks:
    """One segment's products, compared with one photo."""

    def __init__(self, segment: Segment[ProductPostings], photo: Vectors) -> None:
        self._segment, self._photo = segment, photo
        every, starts = np.arange(len(segment.owners)), segment.starts
        self._shares = segment.postings.vectors.scores(photo, SIMILARITY, every)
        self._similarity = np.add.reduceat(self._shares, starts[:-1])
        self._text = np.zeros_like(self._similarity)
        if photo.scales[0, TEXT]:
            sums = np.add.reduceat(segment.postings.vectors.scores(photo, TEXT, every), starts[:-1])
            self._text = sums / np.diff(starts)

    def best_slots(self, gone: frozenset[int], quota: Quota) -> Iterator[int]:
        segment, left = self._segment, quota.products
        for owner in np.argsort(-self._similarity - TEXT_PULL * self._text, kind="stable"):
            if not left:
                return
            if owner not in gone and quota.wanted <= segment.entries[owner].tags:
                start, end = segment.starts[owner : owner + 2]
                left -= 1
                yield int(start + self._shares[start:end].argmax())

    def hit(self, slot: int, score: float) -> Hit:
        segment, owner = self._segment, self._segment.owners[slot]
        own = np.arange(*segment.starts[owner : owner + 2])
        return Hit(
            int(segment.references[slot]),
            score,
            similarity=float(self._similarity[owner]),
            resemblance=float(segment.postings.vectors.scores(self._photo, RESEMBLANCE, own).max()),
            text=float(self._text[owner]),
            name=float(segment.postings.vectors.scores(self._photo, NAME, own[:1])[0]),
        )
