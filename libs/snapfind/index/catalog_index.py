"""The catalog's index: "this partition's filtered top k", for any generation."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from snapfind.arrays import I32
from snapfind.catalog.reference_blobs import ReferenceBlobs
from snapfind.catalog.reference_embeddings import ReferenceEmbeddings
from snapfind.catalog.searchable import changes_after
from snapfind.embedding.layout import WIDTH
from snapfind.errors import InvalidInputError
from snapfind.features.keypoints import Keypoints
from snapfind.generations.generation import Generation
from snapfind.generations.shelf import Shelf
from snapfind.index.following import FollowedIndex
from snapfind.index.phrase_postings import PhrasePostings, intersect
from snapfind.index.segment import Entry
from snapfind.index.shortlist import ProductPostings, Quota, Shortlist, shortlist
from snapfind.index.snapshot_files import SnapshotFiles
from snapfind.index.vectors import Vectors
from snapfind.index.word_postings import WordPostings
from snapfind.phrases.candidates import Phrases, query_phrases
from snapfind.recognition.method import Method
from snapfind.storage.originals import surviving
from snapfind.storage.record import Pin, Record
from snapfind.vocabulary.tree import Words

# The words and the selected phrases of each reference of a product, and their vectors.
Described = tuple[list[tuple[I32, Phrases]], Vectors]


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


class CatalogIndex(FollowedIndex[Generation, Described, ProductPostings]):
    postings = ProductPostings
    folder = "indexes"

    def __init__(
        self,
        record: Record,
        blobs: ReferenceBlobs,
        embeddings: ReferenceEmbeddings,
        shelf: Shelf[Generation],
        files: SnapshotFiles,
    ) -> None:
        super().__init__(record, shelf, files)
        self._blobs, self._embeddings = blobs, embeddings

    def look_up(
        self, pin: Pin, number: int, query: LookUp, patience: float = math.inf
    ) -> tuple[Shortlist, int]:
        """The best hits of one partition, and the last change they reflect.

        That is at least `pin.change`, unless catching up takes more than `patience` seconds.
        """
        follower = self._followers(pin)[number]
        idf = follower.generation.idf
        if query.words and not ((query.words[1] >= 0) & (query.words[1] < len(idf))).all():
            raise InvalidInputError(f"the words are not of generation {pin.generation}")
        if query.vectors and not follower.generation.metric:
            raise InvalidInputError(f"generation {pin.generation} has no embeddings")
        partition = follower.reach(pin.change, patience)
        parts = partition.segments
        if not query.words:
            scores = [np.zeros(len(part.live)) for part in parts]
        elif query.method is Method.WORDS:
            scores = [p.segment.postings.words.cosines(query.words[1][:, 0], idf) for p in parts]
        else:
            phrases = query_phrases(*query.words)
            scores = intersect(phrases, [(p.segment.postings.phrases, p.live) for p in parts])
        return shortlist(parts, scores, query.vectors, query.quota), partition.applied

    def size(self, pin: Pin) -> IndexSize:
        references = sum(part.size for part in self.catch_up(pin))
        words = self._shelf.get(pin.generation).tree.size
        return IndexSize(references, words, *self.bytes_by_kind(pin).values())

    def changes_after(self, change: int, most: int) -> tuple[int, dict[str, Entry | None]]:
        return changes_after(self._record, change, most)

    def describe(self, generation: Generation, entry: Entry) -> tuple[Entry, Described] | None:
        features, metric = self._blobs.surviving_features(entry.references), generation.metric
        embeddings = surviving(self._embeddings.of, features) if metric else {}
        if not (kept := tuple(embeddings if metric else features)):
            return None
        vectors = Vectors.none(len(kept))
        if metric:
            name = np.zeros(WIDTH, np.float32)
            if re.search(r"[^\W\d_]", entry.name):  # a number says nothing of looks
                name = self._embeddings.of_name(min(kept), entry.name)
            vectors = Vectors.of_product(metric, np.stack(list(embeddings.values())), name)
        slots = generation.describe([features[reference] for reference in kept])
        return replace(entry, references=kept), (slots, vectors)

    def build(self, generation: Generation, described: Sequence[Described]) -> ProductPostings:
        slots = [slot for of_product, _ in described for slot in of_product]
        return ProductPostings(
            PhrasePostings.of([phrases for _, phrases in slots], generation.tree.size),
            WordPostings.of([words for words, _ in slots], generation.idf),
            Vectors.joined([vectors for _, vectors in described]),
        )
