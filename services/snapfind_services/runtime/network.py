"""A real gRPC server."""

import ipaddress
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2_grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_reflection.v1alpha import reflection

from snapfind import limits
from snapfind.errors import ConflictError
from snapfind_services.runtime.direct import Register
from snapfind_services.runtime.readiness import Readiness
from snapfind_services.runtime.status import StatusInterceptor

DRAIN_SECONDS = 10  # what calls in progress get to finish when the server stops
SPARE_THREADS = 16  # answer health checks and refuse calls while the queue is full
LIVENESS = "liveness"
_OPTIONS = {
    "grpc.max_receive_message_length": limits.REQUEST_BYTES,
    # By default a second server would silently share the port, and get half of the calls.
    "grpc.so_reuseport": 0,
    # A client that has to connect again looks the name up again, and so finds new replicas.
    "grpc.max_connection_age_ms": 60_000,
    "grpc.http2.min_ping_interval_without_data_ms": 4_000,  # allows the clients' keepalives
}


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def is_loopback(host: str) -> bool:
    """By spelling alone: what a name resolves to can change."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class _Health(health_pb2_grpc.HealthServicer):
    """The service "liveness" is always serving; the others, while the process is ready."""

    def __init__(self, services: Sequence[str], readiness: Readiness | None) -> None:
        self._services, self._readiness = {"", LIVENESS, *services}, readiness

    def Check(self, request: HealthCheckRequest, context: Any) -> HealthCheckResponse:
        if request.service not in self._services:
            context.abort(grpc.StatusCode.NOT_FOUND, "there is no such service")
        ready = request.service == LIVENESS or not self._readiness or self._readiness.ready
        return HealthCheckResponse(status="SERVING" if ready else "NOT_SERVING")


@contextmanager
def grpc_server(
    register: Register,
    services: Sequence[str],
    listen: tuple[str, int],
    capacity: int,
    interceptors: Sequence[grpc.ServerInterceptor] = (),
    readiness: Readiness | None = None,
    tls: tuple[Path, Path] | None = None,
) -> Iterator[int]:
    """Serve, with health and reflection, until the block ends; then drain. Gives the port.

    The `interceptors` hold at most `capacity` calls. `tls` is a certificate and its key.
    """
    threads = capacity + SPARE_THREADS
    server = grpc.server(
        ThreadPoolExecutor(threads),
        interceptors=[StatusInterceptor(), *interceptors],
        options=list(_OPTIONS.items()),
        maximum_concurrent_rpcs=2 * threads,
    )
    register(server)
    health_pb2_grpc.add_HealthServicer_to_server(_Health(services, readiness), server)
    reflection.enable_server_reflection(
        [*services, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    at = address(*listen)
    try:
        if tls:
            pair = tls[1].read_bytes(), tls[0].read_bytes()
            port = server.add_secure_port(at, grpc.ssl_server_credentials([pair]))
        else:
            port = server.add_insecure_port(at)
    except RuntimeError as error:
        doubt = "is the port taken" + (", or the key not the certificate's" if tls else "")
        raise ConflictError(f"cannot serve gRPC on {at}; {doubt}?") from error
    server.start()
    try:
        yield port
    finally:
        server.stop(DRAIN_SECONDS).wait()
