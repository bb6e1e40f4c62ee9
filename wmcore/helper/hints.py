"""The helper's opinion of one reading of a text, carried over to any key's tokens."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from wmcore.arrays import Floats, Ints
from wmcore.laws.priors import UNREAD, grade
from wmcore.text.tokens.encoding import Tokens

if TYPE_CHECKING:
    from wmcore.helper.model import Helper

_WINDOW = 256
_LEAD = 64
"""Tokens of each window but the first that only give context."""
_BLOCK = _WINDOW - _LEAD


class Hints:
    """Blocks lie on a grid that depends on the text alone, so a token's grade is the same whichever keys ask.

    Each block is read at most once.
    """

    def __init__(
        self, helper: "Helper", text: str, *, quick: bool = False, tick: Callable[[], None] = lambda: None
    ) -> None:
        self.quick = quick
        """The helper's work is to be left for later."""
        self._helper, self._text, self._tick = helper, text, tick
        self._lock = threading.Lock()

    @cached_property
    def _own(self) -> Tokens:
        return self._helper.tokenizer.encode(self._text)

    @cached_property
    def _opinion(self) -> Floats:
        """Two rows, ln p and entropy, for the helper's own tokens. NaN where it has not read."""
        return np.full((2, len(self._own.ids)), np.nan)

    def grades(self, tokens: Tokens, wanted: list[range]) -> Ints:
        """Reads the blocks that `wanted` touches. Tokens outside those get `UNREAD`."""
        log_chances, entropies = self.opinion(tokens, wanted)
        return np.where(np.isnan(log_chances), UNREAD, grade(log_chances, entropies))

    def opinion(self, tokens: Tokens, wanted: list[range]) -> tuple[Floats, Floats]:
        """For each of `tokens`: ln p, shared out by characters, and the entropy where it starts."""
        with self._lock:
            own_ends, ends = self._own.bounds[:, 1], tokens.bounds[:, 1]
            if not len(own_ends):
                return np.full(len(ends), np.nan), np.full(len(ends), np.nan)
            starts = np.append(0, ends[:-1])
            first = np.minimum(np.searchsorted(own_ends, starts, side="right"), len(own_ends) - 1)
            last = np.clip(np.searchsorted(own_ends, ends), first, len(own_ends) - 1)
            first_block, last_block = (np.maximum(0, place - _LEAD) // _BLOCK for place in (first, last))
            asked = np.zeros(last_block[-1] + 1, np.bool_)
            for part in wanted:
                asked[first_block[part.start] : last_block[part.stop - 1] + 1] = True
            for block in np.flatnonzero(asked).tolist():
                self._read(block)
            log_chances, entropies = self._opinion.copy()
        # The bytes of one character share an end; only the last of them gives a point of the curve.
        points = np.append(own_ends[1:] > own_ends[:-1], True)
        running = np.cumsum(np.nan_to_num(log_chances))[points]
        at_ends = np.interp(ends, np.append(0, own_ends[points]), np.append(0.0, running))
        sharing = np.bincount(ends)[ends]
        shared_out = np.bincount(ends, np.diff(at_ends, prepend=0.0))[ends] / sharing
        return np.where(asked[first_block] & asked[last_block], shared_out, np.nan), entropies[first]

    def _read(self, block: int) -> None:
        start, lead = block * _BLOCK, _LEAD if block else 0
        if np.isnan(self._opinion[0, start + lead]):
            self._tick()
            read = np.array(self._helper.read(self._own.ids[start : start + _WINDOW]))
            self._opinion[:, start + lead : start + _WINDOW] = read[:, lead:]
