"""Image files with the blobs derived from each, under a random number that is never used twice."""

import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import ClassVar, TypeVar

from snapfind.errors import NotFoundError, StoredFormatError, UnavailableError
from snapfind.storage.blobs import Blobs
from snapfind.storage.sealing import sealed, unsealed

_Value = TypeVar("_Value")


class Originals:
    folders: ClassVar[tuple[str, ...]]  # the originals', then one for each kind of derived blob

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs

    def add(self, image: bytes, *derived: bytes) -> int:
        """Store an image, and derived blobs in the order of `folders`; returns its reference."""
        reference = secrets.randbits(63)
        self._blobs.put(_name(self.folders[0], reference), image, precious=True)
        for folder, data in zip(self.folders[1:], derived, strict=False):
            if data:
                self._blobs.put(_name(folder, reference), sealed(data))
        return reference

    def image(self, reference: int) -> bytes:
        return self._blobs.get(_name(self.folders[0], reference))

    def derived(
        self,
        folder: str,
        reference: int,
        read: Callable[[bytes], _Value],
        make: Callable[[], bytes],
    ) -> _Value:
        """A stored blob, made again if it is lost, damaged or outdated."""
        try:
            return read(unsealed(self._blobs.get(_name(folder, reference))))
        except (NotFoundError, StoredFormatError):
            data = make()
            with suppress(UnavailableError):  # a full disk must not stop a query
                self._blobs.put(_name(folder, reference), sealed(data))
            return read(data)

    def copy(self, reference: int, target: "Originals") -> None:
        """Give `target` an image and what is derived from it, under the same reference."""
        target._blobs.put(_name(self.folders[0], reference), self.image(reference), precious=True)
        for name in (_name(folder, reference) for folder in self.folders[1:]):
            with suppress(NotFoundError):
                target._blobs.put(name, self._blobs.get(name))

    def delete(self, references: Iterable[int]) -> None:
        for reference in references:
            for folder in self.folders:
                self._blobs.delete(_name(folder, reference))

    def written_before(self, moment: datetime) -> Iterator[int]:
        for folder in self.folders:
            for name in self._blobs.written_before(folder, moment):
                if re.fullmatch(r"[0-9a-f]{16}", digits := name.rpartition("/")[2]):
                    yield int(digits, 16)


def surviving(load: Callable[[int], _Value], references: Iterable[int]) -> dict[int, _Value]:
    """What `load` gives for each reference, without those deleted since the record was read."""
    found = {}
    for reference in references:
        with suppress(NotFoundError):
            found[reference] = load(reference)
    return found


def _name(folder: str, reference: int) -> str:
    return f"{folder}/{reference >> 56:02x}/{reference:016x}"
