"""Marked passages pasted into human text, and how well a search finds them."""

import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bench.baselines import Found, SumTest
from testkit.corpora import human_words
from wmcore import Checker
from wmcore.arrays import Floats


@dataclass(frozen=True)
class Paste:
    text: str
    start: int
    end: int

    def overlap(self, spans: list[tuple[int, int]]) -> float:
        """Intersection over union, in characters."""
        shared = sum(max(0, min(b, self.end) - max(a, self.start)) for a, b in spans)
        return shared / (self.end - self.start + sum(b - a for a, b in spans) - shared)


def pasted(passages: list[str], words: int) -> list[Paste]:
    """Each passage at a random word, so usually inside a sentence, of a different stretch of human text."""
    chance, pastes = random.Random(0), []
    for passage in passages:
        first = chance.randrange(len(human_words()) - words)
        cut = first + chance.randrange(1, words)
        before, after = " ".join(human_words()[first:cut]), " ".join(human_words()[cut : first + words])
        pastes.append(Paste(f"{before} {passage} {after}", len(before) + 1, len(before) + 1 + len(passage)))
    return pastes


def _cells(overlaps: list[float]) -> tuple[str, str]:
    hits = [overlap for overlap in overlaps if overlap > 0]
    return f"{len(hits) / len(overlaps):.1%}", f"{np.mean(hits):.3f}" if hits else ""


def by_checker(checker: Checker, pastes: list[Paste]) -> tuple[str, str]:
    """The share found, and the mean overlap of those."""
    return _cells([p.overlap([(s.start, s.end) for s in checker.check(p.text).spans]) for p in pastes])


def by_search(test: SumTest, search: Callable[[Floats], Found], pastes: list[Paste]) -> tuple[str, str]:
    def overlap(paste: Paste) -> float:
        scores, bounds = test.scores(paste.text)
        if not (found := search(scores)):
            return 0.0
        return paste.overlap([(bounds[max(0, found[0] - test.scheme.context), 0], bounds[found[1] - 1, 1])])

    return _cells([overlap(paste) for paste in pastes])
