"""The files of reference images: each original, and what is derived from it."""

import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

from snapfind.errors import NotFoundError, StoredFormatError
from snapfind.features.extraction import REFERENCE, Features, extract
from snapfind.imaging.decoding import decode
from snapfind.storage.blobs import Blobs

_FOLDERS = ("images", "features", "embeddings", "made-up", "names")
_IMAGES, _FEATURES, EMBEDDINGS, MADE_UP, NAMES = _FOLDERS
_Value = TypeVar("_Value")


class ReferenceBlobs:
    """Blobs by reference: a random number, never used twice, so no two rows share a file."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs

    def add(self, image: bytes, features: bytes, embedding: bytes) -> int:
        reference = secrets.randbits(63)
        self._blobs.put(_name(_IMAGES, reference), image, precious=True)
        self._blobs.put(_name(_FEATURES, reference), features)
        if embedding:
            self._blobs.put(_name(EMBEDDINGS, reference), embedding)
        return reference

    def image(self, reference: int) -> bytes:
        return self._blobs.get(_name(_IMAGES, reference))

    def derived(
        self,
        folder: str,
        reference: int,
        read: Callable[[bytes], _Value],
        make: Callable[[], bytes],
    ) -> _Value:
        """A stored blob, made again if it is lost, damaged or outdated."""
        try:
            return read(self._blobs.get(_name(folder, reference)))
        except (NotFoundError, StoredFormatError):
            data = make()
            self._blobs.put(_name(folder, reference), data)
            return read(data)

    def features(self, reference: int) -> Features:
        def make() -> bytes:
            return extract(decode(self.image(reference)).pixels, REFERENCE).to_bytes()

        return self.derived(_FEATURES, reference, Features.from_bytes, make)

    def surviving_features(self, references: Iterable[int]) -> dict[int, Features]:
        """Features by reference, without those deleted since the caller read the record."""
        found = {}
        for reference in references:
            with suppress(NotFoundError):
                found[reference] = self.features(reference)
        return found

    def delete(self, references: Iterable[int]) -> None:
        for reference in references:
            for folder in _FOLDERS:
                self._blobs.delete(_name(folder, reference))

    def written_before(self, moment: datetime) -> Iterator[int]:
        for folder in _FOLDERS:
            for name in self._blobs.written_before(folder, moment):
                if re.fullmatch(r"[0-9a-f]{16}", digits := name.rpartition("/")[2]):
                    yield int(digits, 16)


def _name(folder: str, reference: int) -> str:
    return f"{folder}/{reference >> 56:02x}/{reference:016x}"
