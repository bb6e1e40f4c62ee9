"""The only way in for members. What is not listed here does not exist for them."""

from aiohttp import web
from aiohttp.typedefs import Handler

from wmcore.check.member_view.view import without_reasons
from wmcore.keys import catalogue
from wmcore.keys.key import Key
from wmcore.wording import VENDORS
from wmserver.daemon import app, guard, problems
from wmserver.daemon.context import Daemon
from wmserver.daemon.openapi import describe
from wmserver.daemon.routes import Route, reply
from wmserver.members.service import MemberAccess, not_a_member
from wmserver.messages.control import Membership
from wmserver.messages.keys import KeyList, KeySummary
from wmserver.service.messages import Refusal

_NAME = web.RequestKey("member", str)
_HEALTH = "/healthz"


class MemberDetails(Membership):
    keys: KeyList
    """What the server checks with. Of a key, a member learns only the name that reports give it too."""


async def membership(daemon: Daemon, request: web.Request) -> web.Response:
    """Say whose token this is, and which keys the server checks with."""
    checker = await daemon.keys.current()
    in_use = {key.tokenizer for key in checker.catalogue}
    keys = KeyList(
        own=list(map(_name_only, checker.keys)),
        catalogue=list(map(_name_only, checker.catalogue)),
        models=[family.family for family in catalogue.families() if family.tokenizer in in_use],
        unusable=without_reasons(checker.broken),
        unavailable=without_reasons([note for note in checker.not_checked if note.kind == "published"]),
        remotes=[],
        vendors=list(VENDORS),
        downloading=daemon.keys.downloading,
    )
    return reply(MemberDetails(name=request[_NAME], keys=keys))


def _name_only(key: Key) -> KeySummary:
    return KeySummary(name=key.name, format="", tokenizer="", published=key.published, retired=key.retired)


async def openapi(daemon: Daemon, request: web.Request) -> web.Response:
    """This description."""
    return web.json_response(describe(ROUTES, daemon.version))


ROUTES: list[Route] = [
    *(route for route in app.ROUTES if route.members),
    Route("GET", "/v1/member", membership, gives=MemberDetails),
    Route("GET", "/v1/openapi.json", openapi, gives=dict),
]


def members_handler(access: MemberAccess) -> Handler:
    routes = {(route.method, route.path): route for route in ROUTES}

    async def health(request: web.Request) -> web.StreamResponse:
        await access.require_health()
        return web.json_response({"status": "ok"})

    without_token: dict[str, Handler] = {**app.page_files(), _HEALTH: health}

    async def admit(request: web.Request) -> web.StreamResponse:
        if request.method == "OPTIONS":
            return web.Response(status=204)  # Only an extension gets the headers that let it go on.
        if request.method in ("GET", "HEAD") and request.path in without_token:
            return await without_token[request.path](request)
        if not (member := await access.holder_of(guard.bearer(request))):
            raise not_a_member()
        if not (route := routes.get((request.method, request.path))):
            raise Refusal(403, "A member may only check texts", "See /v1/openapi.json for the requests.")
        request[_NAME] = member.name
        async with access.serving(member) as daemon:
            return await route.handler(daemon, request)

    return admit


def members_app(admit: Handler) -> web.Application:
    """It does not know the operator's token."""
    application = web.Application(middlewares=[problems.as_json])
    application.on_response_prepare.append(guard.add_headers)
    application.router.add_route("*", "/{path:.*}", admit)
    return application
