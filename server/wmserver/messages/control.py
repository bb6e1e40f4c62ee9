"""The daemon itself, and signing in."""

from wmserver.messages.checks import CheckRequest
from wmserver.service.messages import Message, Request


class Health(Message):
    version: str
    pid: int
    uptime_seconds: float
    busy: int
    """The number of texts and files that are being checked or read."""
    downloading: bool
    """Whether tokenizers for the catalogue are being fetched."""


class Hello(Message):
    proof: str
    """Hex HMAC-SHA256 of `PORT:CHALLENGE`, keyed with the token."""
    version: str
    outdated: bool
    """Whether the package was replaced since the daemon started."""
    shared: bool
    """Whether it serves members. No client replaces such a daemon."""
    run: str = ""
    """A public name for this run of the daemon, from which a tab that is signed in works out the token."""


class Membership(Message):
    name: str


class TicketRequest(Request):
    check: CheckRequest | None = None
    """A text whose report the page opens on."""


class Ticket(Message):
    url: str


class SessionRequest(Request):
    ticket: str


class Session(Message):
    token: str
    check: CheckRequest | None


class Done(Message):
    pass
