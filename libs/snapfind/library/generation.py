"""What is fitted to the photo library, and when."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from snapfind.arrays import F32
from snapfind.embedding.layout import WIDTH
from snapfind.jigsaw.codebooks import Codebooks, fit_codebooks
from snapfind.jigsaw.pieces import Pieces
from snapfind.storage.packing import pack, unpack
from snapfind.vocabulary.tree import VocabularyTree

FORMAT = 1
_TREES = ("colours", "textures")


@dataclass(frozen=True)
class LibraryGeneration:
    codebooks: Codebooks
    centre: F32  # (WIDTH,) the library's average patch; an exemplar is what differs from it

    @classmethod
    def fit(cls, pieces: Sequence[Pieces], means: Sequence[F32]) -> "LibraryGeneration":
        """To a sample of photos: the pieces of each, and its mean patch."""
        centre = np.mean(means, axis=0) if means else np.zeros(WIDTH)
        return cls(fit_codebooks(pieces), centre.astype(np.float32))

    def to_bytes(self) -> bytes:
        trees = {name: vars(getattr(self.codebooks, name)) for name in _TREES}
        parts = {f"{t}.{part}": trees[t][part] for t in _TREES for part in ("centres", "links")}
        return pack(FORMAT, centre=self.centre, **parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> "LibraryGeneration":
        arrays = unpack(FORMAT, data)
        trees = (VocabularyTree(arrays[f"{t}.centres"], arrays[f"{t}.links"]) for t in _TREES)
        return cls(Codebooks(*trees), arrays["centre"])


starter_generation = functools.partial(LibraryGeneration.fit, (), ())
