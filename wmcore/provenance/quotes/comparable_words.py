"""Cuts a quote and a source into words that compare equal whatever their typography."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Literal

import numpy as np
import regex

from wmcore.provenance.quotes.alignment import Ids, Positions
from wmcore.text.cleaning import characters
from wmcore.text.cleaning.invisibles import without_invisibles
from wmcore.text.cleaning.lookalikes import without_lookalikes
from wmcore.text.prose import Edit, Prose
from wmcore.text.scripts import UNSPACED

_UNSPACED = rf"[[{UNSPACED}]--\p{{P}}]"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--[{_UNSPACED}]]"
_INSIDE = rf"['’‘`´](?={_LETTER})|(?<=\d)(?:[.,:](?=\d)|[ \xa0\u2009\u202f](?=\d{{3}}\b))"
_SIGN = r"(?<![^\s(\"“'‘])[-−–](?=[\d\p{Sc}])|(?<![\w.])\.(?=\d)"
_SYMBOL = r"[[\p{Sc}\p{Extended_Pictographic}%‰&+=<±≤≥≠−°]--[©®™]]|>(?= ?\d)"
# The first branch is only a short cut for the commonest case of the second.
_WORD = regex.compile(
    rf"([A-Za-z]++(?=[ ,.])|{_LETTER}++(?:(?:{_INSIDE}){_LETTER}++)*+|[{_UNSPACED}]\p{{M}}*+|{_SIGN}|{_SYMBOL})",
    regex.VERSION1,
)
# A Markdown link's address and a footnote's number are not among the words that anyone quotes.
_APPARATUS = re.compile(r"\]\([^()\s]{1,500}(?: \"[^\"\n]*\")?\)|\[\^?\d{1,3}\](?!\()")
# Copying a wrapped text often turns the line's end into a space.
LINE_END_HYPHEN = re.compile(r"[-\u2010\u2011\xad¬](?:[ \t]*[\r\n\f][\s>]*|(?<=\w.) )")
_SOFT_LINE_END = re.compile(r"\xad(?=[ \t]*[\r\n])")
_PIECE = rf"(?:{_LETTER}|['’](?={_LETTER})){{1,40}}"
_HEAD = regex.compile(rf"(?r)({_PIECE})[ \t]{{0,3}}", regex.VERSION1)
_TAIL = regex.compile(_PIECE, regex.VERSION1)
_MOST_PIECES = 4
_DOTS = r"(?:…|⋯|\.(?:[ \xa0]?\.){2,})"
_ELLIPSIS = rf"\[\s*{_DOTS}+\s*\]|\(\s*{_DOTS}+\s*\)|{_DOTS}+"
_EDITORIAL = regex.compile(
    rf"(?P<ellipsis>{_ELLIPSIS})|(?:(?<!{_LETTER}){_LETTER}++)?(?:\[[^\[\]]{{0,200}}\](?:{_LETTER}|['’](?={_LETTER}))*+)+",
    regex.VERSION1,
)
_PLAIN = str.maketrans(
    dict.fromkeys("’‘`´ʼ", "'")
    | dict.fromkeys("−–", "-")
    | dict.fromkeys(" \xa0\u2009\u202f\u200c\u200d", "")
)
_PUNCTUATION = re.compile("[,;:.?!،؛؟।]")


@dataclass(frozen=True)
class Part:
    """A word of the quote, or something that its editor put in."""

    kind: Literal["word", "ellipsis", "brackets"]
    start: int
    end: int
    words: list[str]
    has_own_letters: bool = True
    """Whether some of it claims to be the source's, as in a word or in "walk[ed]"."""


