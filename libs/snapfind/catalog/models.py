"""The catalog's resources. Their fields have the names of the API's and of the record's."""

from typing import Literal, Self

from pydantic import Field, model_validator

from snapfind import limits
from snapfind.catalog.fields import Currency, Id, Line, Link, Model, Name, Price, Text, Time

Availability = Literal["in_stock", "out_of_stock", "preorder", "backorder"]


class Resource(Model):
    """Something with an id, which the record stamps."""

    create_time: Time | None = None
    update_time: Time | None = None


class Variant(Model):
    sku: Id
    name: Line = ""
    barcode: Line = ""


class Product(Resource):
    product_id: Id
    name: Name
    description: Text = ""
    category: Line = ""
    labels: tuple[Name, ...] = Field((), max_length=limits.LABELS)
    link: Link = ""
    published: bool = True
    variants: tuple[Variant, ...] = Field((), max_length=limits.VARIANTS)

    @model_validator(mode="after")
    def _skus_differ(self) -> Self:
        if len({variant.sku for variant in self.variants}) < len(self.variants):
            raise ValueError("variants: two have the same sku")
        return self


class ReferenceImage(Resource):
    product_id: Id
    reference_image_id: Id
    title: Line = ""
    sha256: str
    width: int
    height: int
    reference: int = Field(exclude=True)  # the number by which blobs and indexes know it


class Position(Model):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)


class Store(Resource):
    store_id: Id
    name: Name
    address: Line = ""
    link: Link = ""
    position: Position | None = None


class Offer(Resource):
    product_id: Id
    offer_id: Id
    store_id: Id | None = None
    sku: Line = ""
    price: Price
    currency: Currency
    availability: Availability = "in_stock"


class Review(Resource):
    product_id: Id
    review_id: Id
    rating: int = Field(ge=1, le=5)
    title: Line = ""
    text: Text = ""
    author: Line = ""
