"""Running the gateway, or one backend service, until the process is told to stop."""

import logging
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import uvicorn

from snapfind.data_folder import DataFolder
from snapfind.errors import ConflictError, InvalidInputError
from snapfind.recognition.warm_up import warm_up
from snapfind.speech.transcriber import shared_transcriber
from snapfind_services.assembly import backend_services, open_gateway
from snapfind_services.gateway.access import Access
from snapfind_services.gateway.api import SERVICES
from snapfind_services.gateway.http.app import http_app
from snapfind_services.runtime.network import DRAIN_SECONDS, address, grpc_server, is_loopback
from snapfind_services.runtime.upkeep import upkeep
from snapfind_services.settings import Settings

Announce = Callable[[dict[str, str]], None]  # gets each protocol's address, once it is listening
_log = logging.getLogger(__name__)


def serve_gateway(
    data: DataFolder, host: str, port: int, grpc_port: int, announce: Announce
) -> None:
    if not is_loopback(host) and not data.keys.ever_made():
        raise ConflictError(
            f"serving on {host} needs keys; make one first with `snapfind keys create --role admin`"
        )
    settings, access = Settings(), Access(data.keys, loopback=is_loopback(host))
    _prepare(data, "gateway")
    data.index.catch_up(data.record.pin())
    names = [service.full_name for service in SERVICES]
    with (
        _until_stopped(),
        _listen(host, port) as listener,
        open_gateway(data, settings) as gateway,
        upkeep(data),
        grpc_server(
            gateway.register, names, (host, grpc_port), settings.workers, [access]
        ) as bound,
    ):
        config = uvicorn.Config(
            http_app(gateway.channel, access, data.record, settings),
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="warning",
            access_log=False,  # a query string can hold a shopper's position
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        announce(
            {
                "http": f"http://{address(host, listener.getsockname()[1])}",
                "grpc": address(host, bound),
            }
        )
        uvicorn.Server(config).run([listener])


def serve_backend(data: DataFolder, name: str, host: str, port: int, announce: Announce) -> None:
    if not is_loopback(host):
        raise InvalidInputError(f"the {name} service takes no keys, so it serves only on loopback")
    _prepare(data, name)
    names = [f"snapfind.internal.v1.{name.title()}Service"]
    with (
        _until_stopped(),
        grpc_server(backend_services(data)[name], names, (host, port), Settings().workers) as bound,
    ):
        announce({"grpc": address(host, bound)})
        threading.Event().wait()


def _prepare(data: DataFolder, service: str) -> None:
    """Download and load what the service will need. A catalog for phrases alone needs no model."""
    wanted = data.record.pin().embedded or not data.library.is_empty()
    sees = wanted and service in ("gateway", "features", "index", "exemplars")
    if sees:
        data.model.fetch()
    if service == "speech" or (service == "gateway" and wanted and not Settings().speech_address):
        try:
            shared_transcriber(Settings().speech_model).fetch()
        except ConflictError as error:
            if service == "speech":
                raise
            _log.warning("recordings will be refused: %s", error)  # all else works without it
    warm_up(data.model if sees else None)


@contextmanager
def _until_stopped() -> Iterator[None]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise ConflictError(
            f"cannot serve HTTP on {address(host, port)}: {error.strerror}"
        ) from error
