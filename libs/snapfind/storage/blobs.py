"""Images, features and vocabularies, by name."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from snapfind.errors import DiskFullError, NotFoundError, UnavailableError
from snapfind.limits import MEGABYTE

RESERVE = 32 * MEGABYTE  # of a disk, left to the record, so that deleting still works
_MARK = "snapfind-format-1"  # an empty blob


class Blobs:
    """An object store. A blob appears whole or not at all."""

    def __init__(self, store: LocalStore | S3Store) -> None:
        self._store = store

    def put(self, name: str, data: bytes, *, precious: bool = False) -> None:
        """Write a blob; a precious one survives a loss of power once this returns."""
        with _reachable():
            self._store.put(name, data, use_multipart=False)

    def get(self, name: str) -> bytes:
        with _reachable(), suppress(FileNotFoundError):
            return bytes(self._store.get(name).bytes())
        self.check()
        raise NotFoundError(f"the blob {name} is missing")

    def delete(self, name: str) -> None:
        with _reachable(), suppress(FileNotFoundError):
            self._store.delete(name)

    def written_before(self, prefix: str, moment: datetime) -> Iterator[str]:
        with _reachable():
            for page in self._store.list(prefix):
                yield from (blob["path"] for blob in page if blob["last_modified"] < moment)

    def check(self) -> None:
        """Raise UnavailableError if a blob that is there could not be read now."""


class FolderBlobs(Blobs):
    def __init__(self, folder: Path) -> None:
        super().__init__(LocalStore(folder, mkdir=True))
        self._folder = folder

    def put(self, name: str, data: bytes, *, precious: bool = False) -> None:
        if (free := shutil.disk_usage(self._folder).free) < len(data) + RESERVE:
            raise DiskFullError(f"{free // MEGABYTE} MB are free")
        super().put(name, data)
        if precious:
            path = self._folder / name
            for synced in (path, path.parent):
                descriptor = os.open(synced, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)


class BucketBlobs(Blobs):
    """Marked when it is set up. Under a mistyped name, every image would seem to be deleted."""

    def mark(self) -> None:
        self.put(_MARK, b"")

    def check(self) -> None:
        with _reachable():
            try:
                self._store.head(_MARK)
            except FileNotFoundError as error:
                raise UnavailableError(
                    "the blob store", "check its address, or set it up with `snapfind migrate`"
                ) from error


@contextmanager
def _reachable() -> Iterator[None]:
    try:
        yield
    except (BaseError, FileNotFoundError) as error:
        raise UnavailableError("the blob store", error) from error
