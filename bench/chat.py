"""Chat answers pasted into DOCX essays: `python -m bench.chat [PART ...]`, with the helper model installed.

The priors are fitted again for each third of the prompts, without that third, so no answer is found by priors
that have seen it or another answer to its prompt.
"""

import random
import re
import sys
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from unittest.mock import patch

import numpy as np

from bench import table
from bench.baselines import SumTest, WinMax, weighted_mean
from testkit.chat import Answer, RememberingHelper, qwen, smol
from testkit.corpora import edited, human_words, texts
from testkit.pasted import docx_essay
from tools import priors
from wmcore import Checker, Key, Prose
from wmcore.helper.model import Helper
from wmcore.laws.gumbel import Gumbel
from wmcore.laws.priors import Priors
from wmcore.laws.tournament import Tournament
from wmcore.report import DEFAULT_FALSE_ALARM, Report
from wmcore.text.documents import Document, read_bytes

FOLDS = 3
ESSAY_WORDS = 900
_SENTENCES_A_PARAGRAPH = 5


@dataclass(frozen=True)
class Essay:
    before: str
    answer: Answer
    after: str

    @property
    def markdown(self) -> str:
        return f"{self.before}\n\n{self.answer.text}\n\n{self.after}"

    @property
    def docx(self) -> Prose:
        (document,) = read_bytes("essay.docx", docx_essay(self.answer.text, self.before, self.after))
        assert isinstance(document, Document)
        return document.prose


def first_words(answer: Answer, count: int | None) -> Answer:
    ends = [word.end() for word in re.finditer(r"\S+", answer.text)][:count]
    return replace(answer, text=answer.text[: ends[-1]]) if ends else answer


def unmarked_paragraphs(seed: int) -> list[str]:
    chance, paragraphs = random.Random(seed), list[str]()
    while sum(len(paragraph.split()) for paragraph in paragraphs) < ESSAY_WORDS - 50:
        sentences = re.split(r"(?<=[.!?])\s+", " ".join(chance.choice(texts("human-essays")).split()))
        starts = range(0, len(sentences), _SENTENCES_A_PARAGRAPH)
        paragraphs += [" ".join(sentences[at : at + _SENTENCES_A_PARAGRAPH]) for at in starts[:3]]
    return paragraphs


def pasted(answers: list[Answer], words: int | None) -> list[Essay]:
    """Each answer's first words, between two paragraphs of an essay of its own."""
    essays = []
    for seed, answer in enumerate(answers):
        own = unmarked_paragraphs(seed)
        cut = random.Random(seed).randrange(1, len(own))
        essays.append(Essay("\n\n".join(own[:cut]), first_words(answer, words), "\n\n".join(own[cut:])))
    return essays


def fold_of(prompt: str) -> int:
    return zlib.crc32(prompt.encode()) % FOLDS


@cache
def helper() -> Helper:
    return RememberingHelper.installed()


@cache
def priors_without() -> list[Priors]:
    """Each fold. The texts of a base model have no prompt, and are in all of them."""
    every = priors.samples(helper())
    return [
        Priors(priors.fit([s for s in every if not s.prompt or fold_of(s.prompt) != f])) for f in range(FOLDS)
    ]


_checkers: dict[tuple[str, int, bool], Checker] = {}


def check(answer: Answer, text: str | Prose, *, helped: bool, thorough: bool = False) -> Report:
    if (name := (answer.key.name, fold_of(answer.prompt), helped)) not in _checkers:
        with patch("wmcore.evidence.pivots.FITTED", priors_without()[name[1]]):
            _checkers[name] = Checker([answer.key], helper=helped and helper())
    return _checkers[name].check(text, thorough=thorough)


def ours(essays: list[Essay], *, helped: bool, thorough: bool = False) -> list[bool]:
    return [check(e.answer, e.docx, helped=helped, thorough=thorough).verdict == "found" for e in essays]


def peers(essays: list[Essay]) -> list[list[bool]]:
    """WinMax on the engine's own score, and on a better one where there is one. They get the raw Markdown."""
    key = essays[0].answer.key
    tests = [SumTest(key)]
    if isinstance(tests[0].scheme.law, Tournament):
        tests.append(SumTest(key, weighted_mean))
    elif isinstance(law := tests[0].scheme.law, Gumbel):
        # The long tail of -ln(1 - u) would give one-token windows a threshold that no passage reaches.
        tests.append(SumTest(key, lambda pivots: np.minimum(law.classic(pivots), 3.0)))
    results = []
    for test in tests:
        scores = [test.scores(essay.markdown)[0] for essay in essays]
        search = WinMax(test, int(np.mean([len(own) for own in scores])), DEFAULT_FALSE_ALARM)
        results.append([search(own) is not None for own in scores])
    return results


