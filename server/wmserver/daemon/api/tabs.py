"""What lets a tab carry on: after a reload, after the daemon's restart, and when a remote has been added."""

from aiohttp import web

from wmcore.errors import WmlensError
from wmserver.daemon import tokens
from wmserver.daemon.context import Daemon
from wmserver.daemon.parcels import LARGEST_PARCEL
from wmserver.daemon.problems import malformed
from wmserver.daemon.routes import Route, read_message, refuse_past, reply
from wmserver.messages.control import Done
from wmserver.messages.keys import RemoteSummary
from wmserver.messages.tabs import ParcelNames, Standing
from wmserver.service.messages import Refusal
from wmserver.service.remotes import store

_BYTES = "application/octet-stream"


async def standing(daemon: Daemon, request: web.Request) -> web.Response:
    """Say where a check would send its text. Unlike the list of keys, this never waits for the catalogue."""
    return reply(Standing(remotes=remote_summaries(), seed=tokens.seed()))


def remote_summaries() -> list[RemoteSummary]:
    try:
        return [RemoteSummary(name=each.name, kind=each.kind, url=each.url) for each in store.load()]
    except WmlensError:
        return []  # Then none is asked, and each report says what is wrong with the file.


async def leave_parcel(daemon: Daemon, request: web.Request) -> web.Response:
    """Hold the body in memory under a random `name`, for some hours. The page encrypts it first."""
    name, parcel = _name(request), bytearray()
    async for chunk in request.content.iter_any():
        parcel += chunk
        refuse_past(LARGEST_PARCEL, len(parcel))
    daemon.parcels[name] = bytes(parcel)
    return reply(Done())


async def fetch_parcel(daemon: Daemon, request: web.Request) -> web.Response:
    """Give back a parcel."""
    if (parcel := daemon.parcels.get(_name(request))) is None:
        raise Refusal(404, "That work is no longer held", "Add the files again.")
    return web.Response(body=parcel, content_type=_BYTES)


async def renew_parcels(daemon: Daemon, request: web.Request) -> web.Response:
    """Hold these parcels for longer. The reply names those that are not here."""
    names = (await read_message(request, ParcelNames)).names
    held = {name: parcel for name in names if (parcel := daemon.parcels.get(name)) is not None}
    daemon.parcels.update(held)
    return reply(ParcelNames(names=[name for name in names if name not in held]))


async def discard_parcels(daemon: Daemon, request: web.Request) -> web.Response:
    """Forget these parcels."""
    for name in (await read_message(request, ParcelNames)).names:
        daemon.parcels.pop(name, None)
    return reply(Done())


def _name(request: web.Request) -> str:
    if not 32 <= len(name := request.query.get("name", "")) <= 80:
        raise malformed("name: It must be random, and 32 to 80 characters long")
    return name


ROUTES = [
    Route("GET", "/v1/tab", standing, gives=Standing),
    Route("POST", "/v1/parcel", leave_parcel, gives=Done, query=("name",), members=True),
    Route("GET", "/v1/parcel", fetch_parcel, gives_type=_BYTES, query=("name",), members=True),
    Route("POST", "/v1/parcels/renew", renew_parcels, ParcelNames, ParcelNames, members=True),
    Route("POST", "/v1/parcels/discard", discard_parcels, ParcelNames, Done, members=True),
]
