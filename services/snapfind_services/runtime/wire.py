"""The library's values in the fields of internal calls."""

from snapfind.errors import InvalidInputError
from snapfind.features.keypoints import Keypoints
from snapfind.recognition.method import Method
from snapfind.storage.packing import pack, unpack
from snapfind.vocabulary.tree import Words
from snapfind_services.generated.v1 import recognition_pb2

_WORDS_FORMAT = 1


def pack_words(keypoints: Keypoints, words: Words) -> bytes:
    return pack(_WORDS_FORMAT, keypoints=keypoints, words=words)


def unpack_words(data: bytes) -> tuple[Keypoints, Words]:
    arrays = unpack(_WORDS_FORMAT, data)
    return arrays["keypoints"], arrays["words"]


def method_number(method: Method) -> recognition_pb2.Method.ValueType:
    return recognition_pb2.Method.Value(f"METHOD_{method.name}")


def method_of(number: int) -> Method:
    for method in Method:
        if method_number(method) == (number or recognition_pb2.METHOD_AUTO):
            return method
    raise InvalidInputError(f"method: there is none with the number {number}")
