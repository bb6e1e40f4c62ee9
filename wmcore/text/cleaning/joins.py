"""Joins the lines of a paragraph that was set to a margin."""

import math
import re
from collections.abc import Iterator, Sequence

from wmcore.text import scripts
from wmcore.text.prose import Edit, Prose

LIST_MARKER = re.compile(r"\s*(?:[-*+•◦▪‣–\uf0b7]|\d{1,2}[.)]|[a-z]\)|#{1,6})\s")
UNSPACED = re.compile(f"[{scripts.UNSPACED}{scripts.UNSPACED_PUNCTUATION}]")
"""The scripts that put no space between words, with their punctuation."""

_WORD = re.compile(r"[^\W\d_]+")
_WORD_END = re.compile(r"(?<![^\W\d_])[^\W\d_]+\Z")
_COMPOUND = re.compile(r"(?<![^\W\d_])[^\W\d_]++(?:-[^\W\d_]++)++")
_LONGEST_WORD = 40
_HYPHENATED_LINES = 0.1
"""The share of lines that a typesetter who hyphenates ends in a hyphen of its own."""
_HYPHENS = "-\u2010"
_BREAKS_AFTER = _HYPHENS + "–—/"
# English word parts that settle a hyphen where the document itself does not.
_ENDING = re.compile(
    r"(?:[a-z]?(?:ing|ings|ed|er|ers|ly|ies|ity|ities|ble|bly|ous|ive|ives|ence|ance|ent|ents|ure|ures|al|ally)"
    r"|[ts]ions?|[ts]ional|ments?|ness|ful|ple|ples|ical|ated?)"
)
_SYLLABLE = re.compile(r"a[bcdfgpst]|be|co[lmnr]|de|di[fs]|e[fmnx]|i[mn]|o[bcfp]|per|su[cfgpr]|un")
_NEVER_LAST = (" the", " a", " an", " of", " and", " or", " by", " with", " from", " his", " their")
_COMPOUND_START = re.compile(r"self|well|non|half|high|low|long|short|full|cross|year|two|three")


def breaks_a_sentence(line: str, following: str) -> bool:
    """Whether the line end between the two is one that no writer of prose would have typed."""
    last, first = line[-1], following[0]
    if (last.isalnum() or last in ",，、-\u2010") and first.isalpha() and not first.isupper():
        return True
    return line.endswith(_NEVER_LAST)


def joined(prose: Prose, wraps: Sequence[tuple[int, int]], *, typeset: bool = False) -> Prose:
    """`wraps` are the stretches of white space, in order, where a margin ended a line."""
    return prose.edited(_joins(prose.text, wraps, _syllable_breaks(prose.text, wraps, typeset)))


def _joins(text: str, wraps: Sequence[tuple[int, int]], syllable_breaks: set[int]) -> Iterator[Edit]:
    for start, end in wraps:
        if start in syllable_breaks:
            yield start - 1, end, ""
        else:
            yield start, end, "" if _is_tight(text[max(0, start - 2) : start], text[end : end + 2]) else " "


def _is_tight(before: str, after: str) -> bool:
    """Whether the line broke at a place where there was no space."""
    if UNSPACED.match(before[-1]) or UNSPACED.match(after):
        return True
    if before[-1] in _BREAKS_AFTER and not before[0].isspace():
        return not (before == "--" or after.isspace())
    return after.startswith("—") and not after.endswith(" ")


def _syllable_breaks(text: str, wraps: Sequence[tuple[int, int]], typeset: bool) -> set[int]:
    """The wraps whose hyphen the typesetter added: "exam-ple", but not "well-known"."""
    halves = {}
    for start, end in wraps:
        if text[start - 1] in _HYPHENS:
            head = _WORD_END.search(text, max(0, start - _LONGEST_WORD), start - 1)
            tail = _WORD.match(text, end)
            if head and tail and (tail[0].islower() or (head[0].isupper() and tail[0].isupper())):
                halves[start] = head, tail
    if not halves:
        return set()
    usage = _Usage(text, list(halves.values()))
    verdicts = {
        start: usage.is_one_word(head[0].lower(), tail[0].lower()) for start, (head, tail) in halves.items()
    }
    hyphenated = _hyphenation_log_odds(list(verdicts.values()), len(wraps), usage.compound_share, typeset) > 0
    return {start for start, verdict in verdicts.items() if (hyphenated if verdict is None else verdict)}


def _hyphenation_log_odds(
    verdicts: list[bool | None], lines: int, compound_share: float, typeset: bool
) -> float:
    """Whether the document was hyphenated at all, from the Poisson rate of lines that end in a hyphen."""
    by_chance = 2 * compound_share  # A compound is about twice as long as a word, and as likely to be cut.
    rate = len(verdicts) * math.log1p(_HYPHENATED_LINES / by_chance) - _HYPHENATED_LINES * lines
    return math.log(1 / 2 if typeset else 1 / 20) + rate + 3 * verdicts.count(True) - verdicts.count(False)


class _Usage:
    """How the document spells its words away from line ends."""

    def __init__(self, text: str, halves: list[tuple[re.Match[str], re.Match[str]]]) -> None:
        cuts = [0, *(at for head, tail in halves for at in (head.start(), tail.end())), len(text)]
        rest = " ".join(text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)).lower()
        compounds = _COMPOUND.findall(rest)
        self._words = {word[0] for word in _WORD.finditer(rest)}
        self._compounds = set(compounds)
        self.compound_share = (len(compounds) + 1) / (rest.count(" ") + 100)

    def is_one_word(self, head: str, tail: str) -> bool | None:
        if head + tail in self._words:
            return True
        if f"{head}-{tail}" in self._compounds:
            return False
        if len(head) == 1:
            return False
        if _ENDING.fullmatch(tail) or (_SYLLABLE.fullmatch(head) and tail not in self._words):
            return True
        if _COMPOUND_START.fullmatch(head):
            return False
        if len(head) > 2 and len(tail) > 2 and head in self._words and tail in self._words:
            return False
        return None
