"""Refusals that a running daemon would take minutes, or a hundred megabytes, to show."""

import asyncio
from unittest.mock import Mock

import pytest

from testkit.classroom import ESSAY
from testkit.daemon import EXAMPLE_KEY
from wmcore import Checker
from wmcore.report import Basis, NotChecked
from wmserver.daemon import tickets
from wmserver.daemon.routes import read_message
from wmserver.messages.checks import CheckRequest
from wmserver.messages.control import TicketRequest
from wmserver.service.basis import refuse_if_outdated, refuse_unless_shown, stamped
from wmserver.service.messages import Refusal

NOW = Basis(keys="k", remotes="r", ignore="i")


@pytest.fixture(scope="module")
def report():
    return stamped(Checker([EXAMPLE_KEY], helper=False).check(ESSAY), NOW, ESSAY)


def test_a_ticket_that_is_not_used_expires(monkeypatch):
    monkeypatch.setattr(tickets, "_SECONDS", 0)

    async def run():
        issuer = tickets.Tickets()
        ticket = issuer.issue(TicketRequest())
        await asyncio.sleep(0.001)  # The loop runs its timers in order.
        issuer.redeem(ticket)

    with pytest.raises(Refusal, match="expired"):
        asyncio.run(run())


def test_a_request_that_does_not_say_its_length_is_read_only_up_to_the_limit():
    chunks = iter([b" " * 100] * 50)

    async def arriving():
        for chunk in chunks:
            yield chunk

    request = Mock(content_length=None, content=Mock(iter_any=arriving))
    with pytest.raises(Refusal, match="larger than the limit"):
        asyncio.run(read_message(request, CheckRequest, limit=1000))
    assert len(list(chunks)) == 39


@pytest.mark.parametrize("change", [{"preliminary": True}, {"basis": None}])
def test_only_the_result_of_a_full_check_is_saved(report, change):
    refuse_if_outdated([report], NOW)
    with pytest.raises(Refusal, match="full check"):
        refuse_if_outdated([report, report.model_copy(update=change)], NOW)


@pytest.mark.parametrize(
    ("text", "change"),
    [
        (f"{ESSAY} More.", {}),
        (ESSAY, {"verdict": "incomplete"}),
        (ESSAY, {"spans": []}),
        (ESSAY, {"not_checked": [NotChecked(kind="remote", name="school", why="It did not answer.")]}),
    ],
    ids=["text", "verdict", "passages", "gaps"],
)
def test_another_text_or_another_finding_is_not_the_result_that_was_shown(report, text, change):
    refuse_unless_shown(stamped(report, NOW, ESSAY), report.basis.result)
    with pytest.raises(Refusal, match="result that is shown"):
        refuse_unless_shown(stamped(report.model_copy(update=change), NOW, text), report.basis.result)
