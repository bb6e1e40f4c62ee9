"""The one way in which a member's text meets the keys: limits first, then the noised and coarse report."""

import time
from collections.abc import Callable

from wmcore.check.member_view.question import Question
from wmcore.check.member_view.view import STRONGEST, member_report
from wmcore.check.running import Progress
from wmcore.checker import Checker
from wmcore.report import Report
from wmserver.members.database import Database
from wmserver.members.limits import Limits, refuse_if_too_much
from wmserver.members.roster import Member
from wmserver.members.sketches import Traces, phrases_of, sketch_of

_PAUSE_SECONDS, _PAUSE_SECONDS_A_CHARACTER = 0.1, 1e-5


class Answerer:
    def __init__(self, database: Database, clock: Callable[[], float] = time.time) -> None:
        self._secret = database.secret
        self._limits = Limits(database, clock)

    def answer(
        self,
        checker: Checker,
        member: Member,
        question: Question,
        *,
        source: str = "",
        progress: Progress = lambda _: None,
    ) -> Report:
        """Raises `Limited`. Put one member's questions in turn: each answer bears on the next one's limit."""
        refuse_if_too_much(len(question.prose.text) + len(question.ignore))
        traces = Traces.of(member.salt, question)
        self._limits.admit(member, traces)
        report = member_report(
            checker, self._secret, question, helpers=checker.helpers, source=source, progress=progress
        )
        if report.spans:
            watched = [
                sketch_of(phrases_of(member.salt, text)) for text in _near_a_threshold(report, question)
            ]
            self._limits.settle(member, traces, len(report.spans), watched)
        return report

    def pause_after(self, question: Question) -> float:
        """Seconds to hold the answer back.

        The helper model reads every text whole, so nearly all of a check's time owes nothing to the key. The
        rest varies a little with the evidence, and this hides it. As with all the noise, asking again draws
        the same pause, so that it cannot be averaged away.
        """
        longest = _PAUSE_SECONDS + _PAUSE_SECONDS_A_CHARACTER * len(question.prose.text)
        return longest * question.noise(self._secret).uniform("pause")


def _near_a_threshold(report: Report, question: Question) -> list[str]:
    """Beside such a passage, one more token can change the answer."""
    doubted = {key.name for key in report.keys if key.may_be_forged}
    spans = [span for span in report.spans if span.log10_p > STRONGEST or span.key in doubted]
    return [question.sentences.text_in(span.start, span.end) for span in spans]
