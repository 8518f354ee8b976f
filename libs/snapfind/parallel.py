"""Spreading work that releases the GIL over the machine's cores."""

import contextvars
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

import numba

CORES: int = numba.config.NUMBA_NUM_THREADS  # the cores this process may run on

# Threads start when none is idle, and stay. One may wait for others, so the bound is loose.
_HELPERS = ThreadPoolExecutor(10_000, "helper")

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def parallel_map(
    function: Callable[[_Item], _Result],
    items: Iterable[_Item],
    ahead: int = 8 * CORES,
    workers: int = CORES,
) -> Iterator[_Result]:
    """Like `map`, in order, working at most `ahead` items past the consumer to bound memory."""
    pending: deque[Future[_Result]] = deque()
    pool = ThreadPoolExecutor(workers)
    try:
        for item in items:
            pending.append(pool.submit(contextvars.copy_context().run, function, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def fan_out(function: Callable[[int], _Result], count: int) -> list[_Result]:
    """The results for 0 to `count`, side by side; the caller's thread takes the first."""
    others = [_HELPERS.submit(contextvars.copy_context().run, function, n) for n in range(1, count)]
    try:
        return [function(0), *(other.result() for other in others)]
    finally:
        wait(others)
