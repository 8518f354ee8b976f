"""FeaturesService."""

import grpc

from snapfind import limits
from snapfind.errors import InvalidInputError
from snapfind.features.extraction import QUERY, REFERENCE, extract
from snapfind.imaging.decoding import decode
from snapfind.imaging.region import WHOLE, Region
from snapfind_services.generated.internal.v1.features_pb2 import ExtractRequest, ExtractResponse
from snapfind_services.generated.internal.v1.features_pb2_grpc import FeaturesServiceServicer


class FeaturesServicer(FeaturesServiceServicer):
    def Extract(self, request: ExtractRequest, context: grpc.ServicerContext) -> ExtractResponse:
        edges = request.region
        region = (
            Region(edges.left, edges.top, edges.right, edges.bottom)
            if request.HasField("region")
            else WHOLE
        )
        try:
            picture = decode(request.image, region)
        except InvalidInputError as error:
            raise InvalidInputError(
                f"{request.name[: limits.ID_LENGTH]}: {error}".removeprefix(": ")
            ) from error
        features = extract(picture.pixels, REFERENCE if request.reference else QUERY)
        return ExtractResponse(features=features.to_bytes(), **vars(picture.frame))
