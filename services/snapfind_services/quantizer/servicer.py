"""QuantizerService."""

import grpc

from snapfind.features.extraction import Features
from snapfind.generations.shelf import Shelf
from snapfind.vocabulary.tree import QUERY_PATHS
from snapfind_services.generated.internal.v1.quantizer_pb2 import QuantizeRequest, QuantizeResponse
from snapfind_services.generated.internal.v1.quantizer_pb2_grpc import QuantizerServiceServicer
from snapfind_services.runtime.wire import pack_words


class QuantizerServicer(QuantizerServiceServicer):
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def Quantize(self, request: QuantizeRequest, context: grpc.ServicerContext) -> QuantizeResponse:
        features = Features.from_bytes(request.features)
        words = self._shelf.get(request.generation).tree.quantize(features.descriptors, QUERY_PATHS)
        return QuantizeResponse(words=pack_words(features.keypoints, words))
