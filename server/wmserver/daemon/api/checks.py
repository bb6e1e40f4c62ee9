"""Checking texts that arrive as JSON."""

import asyncio
from pathlib import Path

from aiohttp import web

from wmcore.checker import Checker
from wmcore.errors import WmlensError
from wmcore.report import Basis, Failure, Report
from wmcore.text.documents import Document
from wmcore.text.markup import prose_of
from wmcore.text.prose import Prose
from wmserver.classroom.submission import Submission
from wmserver.daemon.context import Daemon
from wmserver.daemon.problems import raised
from wmserver.daemon.routes import Route, read_message, reply
from wmserver.messages.checks import BatchReply, BatchRequest, CheckRequest, TextSettings
from wmserver.service.checks import CheckService
from wmserver.service.key_watcher import Loaded
from wmserver.service.messages import Settings
from wmserver.service.queues import queue_for
from wmserver.service.worded import WordedReport

_PACKAGE = Path(__file__).parents[2]
_SAMPLE = _PACKAGE / "examples" if (_PACKAGE / "examples").is_dir() else _PACKAGE.parents[1] / "examples"
"""A wheel carries the example inside this package; an editable install reads the repository's."""
_LONG_MARKUP = 200_000
"""Longer markup is parsed in a process of its own, which unlike a thread can be stopped."""


async def check_text(daemon: Daemon, request: web.Request) -> web.Response:
    """Check a text.

    The reply is the report that `wmlens check --json` prints, with its sentences under `wording`. Offsets are
    code points into `text`, end exclusive.
    """
    _, report = await _check(daemon, await read_message(request, CheckRequest))
    return reply(WordedReport.of(report))


async def check_prose(daemon: Daemon, request: web.Request) -> web.Response:
    """Check a text, for showing to a reader.

    The reply holds the prose without its markup, and a report whose offsets index that prose.
    """
    prose, report = await _check(daemon, await read_message(request, CheckRequest))
    return reply(await asyncio.to_thread(Submission.of, prose, report))


async def check_batch(daemon: Daemon, request: web.Request) -> web.Response:
    """Check many texts, each as a document of its own. One that cannot be checked fails alone."""
    asked = await read_message(request, BatchRequest)
    service = await daemon.service()
    service.require_keys(asked)  # That is the request's failure, not each text's.

    # One at a time, so that other callers' texts get their turn in between.
    reports: list[WordedReport | Failure] = []
    for text in asked.texts:
        try:
            document = await document_of(daemon, text, asked)
            reports.append(WordedReport.of(await service.check(document, asked)))
        except WmlensError as error:
            reports.append(Failure(source=asked.source, error=str(error)))
    return reply(BatchReply(reports=reports))


async def current_basis(daemon: Daemon, request: web.Request) -> web.Response:
    """Say what a check with these settings would rest on now.

    A report is out of date if its `basis` differs from this in `keys`, `remotes` or `ignore`.
    """
    settings = await read_message(request, Settings)
    return reply((await daemon.service()).basis(settings))


async def check_sample(daemon: Daemon, request: web.Request) -> web.Response:
    """Check the sample essay against the sample's own key, which is not added to the user's."""

    service = CheckService(
        Loaded(await asyncio.to_thread(Checker, [_SAMPLE / "key.json"])), daemon.queues, None
    )
    prose = Prose.of((_SAMPLE / "essay.txt").read_text(encoding="utf-8"))
    return reply(Submission.of(prose, await service.check(Document("Sample essay", prose), Settings())))


async def _check(daemon: Daemon, asked: CheckRequest) -> tuple[Prose, Report]:
    service = await daemon.service(own_first=asked.own_first)
    document = await document_of(daemon, asked.text, asked)
    return document.prose, await service.check(document, asked)


async def document_of(daemon: Daemon, text: str, settings: TextSettings) -> Document:
    if settings.kind not in ("html", "latex"):
        prose = prose_of(text, settings.kind)
        if isinstance(settings, CheckRequest) and (settings.styles or settings.breaks_guessed):
            prose = Prose.of(text, breaks_guessed=settings.breaks_guessed).with_styles(settings.styles)
        return Document(settings.source, prose)
    if len(text) <= _LONG_MARKUP:
        prose = await daemon.queues.run(queue_for(len(text)), lambda _: prose_of(text, settings.kind))
        return Document(settings.source, prose)
    (parsed,) = [item async for item in daemon.parsers.read("markup", settings.source, text, settings.kind)]
    if isinstance(parsed, Failure):
        raise raised(parsed)
    return parsed


ROUTES = [
    Route("POST", "/v1/check", check_text, CheckRequest, WordedReport, members=True),
    Route("POST", "/v1/check/prose", check_prose, CheckRequest, Submission, members=True),
    Route("POST", "/v1/check/batch", check_batch, BatchRequest, BatchReply, members=True),
    Route("POST", "/v1/basis", current_basis, Settings, Basis, polled=True, members=True),
    Route("POST", "/v1/sample", check_sample, gives=Submission, members=True),
]
