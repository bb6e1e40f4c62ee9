"""What a draft sends and admits, with a real checker in the daemon's place."""

import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from testkit.daemon import EXAMPLE_KEY
from testkit.paths import ROOT
from tests.lsp.editor import until
from tests.lsp.texts import ESSAY, LONG_ESSAY, OTHER_KEY, OTHER_PASSAGE, PASSAGE, UNMARKED, is_about
from wmcore import Checker
from wmcore.evidence.budget import DraftBudget, sitting_share
from wmlsp import checks
from wmlsp.draft import Draft
from wmlsp.edits import Stretch
from wmlsp.history import Dismissals, History, StoredHistory
from wmlsp.languages import Language
from wmlsp.status import status_of
from wmlsp.watcher import Watcher

pytestmark = pytest.mark.usefixtures("home")
TEXT = Language("text", is_live=True)


class LocalDaemon:
    def __init__(self, checker):
        self.checker, self.asked, self.cancelled = checker, [], 0
        self.own = None
        """With this checker, the answer comes in two stages, and the second must be let through."""
        self.answering = asyncio.Event()
        self.answering.set()

    async def check(self, text, *, kind, remotes=False, own_first=False, **options):
        self.asked.append((text, options))
        try:
            await self.answering.wait()
        except asyncio.CancelledError:
            self.cancelled += 1
            raise
        if own_first and self.own:
            self.answering.clear()
            return self.own.check(text, **options).model_copy(update={"preliminary": True})
        return self.checker.check(text, **options)


@pytest.fixture(scope="module")
def checker():
    return Checker([EXAMPLE_KEY, OTHER_KEY], helper=False)


@pytest.fixture
def daemon(checker, monkeypatch):
    daemon = LocalDaemon(checker)
    monkeypatch.setattr(checks, "AsyncClient", lambda: daemon)
    return daemon


async def read(draft):
    return [shown(draft) async for _ in draft.check_whole(checks.as_you_type)]


async def catch_up(draft):
    return [shown(draft) async for _ in draft.check_windows(await draft.plan(), checks.as_you_type)]


async def opened(text, history=None, false_alarm=1e-5):
    draft = Draft(text, TEXT, history or History(), false_alarm)
    await read(draft)
    return draft


def shown(draft):
    return [draft.text[slice(*mark.at)] for mark in draft.marks.standing]


def replace(draft, old, new):
    start = draft.text.index(old)
    draft.edit(Stretch(start, start + len(old)), new)


def append(draft, new):
    draft.edit(Stretch(len(draft.text), len(draft.text)), new)


@given(st.lists(st.lists(st.tuples(st.integers(0, 10**7), st.integers(0, 100)))))
def test_no_life_of_a_draft_spends_more_than_its_budget(sittings):
    """A check may answer late, after one that began later."""
    spent = []
    for sitting, writing in enumerate(sittings, 1):
        budget = DraftBudget(sitting_share(sitting))
        for characters, lag in writing:
            budget.written += characters
            spent.append(budget.spend(max(0, budget.written - lag)))
    assert all(part >= 0 for part in spent)
    assert sum(spent) < 1


@pytest.mark.asyncio
async def test_an_edit_sends_a_window_at_its_share_of_the_rate(daemon):
    draft = await opened(LONG_ESSAY)
    append(draft, "One more line.")
    await catch_up(draft)
    text, options = daemon.asked[-1]
    assert len(text) < 1000
    assert text.endswith("One more line.")
    assert options == {"quick": True, "false_alarm": pytest.approx(1e-5 * len(text) / len(draft.text))}
    assert not draft.wants_reading


@pytest.mark.asyncio
async def test_a_keystroke_buys_little_but_a_passage_that_was_shown_stays(daemon, checker):
    rate = 100 * checker.check(ESSAY).p_value
    with_passage = await opened(ESSAY, false_alarm=rate)
    without = await opened(ESSAY.replace(PASSAGE, PASSAGE[:100]), false_alarm=rate)
    replace(without, PASSAGE[:100], PASSAGE)
    without._for_whole.spend(
        without._for_whole.written - 1
    )  # As if checks had been paid for all but one letter.
    append(with_passage, " ")
    assert await read(without) == [[]]
    assert without.report.verdict == "found"
    assert is_about(*(await read(with_passage))[0], PASSAGE)
    async for _ in without.check_requested(None, checks.on_request):
        assert is_about(*shown(without), PASSAGE)


