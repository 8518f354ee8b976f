"""Reference images: a row in the record, written after its blobs and deleted before them."""

import hashlib
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa

from snapfind import limits
from snapfind.catalog.collection import Collection, Fields
from snapfind.catalog.models import ReferenceImage
from snapfind.catalog.reference_blobs import ReferenceBlobs
from snapfind.errors import ConflictError, SnapfindError
from snapfind.imaging.decoding import Frame
from snapfind.storage import schema
from snapfind.storage.record import Record, Write

# Blobs without a row are left alone for this long, since the row may be about to commit.
ORPHAN_AGE = timedelta(days=1)
_table = schema.reference_images
_OF_PRODUCT = sa.select(_table.c.reference, _table.c.sha256).where(
    _table.c.product_id == sa.bindparam("id")
)


def sha256(image: bytes) -> str:
    return hashlib.sha256(image).hexdigest()


class ReferenceImages(Collection[ReferenceImage]):
    model = ReferenceImage
    table = _table
    noun = "reference image"
    subject = "product"
    fixed = ("sha256", "width", "height", "reference")

    def __init__(self, record: Record, blobs: ReferenceBlobs) -> None:
        super().__init__(record)
        self.blobs = blobs

    def stage(
        self, fields: Fields, image: bytes, frame: Frame, features: bytes, embedding: bytes = b""
    ) -> ReferenceImage:
        """Store an image's blobs and return its row, for `insert`. Its digest is the default id."""
        digest = sha256(image)
        measured = {"sha256": digest, "width": frame.width, "height": frame.height, "reference": 0}
        row = self.model.checked({"reference_image_id": digest[:16], **fields, **measured})
        return row.model_copy(update={"reference": self.blobs.add(image, features, embedding)})

    def add(self, staged: ReferenceImage) -> ReferenceImage:
        with self.record.writing() as write:
            return self.insert(write, staged)

    def insert(self, write: Write, resource: ReferenceImage) -> ReferenceImage:
        try:
            if len(self.of(write.connection, resource.product_id)) >= limits.REFERENCES_PER_PRODUCT:
                raise ConflictError(
                    f"the product {resource.product_id!r} already has "
                    f"{limits.REFERENCES_PER_PRODUCT} reference images, which is the limit"
                )
            return super().insert(write, resource)
        except SnapfindError:
            self.blobs.delete([resource.reference])
            raise

    def delete(self, *ids: str) -> None:
        with self.record.writing() as write:
            removed = self.remove(write, *ids)
        self.blobs.delete([removed.reference])

    def columns(self, resource: ReferenceImage, change: int) -> dict[str, Any]:
        return dict(resource) | {"change": change}

    def of(self, connection: sa.Connection, product_id: str) -> dict[int, str]:
        """A product's references, each with its image's digest."""
        return {
            row.reference: row.sha256 for row in connection.execute(_OF_PRODUCT, {"id": product_id})
        }

    def sweep(self) -> None:
        """Delete the blobs that a crash left without a row."""
        old = set(self.blobs.written_before(datetime.now(UTC) - ORPHAN_AGE))
        with self.record.reading() as connection:
            # A record that has never held a change is not the one these blobs were stored under.
            if not connection.scalar(sa.select(schema.state.c.change)):
                return
            old.difference_update(connection.scalars(sa.select(_table.c.reference)))
        self.blobs.delete(old)
