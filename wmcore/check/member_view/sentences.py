"""A text's sentences, which are the smallest part of it that a member is told about."""

import re
from bisect import bisect_left, bisect_right

from wmcore.text.prose import Prose
from wmcore.text.scripts import WORD_SIZED

_CLOSERS = "\"'”’»)\\]」』）*_"
_WORD = re.compile(rf"[{WORD_SIZED}][。！？，、{_CLOSERS}]*|[^\s{WORD_SIZED}]{{1,40}}")
"""Each Chinese or Japanese character counts as one."""
_STOP = re.compile(rf"[.!?…。！？؟।][{_CLOSERS}]*\Z")
_ABBREVIATION = re.compile(r"\W*(?:Mrs?|Ms|Dr|Prof|St|Mt|No|vs|e\.g|i\.e|(?:[A-Z]\.)*[A-Z])\.")

FEWEST_WORDS = 5
"""A shorter sentence is joined to the next, or a text of one-word sentences would be answered word by word."""


class Sentences:
    def __init__(self, prose: Prose) -> None:
        self._prose = prose
        words = [word.span() for word in _WORD.finditer(prose.text)] or [(0, len(prose.text))]
        firsts = [0]
        for index in range(FEWEST_WORDS, len(words) - FEWEST_WORDS + 1):
            if index - firsts[-1] >= FEWEST_WORDS and _closes(prose.text, *words[index - 1], words[index][0]):
                firsts.append(index)
        self.starts = [words[first][0] for first in firsts]
        """In the cleaned text."""
        self._ends = [words[stop - 1][1] for stop in [*firsts[1:], len(words)]]

    def texts(self) -> list[str]:
        return [self._prose.text[start:end] for start, end in zip(self.starts, self._ends, strict=True)]

    def touching(self, start: int, end: int) -> tuple[int, int]:
        """The first of the sentences that a stretch of the source touches, and the one after the last."""
        places = range(len(self.starts))
        first = bisect_right(places[:-1], start, key=lambda place: self.in_source(place, place + 1)[1])
        return first, max(
            first + 1, bisect_left(places, end, key=lambda place: self.in_source(place, place + 1)[0])
        )

    def in_source(self, first: int, stop: int) -> tuple[int, int]:
        return self._prose.to_source(self.starts[first], self._ends[stop - 1])

    def text_in(self, start: int, end: int) -> str:
        """The cleaned text of the sentences that a stretch of the source touches."""
        first, stop = self.touching(start, end)
        return self._prose.text[self.starts[first] : self._ends[stop - 1]]


def _closes(text: str, start: int, end: int, following: int) -> bool:
    """Whether a word is the last of its sentence."""
    if "\n" in text[end:following]:
        return True
    word = text[start:end]
    return bool(_STOP.search(word)) and not (text[following].islower() or _ABBREVIATION.fullmatch(word))
