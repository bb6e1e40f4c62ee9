"""Checking quotes and stories against their sources, and signing a record of a check."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial

from aiohttp import web

from wmcore.errors import WmlensError
from wmcore.provenance.quotes import wording
from wmcore.provenance.quotes.quotations import Quoted
from wmcore.provenance.quotes.report import QuoteReport
from wmcore.provenance.quotes.search import Tick, check_quote
from wmcore.provenance.quotes.story import StoryReport, check_quotes, check_story
from wmcore.report import Failure
from wmcore.text.documents import Document
from wmcore.text.prose import Prose
from wmserver.daemon import uploads
from wmserver.daemon.api.checks import document_of
from wmserver.daemon.context import Daemon
from wmserver.daemon.problems import explained, malformed
from wmserver.daemon.routes import Route, read_message, reply
from wmserver.messages.checks import TextSettings
from wmserver.messages.provenance import (
    QuoteRequest,
    QuoteSettings,
    QuoteUpload,
    RecordRequest,
    RecordSettings,
    RecordUpload,
    StoryFileSettings,
    StoryRequest,
    StorySettings,
    StoryUpload,
    WordedQuote,
    WordedStory,
)
from wmserver.service.basis import digest, refuse_unless_shown
from wmserver.service.messages import Refusal, Settings
from wmserver.service.queues import queue_for

_MOST_CHARACTERS = 50_000_000
"""Of all the sources of one request, which are held in memory together."""

_Search = Callable[[list[Document | Failure], Tick], StoryReport]


@dataclass
class _Sources:
    documents: list[Document | Failure] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    """The uploaded files by their names, for a record's hashes."""


@dataclass(frozen=True)
class _Story:
    settings: StorySettings
    document: Document
    file: bytes | None
    sources: _Sources


async def quote_in_text(daemon: Daemon, request: web.Request) -> web.Response:
    """Find a quote in its source: is it exact, is it in a marked passage, and is the source signed?

    It needs no key. Without one, `marked` is `unchecked`.
    """
    asked = await read_message(request, QuoteRequest)
    sources = _Sources([await document_of(daemon, asked.text, asked)])
    checked = await _quote(daemon, asked.quote, sources, asked)
    return reply(_worded(checked.quotations[0], checked.unread))


async def quote_in_file(daemon: Daemon, request: web.Request) -> web.Response:
    """Find a quote in sources that are files, or ZIPs of them. The closest document counts."""
    asked, files = await uploads.read_form(request, QuoteSettings)
    checked = await _quote(daemon, asked.quote, await _read(daemon, files), asked)
    return reply(_worded(checked.quotations[0], checked.unread))


async def story_in_texts(daemon: Daemon, request: web.Request) -> web.Response:
    """Find a story's quotations, and check each against the source that fits it best."""
    return await _story_reply(daemon, await _story_of_texts(daemon, request))


async def story_in_files(daemon: Daemon, request: web.Request) -> web.Response:
    """Check a story's quotations against sources that are files, or ZIPs of them."""
    return await _story_reply(daemon, await _story_of_files(daemon, request))


async def record_text(daemon: Daemon, request: web.Request) -> web.Response:
    """Check a text and sign a record of the result, for `wmlens verify`. The record holds no text."""
    asked = await read_message(request, RecordRequest)
    return await _record(daemon, await document_of(daemon, asked.text, asked), asked, None)


async def record_file(daemon: Daemon, request: web.Request) -> web.Response:
    """Check a file and sign a record of the result. With a quote and no `source`, the closest document counts."""
    asked, files = await uploads.read_form(request, RecordSettings)
    if asked.source or not asked.quote:
        chosen = await uploads.single(daemon.parsers, files, asked.source)
        return await _record(daemon, chosen.document, asked, chosen.content)
    sources = await _read(daemon, files)
    checked = await _quote(daemon, asked.quote, sources, asked, marks=False)
    for document in checked.quoted_documents.values():
        return await _record(daemon, document, asked, sources.files.get(document.source))
    # The quote is absent from several sources, and the record names them all.
    recorder, quote = (await daemon.service()).recorder(asked), Document("", Prose.of(asked.quote))
    return web.json_response(
        text=await asyncio.to_thread(recorder.record_story, checked, quote, None, sources.files.get)
    )


async def record_story_in_texts(daemon: Daemon, request: web.Request) -> web.Response:
    """Check a story's quotations and sign one record of them all. The record holds no text."""
    return await _story_record(daemon, await _story_of_texts(daemon, request))


async def record_story_in_files(daemon: Daemon, request: web.Request) -> web.Response:
    """Check a story's quotations against files, and sign one record of them all."""
    return await _story_record(daemon, await _story_of_files(daemon, request))


async def _read(daemon: Daemon, files: list[uploads.File]) -> _Sources:
    sources, entries, characters = _Sources(), uploads.entries(files), 0
    while entry := await asyncio.to_thread(next, entries, None):
        if isinstance(entry, Failure):
            sources.documents.append(entry)
            continue
        # Of two files with one name, a record must not give one the other's hash.
        sources.files[entry[0]] = b"" if entry[0] in sources.files else entry[1]
        try:
            async with aclosing(daemon.parsers.read("file", *entry)) as documents:
                async for document in documents:
                    sources.documents.append(document)
                    characters += len(document.prose.text) if isinstance(document, Document) else 0
                    if characters > _MOST_CHARACTERS:
                        break
        except Exception as error:
            sources.documents.append(Failure(source=entry[0], error=str(explained(error))))
        if characters > _MOST_CHARACTERS:
            cause = f"The sources are longer than the limit of {_MOST_CHARACTERS:,} characters in all"
            raise WmlensError(cause, "Send fewer at a time, or use `wmlens quote`, which has no such limit.")
    return sources