@pytest.mark.asyncio
async def test_a_touched_passage_is_dropped_at_once_and_judged_again_whole(daemon):
    draft = await opened(LONG_ESSAY)
    replace(draft, "ever-evolving", "ever-changing")
    assert not shown(draft)
    assert is_about(*(await catch_up(draft))[0], PASSAGE.replace("ever-evolving", "ever-changing"))
    replace(draft, PASSAGE[150:-30], "")
    assert await catch_up(draft) == [[]]


@pytest.mark.asyncio
async def test_a_long_passage_bears_keystrokes_but_not_a_new_paragraph(daemon):
    cases = json.loads((ROOT / "tests/vectors/vllm-gumbel.json").read_bytes())["cases"]
    marked = "".join(case["text"] for case in cases if case["watermarked"])
    draft = await opened(UNMARKED * 6 + marked)
    (before,) = shown(draft)
    replace(draft, "fantastic", "fantastic!")
    assert shown(draft) == [before.replace("fantastic", "fantastic!")]
    replace(draft, "Woodlands counties.", f"Woodlands counties. {UNMARKED}")
    assert not shown(draft)
    first, second = (await catch_up(draft))[0]
    assert "council's figure" not in first + second


@pytest.mark.asyncio
async def test_the_first_reading_outlasts_edits_and_is_moved_along(daemon):
    daemon.answering.clear()
    draft = Draft(f"{LONG_ESSAY}\n{OTHER_PASSAGE}", TEXT, History(), 1e-5)
    reading = asyncio.create_task(read(draft))
    await asyncio.sleep(0.01)
    replace(draft, "Why the town", "A longer title\n\nWhy the town")
    replace(draft, OTHER_PASSAGE, "Gone.")
    daemon.answering.set()
    assert is_about(*(await reading)[0], PASSAGE)
    assert draft.marks.doubtful


@pytest.mark.asyncio
async def test_typing_is_debounced_and_cancels_the_check_under_way(daemon):
    draft, drawn = Draft(LONG_ESSAY, TEXT, History(), 1e-5), asyncio.Event()
    watcher = Watcher(draft, drawn.set, is_live=True, debounce=0.05)
    await drawn.wait()
    daemon.answering.clear()
    for letter in "a burst":
        append(draft, letter)
        watcher.edited()
        await asyncio.sleep(0)
    while len(daemon.asked) < 2:
        await asyncio.sleep(0.01)
    drawn.clear()
    append(draft, " more")
    watcher.edited()
    daemon.answering.set()
    await drawn.wait()
    watcher.close()
    assert [text[-5:] for text, _ in daemon.asked[1:]] == ["burst", " more"]
    assert daemon.cancelled == 1


@pytest.mark.asyncio
async def test_the_users_own_key_is_shown_while_the_others_are_still_being_checked(daemon):
    daemon.own = Checker([EXAMPLE_KEY], helper=False)
    draft = Draft(LONG_ESSAY.replace(PASSAGE, ""), TEXT, History(), 1e-5)
    watcher = Watcher(draft, lambda: None, is_live=True, debounce=0)

    async def labels():
        await until(lambda: draft.preliminary)
        first = status_of(watcher, Dismissals(None))[1].label, len(shown(draft))
        daemon.answering.set()
        await watcher.settled()
        return first, (status_of(watcher, Dismissals(None))[1].label, len(shown(draft)))

    assert await labels() == (("None of your keys; checking other keys", 0), ("None of 2 keys", 0))
    append(draft, f"{PASSAGE}\n\n{OTHER_PASSAGE}")
    watcher.edited()
    assert await labels() == (("Mark found; checking other keys", 1), ("Mark found", 2))
    watcher.close()


@pytest.mark.asyncio
async def test_sittings_are_counted_until_the_file_holds_another_draft(daemon):
    async def sitting_of(text, typed=""):
        draft = await opened(text, StoredHistory("file:///a.txt", text))
        append(draft, typed)
        draft.history.save(draft.text)
        return draft.history.sitting

    assert [await sitting_of(ESSAY), await sitting_of(ESSAY, "More.")] == [1, 1]
    assert await sitting_of(ESSAY + "More.") == 2
    assert await sitting_of(OTHER_PASSAGE) == 1