class Vocabulary(dict[str, int]):
    """A number for each word as it is written, which is the same for all that have one plain form."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        """By the plain form."""

    def __missing__(self, word: str) -> int:
        self[word] = number = self.numbers.setdefault(plain(word), len(self.numbers))
        return number


class Words:
    """The words of a source, and where each stands."""

    def __init__(self, prose: Prose, vocabulary: Vocabulary) -> None:
        self.prose, self._numbers = prose, vocabulary.numbers
        pieces = _WORD.split(self.prose.text)
        self.written = pieces[1::2]
        self.ids = np.fromiter(map(vocabulary.__getitem__, self.written), np.int32, len(self.written))
        self._ends = list(accumulate(map(len, pieces)))

    def start(self, word: int) -> int:
        """In `prose.text`. The start of the word after the last is the text's end."""
        return self._ends[2 * word]

    def end(self, word: int) -> int:
        return self._ends[2 * word + 1] if word >= 0 else 0

    def plain(self, first: int, last: int) -> list[str]:
        return list(map(plain, self.written[first:last]))

    def between(self, before: int, after: int) -> str:
        return self.prose.text[self.end(before) : self.start(after)]

    def has(self, phrase: list[str]) -> bool:
        return bool(occurrences(self.ids, [self._numbers.get(word, -1) for word in phrase]).size)


def occurrences(ids: Ids, phrase: list[int]) -> Positions:
    """Where the phrase starts."""
    starts = np.flatnonzero(ids[: max(0, len(ids) - len(phrase) + 1)] == phrase[0])
    for offset, word in enumerate(phrase):
        starts = starts[ids[starts + offset] == word]
    return starts


def cleaned(prose: Prose, is_word: Callable[[str], bool]) -> Prose:
    """Undoes what copying did. A word that a line end broke is mended if the other text has it whole."""
    prose = prose.edited((*found.span(), "") for found in _APPARATUS.finditer(prose.text))
    prose = prose.edited((*found.span(), "-") for found in _SOFT_LINE_END.finditer(prose.text))
    for step in (without_invisibles, characters.without_glyph_forms, without_lookalikes, characters.composed):
        prose = prose if prose.text.isascii() else step(prose)
    return prose.edited(
        edit for word in _broken_words(prose.text) for edit in _mends(prose.text, word, is_word)
    )


def _broken_words(text: str) -> Iterator[list[tuple[int, int]]]:
    """Each as the stretches of its pieces. In a narrow column there can be more than two."""
    pieces: list[tuple[int, int]] = []
    for hyphen in LINE_END_HYPHEN.finditer(text):
        head, tail = _HEAD.match(text, 0, hyphen.start()), _TAIL.match(text, hyphen.end())
        if head and tail:
            if pieces[-1:] != [head.span(1)]:
                yield pieces
                pieces = [head.span(1)]
            pieces.append(tail.span())
    yield pieces


def _mends(text: str, pieces: list[tuple[int, int]], is_word: Callable[[str], bool]) -> Iterator[Edit]:
    first = 0
    while first < len(pieces) - 1:
        runs = (pieces[first : first + count] for count in range(_MOST_PIECES, 1, -1))
        whole = next((run for run in runs if is_word(plain("".join(text[a:b] for a, b in run)))), [])
        yield from ((left[1], right[0], "") for left, right in pairwise(whole))
        first += len(whole) or 1


def plain(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word.lower()
    # NFKC alone would make 10² of 102.
    wide = (unicodedata.normalize("NFKC", letter) if letter >= "\uff00" else letter for letter in word)
    return "".join(wide).translate(_PLAIN).casefold()


def parts_of(quote: str) -> list[Part]:
    def words(start: int, end: int) -> list[Part]:
        return [Part("word", *word.span(), [plain(word[0])]) for word in _WORD.finditer(quote, start, end)]

    parts, done = [], 0
    for mark in _EDITORIAL.finditer(quote):
        parts += words(done, mark.start())
        if mark["ellipsis"]:
            parts.append(Part("ellipsis", *mark.span(), [], has_own_letters=False))
        else:
            spelt = list(map(plain, _WORD.findall(re.sub(r"[\[\]]", "", mark[0]))))
            parts.append(Part("brackets", *mark.span(), spelt, mark[0][0] + mark[0][-1] != "[]"))
        done = mark.end()
    return parts + words(done, len(quote))


def punctuation(between: str) -> str:
    """The marks that can bear on the sense. Quotation marks, dashes and emphasis are typography."""
    return "".join(
        _PUNCTUATION.findall(unicodedata.normalize("NFKC", between).replace("。", ".").replace("、", ","))
    )