async def _story_of_texts(daemon: Daemon, request: web.Request) -> _Story:
    asked = await read_message(request, StoryRequest)
    sources = _Sources()
    for source in asked.sources:
        settings = TextSettings(kind=source.kind, source=source.name)
        sources.documents.append(await document_of(daemon, source.text, settings))
    return _Story(asked, await _typed_story(daemon, asked.story, asked), None, sources)


async def _story_of_files(daemon: Daemon, request: web.Request) -> _Story:
    asked, files = await uploads.read_form(request, StoryFileSettings)
    if (asked.story is None) == (asked.story_file is None):
        raise malformed("Give either story or story_file")
    if asked.story is not None:
        return _Story(asked, await _typed_story(daemon, asked.story, asked), None, await _read(daemon, files))
    if asked.story_file not in (names := [name for name, _ in files]):
        raise malformed("story_file: No file has that name")
    story = await uploads.single(daemon.parsers, [files.pop(names.index(asked.story_file))])
    return _Story(asked, story.document, story.content, await _read(daemon, files))


async def _typed_story(daemon: Daemon, text: str, settings: StorySettings) -> Document:
    return await document_of(daemon, text, TextSettings(kind=settings.kind, source=settings.story_name))


async def _quote(
    daemon: Daemon, quote: str, sources: _Sources, settings: Settings, *, marks: bool = True
) -> StoryReport:
    search = partial(check_quotes, [Quoted(quote)])
    return await _checked(daemon, search, len(quote), sources, settings, marks)


async def _story(daemon: Daemon, story: _Story) -> StoryReport:
    search, size = partial(check_story, story.document), len(story.document.prose.text)
    return await _checked(daemon, search, size, story.sources, story.settings, story.settings.marks)


async def _checked(
    daemon: Daemon, search: _Search, size: int, sources: _Sources, settings: Settings, marks: bool
) -> StoryReport:
    """`size` is the length of the quote or the story."""
    size += sum(len(each.prose.text) for each in sources.documents if isinstance(each, Document))
    checked = await daemon.queues.run(
        queue_for(size), lambda go_on: search(sources.documents, partial(go_on, 0))
    )
    if not (marks and (service := await daemon.service()).has_keys(settings)):
        return checked
    quoted = checked.quoted_documents.items()
    return checked.with_marks({at: await service.check_or_incomplete(each, settings) for at, each in quoted})


def _worded(result: QuoteReport, unread: list[Failure]) -> WordedQuote:
    return WordedQuote(**vars(result), wording=wording.describe(result), unread=unread)


def _identity(story: Document, checked: StoryReport) -> str:
    """Whatever a record would state differently changes this."""
    sources = [(each.name, each.text_sha256, each.report and each.report.basis) for each in checked.sources]
    signatures = [result.signature for result in checked.quotations]
    return digest(story.prose.source, story.prose.text, sources, signatures, checked.unread)


async def _story_reply(daemon: Daemon, story: _Story) -> web.Response:
    checked = await _story(daemon, story)

    def worded() -> web.Response:
        message = WordedStory(
            story=story.document.source,
            text=story.document.prose.source,
            quotations=[_worded(result, []) for result in checked.quotations],
            sources=[source.name for source in checked.sources],
            unread=checked.unread,
            result=_identity(story.document, checked),
            wording=wording.describe_story(checked.quotations, bool(checked.unread)),
        )
        return reply(message)

    return await asyncio.to_thread(worded)


async def _story_record(daemon: Daemon, story: _Story) -> web.Response:
    checked = await _story(daemon, story)
    if story.settings.shown not in ("", _identity(story.document, checked)):
        cure = "Check the story again, and look at the new result first."
        raise Refusal(409, "A new check of the story does not give the result that is shown", cure)
    sign = (await daemon.service()).recorder(story.settings).record_story
    return web.json_response(
        text=await asyncio.to_thread(sign, checked, story.document, story.file, story.sources.files.get)
    )


async def _record(
    daemon: Daemon, document: Document, settings: RecordSettings, file: bytes | None
) -> web.Response:
    """The daemon signs only a report that it has just made, never one that a caller sends."""
    service = await daemon.service()
    report = await service.check(document, settings)
    refuse_unless_shown(report, settings.shown)

    def sign() -> str:
        quoted = check_quote(settings.quote, document.prose, report) if settings.quote else None
        return service.recorder(settings).record(report, document.prose.source, file or None, quote=quoted)

    return web.json_response(text=await asyncio.to_thread(sign))


ROUTES = [
    Route("POST", "/v1/quote", quote_in_text, QuoteRequest, WordedQuote, members=True),
    Route("POST", "/v1/quote/files", quote_in_file, QuoteUpload, WordedQuote, uploads.FORM, members=True),
    Route("POST", "/v1/story", story_in_texts, StoryRequest, WordedStory, members=True),
    Route("POST", "/v1/story/files", story_in_files, StoryUpload, WordedStory, uploads.FORM, members=True),
    Route("POST", "/v1/record", record_text, RecordRequest, dict),
    Route("POST", "/v1/record/files", record_file, RecordUpload, dict, uploads.FORM),
    Route("POST", "/v1/record/story", record_story_in_texts, StoryRequest, dict),
    Route("POST", "/v1/record/story/files", record_story_in_files, StoryUpload, dict, uploads.FORM),
]
