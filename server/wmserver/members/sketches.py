"""Telling near-duplicate texts without keeping any: keyed hashes of some of their four-word phrases."""

import hashlib
import heapq
import json
import re
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from wmcore.check.member_view.question import Question
from wmcore.text.scripts import WORD_SIZED

_WORD = re.compile(rf"[{WORD_SIZED}]|[^\W_{WORD_SIZED}]{{1,20}}|[^\w\s]")
_PHRASE_WORDS = 4
_SKETCH_SIZE = 64
_NAME_BYTES = 7
"""So that a hash fits SQLite's integer."""
_LANDMARK = 256**_NAME_BYTES // 4
"""A phrase whose hash is below this is a landmark, as one in four is."""
_FEWEST_LANDMARKS, _FEWEST_WORDS = 4, 12
"""A stretch counts as newly written only with this many landmarks and words, so that the four new phrases made
by one changed word do not count."""


def _name(salt: bytes, text: str) -> int:
    hashed = hashlib.blake2b(text.encode(errors="replace"), digest_size=_NAME_BYTES, key=salt)
    return int.from_bytes(hashed.digest())


def phrases_of(salt: bytes, text: str) -> list[int]:
    """The first words make shorter phrases, so that a text of two words resembles the same with a third."""
    words = _WORD.findall(text.casefold())
    ends = range(1, len(words) + 1)
    return [_name(salt, " ".join(words[max(0, end - _PHRASE_WORDS) : end])) for end in ends]


def sketch_of(phrases: Iterable[int]) -> list[int]:
    """A random sample that is much the same for texts that are much the same."""
    return heapq.nsmallest(_SKETCH_SIZE, set(phrases))


@dataclass(frozen=True)
class Traces:
    name: int
    """The same for two questions only if they must get the same answer."""
    phrases: Counter[int]
    """Sentences that are to be ignored are left out, so a class may share a worksheet's questions."""
    landmarks: list[tuple[int, int]]
    """Each with its place among the text's words."""
    characters: int
    ignore_name: int
    ignore_characters: int

    @classmethod
    def of(cls, salt: bytes, question: Question) -> Self:
        ignore_name = _name(salt, f"ignore {question.ignore}")
        whole = [question.rate, ignore_name, [reading.text for reading in question.readings]]
        counted = (text for text in question.sentences.texts() if text not in question.ignored.sentences)
        phrases = phrases_of(salt, " ".join(counted))
        return cls(
            name=_name(salt, json.dumps(whole)),
            phrases=Counter(phrases),
            landmarks=[(place, name) for place, name in enumerate(phrases) if name < _LANDMARK],
            characters=len(question.prose.text),
            ignore_name=ignore_name,
            ignore_characters=len(question.ignore),
        )

    def new_words(self, known: Container[int]) -> int:
        """About how many words lie in stretches whose landmarks are not `known`."""
        runs = (
            list(run) for is_old, run in groupby(self.landmarks, lambda mark: mark[1] in known) if not is_old
        )
        lengths = (run[-1][0] - run[0][0] + 1 for run in runs if len(run) >= _FEWEST_LANDMARKS)
        return sum(length for length in lengths if length >= _FEWEST_WORDS)
