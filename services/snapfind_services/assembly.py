"""Where the services meet: each built on a data folder, and the gateway bound to the others."""

import functools
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

import grpc

from snapfind.data_folder import DataFolder
from snapfind.speech.transcriber import shared_transcriber
from snapfind.verification.verifier import Verifier
from snapfind_services.exemplars.servicer import ExemplarsServicer
from snapfind_services.features.servicer import FeaturesServicer
from snapfind_services.gateway.backends import Backends
from snapfind_services.gateway.catalog import CatalogServicer
from snapfind_services.gateway.compose import ComposeServicer
from snapfind_services.gateway.keys import KeyServicer
from snapfind_services.gateway.photos import PhotoServicer
from snapfind_services.gateway.recognition import RecognitionServicer
from snapfind_services.generated.internal.v1.exemplars_pb2_grpc import (
    add_ExemplarsServiceServicer_to_server,
)
from snapfind_services.generated.internal.v1.features_pb2_grpc import (
    add_FeaturesServiceServicer_to_server,
)
from snapfind_services.generated.internal.v1.index_pb2_grpc import (
    add_IndexServiceServicer_to_server,
)
from snapfind_services.generated.internal.v1.quantizer_pb2_grpc import (
    add_QuantizerServiceServicer_to_server,
)
from snapfind_services.generated.internal.v1.speech_pb2_grpc import (
    add_SpeechServiceServicer_to_server,
)
from snapfind_services.generated.internal.v1.text_pb2_grpc import add_TextServiceServicer_to_server
from snapfind_services.generated.internal.v1.verifier_pb2_grpc import (
    add_VerifierServiceServicer_to_server,
)
from snapfind_services.generated.v1.catalog_pb2_grpc import add_CatalogServiceServicer_to_server
from snapfind_services.generated.v1.compose_pb2_grpc import add_ComposeServiceServicer_to_server
from snapfind_services.generated.v1.keys_pb2_grpc import add_KeyServiceServicer_to_server
from snapfind_services.generated.v1.photos_pb2_grpc import add_PhotoServiceServicer_to_server
from snapfind_services.generated.v1.recognition_pb2_grpc import (
    add_RecognitionServiceServicer_to_server,
)
from snapfind_services.index.servicer import IndexServicer
from snapfind_services.quantizer.servicer import QuantizerServicer
from snapfind_services.runtime.direct import Register, direct_channel
from snapfind_services.runtime.network import remote_channel
from snapfind_services.settings import Settings
from snapfind_services.speech.servicer import SpeechServicer
from snapfind_services.text.servicer import TextServicer
from snapfind_services.verifier.servicer import VerifierServicer


def backend_services(data: DataFolder) -> dict[str, Register]:
    """Each service behind the gateway, by name."""
    verifier = Verifier(data.images.blobs, data.shelf)
    library = data.library
    services: dict[str, tuple[Callable[..., None], object]] = {
        "features": (add_FeaturesServiceServicer_to_server, FeaturesServicer(data.model)),
        "quantizer": (
            add_QuantizerServiceServicer_to_server,
            QuantizerServicer(data.shelf, library.shelf),
        ),
        "index": (add_IndexServiceServicer_to_server, IndexServicer(data.index, library.index)),
        "verifier": (
            add_VerifierServiceServicer_to_server,
            VerifierServicer(verifier, library.locator),
        ),
        "exemplars": (add_ExemplarsServiceServicer_to_server, ExemplarsServicer(data.gallery)),
        "text": (add_TextServiceServicer_to_server, TextServicer(library.text)),
    }
    return {name: functools.partial(add, one) for name, (add, one) in services.items()} | {
        "speech": speech_service()
    }


def speech_service() -> Register:
    """The one service that needs no data folder."""
    servicer = SpeechServicer(shared_transcriber(Settings().speech_model))
    return functools.partial(add_SpeechServiceServicer_to_server, servicer)


@dataclass(frozen=True)
class Gateway:
    data: DataFolder
    backends: Backends

    def register(self, server: grpc.Server) -> None:
        add_RecognitionServiceServicer_to_server(
            RecognitionServicer(self.data, self.backends), server
        )
        add_CatalogServiceServicer_to_server(CatalogServicer(self.data, self.backends), server)
        add_ComposeServiceServicer_to_server(
            ComposeServicer(self.data.library, self.backends), server
        )
        add_PhotoServiceServicer_to_server(
            PhotoServicer(self.data.library.photos, self.backends), server
        )
        add_KeyServiceServicer_to_server(KeyServicer(self.data.keys), server)

    @functools.cached_property
    def channel(self) -> grpc.Channel:
        """The public API in this process. It asks for no key."""
        return direct_channel(self.register)


@contextmanager
def open_gateway(data: DataFolder, settings: Settings) -> Iterator[Gateway]:
    """A gateway that calls a service at its address in `settings`, or else runs it itself."""
    with ExitStack() as stack:
        channels = {}
        for name, register in backend_services(data).items():
            target = getattr(settings, f"{name}_address")
            channel = remote_channel(target) if target else direct_channel(register)
            channels[name] = stack.enter_context(closing(channel))
        yield Gateway(data, Backends.on(channels, settings.deadline_seconds))
