"""The record: the database that everything but the images can be rebuilt from."""

import functools
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock

from snapfind.errors import StoredFormatError
from snapfind.storage import schema

_LOCK_SECONDS = 60  # how long a writer waits for one in another process


@dataclass(frozen=True)
class Ledger:
    """Where the record lists one collection's generations, and which of them is current."""

    table: sa.Table
    column: str  # of the state

    @functools.cached_property
    def current(self) -> sa.Select[*tuple[Any, ...]]:
        """Its row, with the number of the record's last change as `latest`."""
        state = schema.state.c
        return sa.select(self.table, state.change.label("latest")).where(
            self.table.c.number == state[self.column]
        )


CATALOG = Ledger(schema.generations, "generation")
LIBRARY = Ledger(schema.library_generations, "library_generation")


@dataclass(frozen=True)
class Pin:
    """What a query must see: every change up to this one, through this generation."""

    change: int
    generation: int
    partitions: int
    embedded: bool  # whether that generation uses the model


@dataclass
class Write:
    """One transaction, and the change-log rows that commit with it."""

    connection: sa.Connection
    change: int
    time: datetime

    def log(self, subject: str, subject_id: str) -> int:
        """Note that a product, a store or the like changed; returns the change's number."""
        self.change += 1
        row = {"number": self.change, "subject": subject, "subject_id": subject_id}
        self.connection.execute(schema.changes.insert(), row | {"stamp": secrets.randbits(63)})
        return self.change


class Record:
    """An SQLite file that any number of threads and processes may share."""

    def __init__(self, path: Path) -> None:
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _LOCK_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        sa.event.listen(self._engine, "connect", _configure)
        self._writer = threading.Lock()  # SQLite's own waiting is by polling
        try:
            with FileLock(path.with_suffix(".lock")):
                self._upgrade()
        except sa.exc.DatabaseError as error:
            raise StoredFormatError(f"cannot open the record {path}: {error.orig}") from error

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A connection that sees one moment of the record."""
        with self._engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Write]:
        """A transaction, on the disk when the block ends and undone if it raises."""
        with self._writer, self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            last = connection.execute(sa.select(schema.state.c.change).with_for_update())
            write = Write(connection, last.scalar_one(), now())
            yield write
            connection.execute(schema.state.update(), {"change": write.change})

    def pin(self, ledger: Ledger = CATALOG) -> Pin:
        with self._engine.connect() as connection:
            row = connection.execute(ledger.current).mappings().one()
        return Pin(row["latest"], row["number"], row["partitions"], row.get("embedded", True))

    def stamp(self, change: int) -> int | None:
        """What tells this record's change of that number from any other record's."""
        stamps = sa.select(schema.changes.c.stamp).where(schema.changes.c.number == change)
        with self._engine.connect() as connection:
            stamp: int | None = connection.scalar(stamps)
        return stamp

    def copy_to(self, path: Path) -> None:
        """Write one moment of the record to a new file."""
        with self._engine.connect() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(path),))

    def close(self) -> None:
        self._engine.dispose()

    def _upgrade(self) -> None:
        with self._engine.begin() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            if sa.inspect(connection).has_table("alembic_version"):
                found = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
                if found == schema.FORMAT:
                    return
                if int(found) > int(schema.FORMAT):
                    raise StoredFormatError(
                        f"the record has format {found}, from a newer Snapfind; this release "
                        f"reads up to {schema.FORMAT}. Upgrade Snapfind to open it."
                    )
            from alembic import command, config

            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", "snapfind.storage:migrations")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            command.upgrade(settings, "head")


def changed_after(
    connection: sa.Connection, subject: str, change: int, most: int
) -> tuple[int, list[str]]:
    """Read on in the log: the number reached, and the ids that changed, each once."""
    log = schema.changes.c
    after = sa.select(log.number, log.subject_id).where(log.number > change, log.subject == subject)
    rows = connection.execute(after.order_by(log.number).limit(most)).all()
    last = connection.execute(sa.select(schema.state.c.change)).scalar_one()
    ids = list(dict.fromkeys(row.subject_id for row in rows))
    return rows[-1].number if len(rows) == most else last, ids


def now() -> datetime:
    """The time as the record keeps it: UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")
