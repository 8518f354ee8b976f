"""An uploaded table or zip archive, unpacked into a folder that nothing it names may leave."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from snapfind import limits
from snapfind.errors import InvalidInputError, TooLargeError
from snapfind.importing.photo_sources import PhotoListing, read_photos
from snapfind.importing.sources import Failure, Source, is_hidden, read_source

_OUTSIDE = "the image is not in the upload; send a zip archive of the table and its images"


@dataclass(frozen=True)
class Upload:
    root: Path
    start: Path  # the table, or the folder if there is none

    @classmethod
    def unpack(cls, parts: Iterable[bytes], name: str, folder: Path) -> "Upload":
        """Write the file that `parts` add up to into an empty `folder`."""
        root, packed = folder.resolve() / "files", folder / "upload"
        root.mkdir()
        with packed.open("wb") as file:
            file.writelines(parts)
        if not zipfile.is_zipfile(packed) and not name.lower().endswith(".zip"):
            plain = re.sub(r"[^\w. -]", "_", re.split(r"[/\\]", name)[-1])[-50:].lstrip(". ")
            return cls(root, packed.rename(root / (plain or "upload.csv")))
        _extract(packed, root)
        packed.unlink()
        return cls(root, _start(root))

    def catalog(self) -> Source:
        source = read_source(self.start)
        for listing in source.listings.values():
            for path in [path for path in listing.images if not self._holds(path)]:
                source.failures.append(Failure(listing.images.pop(path), _OUTSIDE))
        return source

    def photos(self) -> tuple[list[PhotoListing], list[Failure]]:
        listings, failures = read_photos(self.start)
        failures += (Failure(one.source, _OUTSIDE) for one in listings if not self._holds(one.path))
        return [listing for listing in listings if self._holds(listing.path)], failures

    def told(self, text: str) -> str:
        """A message, with paths as the sender knows them."""
        text = text.replace(f"{self.root}/", "").replace(str(self.root), "the upload")
        return text.encode(errors="replace").decode().replace("\0", "?")[: limits.LINE_LENGTH]

    def _holds(self, path: Path) -> bool:
        # An archive's links are written as plain files, so the spelling of a path tells all.
        return Path(os.path.normpath(path)).is_relative_to(self.root)


def _extract(packed: Path, root: Path) -> None:
    try:
        with zipfile.ZipFile(packed) as archive:
            members = archive.infolist()
            if len(members) > limits.ARCHIVE_MEMBERS:
                raise TooLargeError(f"the archive has more than {limits.ARCHIVE_MEMBERS} files")
            room = limits.TABLE_BYTES + limits.ARCHIVE_EXPANSION * packed.stat().st_size
            if sum(member.file_size for member in members) > room:
                raise TooLargeError(
                    f"the archive unpacks to more than {room // limits.MEGABYTE} MB"
                )
            for member in members:
                member.filename = member.filename.replace("\\", "/")
                archive.extract(member, root)  # which drops "..", and a leading slash
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error).partition(" <")[0]
        raise InvalidInputError(f"the archive cannot be unpacked: {cause}") from error


def _start(folder: Path) -> Path:
    shown = [path for path in folder.iterdir() if not is_hidden(path.name)]
    tables = [path for path in shown if path.suffix.lower() in (".csv", ".tsv")]
    if len(tables) == 1:
        return tables[0]
    # Zipping a folder wraps it in one more. A lone folder of images is a product, though.
    if len(shown) == 1 and shown[0].is_dir():
        inner = _start(shown[0])
        if inner != shown[0] or any(path.is_dir() for path in inner.iterdir()):
            return inner
    if tables and not {"catalog.csv", "photos.csv"} & {path.name.lower() for path in tables}:
        raise InvalidInputError(
            "the archive has several tables; name one catalog.csv or photos.csv"
        )
    return folder
