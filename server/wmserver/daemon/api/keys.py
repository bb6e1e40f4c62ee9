"""Listing, adding, identifying and removing keys. A secret goes in, and never comes out."""

import asyncio
from dataclasses import replace as changed

from aiohttp import web

from wmcore.check.identify import Identification, identify
from wmcore.check.keyring import store_key
from wmcore.check.running import Progress
from wmcore.errors import WmlensError
from wmcore.keys import catalogue, store
from wmcore.keys.importing import import_key
from wmcore.keys.key import PACKED, Key, parse_json
from wmcore.text.tokens.locating import is_reachable, locate_tokenizer
from wmcore.wording import VENDORS
from wmserver.daemon.api.tabs import remote_summaries
from wmserver.daemon.context import Daemon
from wmserver.daemon.routes import Route, read_message, reply
from wmserver.messages.control import Done
from wmserver.messages.keys import (
    Identified,
    IdentifyRequest,
    KeyList,
    KeyRequest,
    KeySummary,
    RemoveRequest,
)
from wmserver.service.messages import Refusal


async def list_keys(daemon: Daemon, request: web.Request) -> web.Response:
    """List what can be checked, and what cannot."""
    checker = await daemon.keys.current()
    in_use = {key.tokenizer for key in checker.catalogue}
    return reply(
        KeyList(
            own=[_summary(key) for key in checker.keys],
            catalogue=[_summary(key) for key in checker.catalogue],
            models=[family.family for family in catalogue.families() if family.tokenizer in in_use],
            unusable=checker.broken,
            unavailable=[note for note in checker.not_checked if note.kind == "published"],
            remotes=remote_summaries(),
            vendors=list(VENDORS),
            downloading=daemon.keys.downloading,
        )
    )


async def add_key(daemon: Daemon, request: web.Request) -> web.Response:
    """Add a key from a key file or an engine's configuration. It is used from the next check on."""
    asked = await read_message(request, KeyRequest)
    key = await asyncio.to_thread(_key_of, asked)
    await _store(key, replace=asked.replace)
    return reply(_summary(key))


async def identify_key(daemon: Daemon, request: web.Request) -> web.Response:
    """Find the settings that a key leaves out or has wrong, from text that is known to carry its mark."""
    asked = await read_message(request, IdentifyRequest)
    is_stored = not asked.content.strip()

    def search(progress: Progress) -> Identification:
        key = store.get(asked.name) if is_stored else _key_of(asked)
        return identify(key, [asked.sample], progress=progress)

    found = await daemon.queues.run("slow", search)
    key = found.key
    if key and asked.save and is_stored and asked.keep:
        if found.changed:
            key = changed(
                key, name=await asyncio.to_thread(store.free_name, f"{key.name[:180]} (identified)")
            )
            await _store(key, replace=False)
    elif key and asked.save:
        await _store(key, replace=is_stored or asked.replace)
    return reply(
        Identified(
            key=_summary(key) if key else None,
            log10_p=found.log10_p,
            guesses=found.guesses,
            changed=found.changed,
            undecided=found.undecided,
            faint=found.faint,
            advice=found.advice,
        )
    )


async def remove_key(daemon: Daemon, request: web.Request) -> web.Response:
    """Delete one of the user's keys."""
    return await _remove(request.match_info["name"])


async def remove_named_key(daemon: Daemon, request: web.Request) -> web.Response:
    """Delete one of the user's keys, also one whose name cannot stand in a path, such as two dots."""
    return await _remove((await read_message(request, RemoveRequest)).name)


async def _remove(name: str) -> web.Response:
    try:
        await asyncio.to_thread(store.remove, name)
    except WmlensError as error:
        raise Refusal(404, error.cause, error.cure) from None
    return reply(Done())


async def fetch_catalogue(daemon: Daemon, request: web.Request) -> web.Response:
    """Start downloading the tokenizers that the published keys still lack."""
    daemon.keys.fetch(retry=True)
    return reply(Done())


def _summary(key: Key) -> KeySummary:
    return KeySummary(
        name=key.name,
        format=key.format,
        tokenizer=key.tokenizer,
        published=key.published,
        retired=key.retired,
    )


def _key_of(asked: KeyRequest) -> Key:
    content = asked.content.strip("\ufeff \t\r\n")
    fields = parse_json(content) if content.startswith("{") else {}
    if "format" not in fields:
        return import_key(
            content,
            name=asked.name or "imported",
            tokenizer=locate_tokenizer(asked.tokenizer, None),
            fallback_tokenizer=asked.fallback_tokenizer,
            format=asked.format,
        )
    fields |= {"name": asked.name} if asked.name else {}
    if asked.tokenizer:
        fields.pop(PACKED, None)
    named = fields.get("tokenizer")
    tokenizer = asked.tokenizer or (named if isinstance(named, str) and is_reachable(named, None) else "")
    tokenizer = tokenizer or asked.fallback_tokenizer
    return Key.from_dict(fields | ({"tokenizer": tokenizer} if tokenizer else {}))


async def _store(key: Key, *, replace: bool) -> None:
    try:
        await asyncio.to_thread(store_key, key, replace=replace)
    except store.NameTaken as error:
        raise Refusal(409, error.cause, error.cure) from None


ROUTES = [
    Route("GET", "/v1/keys", list_keys, gives=KeyList),
    Route("POST", "/v1/keys", add_key, KeyRequest, KeySummary),
    Route("POST", "/v1/keys/identify", identify_key, IdentifyRequest, Identified),
    Route("POST", "/v1/keys/remove", remove_named_key, RemoveRequest, Done),
    Route("DELETE", "/v1/keys/{name}", remove_key, gives=Done),
    Route("POST", "/v1/catalogue/fetch", fetch_catalogue, gives=Done),
]
