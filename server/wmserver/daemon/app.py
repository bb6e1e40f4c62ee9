"""The aiohttp application: the API's routes and the page's files, behind the guard."""

from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from wmserver.daemon import guard, problems
from wmserver.daemon.api import checks, classes, control, files, helper, keys, provenance, tabs
from wmserver.daemon.context import Daemon
from wmserver.daemon.openapi import describe
from wmserver.daemon.routes import Route

_PAGE = Path(__file__).parent.parent / "page"
# Not from `mimetypes`: on Windows it asks the registry, which often calls a script plain text.
_PAGE_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


async def openapi(daemon: Daemon, request: web.Request) -> web.Response:
    """This description."""
    return web.json_response(describe(ROUTES, daemon.version))


ROUTES: list[Route] = [
    *checks.ROUTES,
    *files.ROUTES,
    *classes.ROUTES,
    *provenance.ROUTES,
    *keys.ROUTES,
    *helper.ROUTES,
    *control.ROUTES,
    *tabs.ROUTES,
    Route("GET", "/v1/openapi.json", openapi, gives=dict),
]


def build_app(daemon: Daemon, members: Handler | None = None) -> web.Application:
    page = page_files()
    api = [(route, _bind(daemon, route)) for route in ROUTES]
    public = {*page.values(), *(handler for route, handler in api if route.public)}
    app = web.Application(middlewares=[problems.as_json, guard.guard(daemon.address, public, members)])
    app.on_response_prepare.append(guard.add_headers)
    app.add_routes([web.route(route.method, _any_segment(route.path), handler) for route, handler in api])
    app.add_routes([web.get(path, handler) for path, handler in page.items()])
    return app


def _any_segment(path: str) -> str:
    """aiohttp's own pattern for a variable leaves out braces, which a key's name may hold."""
    return path.replace("}", ":[^/]+}")


def _bind(daemon: Daemon, route: Route) -> Handler:
    async def handle(request: web.Request) -> web.StreamResponse:
        if route.public or route.polled:
            return await route.handler(daemon, request)
        with daemon.in_use():
            return await route.handler(daemon, request)

    return handle


def page_files() -> dict[str, Handler]:
    """Read once, so that no request names a path on disk and an upgrade cannot mix two pages."""
    page = {
        f"/{path.relative_to(_PAGE).as_posix()}": _file(path.read_bytes(), _PAGE_TYPES[path.suffix])
        for path in _PAGE.rglob("*")
        if path.suffix in _PAGE_TYPES
    }
    page["/"] = page.pop("/index.html")
    return page


def _file(content: bytes, content_type: str) -> Handler:
    async def handle(request: web.Request) -> web.StreamResponse:
        return web.Response(body=content, content_type=content_type, charset="utf-8")

    return handle
