"""Starting the gateway: it listens only once the upstream has written marked text."""

import asyncio
import logging
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import web

from wmcore.errors import WmlensError
from wmcore.keys.key import Key
from wmserver.gateway.app import Gateway
from wmserver.gateway.chat_request import Floor
from wmserver.gateway.connection import Connection, connect
from wmserver.gateway.errors import ApiError
from wmserver.gateway.llama_server import LlamaServer
from wmserver.gateway.marker import Marker
from wmserver.gateway.ollama import Ollama
from wmserver.gateway.upstream import Upstream

_NEEDS = "The gateway needs a recent Ollama or llama-server, which show the candidates for each token."
_KINDS: tuple[tuple[type[Upstream], str, str], ...] = (
    (LlamaServer, "/props", "default_generation_settings"),
    (Ollama, "/api/version", "version"),
)


@dataclass(frozen=True)
class Settings:
    upstream: str
    host: str
    port: int
    floor: Floor
    parallel: int | None = None
    api_key: str = ""
    refuse_unmarked: bool = False


def serve(read_key: Callable[[], Key], settings: Settings, log: Callable[[str], None]) -> None:
    """Returns on Ctrl+C or SIGTERM."""
    # Libraries quote what they could not parse, which can be a student's words.
    logging.disable()
    try:
        asyncio.run(_serve(read_key, settings, log))
    except KeyboardInterrupt:
        return


async def _serve(read_key: Callable[[], Key], settings: Settings, log: Callable[[str], None]) -> None:
    async with connect(settings.upstream, settings.api_key) as connection:
        marker, names = await prepare(connection, read_key, settings)
        gateway = Gateway(marker, settings.api_key, settings.refuse_unmarked, log)
        runner = web.AppRunner(gateway.app(), access_log=None, handler_cancellation=True, shutdown_timeout=2)
        await runner.setup()
        site = web.SockSite(runner, _listen(settings.host, settings.port))
        await site.start()
        log(f"Marking {', '.join(names)} of {marker.upstream.name} with the key {marker.key.name}.")
        log(f"Listening on {site.name}/v1. Ctrl+C stops.")
        stopping, loop = asyncio.Event(), asyncio.get_running_loop()
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(stopping.set))
        try:
            await stopping.wait()
        finally:
            await runner.cleanup()
            log(f"Answers: {gateway.counts['marked']} marked, {sum(gateway.unmarked.values())} not marked.")


async def prepare(
    connection: Connection, read_key: Callable[[], Key], settings: Settings
) -> tuple[Marker, list[str]]:
    read_key().require_active()
    try:
        upstream = await _recognize(connection)
        marker = Marker(upstream, read_key, settings.floor, settings.parallel or await upstream.slots())
        names = await marker.model_names()
        if not names:
            others = ", ".join(await upstream.versions()) or "it has none"
            raise WmlensError(
                f"none of the upstream's models ({others}) uses the key's tokenizer, so no mark would be found",
                "Make a key for your model with `wmlens keys new NAME --tokenizer MODEL`.",
            )
        for name in names[:-1]:
            with suppress(ApiError):
                await marker.model(name)
                return marker, names
        await marker.model(names[-1])
    except ApiError as error:
        cure = "Give the upstream's API key in WMLENS_GATEWAY_KEY." if error.status == 401 else _NEEDS
        raise WmlensError(f"{connection.url} cannot be marked: {str(error).rstrip('.')}", cure) from None
    except (LookupError, TypeError):
        raise WmlensError(f"{connection.url} does not answer as the gateway expects", _NEEDS) from None
    return marker, names


async def _recognize(connection: Connection) -> Upstream:
    for kind, path, field in _KINDS:
        try:
            if field in await asyncio.wait_for(connection.ask(path), 20):
                return kind(connection)
        except TimeoutError:
            raise WmlensError(f"{connection.url} does not answer", "Check the address.") from None
        except ApiError as error:
            if error.body["error"].get("code") == "unreachable":
                raise WmlensError(
                    f"nothing answers at {connection.url}", "Start the model's server first."
                ) from None
            if error.status in (401, 503):
                raise
    raise WmlensError(f"{connection.url} is neither Ollama nor llama-server", _NEEDS)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = f"cannot listen on {host}, port {port} ({error.strerror})"
        raise WmlensError(cause, "Choose another --port or --host.") from None
