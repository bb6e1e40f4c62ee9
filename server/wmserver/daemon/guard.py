"""Who may call the daemon: the user's own programs, its own page and browser extensions. No web page."""

import hmac
import re
from collections.abc import Container

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from wmserver.classroom.printable import style_hash
from wmserver.service.messages import Refusal
from wmserver.state import LOOPBACK, Address

# Firefox gives an extension a new origin in each profile, so the token alone tells extensions apart.
_EXTENSION = re.compile(r"(chrome|moz)-extension://[a-z0-9-]+")


def guard(address: Address, public: Container[Handler], others: Handler | None = None) -> Middleware:
    """Admit a request only with the daemon's own `Host`, no foreign `Origin`, and the token.

    On a shared server, a request without that token goes to `others`, whatever it asks for.
    """
    hosts = {f"{name}:{address.port}" for name in (LOOPBACK, "localhost")}
    expected = address.token.encode()

    @web.middleware
    async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
        host, origin = request.headers.get("Host", "").lower(), request.headers.get("Origin")
        # A site whose name has been pointed at loopback is the same origin to the browser; Host shows it.
        if host not in hosts:
            raise Refusal(403, "The request names another host", f"Call {address.url}.")
        if origin not in (None, f"http://{host}") and not _from_extension(request):
            raise Refusal(403, "Web pages may not call the daemon", "Run `wmlens open` for its own page.")
        if request.method == "OPTIONS" and _from_extension(request):
            return web.Response(status=204)
        signed = hmac.compare_digest(bearer(request).encode(errors="replace"), expected)
        if not signed and request.match_info.handler not in public:
            if others:
                return await others(request)
            raise Refusal(
                401, "The token is missing or wrong", "Send the token in daemon.json as a bearer token."
            )
        return await handler(request)

    return admit


def bearer(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else ""


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    """Keep replies out of the browser's disk cache and other sites' frames, and the page to itself."""
    response.headers.update(
        {
            "Cache-Control": "no-store",
            "Content-Security-Policy": (
                "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self'; "
                f"style-src 'self' '{style_hash()}'; "
                "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
            ),
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
        }
    )
    if _from_extension(request):
        response.headers.update(
            {
                "Access-Control-Allow-Origin": request.headers["Origin"],
                "Access-Control-Allow-Headers": "Authorization, Content-Type",
                "Access-Control-Allow-Methods": "GET, POST, DELETE",
                "Access-Control-Expose-Headers": "Retry-After",
                "Access-Control-Max-Age": "7200",
            }
        )


def _from_extension(request: web.Request) -> bool:
    return _EXTENSION.fullmatch(request.headers.get("Origin", "")) is not None
