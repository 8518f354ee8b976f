"""The library's values in the fields of internal calls."""

from snapfind.errors import InvalidInputError
from snapfind.features.keypoints import Keypoints
from snapfind.imaging.region import WHOLE, Region
from snapfind.index.vectors import Vectors
from snapfind.recognition.method import Method
from snapfind.storage.packing import pack, unpack
from snapfind.vocabulary.tree import Words
from snapfind_services.generated.internal.v1.features_pb2 import ExtractRequest
from snapfind_services.generated.v1 import recognition_pb2
from snapfind_services.generated.v1.catalog_pb2 import ConfirmPhotoRequest

_FORMAT = 1


def pack_words(keypoints: Keypoints, words: Words) -> bytes:
    return pack(_FORMAT, keypoints=keypoints, words=words)


def unpack_words(data: bytes) -> tuple[Keypoints, Words]:
    arrays = unpack(_FORMAT, data)
    return arrays["keypoints"], arrays["words"]


def pack_codes(vectors: Vectors) -> bytes:
    return pack(_FORMAT, **vars(vectors))


def unpack_codes(data: bytes) -> Vectors:
    return Vectors(**unpack(_FORMAT, data))


def region_of(request: ExtractRequest | ConfirmPhotoRequest) -> Region:
    edges = request.region
    named = request.HasField("region")
    return Region(edges.left, edges.top, edges.right, edges.bottom) if named else WHOLE


def method_number(method: Method) -> recognition_pb2.Method.ValueType:
    return recognition_pb2.Method.Value(f"METHOD_{method.name}")


def method_of(number: int) -> Method:
    for method in Method:
        if method_number(method) == (number or recognition_pb2.METHOD_AUTO):
            return method
    raise InvalidInputError(f"method: there is none with the number {number}")
