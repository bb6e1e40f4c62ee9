"""A class's results taken together. The caller sends them back, since the daemon keeps none."""

from collections.abc import Callable
from typing import TypeVar

from aiohttp import web

from wmserver.classroom.overview import Overview, Results, overview
from wmserver.classroom.printable import printable_report
from wmserver.classroom.spreadsheet import class_csv
from wmserver.classroom.submission import Submission
from wmserver.daemon.context import Daemon
from wmserver.daemon.problems import malformed
from wmserver.daemon.routes import Route, read_message, reply
from wmserver.messages.classes import ClassRequest, ExportRequest, ReportRequest
from wmserver.service.basis import refuse_if_outdated
from wmserver.service.queues import queue_for

_T = TypeVar("_T")


async def class_overview(daemon: Daemon, request: web.Request) -> web.Response:
    """Name the students, label quoted and shared passages, and word the class's result."""
    results = (await read_message(request, ClassRequest)).results
    return reply(await _queued(daemon, results, overview))


async def class_spreadsheet(daemon: Daemon, request: web.Request) -> web.Response:
    """Write the class as CSV."""
    asked = await read_message(request, ExportRequest)
    await _refuse_outdated(daemon, asked)
    table = await _queued(daemon, asked.results, class_csv)
    return web.Response(body=table, content_type="text/csv", charset="utf-8")


async def class_report(daemon: Daemon, request: web.Request) -> web.Response:
    """Write a report to print or save: one HTML file, with one page for each result."""
    asked = await read_message(request, ReportRequest)
    if asked.only is not None and asked.only >= len(asked.results):
        raise malformed("only: There is no such result")
    await _refuse_outdated(daemon, asked)
    report = await _queued(
        daemon,
        asked.results,
        lambda results: printable_report(results, only=asked.only, ignored=asked.ignored),
    )
    return web.Response(text=report, content_type="text/html")


async def _refuse_outdated(daemon: Daemon, asked: ExportRequest) -> None:
    if asked.current:
        reports = [result.report for result in asked.results if isinstance(result, Submission)]
        refuse_if_outdated(reports, (await daemon.service()).basis(asked.current))


async def _queued(daemon: Daemon, results: Results, work: Callable[[Results], _T]) -> _T:
    # Comparing words costs about a tenth of what checking them does.
    size = sum(len(result.text) for result in results if isinstance(result, Submission)) // 10
    return await daemon.queues.run(queue_for(size), lambda _: work(results))


ROUTES = [
    Route("POST", "/v1/class", class_overview, ClassRequest, Overview, members=True),
    Route("POST", "/v1/class/csv", class_spreadsheet, ExportRequest, gives_type="text/csv", members=True),
    Route("POST", "/v1/class/report", class_report, ReportRequest, gives_type="text/html", members=True),
]
