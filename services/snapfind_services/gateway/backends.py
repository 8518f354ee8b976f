"""The other services, as the gateway calls them: the library's values in and out."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import grpc

from snapfind.catalog.filters import Tags
from snapfind.imaging.decoding import Frame
from snapfind.index.partition import Hit, best_hits
from snapfind.recognition.method import Method
from snapfind.storage.record import Pin
from snapfind.verification.verify import Verification
from snapfind_services.generated.internal.v1.features_pb2 import ExtractRequest
from snapfind_services.generated.internal.v1.features_pb2_grpc import FeaturesServiceStub
from snapfind_services.generated.internal.v1.index_pb2 import LookUpRequest
from snapfind_services.generated.internal.v1.index_pb2_grpc import IndexServiceStub
from snapfind_services.generated.internal.v1.quantizer_pb2 import QuantizeRequest
from snapfind_services.generated.internal.v1.quantizer_pb2_grpc import QuantizerServiceStub
from snapfind_services.generated.internal.v1.verifier_pb2 import VerifyRequest
from snapfind_services.generated.internal.v1.verifier_pb2_grpc import VerifierServiceStub
from snapfind_services.generated.v1.recognition_pb2 import Region
from snapfind_services.runtime.wire import method_number


@dataclass(frozen=True)
class Extracted:
    features: bytes
    frame: Frame


@dataclass(frozen=True)
class Backends:
    """A stub for each service, on a real channel or a direct one."""

    features: FeaturesServiceStub
    quantizer: QuantizerServiceStub
    index: IndexServiceStub
    verifier: VerifierServiceStub
    longest: float  # seconds

    @classmethod
    def on(cls, channels: Mapping[str, grpc.Channel], longest: float) -> "Backends":
        return cls(
            FeaturesServiceStub(channels["features"]),
            QuantizerServiceStub(channels["quantizer"]),
            IndexServiceStub(channels["index"]),
            VerifierServiceStub(channels["verifier"]),
            longest,
        )

    def calls(self, seconds: float | None = None) -> "Calls":
        """For one request with this long left. Only a command's own requests have no deadline."""
        return Calls(
            self, None if seconds is None else time.monotonic() + min(seconds, self.longest)
        )


@dataclass(frozen=True)
class Calls:
    """The calls of one request, which share its deadline."""

    backends: Backends
    deadline: float | None

    def extract(
        self, image: bytes, region: Region | None = None, *, reference: bool = False, name: str = ""
    ) -> Extracted:
        request = ExtractRequest(image=image, region=region, reference=reference, name=name)
        response = self.backends.features.Extract(request, self._left())
        left, top, right, bottom = response.box
        return Extracted(
            response.features, Frame(response.width, response.height, (left, top, right, bottom))
        )

    def quantize(self, pin: Pin, features: bytes) -> bytes:
        request = QuantizeRequest(generation=pin.generation, features=features)
        return self.backends.quantizer.Quantize(request, self._left()).words

    def look_up(
        self, pin: Pin, method: Method, words: bytes, wanted: Tags, most: int
    ) -> tuple[list[Hit], int]:
        """The best hits of all partitions, and the last change that all of them reflect."""
        hits, change = list[Hit](), pin.change
        request = LookUpRequest(
            **vars(pin), method=method_number(method), words=words, tags=wanted, limit=most
        )
        for request.partition in range(pin.partitions):
            response = self.backends.index.LookUp(request, self._left())
            hits += (Hit(hit.reference, hit.score) for hit in response.hits)
            change = min(change, response.change)
        return best_hits(hits, most), change

    def verify(
        self, pin: Pin, method: Method, features: bytes, words: bytes, hits: Sequence[Hit]
    ) -> dict[int, Verification]:
        if not hits:
            return {}
        request = VerifyRequest(
            generation=pin.generation,
            method=method_number(method),
            features=features,
            words=words,
            references=[hit.reference for hit in hits],
        )
        found = self.backends.verifier.Verify(request, self._left()).verifications
        return {reference: Verification.from_bytes(data) for reference, data in found.items()}

    def _left(self) -> float | None:
        return None if self.deadline is None else self.deadline - time.monotonic()
