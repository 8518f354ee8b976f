"""The catalog's index: "this partition's filtered top k", for any generation."""

import math
import shutil
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from cachetools import LRUCache

from snapfind.catalog.reference_blobs import ReferenceBlobs
from snapfind.catalog.reference_embeddings import ReferenceEmbeddings
from snapfind.errors import InvalidInputError
from snapfind.features.keypoints import Keypoints
from snapfind.generations.shelf import OPEN_GENERATIONS, Shelf
from snapfind.index.follower import Follower
from snapfind.index.phrase_postings import intersect
from snapfind.index.shortlist import Quota, Shortlist, shortlist
from snapfind.index.vectors import Vectors
from snapfind.phrases.candidates import QUERY_ALTERNATIVES, phrase_candidates
from snapfind.recognition.method import Method
from snapfind.storage.record import Pin, Record
from snapfind.vocabulary.tree import Words


@dataclass(frozen=True)
class LookUp:
    """A query, as an index sees it."""

    method: Method
    words: tuple[Keypoints, Words] | None
    vectors: Vectors | None
    quota: Quota


@dataclass(frozen=True)
class IndexSize:
    references: int
    words: int
    phrase_bytes: int
    word_bytes: int
    vector_bytes: int


class CatalogIndex:
    def __init__(
        self,
        record: Record,
        blobs: ReferenceBlobs,
        embeddings: ReferenceEmbeddings,
        shelf: Shelf,
        folder: Path,
    ) -> None:
        self._record, self._blobs, self._shelf, self._folder = record, blobs, shelf, folder
        self._embeddings = embeddings
        self._open: LRUCache[int, list[Follower]] = LRUCache(OPEN_GENERATIONS)
        self._opening = threading.Lock()

    def look_up(
        self, pin: Pin, number: int, query: LookUp, patience: float = math.inf
    ) -> tuple[Shortlist, int]:
        """The best hits of one partition, and the last change they reflect.

        That is at least `pin.change`, unless catching up takes more than `patience` seconds.
        """
        follower = self._followers(pin)[number]
        idf = follower.generation.idf
        if query.words and not _within(query.words[1], len(idf)):
            raise InvalidInputError(f"the words are not of generation {pin.generation}")
        if query.vectors and not follower.generation.metric:
            raise InvalidInputError(f"generation {pin.generation} has no embeddings")
        partition = follower.reach(pin.change, patience)
        parts = partition.segments
        if not query.words:
            scores = [np.zeros(len(part.live)) for part in parts]
        elif query.method is Method.WORDS:
            scores = [part.segment.words.cosines(query.words[1][:, 0], idf) for part in parts]
        else:
            keypoints, words = query.words
            phrases = phrase_candidates(
                keypoints, np.ascontiguousarray(words[:, :QUERY_ALTERNATIVES])
            )
            scores = intersect(phrases, [(part.segment.phrases, part.live) for part in parts])
        return shortlist(parts, scores, query.vectors, query.quota), partition.applied

    def catch_up(self, pin: Pin) -> None:
        for follower in self._followers(pin):
            follower.reach(pin.change)

    def size(self, pin: Pin) -> IndexSize:
        parts = [part for f in self._followers(pin) for part in f.reach(pin.change).segments]
        phrases, words, vectors = (
            sum(array.nbytes for part in parts for array in vars(getattr(part.segment, k)).values())
            for k in ("phrases", "words", "vectors")
        )
        vocabulary = self._shelf.get(pin.generation).tree.size
        return IndexSize(sum(part.size for part in parts), vocabulary, phrases, words, vectors)

    def drop(self, generation: int) -> None:
        with self._opening:
            self._open.pop(generation, None)
        shutil.rmtree(self._folder / str(generation), ignore_errors=True)

    def _followers(self, pin: Pin) -> list[Follower]:
        generation, folder = self._shelf.get(pin.generation), self._folder / str(pin.generation)
        with self._opening:
            if pin.generation not in self._open:
                self._open[pin.generation] = [
                    Follower(
                        self._record,
                        self._blobs,
                        self._embeddings,
                        generation,
                        n,
                        pin.partitions,
                        folder / str(n),
                    )
                    for n in range(pin.partitions)
                ]
            return self._open[pin.generation]


def _within(words: Words, count: int) -> bool:
    return bool(((words >= 0) & (words < count)).all())
