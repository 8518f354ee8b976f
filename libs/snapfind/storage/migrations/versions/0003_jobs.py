"""Format 3: background jobs; and on PostgreSQL, text in the order that SQLite gives it."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    required = {
        sa.Text: ("job_id", "kind", "state", "stage", "error", "trace"),
        sa.JSON: ("task", "outcome"),
        sa.BigInteger: ("done", "total"),
        sa.Integer: ("attempts",),
        sa.DateTime: ("create_time", "update_time"),
    }
    op.create_table(
        "jobs",
        *(sa.Column(name, kind, nullable=False) for kind in required for name in required[kind]),
        sa.PrimaryKeyConstraint("job_id", name=op.f("pk_jobs")),
    )
    op.create_index(op.f("ix_jobs_state"), "jobs", ["state"])
    op.create_index("ix_changes_subject", "changes", ["subject", "number"])
    if op.get_bind().dialect.name == "postgresql":
        for table, columns in {
            "products": ("product_id",),
            "barcodes": ("product_id",),
            "reference_images": ("product_id", "reference_image_id", "sha256"),
            "stores": ("store_id",),
            "offers": ("product_id", "offer_id", "store_id"),
            "reviews": ("product_id", "review_id"),
            "photos": ("photo_id", "sha256"),
            "exemplars": ("photo_id",),
            "keys": ("key_id",),
            "jobs": ("job_id",),
        }.items():
            for column in columns:
                op.alter_column(table, column, type_=sa.Text(collation="C"))
