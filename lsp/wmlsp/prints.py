"""Knowing a passage again from checksums, without keeping its words."""

import re
import zlib
from collections.abc import Iterator, Set
from functools import lru_cache
from itertools import pairwise

from wmlsp.edits import Stretch

Print = frozenset[int]
"""Checksums of about one in four of a passage's four-word runs. With all of them, the words could be chained."""

STOCK_PHRASE = 3
"""Unrelated passages seldom share this many runs of their prints, and a changed word seldom alters as many."""

_WORD = re.compile(r"[\u3040-\u9fff]|\w+")
"""Stored prints rest on this very pattern: another would forget dismissals."""
_RUN = 4
_ONE_IN = 4
_NEW_WORDS = 12
"""This many other words in a row are new text, and no longer a light edit."""
_BETWEEN_SENTENCES = re.compile(r"""(?:(?<=[.!?])|(?<=[.!?]["'”’)*_]))\s+|(?<=[。！？])\s*|\n\s*""")


def print_of(text: str) -> Print:
    sums = {value for value, _ in _runs(text)}
    return frozenset({value for value in sums if value % _ONE_IN == 0} or {min(sums)})


def edges_of(text: str) -> Print:
    """Its first and last runs, which tell exactly where it begins and ends."""
    runs = _runs(text)
    return frozenset({runs[0][0], runs[-1][0]})


@lru_cache(maxsize=32)
def known_parts(text: str, known: Print) -> list[Stretch]:
    """The parts of a text that have these runs, apart from light edits. Between them lies other text."""
    runs = _runs(text)
    others = [number for number, (value, _) in enumerate(runs) if value % _ONE_IN == 0 and value not in known]
    parts = []
    for first, last, before, after in _clusters(runs, known, set(others)):
        start, end = runs[first][1].start, runs[last][1].end
        # The true edge lies between the outermost known run and the nearest other one, likely at a full stop.
        earlier = [] if before is None else _sentence_gaps(text, runs[before][1].start, start)
        later = [] if after is None else _sentence_gaps(text, end, runs[after][1].end)
        start = 0 if before is None else earlier[-1].end if earlier else start
        end = len(text) if after is None else later[0].start if later else end
        parts.append(Stretch(start, end))
    return parts


def _clusters(
    runs: list[tuple[int, Stretch]], known: Set[int], others: Set[int]
) -> Iterator[tuple[int, int, int | None, int | None]]:
    """The numbers of each part's first and last known runs, and of the new text's nearest runs on either side."""
    first, before, count = 0, None, 0
    for last, following in pairwise(
        [-1, *(n for n, (value, _) in enumerate(runs) if value in known), len(runs)]
    ):
        between = [number for number in range(last + 1, following) if number in others]
        is_new = len(between) >= STOCK_PHRASE and following - last > _NEW_WORDS
        is_whole = following == len(runs) and before is None and not is_new
        if (is_new or following == len(runs)) and count >= (1 if is_whole else STOCK_PHRASE):
            yield first, last, before, between[0] if is_new else None
        if is_new:
            before, count = between[-1], 0
        first, count = first if count else following, count + 1


def _sentence_gaps(text: str, start: int, end: int) -> list[Stretch]:
    return [Stretch(*gap.span()) for gap in _BETWEEN_SENTENCES.finditer(text, start, end)]


def _runs(text: str) -> list[tuple[int, Stretch]]:
    """The checksum and the place of the run that begins at each word."""
    folded = text.casefold()
    found = list(_WORD.finditer(folded))
    if not found:
        return [(zlib.crc32(b""), Stretch(0, len(text)))]
    words = [word[0] for word in found]
    # Folding can make two letters of one, as of ß.
    is_even = len(folded) == len(text)
    origins = (
        range(len(text)) if is_even else [at for at, letter in enumerate(text) for _ in letter.casefold()]
    )
    return [
        (
            zlib.crc32(" ".join(words[at : at + _RUN]).encode()),
            Stretch(origins[found[at].start()], origins[found[min(at + _RUN, len(found)) - 1].end() - 1] + 1),
        )
        for at in range(max(1, len(words) - _RUN + 1))
    ]
