"""QuantizerService."""

import grpc

from snapfind.embedding.layout import unpack_vectors
from snapfind.features.extraction import Features
from snapfind.generations.generation import Generation
from snapfind.generations.shelf import Shelf
from snapfind.index.vectors import Vectors
from snapfind.vocabulary.tree import QUERY_PATHS
from snapfind_services.generated.internal.v1.quantizer_pb2 import QuantizeRequest, QuantizeResponse
from snapfind_services.generated.internal.v1.quantizer_pb2_grpc import QuantizerServiceServicer
from snapfind_services.runtime.wire import pack_codes, pack_words


class QuantizerServicer(QuantizerServiceServicer):
    def __init__(self, shelf: Shelf[Generation]) -> None:
        self._shelf = shelf

    def Quantize(self, request: QuantizeRequest, context: grpc.ServicerContext) -> QuantizeResponse:
        generation, response = self._shelf.get(request.generation), QuantizeResponse()
        if request.features:
            features = Features.from_bytes(request.features)
            words = generation.tree.quantize(features.descriptors, QUERY_PATHS)
            response.words = pack_words(features.keypoints, words)
        if request.embedding and (metric := generation.metric):
            text = unpack_vectors(request.text) if request.text else None
            response.codes = pack_codes(
                Vectors.of_query(metric, unpack_vectors(request.embedding), text)
            )
            response.experience = metric.grounding.experience
            response.breadth = metric.grounding.breadth
        return response
