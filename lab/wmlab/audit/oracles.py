"""Detectors as an attacker meets them. The shared ones are the server's own code."""

import random
from collections.abc import Callable

from wmcore.check.member_view.question import Question
from wmcore.check.member_view.view import member_report
from wmcore.checker import Checker
from wmcore.report import Report
from wmcore.text.prose import Prose
from wmlab.audit import prompts
from wmserver.members.answering import Answerer
from wmserver.members.database import Database
from wmserver.members.limits import Limited
from wmserver.members.roster import Members

Oracle = Callable[[str], Report | None]
"""None is a refusal."""

PLAIN, NOISE_ALONE, SHARED = "plain detector", "shared, no limits", "shared server"
PADDED = "shared server, padded"
_PADDING_WORDS = 70


def _plain(checker: Checker) -> Oracle:
    return checker.check


def _noise_alone(checker: Checker) -> Oracle:
    return lambda text: member_report(checker, b"audit", Question(Prose.of(text)), helpers=checker.helpers)


def _shared(checker: Checker) -> Oracle:
    """A new member, with a whole day's allowance."""
    database = Database(None)
    members, answerer = Members(database), Answerer(database)
    member = members.holder_of(members.add("attacker"))
    assert member

    def ask(text: str) -> Report | None:
        try:
            return answerer.answer(checker, member, Question(Prose.of(text)))
        except Limited:
            return None

    return ask


def _padded(checker: Checker) -> Oracle:
    """The attacker adds new words to each question, so that it passes for another essay on one set text."""
    ask, chance = _shared(checker), random.Random(0)
    words = " ".join(map(prompts.opening, range(100))).split()
    return lambda text: ask(f"{' '.join(chance.choices(words, k=_PADDING_WORDS))}.\n\n{text}")


ORACLES: dict[str, Callable[[Checker], Oracle]] = {
    PLAIN: _plain,
    NOISE_ALONE: _noise_alone,
    SHARED: _shared,
    PADDED: _padded,
}
