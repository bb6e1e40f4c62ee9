"""Members, their limits and the file that holds them, with a clock that the test moves."""

import json
import random
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from testkit.classroom import ESSAY, PASSAGE, UNMARKED
from tests.members.servers import unrelated
from wmcore import Prose, WmlensError
from wmcore.check.member_view.question import Question
from wmserver.members import log
from wmserver.members.answering import Answerer
from wmserver.members.database import Database
from wmserver.members.limits import CHARACTERS_A_CHECK, DAY, RUN, Limited, Limits
from wmserver.members.roster import Members
from wmserver.members.sketches import Traces

WORDS = UNMARKED.split()


class Server:
    def __init__(self, checker, path=None, now=1e9):
        self.now, self.checker, self.database = now, checker, Database(path)
        self.members, self.answerer = Members(self.database), Answerer(self.database, lambda: self.now)

    def join(self, name="member", **options):
        return self.members.holder_of(self.members.add(name, **options))

    def ask(self, member, text, **options):
        return self.answerer.answer(self.checker, member, Question(Prose.of(text), **options))

    def refusal(self, member, text, **options):
        try:
            self.ask(member, text, **options)
        except Limited as limit:
            return limit
        return None


@pytest.fixture
def served(checker):
    with closing((made := Server(checker)).database):
        yield made


def edited(n, words=WORDS):
    chance = random.Random(n)
    return " ".join(word if chance.random() > 0.05 else f"word{n}" for word in words)


