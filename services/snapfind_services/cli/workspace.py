"""What a command does before its work: load the library and open the data folder."""

import logging
import threading
from pathlib import Path

from numba.core import event

from snapfind.data_folder import RECORD_FILE, DataFolder
from snapfind.errors import NotFoundError
from snapfind_services.cli.console import say
from snapfind_services.runtime.allocator import keep_freed_memory


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause of a first run."""

    once = threading.Lock()

    def on_start(self, _: event.Event) -> None:
        if self.once.acquire(blocking=False):
            say("Compiling kernels; only the first run waits for this.")

    def on_end(self, _: event.Event) -> None:
        pass


def open_data(path: Path, *, create: bool = False) -> DataFolder:
    """Commands that only read refuse a folder that is not there: its name is likely mistyped."""
    if not create and not (path / RECORD_FILE).exists():
        raise NotFoundError(f"there is no catalog in {path}; make one with `snapfind import`")
    keep_freed_memory()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    event.register("numba:compile", _CompileNotice())
    return DataFolder(path)
