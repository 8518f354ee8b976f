"""Format 4: where imported images came from, and which products an import retired."""

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"


def upgrade() -> None:
    key = sa.Text(collation="C" if op.get_bind().dialect.name == "postgresql" else None)
    op.create_table(
        "image_sources",
        *(
            sa.Column(n, sa.Text, nullable=False)
            for n in ("source", "sha256", "origin", "original")
        ),
        sa.Column("conditions", sa.JSON, nullable=False),
        sa.Column("product_id", key),
        sa.Column("photo_id", key),
        sa.PrimaryKeyConstraint("source", "sha256", name=op.f("pk_image_sources")),
        _owned("image_sources", "product_id", "products"),
        _owned("image_sources", "photo_id", "photos"),
    )
    for column in ("product_id", "photo_id"):
        op.create_index(op.f(f"ix_image_sources_{column}"), "image_sources", [column])
    op.create_table(
        "retired_products",
        sa.Column("product_id", key, nullable=False),
        sa.PrimaryKeyConstraint("product_id", name=op.f("pk_retired_products")),
        _owned("retired_products", "product_id", "products"),
    )


def _owned(table: str, column: str, owners: str) -> sa.ForeignKeyConstraint:
    name = op.f(f"fk_{table}_{column}")
    return sa.ForeignKeyConstraint([column], [f"{owners}.{column}"], name, ondelete="CASCADE")
