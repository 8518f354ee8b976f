"""Reference images."""

import sqlalchemy as sa

from snapfind import limits
from snapfind.catalog.models import ReferenceImage
from snapfind.catalog.pictured import Pictured
from snapfind.catalog.reference_blobs import ReferenceBlobs
from snapfind.errors import ConflictError
from snapfind.storage import schema
from snapfind.storage.record import Record

_table = schema.reference_images
_OF_PRODUCT = sa.select(_table.c.reference, _table.c.sha256).where(
    _table.c.product_id == sa.bindparam("id")
)


class ReferenceImages(Pictured[ReferenceImage]):
    model = ReferenceImage
    table = _table
    noun = "reference image"
    subject = "product"
    blobs: ReferenceBlobs

    def __init__(self, record: Record, blobs: ReferenceBlobs) -> None:
        super().__init__(record)
        self.blobs = blobs

    def admit(self, connection: sa.Connection, resource: ReferenceImage) -> None:
        if len(self.of(connection, resource.product_id)) >= limits.REFERENCES_PER_PRODUCT:
            raise ConflictError(
                f"the product {resource.product_id!r} already has "
                f"{limits.REFERENCES_PER_PRODUCT} reference images, which is the limit"
            )

    def of(self, connection: sa.Connection, product_id: str) -> dict[int, str]:
        """A product's references, each with its image's digest."""
        return {
            row.reference: row.sha256 for row in connection.execute(_OF_PRODUCT, {"id": product_id})
        }
