"""The ways of asking the daemon. What is typed stays on this machine: only a request may reach further."""

from collections.abc import AsyncIterator, Callable

from wmcore.report import Report
from wmlsp.excerpts import Excerpt
from wmserver.client import AsyncClient, Options

Check = Callable[[Excerpt, float], AsyncIterator[Report]]
"""From an excerpt and a false-alarm rate to a report, and perhaps a better one later.

The later one adds the helper model's tests, whose share the first left unspent: together they are one test.
"""


def as_you_type(excerpt: Excerpt, false_alarm: float) -> AsyncIterator[Report]:
    return _quick_then_full(excerpt.text, Options(kind=excerpt.kind, false_alarm=false_alarm))


def on_request(excerpt: Excerpt, false_alarm: float) -> AsyncIterator[Report]:
    return _quick_then_full(excerpt.text, _requested(excerpt, false_alarm))


async def report_url(excerpt: Excerpt, false_alarm: float, name: str) -> str:
    return await AsyncClient().page_url(excerpt.text, **(_requested(excerpt, false_alarm) | {"source": name}))


async def report_html(excerpt: Excerpt, false_alarm: float, name: str) -> str:
    """The printable report, which needs neither a script nor the daemon."""
    from wmserver.classroom.printable import printable_report
    from wmserver.classroom.submission import Submission

    request = {"text": excerpt.text, "source": name, **_requested(excerpt, false_alarm)}
    return printable_report(
        [Submission.model_validate(await AsyncClient().call("POST", "/v1/check/prose", request))]
    )


def _requested(excerpt: Excerpt, false_alarm: float) -> Options:
    """The options of a check that the user asked for by a command."""
    return Options(kind=excerpt.kind, false_alarm=false_alarm, remotes=True)


async def _quick_then_full(text: str, options: Options) -> AsyncIterator[Report]:
    client = AsyncClient()
    yield (report := await client.check(text, **(options | {"quick": True})))
    if report.helper == "pending":
        yield await client.check(text, **options)
