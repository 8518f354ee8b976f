"""The HTTP application: the API's routes, health, and the OpenAPI page."""

from http import HTTPStatus
from importlib.resources import files

import anyio
import grpc
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from snapfind.errors import SnapfindError
from snapfind.storage.record import Record
from snapfind_services.gateway.access import Access
from snapfind_services.gateway.api import CALLS
from snapfind_services.gateway.http.endpoint import Endpoint
from snapfind_services.gateway.http.openapi import openapi
from snapfind_services.gateway.web.routes import web_routes
from snapfind_services.runtime.status import status_of
from snapfind_services.settings import Settings

_STATUS = {
    grpc.StatusCode.INVALID_ARGUMENT: HTTPStatus.BAD_REQUEST,
    grpc.StatusCode.UNAUTHENTICATED: HTTPStatus.UNAUTHORIZED,
    grpc.StatusCode.PERMISSION_DENIED: HTTPStatus.FORBIDDEN,
    grpc.StatusCode.NOT_FOUND: HTTPStatus.NOT_FOUND,
    grpc.StatusCode.ALREADY_EXISTS: HTTPStatus.CONFLICT,
    grpc.StatusCode.FAILED_PRECONDITION: HTTPStatus.CONFLICT,
    grpc.StatusCode.RESOURCE_EXHAUSTED: HTTPStatus.TOO_MANY_REQUESTS,
    grpc.StatusCode.UNAVAILABLE: HTTPStatus.SERVICE_UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED: HTTPStatus.GATEWAY_TIMEOUT,
}
_CODES = {
    HTTPStatus.NOT_FOUND.value: grpc.StatusCode.NOT_FOUND,
    HTTPStatus.METHOD_NOT_ALLOWED.value: grpc.StatusCode.UNIMPLEMENTED,
}


def http_app(
    channel: grpc.Channel, access: Access, record: Record, settings: Settings
) -> Starlette:
    """Serve the public API's `channel` to the callers that `access` admits."""
    workers = anyio.CapacityLimiter(settings.workers)
    spec, page = openapi(), files(__package__).joinpath("docs.html").read_text(encoding="utf-8")

    def health(_: Request) -> Response:
        return JSONResponse({"status": "ok", "generation": record.pin().generation})

    routes = [
        *(
            Endpoint(call, channel, access, workers, settings.deadline_seconds).route()
            for call in CALLS.values()
        ),
        Route("/healthz", health),
        Route("/openapi.json", JSONResponse(spec)),
        Route("/docs", HTMLResponse(page)),
        Mount("/docs/assets", StaticFiles(packages=[("swagger_ui", "static")])),
        *web_routes(settings.web_samples),
    ]
    failures = (HTTPException, SnapfindError, grpc.RpcError, ClientDisconnect, Exception)
    return Starlette(
        routes=routes,
        middleware=[Middleware(_raw_paths)],
        exception_handlers=dict.fromkeys(failures, _failure),
    )


def _raw_paths(app: ASGIApp) -> ASGIApp:
    """Route before decoding, so that an id may hold a slash, written %2F."""

    async def undecoded(scope: Scope, receive: Receive, send: Send) -> None:
        await app({**scope, "path": scope["raw_path"].decode(errors="replace")}, receive, send)

    return undecoded


async def _failure(_: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        error = HTTPException(HTTPStatus.BAD_REQUEST, "the upload was cut short")
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
        code = _CODES.get(status, grpc.StatusCode.INVALID_ARGUMENT)
    else:
        code, message = status_of(error)
        status = _STATUS.get(code, HTTPStatus.INTERNAL_SERVER_ERROR)
    headers = {"www-authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else None
    return JSONResponse(
        {"error": message.encode(errors="replace").decode(), "code": code.name}, status, headers
    )
