"""The only way in for members. What is not listed here does not exist for them."""

from aiohttp import web
from aiohttp.typedefs import Handler

from wmserver.daemon import app, guard, problems
from wmserver.daemon.context import Daemon
from wmserver.daemon.openapi import describe
from wmserver.daemon.routes import Route, reply
from wmserver.members.service import MemberAccess
from wmserver.messages.control import Membership
from wmserver.service.messages import Refusal

_NAME = web.RequestKey("member", str)


async def membership(daemon: Daemon, request: web.Request) -> web.Response:
    """Say whose token this is."""
    return reply(Membership(name=request[_NAME]))


async def openapi(daemon: Daemon, request: web.Request) -> web.Response:
    """This description."""
    return web.json_response(describe(ROUTES, daemon.version))


ROUTES: list[Route] = [
    *(route for route in app.ROUTES if route.members),
    Route("GET", "/v1/member", membership, gives=Membership),
    Route("GET", "/v1/openapi.json", openapi, gives=dict),
]


def members_handler(access: MemberAccess) -> Handler:
    routes = {(route.method, route.path): route for route in ROUTES}

    async def admit(request: web.Request) -> web.StreamResponse:
        if request.method == "OPTIONS":
            return web.Response(status=204)  # Only an extension gets the headers that let it go on.
        if not (member := await access.holder_of(guard.bearer(request))):
            raise Refusal(401, "The token is missing, wrong or revoked", "Ask the server's operator for one.")
        if not (route := routes.get((request.method, request.path))):
            raise Refusal(403, "A member may only check texts", "See /v1/openapi.json for the requests.")
        request[_NAME] = member.name
        async with access.serving(member) as daemon:
            return await route.handler(daemon, request)

    return admit


def members_app(admit: Handler) -> web.Application:
    """It has no page, and does not know the operator's token."""
    application = web.Application(middlewares=[problems.as_json])
    application.on_response_prepare.append(guard.add_headers)
    application.router.add_route("*", "/{path:.*}", admit)
    return application
