"""What a member is told."""

import math
import random
import re

import numpy as np
import pytest

from testkit.chat import smol
from testkit.classroom import ESSAY, PASSAGE, UNMARKED
from testkit.corpora import random_key
from testkit.pasted import docx_essay
from tests.members.servers import unrelated
from wmcore import Checker, Key, Prose, WmlensError
from wmcore.check.member_view import question, view
from wmcore.check.member_view.noise import Noise
from wmcore.check.member_view.question import Question
from wmcore.check.member_view.sentences import Sentences
from wmcore.check.member_view.view import MOST_SPANS, member_report
from wmcore.evidence.budget import NOISE_SIGMA
from wmcore.helper.model import Helper
from wmcore.report import NotChecked
from wmcore.text.documents import read_bytes
from wmcore.text.markup import prose_of


def ask(checker, text, secret=b"secret", **options):
    return member_report(checker, secret, Question(Prose.of(text), **options))


def under_many_secrets(checker, text, count=60, **options):
    return [ask(checker, text, bytes([n]), **options) for n in range(count)]


@pytest.fixture(scope="module")
def borderline(checker):
    """The start of the marked passage whose evidence is nearest to the threshold."""
    starts = [" ".join(PASSAGE.split()[:words]) for words in range(20, 100)]
    return min(starts, key=lambda text: abs(checker.check(text).log10_p + 5.3))


def test_a_passage_is_found_in_whole_sentences_with_rounded_evidence(checker):
    start = ESSAY.index(PASSAGE)
    for report in under_many_secrets(checker, ESSAY, 20):
        (span,) = report.spans
        assert report.verdict == "found" and span.coarse
        assert {report.log10_p, span.log10_p, report.keys[0].log10_p} <= {-7, -9, -12}
        assert ESSAY[: span.start].rstrip().endswith(".") and ESSAY[span.end - 1] == "."
        assert min(span.end, start + len(PASSAGE)) - max(span.start, start) > 0.6 * len(PASSAGE)
        assert report.strip == [] and report.helper == "absent"


def test_what_is_not_found_gets_the_same_report_under_any_key_and_any_noise():
    reports = {
        ask(
            Checker([random_key("lm-watermarking minhash", random.Random(n))], helper=False),
            UNMARKED,
            bytes([n]),
        ).model_dump_json()
        for n in range(8)
    }
    (only,) = reports
    assert '"verdict":"not_found"' in only and '"p_value":1.0' in only


def test_keys_that_are_not_found_come_by_name():
    keys = [random_key("vllm", random.Random(n)) for n in range(5)]
    named = [
        Key(name, key.format, key.tokenizer, key.params) for name, key in zip("dbeac", keys, strict=True)
    ]
    assert [key.name for key in ask(Checker(named, helper=False), UNMARKED).keys] == list("abcde")


def test_guessed_settings_and_the_servers_own_troubles_stay_private(vector):
    fields = vector("transformers-kgw-lefthash")
    params = {name: value for name, value in fields["key"]["params"].items() if name != "rng"}
    broken = [NotChecked(kind="key", name="old", why="/srv/keys/old.json cannot be read")]
    guessing = Checker([fields["key"] | {"params": params}], helper=False, not_checked=broken)
    marked = next(case["text"] for case in fields["cases"] if case["watermarked"])
    assert guessing.check(marked).keys[0].guessed
    assert ask(guessing, marked).verdict == "found" and not ask(guessing, marked).keys[0].guessed
    told = ask(guessing, UNMARKED)
    assert "old" in [note.name for note in told.not_checked] and len(told.not_checked) == 5
    assert "/srv" not in told.model_dump_json() and "cuda" not in told.model_dump_json()


def test_the_verdict_is_noised_and_rests_on_one_draw_for_the_cleaned_text(checker, borderline):
    copied = borderline.replace(" ", " \u200b", 3).replace("a", "а", 1) + "\r\n"
    plain, again = (under_many_secrets(checker, text) for text in (borderline, copied))
    assert [r.log10_p for r in plain] == [r.log10_p for r in again]
    assert 15 <= sum(report.verdict == "found" for report in plain) <= 45
    assert all((r.verdict == "found") == (r.p_value <= r.false_alarm) == bool(r.spans) for r in plain)


