"""How an endpoint is declared: once, for the router, the guard and the OpenAPI description."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from aiohttp import web
from pydantic import BaseModel, ValidationError

from wmcore.text.limits import MAX_FILE_BYTES, MEGABYTE, SPLIT_IT
from wmserver.daemon.context import Daemon
from wmserver.daemon.problems import invalid, malformed
from wmserver.service.messages import Refusal

_M = TypeVar("_M", bound=BaseModel)

JSON = "application/json"
_INLINE_BYTES = 100_000


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    handler: Callable[[Daemon, web.Request], Awaitable[web.StreamResponse]]
    """Its docstring describes the endpoint."""
    takes: type[BaseModel] | None = None
    gives: Any = str
    takes_type: str = JSON
    gives_type: str = JSON
    query: tuple[str, ...] = ()
    public: bool = False
    """Answered without the token."""
    polled: bool = False
    """Clients ask it unprompted, so it does not put off the idle exit."""
    members: bool = False
    """Open to the members of a shared server."""


async def read_message(request: web.Request, model: type[_M], limit: int = MAX_FILE_BYTES) -> _M:
    # Not `request.read()`: an idle connection would keep the body, and with it the text.
    refuse_past(limit, request.content_length or 0)
    body = bytearray()
    async for chunk in request.content.iter_any():
        body += chunk
        refuse_past(limit, len(body))
    return _parse(body, model) if len(body) < _INLINE_BYTES else await asyncio.to_thread(_parse, body, model)


def _parse(body: bytearray, model: type[_M]) -> _M:
    try:
        return model.model_validate(json.loads(body or b"{}"))
    except ValidationError as error:
        raise invalid(error) from None
    except (ValueError, RecursionError):
        raise malformed("The request is not valid JSON") from None


def refuse_past(limit: int, size: int) -> None:
    if size > limit:
        raise Refusal(413, f"The request is larger than the limit of {limit // MEGABYTE:,} MB", SPLIT_IT)


def reply(message: BaseModel, status: int = 200) -> web.Response:
    return web.json_response(text=message.model_dump_json(), status=status)
