"""VerifierService."""

import grpc

from snapfind.features.extraction import Features
from snapfind.verification.verifier import Verifier
from snapfind.verification.verify import Query
from snapfind_services.generated.internal.v1.verifier_pb2 import VerifyRequest, VerifyResponse
from snapfind_services.generated.internal.v1.verifier_pb2_grpc import VerifierServiceServicer
from snapfind_services.runtime.wire import method_of, unpack_words


class VerifierServicer(VerifierServiceServicer):
    def __init__(self, verifier: Verifier) -> None:
        self._verifier = verifier

    def Verify(self, request: VerifyRequest, context: grpc.ServicerContext) -> VerifyResponse:
        query = Query.of(Features.from_bytes(request.features), unpack_words(request.words)[1])
        found = self._verifier.verify(
            request.generation, query, request.references, method_of(request.method)
        )
        return VerifyResponse(
            verifications={name: value.to_bytes() for name, value in found.items()}
        )
