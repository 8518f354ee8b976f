"""Tuning the C allocator for this process."""

import ctypes
import platform

from snapfind.limits import MEGABYTE

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def keep_freed_memory() -> None:
    """Stop glibc from returning SIFT's image pyramid to the system after every photo.

    Faulting those pages back in is a third of the time of extraction.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, 32 * MEGABYTE)
        mallopt(_TRIM_THRESHOLD, 128 * MEGABYTE)


def return_freed_memory() -> None:
    """Once, after loading: building a network frees some hundred MB that nothing will use again."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