def test_text_to_ignore_draws_other_noise(checker, borderline):
    plain, ignoring = (under_many_secrets(checker, borderline, 20, ignore=other) for other in ("", "xyz"))
    assert [r.verdict for r in plain] != [r.verdict for r in ignoring]


def test_the_noise_is_gaussian_and_leaves_the_mean_threshold_where_it_was():
    leeways = np.array([Noise(b"secret", str(n)).leeway for n in range(20_000)])
    assert np.log(leeways).std() == pytest.approx(NOISE_SIGMA, rel=0.02)
    assert leeways.mean() == pytest.approx(1, abs=0.05)
    assert np.mean(np.log(leeways) < -(NOISE_SIGMA**2) / 2 - NOISE_SIGMA) == pytest.approx(0.159, abs=0.01)


def test_the_promise_holds_with_the_noise_in(checker, monkeypatch):
    """At a rate loose enough to count the alarms, which a member could not ask for."""
    monkeypatch.setattr(question, "LOOSEST_RATE", 0.05)
    alarms = sum(ask(checker, unrelated(n, 40), false_alarm=0.05).verdict == "found" for n in range(1000))
    assert 5 <= alarms <= 50


def test_a_member_can_tighten_the_rate_but_not_loosen_it(checker):
    few = " ".join(PASSAGE.split()[:25])
    assert checker.check(few, false_alarm=0.5).verdict == "found"
    assert ask(checker, few, false_alarm=0.5) == ask(checker, few)
    strict = ask(checker, ESSAY, false_alarm=3e-8)
    assert strict.verdict == "found" and strict.p_value <= strict.false_alarm == 3e-8
    for rate in 1e-30, math.nan:
        with pytest.raises(WmlensError, match="false-alarm rate"):
            ask(checker, ESSAY, false_alarm=rate)


def test_too_little_to_score_is_too_short(checker):
    for text, ignore in ("", ""), ("A few words.", ""), ("Again and again. " * 80, ""), (ESSAY, ESSAY):
        assert ask(checker, text, ignore=ignore).verdict == "too_short"


def test_many_passages_in_one_text_get_few_answers(checker):
    packed = "\n\n".join(f"{PASSAGE}\n\n{unrelated(n, 250)}." for n in range(30))
    assert len(checker.check(packed).spans) > 2 * MOST_SPANS
    report = ask(checker, packed)
    assert len(report.spans) == MOST_SPANS and report.not_checked[0].name == "Further passages"


def test_an_edge_does_not_read_out_a_token():
    """Repeats carry no evidence, so one probe decides on which side of them a plain passage ends."""
    checker = Checker([random_key("unigram", random.Random(0))], helper=False)
    (trial,) = checker.shares
    words = sorted(set(re.findall(r"\b[a-z]{3,}\b", ESSAY)))
    encoded = {word: trial.tokenizer.encode(f" {word}").ids for word in words}
    colours = {w: trial.test.scheme.pivots(ids[None])[0] for w, ids in encoded.items() if len(ids) == 1}
    green, red = ([word for word in colours if colours[word] == colour] for colour in (1, 0))

    def lines(some):
        return "".join(f" The {' '.join(some[at : at + 5])}." for at in range(0, len(some), 5))

    def share_read(check):
        head = lines(green[:70]) + lines(green[:15])
        probes = [(word, word in green) for word in green[70:80] + red[30:40]] * 10
        ends = [
            check(f"{head}{lines([word, *green[:4]])}{lines(green[15:40])}{lines(red[:30])}", bytes([n]))
            .spans[-1]
            .end
            for n, (word, _) in enumerate(probes)
        ]
        return max(
            np.mean([(end > cut) == is_green for end, (_, is_green) in zip(ends, probes, strict=True)])
            for cut in set(ends)
        )

    assert share_read(lambda text, _: checker.check(text)) == 1
    assert share_read(lambda text, secret: ask(checker, text, secret)) < 0.7


