"""What a text shows by itself, whatever the key: where a model had a choice, and where a paste can start."""

import re

import numpy as np

from wmcore.arrays import Array, Floats, Ints, kernel
from wmcore.evidence.budget import START_SHARES
from wmcore.evidence.repeats import Repeats
from wmcore.formats.scheme import windows_of
from wmcore.laws.priors import ECHOES
from wmcore.rng.digest import digest
from wmcore.text.scripts import UNSPACED
from wmcore.text.tokens.encoding import Tokens

_OTHER, _LETTER, _UNSPACED, _JOINER, _BLANK, _LINE_END, _STOP, _WIDE_STOP, _CLOSER = range(9)
_SIGNS = {"'’-": _JOINER, "\n": _LINE_END, ".!?:।؟": _STOP, "。！？": _WIDE_STOP, '")]*”»」': _CLOSER}
_UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")

_ANY_TOKEN, _SENTENCE, _PARAGRAPH, _TEXT = range(4)
"""The columns of `START_SHARES`."""
_ECHOES = len(ECHOES)
_ECHO_REACH = 256
"""Tokens. What stood further back is seldom from the same writer."""


def _class_of(character: str) -> int:
    for signs, its_class in _SIGNS.items():
        if character in signs:
            return its_class
    if _UNSPACED_LETTER.match(character):
        return _UNSPACED
    return _LETTER if character.isalpha() else _BLANK if character.isspace() else _OTHER


_ASCII = np.array([_class_of(chr(code)) for code in range(128)], np.uint8)


def _classes(text: str) -> Array:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    classes = _ASCII.take(codes, mode="clip")
    if not text.isascii():
        others = codes > 127
        distinct, which = np.unique(codes[others], return_inverse=True)
        classes[others] = np.array([_class_of(chr(code)) for code in distinct.tolist()], np.uint8)[which]
    return classes


class Cues:
    def __init__(self, tokens: Tokens) -> None:
        self._ids = tokens.ids
        self._same_context: dict[int, Ints] = {}
        kinds, places = _read(
            _classes(tokens.text), tokens.bounds.astype(np.int64), self.same_context(1), self.same_context(2)
        )
        self.kinds: Ints = kinds
        """Of each token: see `priors.KINDS`."""
        self.places: Array = places
        """For each token, the rarest place that it starts. A paragraph's start is a sentence's too, and so on."""
        counts = np.bincount(places, minlength=_TEXT + 1)[::-1].cumsum()[::-1]
        self.start_shares: Floats = (START_SHARES / np.maximum(counts, 1)).cumsum(axis=1)
        """Of the search's budget, by regime, for one start at each kind of place. Over a text they sum to 1."""

    def same_context(self, width: int) -> Ints:
        """For each token, and for the end, the last earlier one that follows the same `width` tokens, or -1."""
        if width not in self._same_context:
            contexts = windows_of(np.append(self._ids, 0), width)[:, :-1]
            self._same_context[width] = Repeats.among(digest(contexts)).previous
        return self._same_context[width]


@kernel
def _read(classes: Array, bounds: Ints, same_token: Ints, same_pair: Ints) -> tuple[Ints, Array]:
    """Each token's kind and place."""
    kinds, places = np.zeros(len(bounds), np.int64), np.zeros(len(bounds), np.uint8)
    read, place, stopped = 0, _TEXT, False
    for t in range(len(bounds)):
        end = min(bounds[t, 1], len(classes))
        first = min(bounds[t, 0], end)
        while first < end and classes[first] in (_BLANK, _LINE_END):
            first += 1
        for at in range(read, end):
            if at == first:
                places[t] = place
            sign = classes[at]
            if sign == _LINE_END:
                place = max(place, _PARAGRAPH)
            elif sign == _BLANK:
                place = max(place, _SENTENCE if stopped else _ANY_TOKEN)
            else:
                place = _SENTENCE if sign == _WIDE_STOP else _ANY_TOKEN
                stopped = sign == _STOP or (stopped and sign == _CLOSER)
        read = max(read, end)

        if not end or classes[end - 1] == _UNSPACED:
            role = 0
        elif first == end or classes[end - 1] != _LETTER:
            role = 1
        elif first and (classes[first - 1] in (_LETTER, _JOINER) or classes[first] == _JOINER):
            role = 2
        else:
            role = 3 + (end - first > 3) + (end - first > 5)
        echo = 0
        for seen in (same_token[t + 1], same_pair[t + 1]):
            echo += seen > 0 and t - seen < _ECHO_REACH
        kinds[t] = role * _ECHOES + echo
    if place == _TEXT and len(places):
        places[0] = _TEXT
    return kinds, places
