"""Telling near-duplicate texts without keeping any: keyed hashes of a few of their four-word phrases."""

import hashlib
import heapq
import json
import re
from collections import Counter
from dataclasses import dataclass
from typing import Self

from wmcore.check.member_view.question import Question
from wmcore.check.member_view.sentences import Sentences
from wmcore.text.scripts import WORD_SIZED

_WORD = re.compile(rf"[{WORD_SIZED}]|[^\W_{WORD_SIZED}]{{1,20}}|[^\w\s]")
_PHRASE_WORDS = 4
_SKETCH_SIZE = 64


def _name(salt: bytes, text: str) -> int:
    """It fits SQLite's integer."""
    hashed = hashlib.blake2b(text.encode(errors="replace"), digest_size=7, key=salt)
    return int.from_bytes(hashed.digest())


def phrases_of(salt: bytes, text: str) -> Counter[int]:
    """The first words make shorter phrases, so that a text of two words resembles the same with a third."""
    words = _WORD.findall(text.casefold())
    ends = range(1, len(words) + 1)
    return Counter(_name(salt, " ".join(words[max(0, end - _PHRASE_WORDS) : end])) for end in ends)


def sketch_of(phrases: Counter[int]) -> list[int]:
    """A random sample that is much the same for texts that are much the same."""
    return heapq.nsmallest(_SKETCH_SIZE, phrases)


@dataclass(frozen=True)
class Traces:
    name: int
    """The same for two questions only if they must get the same answer."""
    phrases: Counter[int]
    """Sentences that are to be ignored are left out, so a class may share a worksheet's questions."""
    characters: int

    @classmethod
    def of(cls, salt: bytes, question: Question) -> Self:
        whole = [question.rate, question.ignore, [reading.text for reading in question.readings]]
        ignored = set(Sentences(question.ignored).texts())
        counted = " ".join(text for text in question.sentences.texts() if text not in ignored)
        characters = len(question.prose.text) + len(question.ignore)
        return cls(_name(salt, json.dumps(whole)), phrases_of(salt, counted), characters)
