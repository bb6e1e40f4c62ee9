"""Tickets that sign the page in.

A browser's command line and history are not secret, so they get a ticket in place of the token. It works
once, and only for a short while.
"""

import asyncio
import secrets

from wmserver.messages.control import TicketRequest
from wmserver.service.messages import Refusal

_SECONDS = 120


class Tickets:
    def __init__(self) -> None:
        self._waiting: dict[str, TicketRequest] = {}

    def issue(self, request: TicketRequest) -> str:
        ticket = secrets.token_urlsafe(24)
        self._waiting[ticket] = request
        asyncio.get_running_loop().call_later(_SECONDS, self._waiting.pop, ticket, None)
        return ticket

    def redeem(self, ticket: str) -> TicketRequest:
        if ticket not in self._waiting:
            raise Refusal(401, "This link has been used or has expired", "Open Watermark Lens again.")
        return self._waiting.pop(ticket)
