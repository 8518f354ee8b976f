"""Tuning the C allocator for this process."""

import ctypes
import platform

from snapfind.limits import MEGABYTE
from snapfind.parallel import CORES

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # from glibc's malloc.h


def keep_freed_memory() -> None:
    """Stop glibc from returning SIFT's image pyramid to the system after every photo.

    Faulting those pages back in is a third of the time of extraction. Threads share a few arenas,
    since each arena keeps such memory of its own.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, 32 * MEGABYTE)
        mallopt(_TRIM_THRESHOLD, 64 * MEGABYTE)
        mallopt(_ARENA_MAX, max(1, CORES // 2))


def return_freed_memory() -> None:
    """Once, after loading: building a network frees some hundred MB that nothing will use again."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
