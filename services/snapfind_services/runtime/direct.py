"""Calling a servicer in this process through its generated stub, as if over a channel."""

import functools
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, cast

import grpc

from snapfind_services.runtime.status import CallError, StatusInterceptor

Metadata = Sequence[tuple[str, str]]
Register = Callable[[grpc.Server], None]  # adds servicers to a server, real or not


def direct_channel(
    register: Register, interceptors: Sequence[grpc.ServerInterceptor] = ()
) -> grpc.Channel:
    """A channel whose calls run on the caller's thread, with nothing serialised.

    They have the context, deadline, status codes and interceptors of a real server's.
    """
    direct = _Direct([StatusInterceptor(), *interceptors])
    register(cast("grpc.Server", direct))
    return cast("grpc.Channel", direct)


@dataclass(frozen=True)
class _Details(grpc.HandlerCallDetails):
    method: str
    invocation_metadata: Any


@dataclass(frozen=True)
class _Context:
    """The part of grpc.ServicerContext that unary servicers use."""

    metadata: Metadata
    deadline: float | None

    def invocation_metadata(self) -> Metadata:
        return self.metadata

    def time_remaining(self) -> float | None:
        return None if self.deadline is None else max(0.0, self.deadline - time.monotonic())

    def is_active(self) -> bool:
        return self.time_remaining() != 0

    def set_trailing_metadata(self, metadata: Metadata) -> None:
        """No caller in this process reads it."""

    def abort(self, code: grpc.StatusCode, details: str) -> NoReturn:
        raise CallError(code, details)


class _Direct:
    """The parts of grpc.Server and grpc.Channel that generated code uses."""

    def __init__(self, interceptors: Sequence[grpc.ServerInterceptor]) -> None:
        self._handlers: dict[str, Any] = {}
        self._find: Callable[[Any], Any] = lambda details: self._handlers[details.method]
        for interceptor in reversed(interceptors):
            self._find = functools.partial(interceptor.intercept_service, self._find)

    def add_generic_rpc_handlers(self, handlers: object) -> None:
        """Generated code registers each handler twice; the other way names them."""

    def add_registered_method_handlers(self, service: str, handlers: Mapping[str, Any]) -> None:
        self._handlers |= {f"/{service}/{name}": handler for name, handler in handlers.items()}

    def unary_unary(self, method: str, **_: object) -> Callable[..., Any]:
        def call(request: Any, timeout: float | None = None, metadata: Metadata = ()) -> Any:
            context = _Context(metadata, None if timeout is None else time.monotonic() + timeout)
            # A running call cannot be stopped, but the next one that it makes is refused here.
            if not context.is_active():
                context.abort(grpc.StatusCode.DEADLINE_EXCEEDED, "Deadline Exceeded")
            return self._find(_Details(method, metadata)).unary_unary(request, context)

        return call

    def close(self) -> None:
        """There is no connection to close."""
