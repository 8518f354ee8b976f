"""What every call carries: a key and a deadline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import grpc

from snapfind_client.errors import ApiError

TIMEOUT = 60.0  # seconds


@dataclass(frozen=True, repr=False)  # a repr would show the key
class Calls:
    """The part of a channel that stubs use. A gRPC interceptor would fit only a real channel."""

    channel: grpc.Channel
    key: str | None
    seconds: float

    def unary_unary(self, method: str, **serialisers: Any) -> Callable[..., Any]:
        send = self.channel.unary_unary(method, **serialisers)
        key = [("authorization", f"Bearer {self.key}")] if self.key else []

        def call(
            request: Any, timeout: float = self.seconds, metadata: Sequence[tuple[str, str]] = ()
        ) -> Any:
            try:
                return send(request, timeout=timeout, metadata=(*key, *metadata))
            except grpc.RpcError as error:
                raise ApiError(error.code().name, error.details() or "") from error

        return call
