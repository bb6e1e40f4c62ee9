"""The daemon itself: proving who it is, signing the page in, its health, and stopping it."""

import time

from aiohttp import web

from wmcore.text.limits import MEGABYTE
from wmserver.daemon.context import Daemon
from wmserver.daemon.routes import Route, read_message, reply
from wmserver.daemon.tokens import run_of
from wmserver.messages.control import Done, Health, Hello, Session, SessionRequest, Ticket, TicketRequest


async def hello(daemon: Daemon, request: web.Request) -> web.Response:
    """Prove that the daemon holds the token.

    After a crash another program may hold the port. Ask this before sending the token or any text.
    """
    proof = daemon.address.proof(request.query.get("challenge", ""))
    outdated, run = daemon.is_outdated(), run_of(daemon.address.token)
    return reply(Hello(proof=proof, version=daemon.version, outdated=outdated, shared=daemon.shared, run=run))


async def health(daemon: Daemon, request: web.Request) -> web.Response:
    """Say how the daemon is. Like any request with the token, it puts off the idle exit."""
    return reply(
        Health(
            version=daemon.version,
            pid=daemon.address.pid,
            uptime_seconds=round(time.monotonic() - daemon.started, 1),
            busy=daemon.queues.busy + daemon.parsers.busy,
            downloading=daemon.keys.downloading,
        )
    )


async def stop(daemon: Daemon, request: web.Request) -> web.Response:
    """Stop the daemon."""
    daemon.stopping.set()
    return reply(Done())


async def issue_ticket(daemon: Daemon, request: web.Request) -> web.Response:
    """Make an address that opens the page signed in. It works once, within two minutes."""
    ticket = daemon.tickets.issue(await read_message(request, TicketRequest))
    return reply(Ticket(url=f"{daemon.address.url}/#ticket={ticket}"))


async def sign_in(daemon: Daemon, request: web.Request) -> web.Response:
    """Exchange a ticket for the token."""
    opened = daemon.tickets.redeem((await read_message(request, SessionRequest, limit=MEGABYTE)).ticket)
    return reply(Session(token=daemon.address.token, check=opened.check))


ROUTES = [
    Route("GET", "/v1/hello", hello, gives=Hello, query=("challenge",), public=True),
    Route("GET", "/v1/health", health, gives=Health),
    Route("POST", "/v1/stop", stop, gives=Done),
    Route("POST", "/v1/tickets", issue_ticket, TicketRequest, Ticket),
    Route("POST", "/v1/session", sign_in, SessionRequest, Session, public=True),
]
