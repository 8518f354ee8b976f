"""RecognitionService."""

from collections.abc import Callable

import grpc

from snapfind import limits
from snapfind.arrays import F32, F64
from snapfind.catalog.cards import product_card
from snapfind.catalog.filters import tags
from snapfind.catalog.models import Position
from snapfind.data_folder import DataFolder
from snapfind.errors import InvalidInputError, TooLargeError
from snapfind.features.extraction import Features
from snapfind.features.keypoints import SCALE
from snapfind.recognition.decision import SHORTLIST, Candidate
from snapfind.recognition.stopwatch import Stopwatch
from snapfind.verification.matches import QUERY
from snapfind_services.gateway.backends import Backends, Extracted
from snapfind_services.gateway.messages import fields_of, message_of
from snapfind_services.gateway.pipeline import Found, Search, search
from snapfind_services.generated.v1 import recognition_pb2 as api
from snapfind_services.generated.v1.recognition_pb2_grpc import RecognitionServiceServicer
from snapfind_services.runtime.wire import method_of

DEFAULT_CANDIDATES = 10


class RecognitionServicer(RecognitionServiceServicer):
    def __init__(self, data: DataFolder, backends: Backends) -> None:
        self._data, self._backends = data, backends

    def Recognize(
        self, request: api.RecognizeRequest, context: grpc.ServicerContext
    ) -> api.RecognizeResponse:
        most = _checked_limits(request)
        how = Search(
            method_of(request.method), tags(request.category, request.labels), max(SHORTLIST, most)
        )
        shopper = (
            Position.checked(fields_of(request.position)) if request.HasField("position") else None
        )
        region = request.region if request.HasField("region") else None
        calls, watch = self._backends.calls(context.time_remaining()), Stopwatch()

        with watch.stage("extract"):
            photo = calls.extract(request.image, region, name=request.image_name)
        with search(self._data.record, calls, photo.features, how, watch) as found:
            response = _response(found, photo, most, watch if request.explain else None)
            if match := found.decision.match:
                product = self._data.products.require(found.record, match.listed.product_id)
                response.match = product.product_id
                response.card.CopyFrom(
                    message_of(api.Card, product_card(found.record, product, shopper))
                )
        response.image = request.image_name
        return response


def _checked_limits(request: api.RecognizeRequest) -> int:
    if not 0 <= request.max_candidates <= limits.CANDIDATES:
        raise InvalidInputError(f"max_candidates: must be from 0 to {limits.CANDIDATES}")
    if len(request.labels) > limits.LABELS:
        raise TooLargeError(f"labels: at most {limits.LABELS}")
    return request.max_candidates or DEFAULT_CANDIDATES


def _response(
    found: Found, photo: Extracted, most: int, watch: Stopwatch | None
) -> api.RecognizeResponse:
    features, frame = Features.from_bytes(photo.features), photo.frame
    candidates = found.decision.candidates[:most]

    def in_photo(points: F32 | F64) -> list[api.Point]:
        return _points(frame.to_photo(points.astype(float), features.size).round(1))

    response = api.RecognizeResponse(
        candidates=[_candidate(candidate, in_photo) for candidate in candidates],
        width=frame.width,
        height=frame.height,
        degraded=found.degraded,
    )
    if watch:
        response.explanation.generation = found.generation
        response.explanation.milliseconds.update(
            {k: round(v, 2) for k, v in watch.milliseconds.items()}
        )
        if candidates and (first := candidates[0].verification):
            seen = in_photo(features.keypoints[first.inliers[:, QUERY], :SCALE])
            for here, there in zip(seen, _points(first.spots.round(4)), strict=True):
                response.explanation.inliers.add(photo=here, reference=there)
    return response


def _candidate(candidate: Candidate, in_photo: Callable[[F64], list[api.Point]]) -> api.Candidate:
    located = candidate.verification
    return api.Candidate(
        **vars(candidate.listed),
        score=float(f"{candidate.score:.4g}"),
        inliers=len(located.inliers) if located else 0,
        outline=in_photo(located.outline) if located else (),
    )


def _points(points: F32 | F64) -> list[api.Point]:
    return [api.Point(x=x, y=y) for x, y in points.tolist()]
