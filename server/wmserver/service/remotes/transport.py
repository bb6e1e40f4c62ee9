"""One request to a remote. Whatever goes wrong becomes `Unanswered`, in words that hold no token."""

import json
import math
import ssl
from functools import lru_cache
from typing import TypeVar
from urllib.parse import urlsplit

import aiohttp
import truststore
from pydantic import BaseModel, ValidationError

from wmcore.text.limits import MEGABYTE
from wmcore.wording import count
from wmserver.service.messages import Problem
from wmserver.service.remotes.store import Remote, is_loopback

_M = TypeVar("_M", bound=BaseModel)

SECONDS = 10.0
"""For connecting, and for a whole exchange that asks for little work. Each 20 kB that is sent adds one."""
_BYTES_A_SECOND = 20_000
_MOST_BYTES = 20 * MEGABYTE
_MOST_QUOTED = 300
_TRY_LATER = "Try again later, or tell its operator."
_UNREACHED = f"It could not be reached. Check your connection. {_TRY_LATER}"
NONSENSE = "Its answer could not be understood. Check its address, or tell its operator."


class Unanswered(Exception):
    def __init__(self, why: str, *, sent: bool = True, slow: bool = False, status: int | None = None) -> None:
        super().__init__(why)
        self.why = why
        self.sent = sent
        """Whether the text may have left this machine."""
        self.slow, self.status = slow, status


async def call(remote: Remote, path: str, message: object, shape: type[_M], *, patience: int = 1) -> _M:
    """A POST of `message`, or a GET if it is None. `patience` multiplies the time allowed."""
    body = None if message is None else json.dumps(message).encode()
    seconds = patience * SECONDS + len(body or b"") // _BYTES_A_SECOND
    try:
        response, content = await _exchange(remote, path, body, seconds)
    except aiohttp.ConnectionTimeoutError:
        raise Unanswered(_UNREACHED, sent=False, slow=True) from None
    except TimeoutError:
        raise Unanswered(f"It did not answer within {seconds:g} seconds. {_TRY_LATER}", slow=True) from None
    except aiohttp.ClientConnectorCertificateError:
        raise Unanswered(
            "Its certificate is not trusted, so nothing was sent. Tell its operator.", sent=False
        ) from None
    except (aiohttp.ClientConnectorError, ValueError):
        raise Unanswered(_UNREACHED, sent=False) from None
    except (aiohttp.ClientError, OSError):
        raise Unanswered(f"The connection to it broke. {_TRY_LATER}") from None
    if response.status != 200:
        raise Unanswered(_refusal(remote, response, content), status=response.status)
    try:
        return shape.model_validate_json(content)
    except ValidationError:
        raise Unanswered(NONSENSE) from None


def quoted(remote: Remote, words: str) -> str:
    """A remote's own words, fit for a report. It may echo the request."""
    line = " ".join(words.replace(remote.token, "(token)").split())
    return "".join(filter(str.isprintable, line))[:_MOST_QUOTED]


async def _exchange(
    remote: Remote, path: str, body: bytes | None, seconds: float
) -> tuple[aiohttp.ClientResponse, bytes]:
    # A proxy would see plain HTTP, and a redirect would take the text to a place that the user never named.
    by_proxy = not is_loopback(urlsplit(remote.url).hostname or "")
    async with (
        aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=seconds, connect=SECONDS), trust_env=by_proxy
        ) as session,
        session.request(
            "GET" if body is None else "POST",
            remote.url + path,
            data=body,
            headers={"Authorization": f"Bearer {remote.token}", "Content-Type": "application/json"},
            allow_redirects=False,
            ssl=trusting(remote.authority),
        ) as response,
    ):
        content = bytearray()
        async for chunk in response.content.iter_any():
            content += chunk
            if len(content) > _MOST_BYTES:
                raise Unanswered(NONSENSE)
        return response, bytes(content)


@lru_cache(maxsize=16)
def trusting(authority: str | None) -> ssl.SSLContext:
    """That authority alone, or else all that the system trusts. python.org's macOS build trusts none by itself."""
    if authority:
        return ssl.create_default_context(cadata=authority)
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _refusal(remote: Remote, response: aiohttp.ClientResponse, content: bytes) -> str:
    if response.status == 401:
        return "It did not accept the token. Ask for a new one, and add the remote again with it."
    try:
        problem = Problem.model_validate_json(content)
        return f"It answered: “{quoted(remote, f'{problem.cause}. {problem.cure}')}”"
    except ValidationError:
        pass
    if response.status != 429:
        return f"It answered with HTTP status {response.status}. {_TRY_LATER}"
    wait = response.headers.get("Retry-After", "")
    when = (
        f"in {count(math.ceil(int(wait) / 60), 'minute')}" if wait.isdecimal() and len(wait) < 9 else "later"
    )
    return f"It has had too many requests. Try again {when}."
