"""512 bits for a vector: two vectors differ in about as many as the angle between them says.

Comparing sketches reads 24 times less memory than comparing the vectors, so a large index uses
them to choose the few vectors that it compares.
"""

import numpy as np

from snapfind.arrays import F32, I8, I64, U16, U64, Bools, kernel

BITS = 512


def sketch(codes: I8, scales: F32, starts: I64, width: int) -> U64:
    """(groups, BITS / 64), of the sum of each group of rows, in their first `width` columns."""
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), width)
    return np.packbits(_folded(codes, scales, starts, signs), axis=1).view(np.uint64)


@kernel
def _folded(codes: I8, scales: F32, starts: I64, signs: F32) -> Bools:
    bits = np.empty((len(starts) - 1, BITS), np.bool_)
    sums = np.empty(BITS, np.float32)
    for group in range(len(bits)):
        sums[:] = 0
        for row in range(starts[group], starts[group + 1]):
            for first in range(0, len(signs), BITS):
                values, flips = codes[row, first:], signs[first:]
                for k in range(BITS):
                    sums[k] += scales[row] * values[k] * flips[k]
        for k in range(BITS):
            bits[group, k] = sums[k] > 0
    return bits


@kernel
def distances(sketches: U64, query: U64) -> U16:
    """(n,) the bits in which each sketch differs from the query's."""
    out = np.empty(len(sketches), np.uint16)
    for row in range(len(sketches)):
        total = np.uint64(0)
        for k in range(BITS // 64):
            # The compiler knows this for a count of bits, and uses the processor's own.
            x = sketches[row, k] ^ query[k]
            x -= (x >> np.uint64(1)) & np.uint64(0x5555555555555555)
            x = (x & np.uint64(0x3333333333333333)) + (
                (x >> np.uint64(2)) & np.uint64(0x3333333333333333)
            )
            x = (x + (x >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
            total += (x * np.uint64(0x0101010101010101)) >> np.uint64(56)
        out[row] = total
    return out


@kernel
def nearest(apart: U16, allowed: Bools, most: int) -> I64:
    """The allowed rows of the `most` least distances, with all that tie for the last place."""
    counts = np.zeros(BITS + 1, np.int64)
    for row in range(len(apart)):
        counts[apart[row]] += allowed[row]
    limit, found = -1, 0
    while found < most and limit < BITS:
        limit += 1
        found += counts[limit]
    rows, found = np.empty(found, np.int64), 0
    for row in range(len(apart)):
        if apart[row] <= limit and allowed[row]:
            rows[found] = row
            found += 1
    return rows
