"""The ways of asking the daemon. What is typed stays on this machine: only a request may reach further."""

from collections.abc import AsyncIterator, Callable

from wmcore.report import Basis, Report
from wmlsp.excerpts import Excerpt
from wmserver.classroom.submission import Submission
from wmserver.client import AsyncClient, Options

Check = Callable[[Excerpt, float], AsyncIterator[Report]]
"""From an excerpt and a false-alarm rate to reports, each of which replaces the one before.

The user's own keys come first, then the catalogue, then the helper model. Each report spends only its own share of
the rate, so together they are one test.
"""


def as_you_type(excerpt: Excerpt, false_alarm: float) -> AsyncIterator[Report]:
    return _in_stages(excerpt.text, Options(kind=excerpt.kind, false_alarm=false_alarm))


def on_request(excerpt: Excerpt, false_alarm: float) -> AsyncIterator[Report]:
    return _in_stages(excerpt.text, _requested(excerpt, false_alarm))


def is_final(report: Report) -> bool:
    return not report.preliminary and report.helper != "pending"


async def report_url(excerpt: Excerpt, false_alarm: float, name: str) -> str:
    return await AsyncClient().page_url(excerpt.text, **(_requested(excerpt, false_alarm) | {"source": name}))


async def submission(excerpt: Excerpt, false_alarm: float, name: str) -> Submission:
    """The result with the prose that it is of, as a printable report needs it."""
    request = {"text": excerpt.text, "source": name, **_requested(excerpt, false_alarm)}
    return Submission.model_validate(await AsyncClient().call("POST", "/v1/check/prose", request))


async def current_bases() -> dict[bool, Basis]:
    """What a check would rest on now, by whether the user asks for it."""
    return {requested: await AsyncClient().basis(remotes=requested) for requested in (False, True)}


def _requested(excerpt: Excerpt, false_alarm: float) -> Options:
    """The options of a check that the user asked for by a command."""
    return Options(kind=excerpt.kind, false_alarm=false_alarm, remotes=True)


async def _in_stages(text: str, options: Options) -> AsyncIterator[Report]:
    client, quick = AsyncClient(), options | {"quick": True}
    yield (report := await client.check(text, **(quick | {"own_first": True})))
    if report.preliminary:
        yield (report := await client.check(text, **quick))
    if report.helper == "pending":
        yield await client.check(text, **options)
