"""Marking an answer of which a server shows only a few candidates for each token."""

import math
import re
from bisect import bisect_left
from collections.abc import Mapping

import numpy as np

from wmcore.formats.scheme import KeySequence, Scheme
from wmcore.marking.rules import FREE_OPENING, Step, draw, marked
from wmcore.text.tokens.encoding import Tokenizer

_UNSETTLED = 64
"""Characters at the end of the text whose tokens can still change as it grows."""
_NOT_PLAIN = re.compile(r"<.+>|\[/?[A-Z_]+\]|.*\ufffd.*", re.DOTALL)
"""What looks like a control token, or holds a part of a character."""


class MarkedAnswer:
    """The text so far, and the key's choice of what follows it.

    Each context is taken from the text's own tokens, as the detector will take it. They can differ from the tokens
    that the model wrote.
    """

    def __init__(
        self, scheme: Scheme | KeySequence, tokenizer: Tokenizer, random: np.random.Generator, begun: str = ""
    ) -> None:
        """`begun` is the start of the answer, if an earlier request wrote it."""
        self.random = random
        self._scheme, self._tokenizer = scheme, tokenizer
        self._offset = int(random.integers(2**31))
        self._ids: list[int] = []
        self._starts: list[int] = []
        self._tail, self._length = "", 0
        # Otherwise an answer that was fetched a few words at a time would be all openings, and carry no mark.
        self._surprise = FREE_OPENING if len(begun) > _UNSETTLED else 0.0
        self.add(begun)

    def plain_id(self, text: str) -> int | None:
        """None for a token that only the server can write: the end, a control token, or a part of a character."""
        return None if _NOT_PLAIN.fullmatch(text) else self._tokenizer.ids_by_bytes.get(text.encode())

    def choose(self, candidates: Mapping[int, float]) -> int:
        """One of these tokens, each with its chance on average over keys. The chances need not sum to 1."""
        tokens, chances = np.array(list(candidates)), np.array(list(candidates.values()))
        chances /= chances.sum()
        ids = np.array(self._ids, np.int64)
        step = Step(ids, len(ids), tokens, chances, self._offset, self._surprise)
        place = draw(marked(self._scheme, step, self.random), self.random)[0]
        self._surprise -= math.log(chances[place])
        return int(tokens[place])

    def add(self, text: str) -> None:
        """Only the end of the text is tokenized again."""
        settled, first = self._length - _UNSETTLED, self._length - len(self._tail)
        tokens = self._tokenizer.encode(self._tail + text)
        starts = tokens.bounds[:, 0] + first
        kept = bisect_left(self._starts, settled)
        self._ids[kept:] = tokens.ids[starts >= settled].tolist()
        self._starts[kept:] = starts[starts >= settled].tolist()
        self._tail, self._length = tokens.text[-3 * _UNSETTLED :], self._length + len(text)
