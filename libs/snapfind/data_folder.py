"""Holdings in one folder."""

from pathlib import Path

from snapfind.errors import InvalidInputError
from snapfind.holdings import Holdings
from snapfind.index.snapshot_files import FolderFiles
from snapfind.storage.blobs import FolderBlobs
from snapfind.storage.sqlite_record import SqliteRecord
from snapfind.text.sqlite_engine import SqliteEngine

RECORD_FILE = "record.db"


class DataFolder(Holdings):
    """Created if it is not there."""

    record: SqliteRecord

    def __init__(self, path: Path, model_folder: Path | None = None) -> None:
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InvalidInputError(f"cannot use {path} for data: {error.strerror}") from error
        self.path = path
        super().__init__(
            SqliteRecord(path / RECORD_FILE),
            FolderBlobs(path / "blobs"),
            FolderFiles(path),
            SqliteEngine(path / "library-indexes"),
            model_folder,
        )
