"""Format 2: the photo library, its generations and its exemplars."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def _required(kind: Any, *names: str) -> list[sa.Column[object]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def upgrade() -> None:
    op.add_column(
        "state", sa.Column("library_generation", sa.Integer(), nullable=False, server_default="0")
    )
    op.create_table(
        "library_generations",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        *_required(sa.Integer, "partitions"),
        *_required(sa.BigInteger, "change", "references"),
        *_required(sa.DateTime, "create_time"),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_library_generations")),
    )
    op.execute("INSERT INTO library_generations VALUES (0, 1, 0, 0, CURRENT_TIMESTAMP)")
    op.create_table(
        "photos",
        *_required(sa.Text, "photo_id", "title", "description", "place", "sha256"),
        *_required(sa.JSON, "tags"),
        sa.Column("position", sa.JSON()),
        *_required(sa.Integer, "width", "height"),
        *_required(sa.BigInteger, "reference", "change"),
        *_required(sa.DateTime, "create_time", "update_time"),
        sa.PrimaryKeyConstraint("photo_id", name=op.f("pk_photos")),
        sa.UniqueConstraint("reference", name=op.f("uq_photos_reference")),
    )
    op.create_index(op.f("ix_photos_change"), "photos", ["change"])
    op.create_table(
        "exemplar_keywords",
        *_required(sa.Text, "keyword"),
        *_required(sa.Boolean, "waiting"),
        *_required(sa.Integer, "made"),
        *_required(sa.BigInteger, "photos"),
        *_required(sa.DateTime, "ask_time"),
        sa.PrimaryKeyConstraint("keyword", name=op.f("pk_exemplar_keywords")),
    )
    op.create_table(
        "exemplars",
        *_required(sa.Text, "keyword"),
        *_required(sa.Integer, "rank"),
        *_required(sa.Text, "exemplar_id", "photo_id"),
        *_required(sa.LargeBinary, "png", "likeness"),
        sa.PrimaryKeyConstraint("keyword", "rank", name=op.f("pk_exemplars")),
        *(
            sa.ForeignKeyConstraint(
                [column],
                [f"{table}.{column}"],
                name=op.f(f"fk_exemplars_{column}"),
                ondelete="CASCADE",
            )
            for table, column in (("exemplar_keywords", "keyword"), ("photos", "photo_id"))
        ),
    )
    for column in ("exemplar_id", "photo_id"):
        op.create_index(op.f(f"ix_exemplars_{column}"), "exemplars", [column])
