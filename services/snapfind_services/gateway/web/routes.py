"""The pages' routes, and the policy under which browsers run them."""

import mimetypes
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

STATIC = Path(__file__).with_name("static")
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' blob:",  # pictures need a key, so they are fetched and shown as blobs
    "connect-src 'self'",
    "manifest-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # No string can become markup, whatever a product is named.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "content-security-policy": "; ".join(_POLICY),
    "permissions-policy": "camera=(self), microphone=(self), geolocation=(self)",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",  # file names carry no version, so each use is checked by ETag
}


def web_routes(samples: Path | None) -> list[BaseRoute]:
    """The app at /, and the console. The JPEG files in `samples` are offered to anyone, to tap."""
    # Browsers run no module of another type, and some systems' tables have another.
    mimetypes.add_type("text/javascript", ".js")
    offered = sorted(samples.glob("*.jpg")) if samples else []
    names = [{"name": path.stem, "path": f"samples/{n}"} for n, path in enumerate(offered)]

    def sample(request: Request) -> Response:
        if (number := request.path_params["number"]) >= len(offered):
            raise HTTPException(404)
        return FileResponse(offered[number])

    policy = [Middleware(_under_policy)]
    return [
        Route("/", lambda _: FileResponse(STATIC / "app.html"), middleware=policy),
        Route("/console", lambda _: FileResponse(STATIC / "console.html"), middleware=policy),
        Route("/samples", lambda _: JSONResponse(names), middleware=policy),
        Route("/samples/{number:int}", sample, middleware=policy),
        Mount("/static", StaticFiles(directory=STATIC), middleware=policy),
    ]


def _under_policy(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await app(scope, receive, stamped)

    return guarded
