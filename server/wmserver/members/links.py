"""The link that signs a member in to the page."""

from typing import Literal
from urllib.parse import urlsplit

from wmcore.errors import WmlensError
from wmserver.members.database import Database
from wmserver.service.remotes.store import is_loopback

Origin = Literal["given", "served"]
"""An address that the operator gave wins over the one that the server last listened on."""


def checked(url: str) -> str:
    """The address without a final slash. A link holds a token, so it never leads over plain HTTP."""
    cure = "Give the address that members open, such as https://lens.example.org."
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError:
        host = None
    if not (host and url.isprintable() and " " not in url and parts.scheme in ("http", "https")):
        raise WmlensError("--url is not a web address", cure)
    if parts.scheme == "http" and not is_loopback(host):
        raise WmlensError("Over plain HTTP, anyone on the network could read the token", cure)
    if parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc:
        raise WmlensError("--url has more than a host and a port, and the page needs a host of its own", cure)
    return f"{parts.scheme}://{parts.netloc}"


def remember(database: Database, origin: Origin, url: str) -> None:
    with database.transaction() as tables:
        tables.execute("INSERT OR REPLACE INTO addresses VALUES (?, ?)", [origin, url])


def address(database: Database) -> str:
    """Empty if it is not known."""
    with database.transaction() as tables:
        known: dict[Origin, str] = dict(tables.execute("SELECT origin, url FROM addresses"))
    return known.get("given") or known.get("served", "")


def link(url: str, token: str) -> str:
    """A browser never sends what follows the #, so no proxy logs the token."""
    return f"{url}/#token={token}"
