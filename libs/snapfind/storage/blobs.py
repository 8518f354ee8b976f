"""Images, features and vocabularies, by name."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from obstore.store import LocalStore

from snapfind.errors import NotFoundError


class Blobs:
    """An object store in a folder. A blob appears whole or not at all."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._store = LocalStore(folder, mkdir=True)

    def put(self, name: str, data: bytes, *, precious: bool = False) -> None:
        """Write a blob; a precious one is on the disk itself when this returns."""
        self._store.put(name, data, use_multipart=False)
        if precious:
            path = self._folder / name
            for synced in (path, path.parent):
                descriptor = os.open(synced, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)

    def get(self, name: str) -> bytes:
        try:
            return bytes(self._store.get(name).bytes())
        except FileNotFoundError as error:
            raise NotFoundError(f"the blob {name} is missing") from error

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self._store.delete(name)

    def written_before(self, prefix: str, moment: datetime) -> Iterator[str]:
        for page in self._store.list(prefix):
            yield from (blob["path"] for blob in page if blob["last_modified"] < moment)
