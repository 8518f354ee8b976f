"""Real gRPC servers and channels."""

import ipaddress
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from snapfind import limits
from snapfind.errors import ConflictError
from snapfind_services.runtime.direct import Register
from snapfind_services.runtime.status import StatusInterceptor

DRAIN_SECONDS = 10  # what calls in progress get to finish when the server stops
QUEUED_CALLS = 256  # past this many, a call is refused with RESOURCE_EXHAUSTED
_SIZE = ("grpc.max_receive_message_length", limits.REQUEST_BYTES)


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def is_loopback(host: str) -> bool:
    """By spelling alone: what a name resolves to can change."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def remote_channel(target: str) -> grpc.Channel:
    return grpc.insecure_channel(target, [_SIZE, ("grpc.enable_http_proxy", 0)])


@contextmanager
def grpc_server(
    register: Register,
    services: Sequence[str],
    listen: tuple[str, int],
    workers: int,
    interceptors: Sequence[grpc.ServerInterceptor] = (),
) -> Iterator[int]:
    """Serve, with health and reflection, until the block ends. Gives the port."""
    server = grpc.server(
        ThreadPoolExecutor(workers),
        interceptors=[StatusInterceptor(), *interceptors],
        # By default a second server would silently share the port, and get half of the calls.
        options=[_SIZE, ("grpc.so_reuseport", 0)],
        maximum_concurrent_rpcs=QUEUED_CALLS,
    )
    register(server)
    checks = health.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    for service in services:
        checks.set(service, health_pb2.HealthCheckResponse.SERVING)
    reflection.enable_server_reflection(
        [*services, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    try:
        port = server.add_insecure_port(address(*listen))
    except RuntimeError as error:
        raise ConflictError(
            f"cannot serve gRPC on {address(*listen)}; is the port taken?"
        ) from error
    server.start()
    try:
        yield port
    finally:
        checks.enter_graceful_shutdown()
        server.stop(DRAIN_SECONDS).wait()
