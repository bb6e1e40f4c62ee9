"""The detector itself, on copies of text that a real model marked."""

import pytest

from testkit import corpora
from testkit.evidence_kept import COPIES, RENDERINGS, evidence, markdown_answers, measure, read, uncleaned
from wmcore import Checker, Key

PROMISED = [copy for copy in COPIES if not copy.needs or copy.label == "PDF from Chromium"]


@pytest.fixture(scope="module")
def marked(real):
    checker, texts = (
        Checker([Key.load(real / "opt-synthid.key.json")], helper=False),
        corpora.texts("opt-synthid")[-20:],
    )
    return checker, texts, uncleaned(checker, texts)


@pytest.mark.parametrize("copy", PROMISED, ids=lambda copy: copy.label)
def test_a_copy_keeps_its_evidence_and_its_spans(copy, marked):
    figures = measure(copy, *marked)
    assert figures.kept >= (0.995 if copy.label == "clean" else 0.9)
    assert figures.overlap >= 0.75


def test_a_docx_keeps_the_evidence_of_the_raw_markdown(real):
    checker, answers = Checker([real / "qwen-chat.key.json"], helper=False), markdown_answers()
    proses = [read("docx", data) for data in RENDERINGS[0].make(answers)]
    assert evidence(map(checker.check, proses)) >= 0.95 * evidence(map(checker.check, answers))
