"""Keys at the door, for gRPC and HTTP alike."""

from typing import Any

import grpc

from snapfind.access.keys import Key, Keys
from snapfind.errors import ForbiddenError, UnauthenticatedError
from snapfind_services.gateway.api import CALLS
from snapfind_services.runtime.status import Behaviour, UnaryInterceptor


class Access(UnaryInterceptor):
    """A server on loopback is open until its first key is made. No other server ever is."""

    def __init__(self, keys: Keys, *, loopback: bool) -> None:
        self._keys, self._loopback = keys, loopback

    def admit(self, method: str, authorization: str) -> Key | None:
        """The caller's key, or None if the server is open; raises if the call is not allowed."""
        if not authorization and self._loopback and not self._keys.ever_made():
            return None
        scheme, _, secret = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise UnauthenticatedError("this server needs a key: send `authorization: Bearer KEY`")
        key, scope = self._keys.identify(secret.strip()), CALLS[method].scope
        if not key.allows(scope):
            needed = f"a key with the scope {scope}" if scope else "an admin key"
            raise ForbiddenError(f"this call needs {needed}")
        return key

    def around(
        self, method: str, behaviour: Behaviour, request: Any, context: grpc.ServicerContext
    ) -> Any:
        self.admit(method, str(dict(context.invocation_metadata()).get("authorization", "")))
        return behaviour(request, context)
