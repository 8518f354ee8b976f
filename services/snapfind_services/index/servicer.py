"""IndexService."""

import math

import grpc

from snapfind.index.catalog_index import CatalogIndex, LookUp
from snapfind.storage.record import Pin
from snapfind_services.generated.internal.v1.index_pb2 import Hit, LookUpRequest, LookUpResponse
from snapfind_services.generated.internal.v1.index_pb2_grpc import IndexServiceServicer
from snapfind_services.runtime.wire import method_of, unpack_words

CATCH_UP_SHARE = 0.5  # of the time left; the rest is for answering from what the index has


class IndexServicer(IndexServiceServicer):
    def __init__(self, index: CatalogIndex) -> None:
        self._index = index

    def LookUp(self, request: LookUpRequest, context: grpc.ServicerContext) -> LookUpResponse:
        keypoints, words = unpack_words(request.words)
        left: float | None = context.time_remaining()
        hits, change = self._index.look_up(
            Pin(request.change, request.generation, request.partitions),
            request.partition,
            LookUp(
                method_of(request.method), keypoints, words, frozenset(request.tags), request.limit
            ),
            patience=math.inf if left is None else CATCH_UP_SHARE * left,
        )
        return LookUpResponse(hits=[Hit(**vars(hit)) for hit in hits], change=change)
