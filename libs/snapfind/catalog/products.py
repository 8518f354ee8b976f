"""Products."""

import sqlalchemy as sa

from snapfind.catalog.collection import Collection
from snapfind.catalog.models import Product
from snapfind.catalog.references import ReferenceImages
from snapfind.catalog.scanning import file_barcodes
from snapfind.errors import ConflictError
from snapfind.storage import schema
from snapfind.storage.record import Record, Write

_SKUS_ON_OFFER = sa.select(schema.offers.c.sku).where(
    schema.offers.c.product_id == sa.bindparam("id"), schema.offers.c.sku != ""
)


class Products(Collection[Product]):
    model = Product
    table = schema.products
    noun = subject = "product"

    def __init__(self, record: Record, images: ReferenceImages) -> None:
        super().__init__(record)
        self._images = images

    def check(self, connection: sa.Connection, resource: Product) -> None:
        offered = set(connection.scalars(_SKUS_ON_OFFER, {"id": resource.product_id}))
        if lost := offered - {variant.sku for variant in resource.variants}:
            raise ConflictError(f"the variant {min(lost)!r} has offers; delete them first")

    def insert(self, write: Write, resource: Product) -> Product:
        stored = super().insert(write, resource)
        file_barcodes(write.connection, stored)
        return stored

    def replace(self, write: Write, resource: Product) -> Product:
        stored = super().replace(write, resource)
        file_barcodes(write.connection, stored)
        return stored

    def delete(self, *ids: str) -> None:
        """Delete a product with its reference images, offers and reviews."""
        with self.record.writing() as write:
            references = self._images.of(write.connection, *ids)
            self.remove(write, *ids)
        self._images.blobs.delete(references)
