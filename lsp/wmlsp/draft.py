"""A text that is being edited, and what is known about it. It has no timers and speaks no protocol."""

import asyncio
import math
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from wmcore.evidence.budget import WHOLE_DRAFT, DraftBudget, sitting_share
from wmcore.provenance.hidden import hidden_in
from wmcore.report import Basis, Hidden, NotChecked, Report, Signature
from wmcore.text.limits import refuse_if_too_long
from wmcore.text.prose import Prose
from wmlsp import hidden
from wmlsp.checks import Check, is_final
from wmlsp.edits import Edit, Stretch
from wmlsp.excerpts import Excerpt, around_in_source, in_prose, windows
from wmlsp.history import History
from wmlsp.languages import Language
from wmlsp.marks import Mark, Marks
from wmlsp.prints import print_of

_A_FEW_WORDS = 40
_WORTH_READING = 500
"""Changed characters after which even a long text is checked whole again."""
_GENERATIONS = count()


class Draft:
    """The checking methods yield whenever there is something new to show."""

    def __init__(self, text: str, language: Language, history: History, false_alarm: float) -> None:
        self.text = text
        self.language = language
        self.false_alarm = false_alarm
        self.marks = Marks()
        self.hidden: list[Hidden] = []
        self.signature = Signature()
        self.report: Report | None = None
        """Of the last check of the whole text. Its spans need not be among `marks`."""
        self.later_gaps: list[NotChecked] = []
        """What a window or a selection could not be checked for since then, beyond that report's own gaps."""
        self.preliminary: Report | None = None
        """The answer for the user's own keys, while the other keys are still being checked."""
        self.is_edited = False
        """Since the last check that the user asked for."""
        self.was_outdated = False
        """Earlier results were dropped, because the keys or the remotes changed."""
        self.generation = next(_GENERATIONS)
        """Changes when results are dropped, so that an editor can tell that a report which it shows is old."""
        self.history = history
        budget = false_alarm * sitting_share(history.sitting)
        self._for_whole = DraftBudget(budget * WHOLE_DRAFT)
        self._for_windows = DraftBudget(budget * (1 - WHOLE_DRAFT))
        self._for_whole.written = len(text)
        self._typed = 0
        self._followers: dict[object, list[Edit]] = {}
        self._bases: dict[bool, Basis] = {}
        """What the results rest on, by whether the user asked for them. Only then are remotes asked."""
        self._last_prose: tuple[str, int] | None = None
        """With the number of characters that had been changed by then."""
        self._unsettled = False
        """A window changed the marks, and a check of the whole text would place and weigh them better."""

    @property
    def wants_reading(self) -> bool:
        worth_it = self._for_whole.unchecked >= min(_WORTH_READING, max(1, len(self.text) // 100))
        return self._unsettled or worth_it

    @property
    def not_checked(self) -> list[NotChecked]:
        """By all the checks that the status rests on. Of two notes on one name, the later counts."""
        later = {gap.name for gap in self.later_gaps}
        earlier = self.report.not_checked if self.report else []
        return [*self.later_gaps, *(note for note in earlier if note.name not in later)]

    @property
    def has_results(self) -> bool:
        return bool(self._bases)

    def is_outdated(self, now: dict[bool, Basis]) -> bool:
        """Whether a result rests on other keys or remotes than a check would now."""
        return any(
            basis.keys != later.keys or (requested == is_requested and basis.remotes != later.remotes)
            for requested, basis in self._bases.items()
            for is_requested, later in now.items()
        )

    def drop_results(self) -> None:
        """To a key that was just added all of the text is new, so the next check gets the budget for that."""
        self.marks, self.report, self.preliminary, self.later_gaps = Marks(), None, None, []
        self._bases, self.generation = {}, next(_GENERATIONS)
        self.was_outdated = self._unsettled = True
        self._for_whole.written += len(self.text)

    def note_basis(self, report: Report, *, requested: bool) -> bool:
        """Drops the results that rest on other keys or remotes than this one, and says whether there were any."""
        self.preliminary = report if report.preliminary else None
        if report.preliminary or not report.basis:
            return False
        if has_changed := self.is_outdated({requested: report.basis}):
            self.drop_results()
        self._bases[requested] = report.basis
        return has_changed

    def edit(self, stretch: Stretch, new: str) -> Edit | None:
        """Gives what really changed, if anything did."""
        edit = Edit.between(self.text[stretch.start : stretch.end], new, stretch.start)
        if not edit.size:
            return None
        self.text = self.text[: stretch.start] + new + self.text[stretch.end :]
        self._typed += edit.size
        self._follow(edit)
        self.hidden = hidden.moved(self.hidden, edit)
        self.signature = Signature()
        self.preliminary, self.is_edited = None, True
        self.history.note_edit()
        return edit

    async def plan(self) -> list[Excerpt] | None:
        """The windows that would bring the marks up to date, or None if it takes the whole text."""
        refuse_if_too_long(self.text)
        prose = await self._prose()
        self._note_prose(prose)
        if self.report and _is_undone_by_any_edit(self.report):
            return None
        return windows(prose, self.marks.doubtful)

    async def check_windows(self, excerpts: list[Excerpt], check: Check) -> AsyncIterator[None]:
        """Must be cancelled by an edit."""
        checked, written = self.marks.doubtful, self._for_windows.written
        # Asking at a window's share of the rate shows nothing that a check of the whole text would not.
        answers = {n: check(excerpt, self.false_alarm * excerpt.share) for n, excerpt in enumerate(excerpts)}
        prose = excerpts[0].prose if excerpts else None
        if prose is None:
            return
        # A hidden message can be spread over more than a window, and looking for it takes no key.
        entries, reports = await asyncio.gather(asyncio.to_thread(hidden_in, prose), _next_of_each(answers))
        level = self._for_windows.spend(written) / len(excerpts)
        self.hidden = entries
        while reports:
            for number, report in reports.items():
                self._take_window(excerpts[number], report, level)
            if not any(report.preliminary for report in reports.values()):
                self.marks.doubtful = [stretch for stretch in self.marks.doubtful if stretch not in checked]
            yield
            reports = await _next_of_each(answers)

    async def check_whole(self, check: Check) -> AsyncIterator[None]:
        """May outlast edits: its findings are then moved along with them."""
        refuse_if_too_long(self.text)
        excerpt, written, level = Excerpt.whole(self.text, self.language), self._for_whole.written, None
        with self.following() as edits:
            if self._last_prose is None:
                self._last_prose = (await self._prose()).text, 0
            async for report in check(excerpt, self.false_alarm):
                if self.note_basis(report, requested=False):
                    written, level = written + len(self.text), None
                if level is None:
                    level = self._for_whole.spend(written)
                self._take_whole(excerpt, report, self._admitted(excerpt, report, level), edits)
                yield
        self.history.save(self.text)

    async def check_requested(self, selection: Stretch | None, check: Check) -> AsyncIterator[Report]:
        """A single check with the whole false-alarm rate to itself, as the command line would make."""
        with self.following() as edits:
            excerpt = await self.excerpt(selection)
            async for report in check(excerpt, self.false_alarm):
                self.note_basis(report, requested=True)
                self.is_edited, self.was_outdated = bool(edits), False
                found = [replace(mark, requested=True) for mark in self._admitted(excerpt, report, 1.0)]
                if selection is None:
                    self.marks.standing = [replace(mark, requested=False) for mark in self.marks.standing]
                    self._take_whole(excerpt, report, found, edits)
                else:
                    self._note_gaps(report)
                    self.marks.add(_followed(found, edits).standing)
                    self.hidden = hidden.joined(self.hidden, hidden.placed(excerpt, report, edits))
                yield report

    async def excerpt(self, selection: Stretch | None) -> Excerpt:
        refuse_if_too_long(self.text)
        if selection is None:
            return Excerpt.whole(self.text, self.language)
        prose = await self._prose()
        return Excerpt.cut(prose, in_prose(prose, selection))

    async def _prose(self) -> Prose:
        if self.language.kind in ("html", "latex"):
            return await asyncio.to_thread(self.language.prose, self.text)
        return self.language.prose(self.text)

    @contextmanager
    def following(self) -> Iterator[list[Edit]]:
        """A list that collects the edits made meanwhile."""
        follower = object()
        try:
            yield self._followers.setdefault(follower, [])
        finally:
            del self._followers[follower]

    def _take_window(self, excerpt: Excerpt, report: Report, level: float) -> None:
        self.note_basis(report, requested=False)
        # A thin mark would lie over the whole window, whose edges mean nothing to the writer.
        passages = report.model_copy(update={"spans": [span for span in report.spans if not span.thin]})
        found = self._admitted(excerpt, passages, level)
        self.marks.add(_weighed_in_draft(mark, excerpt) for mark in found)
        self._unsettled |= bool(report.spans) or (report.helper == "pending" and not report.preliminary)
        self._note_gaps(report)

    def _take_whole(self, excerpt: Excerpt, report: Report, found: list[Mark], edits: list[Edit]) -> None:
        self.hidden = hidden.placed(excerpt, report, edits)
        if report.preliminary:
            self.marks.add(_followed(found, edits).standing)
            self.preliminary = None if edits else report
            return
        is_last_word = not edits and is_final(report)
        kept = [mark for mark in self.marks.standing if mark.requested or not is_last_word]
        self.marks = _followed(found, edits)
        self.marks.add(kept)
        self.report, self.later_gaps = report, []
        self.signature = Signature() if edits else report.signature
        self._unsettled = not is_last_word

    def _admitted(self, excerpt: Excerpt, report: Report, level: float) -> list[Mark]:
        """A new passage must reach `level`. One that was shown before raises no new alarm, so it need not."""
        marks = []
        for span in report.spans:
            passage = print_of(excerpt.text[span.start : span.end])
            if (level and span.p_value <= level) or self.history.was_shown(span.key, passage):
                self.history.note_shown(span.key, passage)
                marks.append(Mark(excerpt.in_draft(span.start, span.end), span, report))
        return marks

    def _note_prose(self, prose: Prose) -> None:
        """One character of markup can hide or reveal a paragraph, which then counts as changed."""
        last, typed = self._last_prose or (prose.text, 0)
        unexplained = abs(len(prose.text) - len(last)) - (self._typed - typed)
        self._last_prose = prose.text, self._typed
        if unexplained > _A_FEW_WORDS:
            changed = around_in_source(prose, Edit.between(last, prose.text).new)
            self._follow(Edit(changed, changed))

    def _follow(self, edit: Edit) -> None:
        self._unsettled |= any(edit.touches(mark.at) for mark in self.marks.standing)
        self.marks.follow(edit)
        self._for_whole.written += edit.size
        self._for_windows.written += edit.size
        for edits in self._followers.values():
            edits.append(edit)

    def _note_gaps(self, of_part: Report) -> None:
        """Only a check of the whole text can close a gap, so any change in them calls for one."""
        if of_part.preliminary:
            return
        known = [*(self.report.gaps if self.report else []), *self.later_gaps]
        self.later_gaps += [gap for gap in of_part.gaps if gap not in known]
        self._unsettled |= of_part.gaps != known


async def _next_of_each(answers: dict[int, AsyncIterator[Report]]) -> dict[int, Report]:
    """Without those that have given their last report."""
    return {number: report for number, reports in answers.items() if (report := await anext(reports, None))}


def _is_undone_by_any_edit(report: Report) -> bool:
    """Whether it says something of the whole text that no window can bring up to date."""
    return report.verdict == "too_short" or report.signature.state != "unsigned" or bool(report.remotes)


def _weighed_in_draft(mark: Mark, window: Excerpt) -> Mark:
    """A window's p-value pays for a search of the window alone."""
    log10_p = mark.span.log10_p - math.log10(window.share)
    return replace(mark, span=mark.span.model_copy(update={"log10_p": log10_p}))


def _followed(found: list[Mark], edits: list[Edit]) -> Marks:
    marks = Marks(found)
    for edit in edits:
        marks.follow(edit)
    return marks
