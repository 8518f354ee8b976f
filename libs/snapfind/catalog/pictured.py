"""Resources that are an image file: a row, written after its blobs and deleted before them."""

import hashlib
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa

from snapfind.catalog.collection import Collection, Fields, R
from snapfind.errors import SnapfindError
from snapfind.imaging.decoding import Frame
from snapfind.storage import schema
from snapfind.storage.originals import Originals
from snapfind.storage.record import Write

# Blobs without a row are left alone for this long, since the row may be about to commit.
ORPHAN_AGE = timedelta(days=1)


def sha256(image: bytes) -> str:
    return hashlib.sha256(image).hexdigest()


class Pictured(Collection[R]):
    fixed = ("sha256", "width", "height", "reference")
    blobs: Originals

    def stage(self, fields: Fields, image: bytes, frame: Frame, *derived: bytes) -> R:
        """Store an image's blobs and return its row, for `insert`. Its digest is the default id."""
        digest = sha256(image)
        measured = {"sha256": digest, "width": frame.width, "height": frame.height, "reference": 0}
        row = self.model.checked({self._keys[-1].name: digest[:16], **fields, **measured})
        return row.model_copy(update={"reference": self.blobs.add(image, *derived)})

    def add(self, staged: R) -> R:
        with self.record.writing() as write:
            return self.insert(write, staged)

    def insert(self, write: Write, resource: R) -> R:
        try:
            self.admit(write.connection, resource)
            return super().insert(write, resource)
        except SnapfindError:
            self.blobs.delete([dict(resource)["reference"]])
            raise

    def count(self) -> int:
        with self.record.glancing() as connection:
            return connection.execute(
                sa.select(sa.func.count()).select_from(self.table)
            ).scalar_one()

    def admit(self, connection: sa.Connection, resource: R) -> None:
        """Refuse a new resource that there is no room for."""

    def delete(self, *ids: str) -> None:
        with self.record.writing() as write:
            removed = self.remove(write, *ids)
        self.blobs.delete([dict(removed)["reference"]])

    def columns(self, resource: R, change: int) -> dict[str, Any]:
        return resource.model_dump() | {"reference": dict(resource)["reference"], "change": change}

    def sweep(self) -> None:
        """Delete the blobs that a crash left without a row."""
        old = set(self.blobs.written_before(datetime.now(UTC) - ORPHAN_AGE))
        with self.record.reading() as connection:
            # A record that has never held a change is not the one these blobs were stored under.
            if not connection.scalar(sa.select(schema.state.c.change)):
                return
            old.difference_update(connection.scalars(sa.select(self.table.c.reference)))
        self.blobs.delete(old)
