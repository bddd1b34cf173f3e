"""Who may ask. Another site in the reader's browser may not, and with a token nobody without it."""

import hmac
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 200_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # A deleted post must not stay in the browser's cache.
}


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._app
        if scope["type"] == "http" and (refusal := self._refusal(scope)):
            challenge = {"WWW-Authenticate": "Bearer"} if refusal[0] == 401 else None
            answer = JSONResponse({"detail": refusal[1]}, refusal[0], challenge)
        await answer(scope, receive, with_headers)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        # Another site can point its own name at this machine, and would then be the same origin.
        if not (self._token or is_loopback(_hostname(host))):
            return 403, "Use a loopback address, or start the dashboard with an access token."
        if not scope["path"].startswith("/api/"):
            return None  # The page's own files hold no data, and a link may lead to them.
        site, origin = headers.get("sec-fetch-site"), headers.get("origin")
        own = origin is None or origin.partition("://")[2] == host
        if not (site in ("same-origin", "none") if site else own):
            return 403, "Another site may not use this API."
        given = headers.get("authorization", "").encode("latin-1")
        if self._token and not hmac.compare_digest(given, f"Bearer {self._token}".encode()):
            return 401, "Give the access token, as 'Authorization: Bearer TOKEN'."
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MOST_BYTES:
            return 413, f"A body needs a Content-Length of at most {MOST_BYTES:,} bytes."
        return None


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
