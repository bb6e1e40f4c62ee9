"""Running the daemon as a shared server."""

from collections.abc import Callable
from typing import NoReturn

from wmserver.daemon.app import build_app
from wmserver.daemon.context import Daemon
from wmserver.daemon.run import Site, listen, new_address, run
from wmserver.members import links
from wmserver.members.database import Database, members_path
from wmserver.members.exposure import Exposure
from wmserver.members.routes import members_app, members_handler
from wmserver.members.service import MemberAccess


def serve_shared(exposure: Exposure, on_ready: Callable[[str], None]) -> NoReturn:
    """`on_ready` gets the members' address. daemon.json always names a loopback port, which is the operator's."""
    tls, database = exposure.tls(), Database(members_path())
    members_url = ""

    def open_sites() -> tuple[Daemon, list[Site]]:
        nonlocal members_url
        listener = exposure.listen()
        members_url = exposure.url(listener)
        links.remember(database, "served", members_url if exposure.knows_its_address else "")
        own = listen(0) if exposure.is_public else listener
        daemon = Daemon(new_address(own), shared=True)
        admit = members_handler(MemberAccess(daemon, database))
        public = [Site(members_app(admit), listener, tls)] if exposure.is_public else []
        return daemon, [Site(build_app(daemon, admit), own), *public]

    run(open_sites, 0, lambda _: on_ready(members_url))
