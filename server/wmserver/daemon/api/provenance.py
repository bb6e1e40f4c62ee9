"""Checking a quote against its source, and signing a record of a check."""

import asyncio

from aiohttp import web

from wmcore.provenance.quotes import wording
from wmcore.provenance.quotes.search import check_quote, with_marks
from wmcore.report import Failure
from wmcore.text.documents import Document
from wmserver.daemon import uploads
from wmserver.daemon.api.checks import document_of
from wmserver.daemon.context import Daemon
from wmserver.daemon.routes import Route, read_message, reply
from wmserver.messages.provenance import (
    QuoteRequest,
    QuoteSettings,
    QuoteUpload,
    RecordRequest,
    RecordSettings,
    RecordUpload,
    WordedQuote,
)
from wmserver.service.basis import refuse_unless_shown
from wmserver.service.messages import Settings
from wmserver.service.queues import queue_for


async def quote_in_text(daemon: Daemon, request: web.Request) -> web.Response:
    """Find a quote in its source: is it exact, is it in a marked passage, and is the source signed?

    It needs no key. Without one, `marked` is `unchecked`.
    """
    asked = await read_message(request, QuoteRequest)
    return await _quote(daemon, asked.quote, await document_of(daemon, asked.text, asked), asked)


async def quote_in_file(daemon: Daemon, request: web.Request) -> web.Response:
    """Find a quote in a source that is a file."""
    asked, files = await uploads.read_form(request, QuoteSettings)
    source = await uploads.single(daemon.parsers, files)
    return await _quote(daemon, asked.quote, source.document, asked)


async def record_text(daemon: Daemon, request: web.Request) -> web.Response:
    """Check a text and sign a record of the result, for `wmlens verify`. The record holds no text."""
    asked = await read_message(request, RecordRequest)
    return await _record(daemon, await document_of(daemon, asked.text, asked), asked, None)


async def record_file(daemon: Daemon, request: web.Request) -> web.Response:
    """Check a file and sign a record of the result."""
    asked, files = await uploads.read_form(request, RecordSettings)
    chosen = await uploads.single(daemon.parsers, files, asked.source)
    return await _record(daemon, chosen.document, asked, chosen.content)


async def _quote(daemon: Daemon, quote: str, source: Document, settings: Settings) -> web.Response:
    queue = queue_for(len(source.prose.text))
    result = await daemon.queues.run(queue, lambda _: check_quote(quote, source.prose, name=source.source))
    service = await daemon.service()
    if service.has_keys(settings):
        result = with_marks(result, await service.check_or_incomplete(source, settings))
    unread = [Failure(source=source.source, error=why) for why in source.prose.unread]
    return reply(WordedQuote(**vars(result), wording=wording.describe(result), unread=unread))


async def _record(
    daemon: Daemon, document: Document, settings: RecordSettings, file: bytes | None
) -> web.Response:
    """The daemon signs only a report that it has just made, never one that a caller sends."""
    service = await daemon.service()
    report = await service.check(document, settings)
    refuse_unless_shown(report, settings.shown)

    def sign() -> str:
        quoted = check_quote(settings.quote, document.prose, report) if settings.quote else None
        return service.recorder(settings).record(report, document.prose.source, file, quote=quoted)

    return web.json_response(text=await asyncio.to_thread(sign))


ROUTES = [
    Route("POST", "/v1/quote", quote_in_text, QuoteRequest, WordedQuote, members=True),
    Route(
        "POST",
        "/v1/quote/files",
        quote_in_file,
        QuoteUpload,
        WordedQuote,
        uploads.FORM,
        members=True,
    ),
    Route("POST", "/v1/record", record_text, RecordRequest, dict),
    Route("POST", "/v1/record/files", record_file, RecordUpload, dict, uploads.FORM),
]
