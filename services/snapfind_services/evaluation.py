"""Running labelled queries through the gateway's own pipeline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import grpc

from snapfind.errors import SnapfindError
from snapfind.evaluation.figures import SWEEP, Trial, figures
from snapfind.evaluation.queries import LabelledQuery
from snapfind.imaging.decoding import read_image_file
from snapfind.recognition.decision import SHORTLIST
from snapfind.recognition.method import Method
from snapfind.recognition.stopwatch import Stopwatch
from snapfind_services.assembly import Gateway
from snapfind_services.gateway.pipeline import Search, search
from snapfind_services.runtime.status import status_of


@dataclass
class Evaluation:
    results: dict[str, Any]
    trials: list[Trial]
    unreadable: list[tuple[LabelledQuery, str]] = field(
        default_factory=list
    )  # they count as misses


def evaluate(
    gateway: Gateway,
    queries: Sequence[LabelledQuery],
    method: Method,
    advance: Callable[[], object],
    *,
    sweep: bool,
) -> Evaluation:
    """One query at a time, so that the times are latencies. Each photo is extracted once."""
    swept = SWEEP if sweep else []
    ways = [
        Search(method),
        *(Search(how, shortlist=count or SHORTLIST, verify=count > 0) for how, count in swept),
    ]
    trials: list[list[Trial]] = [[] for _ in ways]
    unreadable = []
    for query in queries:
        watch = Stopwatch()
        try:
            image = read_image_file(query.image)
            with watch.stage("extract"):
                features = gateway.backends.calls().extract(image).features
        except (SnapfindError, grpc.RpcError) as error:
            unreadable.append((query, status_of(error)[1]))
            for column in trials:
                column.append(Trial(query))
        else:
            for way, column in zip(ways, trials, strict=True):
                column.append(_trial(gateway, query, features, way, watch))
                watch = Stopwatch()
        advance()

    rows = []
    for (how, count), column in zip(swept, trials[1:], strict=True):
        row = figures(column)
        rows.append(
            {
                "method": how,
                "verified": count,
                "search_milliseconds": row.pop("milliseconds")["total"],
                **row,
            }
        )
    size = gateway.data.index.size(gateway.data.record.pin())
    return Evaluation(
        {"method": method, **figures(trials[0]), "index": vars(size), "sweep": rows},
        trials[0],
        unreadable,
    )


def _trial(
    gateway: Gateway, query: LabelledQuery, features: bytes, way: Search, watch: Stopwatch
) -> Trial:
    with search(gateway.data.record, gateway.backends.calls(), features, way, watch) as found:
        return Trial.of(query, found.decision, watch.milliseconds)