@pytest.mark.parametrize(
    "name", ["kuditipudi-exp-edit", "transformers-synthid", "markllm-kgw", "vllm-dual-key"]
)
def test_passages_of_every_law_are_placed(vector, name):
    fields = vector(name)
    marked = next(case["text"] for case in fields["cases"] if case["watermarked"]).strip()
    text, start = f"{UNMARKED}\n{marked}\n\n{unrelated(0, 300)}", len(UNMARKED) + 1
    spans = ask(Checker([fields["key"]], helper=False), text).spans
    inside = sum(max(0, min(span.end, start + len(marked)) - max(span.start, start)) for span in spans)
    assert inside > 0.7 * max(len(marked), sum(span.end - span.start for span in spans))


def test_spans_index_the_markup(checker):
    page = "".join(f"<p class='a. B'>{line}</p>" for line in ESSAY.splitlines() if line)
    (span,) = member_report(checker, b"secret", Question(prose_of(page, "html"))).spans
    assert PASSAGE[300:400] in page[span.start : span.end] and page[span.end - 1] == "."


@pytest.mark.parametrize(
    "sentences",
    [
        [
            "Dr. Watt met J. K. Smith at noon.",
            "“Is that all there is?” she asked him.",
            "It was all there was.",
        ],
        ["Yes. No. Maybe. Why? So.", "A heading with no stop\n", "And then a last one. End."],
        ["今天的天气非常好。", "我们一起去公园吧！"],
    ],
)
def test_sentences(sentences):
    assert Sentences(Prose.of(" ".join(sentences))).texts() == [text.strip() for text in sentences]


def test_markdown_that_is_put_back_stays_out_of_the_sentences_and_moves_no_span():
    answer = smol("tournament")[0]
    words = answer.text.split(" ")
    bold = " ".join(
        f"**{word}**" if word.isalpha() and at % 50 == 25 else word for at, word in enumerate(words)
    )
    (document,) = read_bytes("essay.docx", docx_essay(bold, UNMARKED, f"{unrelated(0)}."))
    asked, source = Question(document.prose), document.prose.source
    assert "**" in asked.readings[0].text and "**" not in "".join(asked.sentences.texts())
    start, end = source.index(" ".join(words[:4])), source.index(unrelated(0)[:40])
    spans = member_report(Checker([answer.key], helper=False), b"secret", asked).spans
    inside = sum(max(0, min(span.end, end) - max(span.start, start)) for span in spans)
    assert inside > 0.6 * max(end - start, sum(span.end - span.start for span in spans))


@pytest.fixture(scope="module")
def helped(helper_folder):
    return Checker([smol("tournament")[0].key], helper=Helper(helper_folder))


def ask_helped(checker, text):
    return member_report(checker, b"secret", Question(Prose.of(text)), helpers=checker.helpers)


def test_the_helper_finds_more_for_a_member_too(helped):
    openings = [" ".join(answer.text.split(" ")[:70]) for answer in smol("tournament")[:16]]
    with_it, without = (
        sum(bool(each(helped, text).spans) for text in openings) for each in (ask_helped, ask)
    )
    assert with_it >= without + 2


def test_the_helper_s_work_does_not_show_how_near_a_text_is_to_a_mark(helped, monkeypatch):
    read, opinion = [], Helper.opinion
    monkeypatch.setattr(Helper, "opinion", lambda self, ids: read.append(ids.tolist()) or opinion(self, ids))
    text = f"{UNMARKED[:600]}\n\n{smol('tournament')[0].text[:500]}"
    other = Checker([random_key("vllm", random.Random(0))], helper=helped.helper)
    work = []
    for checker in helped, other:
        assert ask_helped(checker, text).helper == "used"
        work.append(sorted(read))
        read.clear()
    assert work[0] == work[1] != []


def test_a_text_that_is_too_long_for_the_helper_says_so(helped, monkeypatch):
    monkeypatch.setattr(view, "MOST_HELPED", 100)
    report = ask_helped(helped, UNMARKED)
    assert (report.verdict, report.helper) == ("not_found", "absent")
    assert "Faint passages" in [note.name for note in report.not_checked]
