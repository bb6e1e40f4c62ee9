"""Cuts a quote and a source into words that compare equal whatever their typography."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

import numpy as np
import regex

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
_LINE_END_HYPHEN = re.compile(r"[-\u2010] *\r?\n[ \t]*(?=(\w{1,40}))")
_HEAD = re.compile(r"\w+\Z")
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
_NEGATION = re.compile(
    r"not|no|never|none|nor|neither|nothing|nobody|nowhere|cannot|without|hardly|scarcely|.+n't"
    r"|nicht|nie|kein(?:e[mnrs]?)?|pas|jamais|non|nunca|não|niet|не|нет|不|没|沒"
)


@dataclass(frozen=True)
class Part:
    """A word of the quote, or something that its editor put in."""

    kind: Literal["word", "ellipsis", "brackets"]
    start: int
    end: int
    words: list[str]
    has_own_letters: bool = True
    """Whether some of it claims to be the source's, as in a word or in "walk[ed]"."""


class Words:
    """The words of a source, and where each stands."""

    def __init__(self, prose: Prose) -> None:
        self.prose = prose
        pieces = _WORD.split(self.prose.text)
        self.written = pieces[1::2]
        self.numbers: dict[str, int] = {}
        """Of each word in its plain form."""
        number_of = {
            word: self.numbers.setdefault(plain(word), len(self.numbers))
            for word in dict.fromkeys(self.written)
        }
        self.ids = np.fromiter(map(number_of.__getitem__, self.written), np.int32, len(self.written))
        self._ends = list(accumulate(map(len, pieces)))

    def start(self, word: int) -> int:
        """In `prose.text`. The start of the word after the last is the text's end."""
        return self._ends[2 * word]

    def end(self, word: int) -> int:
        return self._ends[2 * word + 1] if word >= 0 else 0

    def plain(self, first: int, last: int) -> list[str]:
        return list(map(plain, self.written[first:last]))

    def has(self, phrase: list[str]) -> bool:
        starts = np.flatnonzero(
            self.ids[: max(0, len(self.ids) - len(phrase) + 1)] == self.numbers.get(phrase[0], -1)
        )
        for offset, word in enumerate(phrase):
            starts = starts[self.ids[starts + offset] == self.numbers.get(word, -1)]
        return bool(starts.size)


def cleaned(prose: Prose, is_word: Callable[[str], bool]) -> Prose:
    """Undoes what copying did. A word that a line end broke is mended if the other text has it whole."""
    prose = prose.edited((*found.span(), "") for found in _APPARATUS.finditer(prose.text))
    for step in (without_invisibles, characters.without_glyph_forms, without_lookalikes, characters.composed):
        prose = prose if prose.text.isascii() else step(prose)
    return prose.edited(_mends(prose.text, is_word))


def _mends(text: str, is_word: Callable[[str], bool]) -> Iterator[Edit]:
    for hyphen in _LINE_END_HYPHEN.finditer(text):
        head = _HEAD.search(text, max(0, hyphen.start() - 40), hyphen.start())
        if head and is_word(plain(head[0] + hyphen[1])):
            yield *hyphen.span(), ""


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


def negations(words: list[str]) -> int:
    return sum(bool(_NEGATION.fullmatch(word)) for word in words)
