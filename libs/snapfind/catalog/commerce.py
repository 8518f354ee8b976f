"""Stores, offers and reviews."""

import sqlalchemy as sa

from snapfind.catalog.collection import Collection
from snapfind.catalog.models import Offer, Review, Store
from snapfind.catalog.products import Products
from snapfind.errors import ConflictError, NotFoundError
from snapfind.storage import schema
from snapfind.storage.record import Record


class Stores(Collection[Store]):
    model = Store
    table = schema.stores
    noun = subject = "store"

    def delete(self, *ids: str, force: bool = False) -> None:
        """Delete a store; one that has offers only with `force`, which deletes them too."""
        offers = sa.select(sa.func.count()).where(schema.offers.c.store_id == ids[0])
        with self.record.writing() as write:
            if not force and (count := write.connection.scalar(offers)):
                raise ConflictError(
                    f"the store {ids[0]!r} has offers ({count}); set force to delete them with it"
                )
            self.remove(write, *ids)


class Offers(Collection[Offer]):
    model = Offer
    table = schema.offers
    noun = subject = "offer"

    def __init__(self, record: Record, products: Products, stores: Stores) -> None:
        super().__init__(record)
        self._products, self._stores = products, stores

    def check(self, connection: sa.Connection, resource: Offer) -> None:
        if resource.store_id:
            self._stores.require(connection, resource.store_id)
        if resource.sku:
            product = self._products.require(connection, resource.product_id)
            if all(variant.sku != resource.sku for variant in product.variants):
                raise NotFoundError(
                    f"the product {product.product_id!r} has no variant {resource.sku!r}"
                )


class Reviews(Collection[Review]):
    model = Review
    table = schema.reviews
    noun = subject = "review"