RUNS = {
    "one word added": lambda n: (f"{UNMARKED} {n}", {}),
    "a prefix that grows, with five candidates a word": lambda n: (" ".join([*WORDS[: n // 5], f"w{n}"]), {}),
    "a window that slides": lambda n: (" ".join(WORDS[3 * n : 3 * n + 60]), {}),
    "a twentieth of the words replaced": lambda n: (edited(n), {}),
    "only the spaces changed": lambda n: (UNMARKED.replace(" ", "  ", n), {}),
    "look-alikes and invisible characters": lambda n: (
        "\u200b".join(UNMARKED[:n]) + f"{UNMARKED[n:]} {n}",
        {},
    ),
    "only the text to ignore changed": lambda n: (UNMARKED, {"ignore": WORDS[n] * n}),
    "an upper-case copy to ignore": lambda n: (f"{UNMARKED} {n}", {"ignore": UNMARKED.upper()}),
    "only the rate changed": lambda n: (ESSAY, {"false_alarm": 1e-6 / (n + 1)}),
    "a marked passage in ever new filling": lambda n: (f"{unrelated(n, 400)}.\n\n{PASSAGE}", {}),
    "a marked passage after a few new words": lambda n: (
        f"{unrelated(n, 60)}.\n\n{' '.join(PASSAGE.split()[:92])}",
        {},
    ),
    "scattered changes in a long text": lambda n: (edited(n, unrelated("long", 1_500).split()), {}),
    "Chinese": lambda n: ("今天的天气非常好，我们一起去公园散步吧。" + chr(0x4E00 + n), {}),
}


@pytest.mark.parametrize("run", RUNS)
def test_a_run_of_near_duplicates_is_stopped_and_flagged(served, run):
    member, other = served.join(), served.join("other")
    questions = map(RUNS[run], range(50))
    refusals = (served.refusal(member, text, **options) for text, options in questions)
    limit = next(filter(None, refusals))
    assert limit.outcome == "near_duplicate" and 0 < limit.retry_after <= DAY
    assert [bool(entry.flagged) for entry in served.members.entries()] == [True, False]
    assert not served.refusal(member, unrelated("honest")) and not served.refusal(other, RUNS[run](49)[0])


def test_copies_packed_into_one_text_count_one_by_one(served):
    member, weak = served.join(), " ".join(PASSAGE.split()[:92])

    def packed(n):
        return "\n\n".join(f"{weak} {n}.\n\n{unrelated(10 * n + copy, 250)}." for copy in range(8))

    assert next(n for n in count() if served.refusal(member, packed(n))) <= RUN // 8 + 1


def test_passages_past_the_second_count_as_checks(served):
    member = served.join(allowance=4)
    spans = served.ask(member, "\n\n".join(f"{PASSAGE}\n\n{unrelated(n, 250)}." for n in range(6))).spans
    assert len(spans) >= 5 and served.refusal(member, unrelated(9)).outcome == "over_allowance"


def test_retry_after_is_true_and_the_operator_can_lift_a_limit(served):
    member = served.join()
    limit = next(filter(None, (served.refusal(member, f"{UNMARKED} {n}") for n in count())))
    served.now += limit.retry_after - 5
    assert served.refusal(member, f"{UNMARKED} early")
    served.now += 5
    assert not served.refusal(member, f"{UNMARKED} late") and served.refusal(member, f"{UNMARKED} next")
    served.members.reset("member")
    assert not served.members.entries()[0].flagged and not served.refusal(member, f"{UNMARKED} next")


def test_the_same_question_again_is_no_run(served):
    member = served.join()
    assert len({served.ask(member, ESSAY).model_dump_json() for _ in range(2 * RUN)}) == 1


def test_a_class_passes_and_passes_again_with_the_prompt_ignored(served, real):
    lines = (real / "human-essays.jsonl").read_text(encoding="utf-8").splitlines()
    prompt = " ".join(WORDS[:40])
    essays = [f"{prompt}\n\n{json.loads(line)['text']}" for line in lines[-150:]]
    member = served.join()
    assert not any(
        served.refusal(member, essay, ignore=ignore) for ignore in ("", prompt) for essay in essays
    )


@pytest.mark.parametrize(("set_words", "own_words"), [(700, 80), (700, 300), (2_000, 150)])
def test_a_class_that_shares_a_set_text_passes_and_passes_again(served, set_words, own_words):
    """Only the limits are asked, since checking 450 texts would take long."""
    member, limits, set_text = (
        served.join(),
        Limits(served.database, lambda: served.now),
        unrelated("set", set_words),
    )
    essays = [f"{set_text}.\n\n{unrelated(n, own_words)}." for n in range(150)]
    for ignore in "", "Another prompt.", f"{set_text}.":
        for essay in essays[: 40 if ignore else 150]:
            limits.admit(member, Traces.of(member.salt, Question(Prose.of(essay), ignore)))
    with pytest.raises(Limited):
        for n in range(RUN):
            limits.admit(member, Traces.of(member.salt, Question(Prose.of(f"{essays[0]} {n}"))))


def test_the_text_to_ignore_is_charged_once_a_day(served):
    member, long = served.join(allowance=12), unrelated("set", 9_000)
    assert 2 * CHARACTERS_A_CHECK < len(long) < 3 * CHARACTERS_A_CHECK - 2_000
    for day in range(2):
        refusals = [served.refusal(member, unrelated(f"{day} {n}"), ignore=long) for n in range(11)]
        assert [bool(refusal) for refusal in refusals] == [False] * 10 + [True]
        served.now += DAY + 1


def test_worksheets_pass_once_their_questions_are_ignored(served):
    member = served.join()
    sheets = [f"{UNMARKED}\n\n{unrelated(n, 30)}" for n in range(2 * RUN)]
    assert not any(served.refusal(member, sheet, ignore=UNMARKED) for sheet in sheets)


def test_the_allowance_is_spent_by_length_and_comes_back(served):
    member = served.join(allowance=4)
    assert not served.refusal(member, unrelated(0, 9000)) and not served.refusal(member, unrelated(1))
    limit = served.refusal(member, unrelated(2))
    assert (limit.outcome, limit.retry_after) == ("over_allowance", DAY / 4)
    served.now += DAY / 4
    assert not served.refusal(member, unrelated(2))
    assert [(line.outcome, line.texts) for line in log.lines(served.database)] == [
        ("admitted", 2),
        ("over_allowance", 1),
        ("admitted", 1),
    ]
    with pytest.raises(WmlensError, match="1,000,000 characters"):
        served.ask(member, "word " * 200_001)


def test_the_pause_is_the_same_each_time_and_unlike_another_question_s(served):
    pauses = [served.answerer.pause_after(Question(Prose.of(f"{UNMARKED} {n % 20}"))) for n in range(40)]
    assert pauses[:20] == pauses[20:] and max(pauses) - min(pauses) > 0.05


def test_members_come_and_go(served):
    members = served.members
    token = members.add("Teacher A")
    for name in "teacher a", "", " x", "a\nb", "\udc80":
        with pytest.raises(WmlensError):
            members.add(name)
    assert members.holder_of(token).name == "Teacher A" and not members.holder_of(token[:-1])
    members.revoke("Teacher A")
    again = members.add("Teacher A")
    assert members.holder_of(again) and not members.holder_of(token)
    with pytest.raises(WmlensError, match="no member named"):
        members.revoke("Teacher B")


def test_a_file_of_the_first_schema_still_opens(checker, tmp_path):
    """Never write the fixture anew: it stands for the files that operators have."""
    with closing(sqlite3.connect(tmp_path / "members.sqlite")) as connection:
        connection.executescript((Path(__file__).parent / "members-v1.sql").read_text(encoding="utf-8"))
    with closing((served := Server(checker, tmp_path / "members.sqlite")).database):
        spent, flagged, revoked = (served.members.holder_of(f"wml_fixture-{n}") for n in range(3))
        assert served.database.secret == bytes(range(32)) and revoked is None
        assert [line.texts for line in log.lines(served.database, flagged.id)] == [RUN, 1]
        assert served.refusal(spent, unrelated(5)).outcome == "over_allowance"
        assert (
            served.refusal(flagged, "The same few words once more, and then number 99").outcome
            == "near_duplicate"
        )


def test_a_later_or_damaged_file_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "members.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(WmlensError, match="later release"):
        Database(path)
    (other := tmp_path / "other.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(WmlensError, match="cannot be used"):
        Database(other)
    assert other.read_bytes() == b"not a database" * 100
