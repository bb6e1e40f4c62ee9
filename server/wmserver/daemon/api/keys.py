"""Listing, adding, identifying and removing keys. A secret goes in, and never comes out."""

import asyncio

from aiohttp import web

from wmcore.check.identify import Identification, identify
from wmcore.check.keyring import store_key
from wmcore.check.running import Progress
from wmcore.errors import WmlensError
from wmcore.keys import catalogue, store
from wmcore.keys.importing import import_key
from wmcore.keys.key import Key, parse_json
from wmcore.wording import VENDORS
from wmserver.daemon.context import Daemon
from wmserver.daemon.routes import Route, read_message, reply
from wmserver.messages.control import Done
from wmserver.messages.keys import Identified, IdentifyRequest, KeyList, KeyRequest, KeySummary, RemoteSummary
from wmserver.service.messages import Refusal
from wmserver.service.remotes import store as remotes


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
            remotes=_remotes(),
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
    if found.key and asked.save:
        await _store(found.key, replace=is_stored or asked.replace)
    return reply(
        Identified(
            key=_summary(found.key) if found.key else None,
            log10_p=found.log10_p,
            guesses=found.guesses,
            changed=found.changed,
            undecided=found.undecided,
        )
    )


async def remove_key(daemon: Daemon, request: web.Request) -> web.Response:
    """Delete one of the user's keys."""
    try:
        await asyncio.to_thread(store.remove, request.match_info["name"])
    except WmlensError as error:
        raise Refusal(404, error.cause, error.cure) from None
    return reply(Done())


async def fetch_catalogue(daemon: Daemon, request: web.Request) -> web.Response:
    """Start downloading the tokenizers that the published keys still lack."""
    daemon.keys.fetch(retry=True)
    return reply(Done())


def _remotes() -> list[RemoteSummary]:
    try:
        return [
            RemoteSummary(name=remote.name, kind=remote.kind, url=remote.url) for remote in remotes.load()
        ]
    except WmlensError:
        return []  # Each report says what is wrong with the file.


def _summary(key: Key) -> KeySummary:
    return KeySummary(name=key.name, format=key.format, tokenizer=key.tokenizer, published=key.published)


def _key_of(asked: KeyRequest) -> Key:
    content = asked.content.strip("\ufeff \t\r\n")
    fields = parse_json(content) if content.startswith("{") else {}
    if "format" in fields:
        given = {"name": asked.name, "tokenizer": asked.tokenizer}
        return Key.from_dict(fields | {field: value for field, value in given.items() if value})
    return import_key(content, name=asked.name or "imported", tokenizer=asked.tokenizer, format=asked.format)


async def _store(key: Key, *, replace: bool) -> None:
    try:
        await asyncio.to_thread(store_key, key, replace=replace)
    except store.NameTaken as error:
        raise Refusal(409, error.cause, error.cure) from None


ROUTES = [
    Route("GET", "/v1/keys", list_keys, gives=KeyList),
    Route("POST", "/v1/keys", add_key, KeyRequest, KeySummary),
    Route("POST", "/v1/keys/identify", identify_key, IdentifyRequest, Identified),
    Route("DELETE", "/v1/keys/{name}", remove_key, gives=Done),
    Route("POST", "/v1/catalogue/fetch", fetch_catalogue, gives=Done),
]