def share(found: list[bool]) -> str:
    return f"{np.mean(found):.0%} ({sum(found)})"


def headline() -> None:
    sets = [pasted(qwen(), words) for words in (None, 100, 60)]
    table.head(f"Qwen2.5-7B at 0.7, found of {len(qwen())}", "whole", "first 100 words", "first 60")
    gated = [ours(essays, helped=True) for essays in sets]
    table.row("ours, with the helper", *map(share, gated))
    table.row("ours, without it", *(share(ours(essays, helped=False)) for essays in sets))
    for name, *found in zip(("the mean", "the weighted mean"), *map(peers, sets), strict=True):
        table.row(f"WinMax on {name}", *map(share, found))
    missed = [[e for e, hit in zip(*pair, strict=True) if not hit] for pair in zip(sets, gated, strict=True)]
    table.row("lost by the gate", *(sum(ours(essays, helped=True, thorough=True)) for essays in missed))


def restored() -> None:
    answers = [a for a in qwen() + qwen("repeated", 1.0) if re.search(r"\*\*|^#|^\d\. |^- ", a.text, re.M)]
    essays = pasted(answers, None)
    raw, docx = (
        sum(check(essay.answer, getattr(essay, form), helped=False).log10_p for essay in essays)
        for form in ("markdown", "docx")
    )
    print(
        f"\nA DOCX keeps {docx / raw:.1%} of the raw Markdown's evidence, over {len(essays)} answers that have any."
    )


def others() -> None:
    chance = random.Random(1)
    sets = {
        "Qwen at 1": qwen("en", 1.0),
        "Qwen at 1, Spanish": qwen("es", 1.0),
        "Qwen at 1, paraphrased": qwen("en", 1.0, "paraphrase"),
        "Qwen at 1, a tenth of the words edited": [
            replace(answer, text=edited(answer.text, 0.1, human_words(), chance))
            for answer in qwen("en", 1.0)
        ],
        **{f"SmolLM2-1.7B, tournament at {t}": smol("tournament", t) for t in (0.2, 0.7)},
        "SmolLM2-1.7B, Gumbel at 0.7": smol("gumbel"),
        "SmolLM2-1.7B, green list at 0.7": smol("green"),
    }
    table.head(
        "found: whole / first 100 words", "answers", "with the helper", "without it", "the better peer"
    )
    for name, answers in sets.items():
        both = [pasted(answers, words) for words in (None, 100)]
        columns = (
            [ours(essays, helped=True) for essays in both],
            [ours(essays, helped=False) for essays in both],
            [max(peers(essays), key=sum) for essays in both],
        )
        table.row(
            name, len(answers), *(" / ".join(f"{np.mean(found):.0%}" for found in pair) for pair in columns)
        )


def words_needed() -> None:
    table.head("words_needed, and the share of answers found at that length", "with the helper", "without it")
    sets = {
        "Qwen, tournament": qwen(),
        **{f"SmolLM2, {law}": smol(law) for law in ("tournament", "gumbel", "green")},
    }
    for name, answers in sets.items():
        cells = []
        for helped in True, False:
            short = [check(a, first_words(a, 30).text, helped=helped).words_needed for a in answers]
            words = int(np.median(short))
            found = [check(a, first_words(a, words).text, helped=helped).verdict == "found" for a in answers]
            cells.append(f"{words}: {np.mean(found):.0%}")
        table.row(name, *cells)


def a_class() -> None:
    """With the shipped priors, and a helper that remembers nothing."""
    key: Key = qwen()[0].key
    files = [docx_essay("", "\n\n".join(unmarked_paragraphs(1000 + seed))) for seed in range(150)]
    began, cpu = time.perf_counter(), time.process_time()
    documents = (document for file in files for document in read_bytes("essay.docx", file))
    reports = [
        r
        for _, r in Checker([key], helper=Helper(helper().folder)).check_all(documents)
        if isinstance(r, Report)
    ]
    print(
        f"\nA class of {len(reports)} unmarked essays takes {time.perf_counter() - began:.1f} s"
        f" ({time.process_time() - cpu:.1f} s of CPU). The helper read part of"
        f" {sum(report.helper == 'used' for report in reports)}, and"
        f" {sum(report.verdict == 'found' for report in reports)} were found."
    )


PARTS: dict[str, Callable[[], None]] = {
    "class": a_class,
    "headline": headline,
    "restored": restored,
    "words": words_needed,
    "others": others,
}


def main(names: list[str] | None = None) -> None:
    for name in names or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
