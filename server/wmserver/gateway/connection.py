"""HTTP to a chat server. Every failure becomes an `ApiError`."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import aiohttp

from wmcore.errors import WmlensError
from wmserver.gateway.chat_request import Json
from wmserver.gateway.errors import ApiError


@dataclass(frozen=True)
class Connection:
    session: aiohttp.ClientSession
    url: str

    @asynccontextmanager
    async def open(self, path: str, body: Json | None = None) -> AsyncIterator[aiohttp.ClientResponse]:
        """Leaving before the reply is read hangs up, and the upstream stops writing."""
        method = "GET" if body is None else "POST"
        try:
            async with self.session.request(
                method, self.url + path, json=body, allow_redirects=False
            ) as reply:
                if reply.status != 200:
                    raise ApiError.of_upstream(reply.status, await reply.read())
                yield reply
        except (aiohttp.ClientError, TimeoutError) as error:
            message = f"the model's server did not answer ({type(error).__name__})"
            raise ApiError(502, message, code="unreachable") from None

    async def ask(self, path: str, body: Json | None = None) -> Json:
        async with self.open(path, body) as reply:
            return parsed(await reply.read())


@asynccontextmanager
async def connect(url: str, api_key: str) -> AsyncIterator[Connection]:
    async with aiohttp.ClientSession(
        headers={"Authorization": f"Bearer {api_key}"} if api_key else {},
        # Loading a model or reading a long prompt can take minutes.
        timeout=aiohttp.ClientTimeout(sock_connect=10),
        # llama-server closes a connection that has been idle for five seconds.
        connector=aiohttp.TCPConnector(keepalive_timeout=2),
    ) as session:
        yield Connection(session, _base_of(url))


def _base_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = (
            parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
        )
    except ValueError:
        valid = False
    if not valid:
        raise WmlensError(
            "the server's address is not a plain http or https one", "Give one like http://127.0.0.1:11434."
        )
    return url.rstrip("/").removesuffix("/chat/completions").removesuffix("/v1")


def parsed(content: bytes) -> Json:
    try:
        fields = json.loads(content.decode(errors="replace"))
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise ApiError(502, "the model's server did not answer in JSON")
    if "error" in fields:
        raise ApiError.of_upstream(500, content)
    return fields
