"""IndexService."""

import math

import grpc

from snapfind.index.catalog_index import CatalogIndex, LookUp
from snapfind.index.shortlist import Quota
from snapfind.storage.record import Pin
from snapfind_services.generated.internal.v1.index_pb2 import Hit, LookUpRequest, LookUpResponse
from snapfind_services.generated.internal.v1.index_pb2_grpc import IndexServiceServicer
from snapfind_services.runtime.wire import method_of, unpack_codes, unpack_words

CATCH_UP_SHARE = 0.5  # of the time left; the rest is for answering from what the index has


class IndexServicer(IndexServiceServicer):
    def __init__(self, index: CatalogIndex) -> None:
        self._index = index

    def LookUp(self, request: LookUpRequest, context: grpc.ServicerContext) -> LookUpResponse:
        query = LookUp(
            method_of(request.method),
            unpack_words(request.words) if request.words else None,
            unpack_codes(request.codes) if request.codes else None,
            Quota(frozenset(request.tags), request.references, request.products),
        )
        left: float | None = context.time_remaining()
        found, change = self._index.look_up(
            Pin(request.change, request.generation, request.partitions, bool(request.codes)),
            request.partition,
            query,
            patience=math.inf if left is None else CATCH_UP_SHARE * left,
        )
        return LookUpResponse(
            scored=[Hit(**vars(hit)) for hit in found.scored],
            alike=[Hit(**vars(hit)) for hit in found.alike],
            change=change,
        )
