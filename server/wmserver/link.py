"""One connection to the daemon, on which nothing is sent until the daemon has proved who it is.

After a crash, any program may take the port that `daemon.json` names. It must get neither token nor text.
"""

import hmac
import json
import secrets
import socket
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any, Self

from wmcore.errors import WmlensError
from wmserver.state import LOOPBACK, Address
from wmserver.version import own_version, release_numbers

BROKEN = (OSError, HTTPException)
"""What a request raises when the daemon goes away."""

_GREETING_SECONDS = 3
_GREETING_BYTES = 1000


class Link:
    def __init__(self, address: Address) -> None:
        self.address = address
        self.outdated = False
        """Whether the package was upgraded since this daemon started."""
        self._connection = HTTPConnection(LOOPBACK, address.port, timeout=_GREETING_SECONDS)
        # Reconnecting unseen would skip the greeting.
        self._connection.auto_open = 0

    @classmethod
    def to(cls, address: Address) -> Self | None:
        """A link, or None if the daemon does not answer at this address."""
        link = cls(address)
        with suppress(*BROKEN, OverflowError, ValueError, KeyError, TypeError):
            if link._greet():
                return link
        link.close()
        return None

    def _greet(self) -> bool:
        challenge = secrets.token_hex(16)
        self._connection.connect()
        self._connection.request("GET", f"/v1/hello?challenge={challenge}")
        hello = json.loads(self._connection.getresponse().read(_GREETING_BYTES))
        if not hmac.compare_digest(hello["proof"], self.address.proof(challenge)):
            return False
        is_older = hello["outdated"] or release_numbers(hello["version"]) < release_numbers(own_version())
        self.outdated = is_older and not hello.get("shared")  # Its successor would serve no members.
        if self._connection.sock:
            self._connection.sock.settimeout(None)
        return True

    def send(
        self, method: str, path: str, body: bytes | None = None, content_type: str = "application/json"
    ) -> HTTPResponse:
        """The response to read. A refusal is raised as the `WmlensError` that the daemon gave."""
        headers = {"Authorization": f"Bearer {self.address.token}", "Content-Type": content_type}
        self._connection.request(method, path, body, headers)
        response = self._connection.getresponse()
        if response.status >= 400:
            problem = json.load(response)
            raise WmlensError(problem["cause"], problem["cure"])
        return response

    def call(self, method: str, path: str, message: object = None) -> Any:
        return json.load(self.send(method, path, None if message is None else json.dumps(message).encode()))

    def drop(self) -> None:
        """From any thread: abandon the request in flight, which stops the daemon's work on it."""
        with suppress(OSError):
            if connected := self._connection.sock:
                connected.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._connection.close()
