"""A class's results taken together. The caller sends them back, since the daemon keeps none."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from functools import partial
from typing import TypeVar

from aiohttp import web

from wmcore.errors import WmlensError
from wmcore.report import Failure
from wmcore.text.prose import Prose
from wmserver.classroom.overview import Overview, Results, overview
from wmserver.classroom.printable import printable_report
from wmserver.classroom.repeats import repeats
from wmserver.classroom.spreadsheet import class_csv
from wmserver.classroom.submission import Submission
from wmserver.daemon import uploads
from wmserver.daemon.context import Daemon
from wmserver.daemon.problems import malformed
from wmserver.daemon.routes import Route, read_message, reply
from wmserver.messages.checks import Files
from wmserver.messages.classes import (
    ClassRequest,
    ExportRequest,
    Prompt,
    Repeats,
    RepeatsRequest,
    ReportRequest,
    Settled,
    SettleRequest,
)
from wmserver.service.basis import refuse_if_outdated
from wmserver.service.messages import Request, Settings
from wmserver.service.queues import queue_for

_T = TypeVar("_T")


async def class_overview(daemon: Daemon, request: web.Request) -> web.Response:
    """Name the students, label quoted and shared passages, and word the class's result."""
    results = (await read_message(request, ClassRequest)).results
    return reply(await _queued(daemon, results, overview))


async def class_repeats(daemon: Daemon, request: web.Request) -> web.Response:
    """Find the essays that a later download of the class has brought again."""
    asked = await read_message(request, RepeatsRequest)
    if len(asked.batches) != len(asked.results):
        raise malformed("batches: There must be one for each result")
    return reply(Repeats(later=await _queued(daemon, asked.results, partial(repeats, batches=asked.batches))))


async def class_settle(daemon: Daemon, request: web.Request) -> web.Response:
    """Take back the marks that were found only with the help of unmarked wording that the class shares."""
    asked = await read_message(request, SettleRequest)
    checked = {at: result for at, result in enumerate(asked.results) if isinstance(result, Submission)}
    places, proses = list(checked), [Prose.of(each.text) for each in checked.values()]
    service = await daemon.service()
    reports = await service.as_a_class(proses, [each.report for each in checked.values()], asked.settings)
    replaced = {places[at]: Submission.of(proses[at], report) for at, report in reports.items()}
    return reply(Settled(replaced=replaced))


async def class_prompt(daemon: Daemon, request: web.Request) -> web.Response:
    """Read the text of files that are to be ignored. Nothing is checked, so it needs no key."""
    _, files = await uploads.read_form(request, Request)
    entries, texts = uploads.entries(files, from_folder=True), []
    while entry := await asyncio.to_thread(next, entries, None):
        if isinstance(entry, Failure):
            raise _unread(entry)
        async with aclosing(daemon.parsers.read("file", *entry)) as documents:
            async for document in documents:
                if isinstance(document, Failure):
                    raise _unread(document)
                texts.append(document.prose.text)
    return reply(Prompt(text="\n\n".join(texts)))


def _unread(failure: Failure) -> WmlensError:
    return WmlensError(f"“{failure.source}” could not be read", failure.error)


async def class_spreadsheet(daemon: Daemon, request: web.Request) -> web.Response:
    """Write the class as CSV."""
    asked = await read_message(request, ExportRequest)
    await _refuse_outdated(daemon, asked.results, asked.current)
    table = await _queued(daemon, asked.results, class_csv)
    return web.Response(body=table, content_type="text/csv", charset="utf-8")


async def class_report(daemon: Daemon, request: web.Request) -> web.Response:
    """Write a report to print or save: one HTML file, with one page for each result."""
    asked = await read_message(request, ReportRequest)
    if asked.only is not None and asked.only >= len(asked.results):
        raise malformed("only: There is no such result")
    printed = asked.results if asked.only is None else [asked.results[asked.only]]
    await _refuse_outdated(daemon, printed, asked.current)
    report = await _queued(
        daemon,
        asked.results,
        partial(printable_report, only=asked.only, ignored=asked.ignored, origin=asked.origin),
    )
    return web.Response(text=report, content_type="text/html")


async def _refuse_outdated(daemon: Daemon, results: Results, current: Settings | None) -> None:
    if current:
        reports = [result.report for result in results if isinstance(result, Submission)]
        refuse_if_outdated(reports, (await daemon.service()).basis(current))


async def _queued(daemon: Daemon, results: Results, work: Callable[[Results], _T]) -> _T:
    # Comparing words costs about a tenth of what checking them does.
    size = sum(len(result.text) for result in results if isinstance(result, Submission)) // 10
    return await daemon.queues.run(queue_for(size), lambda _: work(results))


ROUTES = [
    Route("POST", "/v1/class", class_overview, ClassRequest, Overview, members=True),
    Route("POST", "/v1/class/repeats", class_repeats, RepeatsRequest, Repeats, members=True),
    Route("POST", "/v1/class/settle", class_settle, SettleRequest, Settled, members=True),
    Route("POST", "/v1/class/prompt", class_prompt, Files, Prompt, uploads.FORM, members=True),
    Route("POST", "/v1/class/csv", class_spreadsheet, ExportRequest, gives_type="text/csv", members=True),
    Route("POST", "/v1/class/report", class_report, ReportRequest, gives_type="text/html", members=True),
]
