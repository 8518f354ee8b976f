"""What a shopper is told about a product: its price, its rating and where to buy it."""

import math
from collections import Counter
from decimal import Decimal

import sqlalchemy as sa

from snapfind.catalog.fields import Model
from snapfind.catalog.models import Offer, Position, Product, Review, Store
from snapfind.storage.schema import offers, reviews, stores

EARTH_RADIUS = 6_371_008.8  # metres, the mean
STORES_SHOWN = 20
REVIEWS_SHOWN = 3

_ID = sa.bindparam("id", type_=sa.Text)
_OFFERS = (
    sa.select(offers.c.offer_id, offers.c.store_id, offers.c.price, offers.c.currency)
    .add_columns(offers.c.availability, stores.c.position)
    .outerjoin(stores)
    .where(offers.c.product_id == _ID)
    .order_by(offers.c.offer_id)
)
_CHOSEN_OFFERS = sa.select(offers).where(
    offers.c.product_id == _ID, offers.c.offer_id.in_(sa.bindparam("ids", expanding=True))
)
_STORES = sa.select(stores).where(stores.c.store_id.in_(sa.bindparam("ids", expanding=True)))
_RATING = sa.select(sa.func.avg(reviews.c.rating), sa.func.count()).where(
    reviews.c.product_id == _ID
)
_NEWEST = (
    sa.select(reviews)
    .where(reviews.c.product_id == _ID)
    .order_by(reviews.c.create_time.desc(), reviews.c.review_id)
    .limit(REVIEWS_SHOWN)
)


class Rating(Model):
    average: float
    count: int


class Stockist(Model):
    store: Store
    offer: Offer
    distance_meters: float | None


class Card(Model):
    product: Product
    offer: Offer | None
    rating: Rating | None
    stores: list[Stockist]
    reviews: list[Review]


def distance(a: Position, b: Position) -> float:
    """Metres along a great circle."""
    north, other = math.radians(a.latitude), math.radians(b.latitude)
    east = math.radians(b.longitude - a.longitude)
    half = (
        math.sin((other - north) / 2) ** 2
        + math.cos(north) * math.cos(other) * math.sin(east / 2) ** 2
    )
    return 2 * EARTH_RADIUS * math.asin(min(1.0, math.sqrt(half)))


def product_card(connection: sa.Connection, product: Product, shopper: Position | None) -> Card:
    """The card; its offer is the best one: in stock, then nearest, then cheapest."""
    owner = {"id": product.product_id}
    offer, stockists = where_to_buy(connection, product.product_id, shopper)
    average, count = connection.execute(_RATING, owner).one()
    newest = connection.execute(_NEWEST, owner).mappings() if count else ()
    return Card(
        product=product,
        offer=offer,
        rating=Rating(average=round(float(average), 2), count=count) if count else None,
        stores=stockists,
        reviews=[Review.model_validate(row) for row in newest],
    )


def where_to_buy(
    connection: sa.Connection, product_id: str, shopper: Position | None
) -> tuple[Offer | None, list[Stockist]]:
    """The best offer, and the stores that have the product in stock."""
    rows = connection.execute(_OFFERS, {"id": product_id}).all()
    if not rows:
        return None, []
    away = {
        row.store_id: round(distance(shopper, Position(**row.position)))
        for row in rows
        if shopper and row.position
    }
    # Prices in different currencies do not compare, so the product's usual currency goes first.
    currencies = Counter(row.currency for row in rows)
    ranked = sorted(
        rows,
        key=lambda row: (
            row.availability != "in_stock",
            row.availability == "out_of_stock",
            away.get(row.store_id, math.inf),
            -currencies[row.currency],
            row.currency,
            Decimal(row.price),
        ),
    )
    best: dict[str, str] = {}  # each store's best offer, in order
    for row in ranked:
        if row.store_id and row.availability == "in_stock" and len(best) < STORES_SHOWN:
            best.setdefault(row.store_id, row.offer_id)

    wanted = {"id": product_id, "ids": [ranked[0].offer_id, *best.values()]}
    chosen = {row["offer_id"]: row for row in connection.execute(_CHOSEN_OFFERS, wanted).mappings()}
    shops = {
        row["store_id"]: row for row in connection.execute(_STORES, {"ids": list(best)}).mappings()
    }
    return Offer.model_validate(chosen[ranked[0].offer_id]), [
        Stockist.model_validate(
            {"store": shops[store], "offer": chosen[offer], "distance_meters": away.get(store)}
        )
        for store, offer in best.items()
    ]
