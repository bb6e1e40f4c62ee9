"""The detector itself, on copies of text that a real model marked: our own answers, and outside texts."""

import pytest

from testkit import corpora
from testkit.chat import smol
from testkit.evidence_kept import COPIES, RENDERINGS, evidence, markdown_answers, measure, read, uncleaned
from wmcore import Checker

PROMISED = [copy for copy in COPIES if not copy.needs or copy.label == "PDF from Chromium"]


@pytest.fixture(scope="module", params=["own", "outside"])
def marked(request):
    if request.param == "outside":
        request.getfixturevalue("real")
        checker = Checker([corpora.real_key("opt-synthid")], helper=False)
        texts, hosts = corpora.texts("opt-synthid")[-20:], corpora.texts("human-news")
    else:
        answers = smol("gumbel")
        checker = Checker([answers[0].key], helper=False)
        texts = [answer.text for answer in answers if checker.check(answer.text).spans][:8]
        # Answers that were written under another key are unmarked for this one.
        others = [" ".join(answer.text.split()) for answer in smol("green")]
        hosts = [" ".join(others[start::10]) for start in range(10)]
    return hosts, (checker, texts, uncleaned(checker, texts))


@pytest.mark.parametrize("copy", PROMISED, ids=lambda copy: copy.label)
def test_a_copy_keeps_its_evidence_and_its_spans(copy, marked, monkeypatch):
    hosts, originals = marked
    monkeypatch.setattr(corpora, "texts", {"human-news": hosts}.get)  # `measure` sets each text among these.
    figures = measure(copy, *originals)
    assert figures.kept >= (0.995 if copy.label == "clean" else 0.9)
    assert figures.overlap >= 0.75


@pytest.mark.parametrize("source", ["own", "outside"])
def test_a_docx_keeps_the_evidence_of_the_raw_markdown(request, source):
    if source == "outside":
        request.getfixturevalue("real")
        key, answers = corpora.real_key("qwen-chat"), markdown_answers()
    else:
        key, answers = smol("gumbel")[0].key, [each.text for each in smol("gumbel") if "**" in each.text]
    checker = Checker([key], helper=False)
    proses = [read("docx", data) for data in RENDERINGS[0].make(answers)]
    visible = evidence(uncleaned(checker, [prose.text for prose in proses]))
    assert evidence(map(checker.check, proses)) >= 0.95 * evidence(map(checker.check, answers)) > visible
