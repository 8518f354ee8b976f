"""Sketches of photos that a text can be compared with.

A text lies far from every photo, so the signs of its own coordinates say little. Along the main
directions in which the library's photos differ, they say about as much in a third of the bits.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from snapfind.arrays import F32, U64
from snapfind.embedding.layout import WIDTH
from snapfind.index.sketches import Aim, aim, sketch

BITS = 256


@dataclass(frozen=True)
class Sketcher:
    middle: F32  # (WIDTH,) the average photo
    directions: F32  # (BITS, WIDTH)

    @classmethod
    def fit(cls, pooled: Sequence[F32]) -> "Sketcher":
        if not pooled:
            return cls(np.zeros(WIDTH, np.float32), np.eye(BITS, WIDTH, dtype=np.float32))
        middle = np.mean(pooled, axis=0)
        centred = np.stack(pooled) - middle
        main = np.linalg.eigh(centred.T @ centred)[1].T[-BITS:]
        # Mixed by a Hadamard matrix, so that each sign carries an equal share of the variance.
        mixing = functools.reduce(np.kron, [np.array([[1, 1], [1, -1]])] * (BITS.bit_length() - 1))
        return cls(middle, (mixing @ main).astype(np.float32))

    def of_photos(self, pooled: F32) -> U64:
        return sketch((pooled - self.middle) @ self.directions.T)

    def of_keywords(self, wholes: F32) -> Aim:
        """For the photos that are like all of the (entities, WIDTH)."""
        return aim(np.einsum("bw,w->b", self.directions, wholes.sum(axis=0)))
