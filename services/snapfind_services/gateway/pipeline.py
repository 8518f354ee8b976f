"""A recognition query, from features to decision."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import sqlalchemy as sa

from snapfind.catalog.filters import Tags
from snapfind.catalog.searchable import listed
from snapfind.recognition.decision import SHORTLIST, Decision, decide
from snapfind.recognition.method import Method
from snapfind.recognition.stopwatch import Stopwatch
from snapfind.storage.record import Record
from snapfind_services.gateway.backends import Calls


@dataclass(frozen=True)
class Search:
    method: Method = Method.AUTO
    wanted: Tags = frozenset()
    shortlist: int = SHORTLIST
    verify: bool = True


@dataclass(frozen=True)
class Found:
    decision: Decision
    generation: int
    degraded: bool
    record: sa.Connection  # the moment of the record that the decision was checked against


@contextmanager
def search(
    record: Record, calls: Calls, features: bytes, how: Search, watch: Stopwatch
) -> Iterator[Found]:
    """Quantize, look up, verify, decide."""
    pin = record.pin()
    with watch.stage("quantize"):
        words = calls.quantize(pin, features)
    with watch.stage("look_up"):
        hits, change = calls.look_up(pin, how.method, words, how.wanted, how.shortlist)
    with watch.stage("verify"):
        verified = calls.verify(pin, how.method, features, words, hits if how.verify else ())
    with record.reading() as connection:
        with watch.stage("decide"):
            decision = decide(
                hits, verified, listed(connection, [hit.reference for hit in hits], how.wanted)
            )
        yield Found(decision, pin.generation, change < pin.change, connection)
