"""Background work of a serving process: following the log, retraining, cutting exemplars."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from snapfind.data_folder import DataFolder

POLL_SECONDS = 1.0  # other processes write to the folder too, and cannot wake this one
IDLE_SECONDS = 60.0  # between rounds when nothing changes, or when the last round failed
_log = logging.getLogger(__name__)


@contextmanager
def upkeep(data: DataFolder) -> Iterator[None]:
    """Keep up on a thread while the block runs. Work cut short by an exit is simply done again."""
    stop = threading.Event()

    def run() -> None:
        seen, surveyed, last = None, 0, time.monotonic()
        while not stop.wait(POLL_SECONDS):
            try:
                if (pin := data.record.pin()) != seen or time.monotonic() > last + IDLE_SECONDS:
                    seen, last = pin, time.monotonic()
                    data.trainer.keep_up(wait=False)
                    data.library.keep_up(wait=False)
                    if (fitted := data.library.pin().generation) != surveyed:
                        data.gallery.request_frequent()
                        surveyed = fitted
                data.gallery.work()
            except Exception:
                if not stop.is_set():
                    _log.exception("background upkeep failed; trying again later")
                    stop.wait(IDLE_SECONDS)

    thread = threading.Thread(target=run, name="upkeep", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(POLL_SECONDS)
