"""The helper's opinion of one reading of a text, carried over to any key's tokens."""

import threading
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from wmcore.arrays import Floats, Ints, kernel
from wmcore.helper.reading import FAVOURITES
from wmcore.laws.priors import grade
from wmcore.text.tokens.encoding import Tokenizer, Tokens

if TYPE_CHECKING:
    from wmcore.helper.model import Helper

UNREAD = -1
"""The grade of a token that the helper did not read."""

_WINDOW = 256
_LEAD = 64
"""Tokens of each window but the first that only give context."""
_BLOCK = _WINDOW - _LEAD

_NO_TOKEN, _NOT_LOOKED_UP = -1, -2


class Hints:
    """Blocks lie on a grid that depends on the text alone, so a token's grade is the same whichever keys ask.

    Each block is read at most once.
    """

    def __init__(
        self,
        helper: "Helper",
        text: str,
        *,
        quick: bool = False,
        thorough: bool = False,
        tick: Callable[[], None] = lambda: None,
    ) -> None:
        self.quick = quick
        """The helper's work is to be left for later."""
        self.thorough = thorough
        """The helper is to read everything, whatever the fast pass saw."""
        self._helper, self._text, self._tick = helper, text, tick
        self._lock = threading.Lock()
        self._read_so_far: _Opinions | None = None

    @cached_property
    def is_writer(self) -> bool:
        return self._helper.is_writer

    @property
    def _own(self) -> "_Opinions":
        with self._lock:
            if self._read_so_far is None:
                self._read_so_far = _Opinions(self._helper.tokenizer.encode(self._text))
            return self._read_so_far

    def read_all(self) -> None:
        if count := len(self._own.ids):
            self._read(range(_block_of(np.array(count - 1)) + 1))

    def grades(self, tokens: Tokens, wanted: list[range]) -> Ints:
        """Reads the blocks that `wanted` touches. Tokens outside those get `UNREAD`."""
        log_chances, entropies = self.opinion(tokens, wanted)
        return np.where(np.isnan(log_chances), UNREAD, grade(log_chances, entropies))

    def opinion(self, tokens: Tokens, wanted: list[range]) -> tuple[Floats, Floats]:
        """For each of `tokens`: ln p, shared out by characters, and the entropy where it starts."""
        own, ends = self._own, tokens.bounds[:, 1]
        if not len(own.ends):
            return np.full(len(ends), np.nan), np.full(len(ends), np.nan)
        first = own.at(np.append(0, ends[:-1]))
        last = np.clip(np.searchsorted(own.ends, ends), first, len(own.ends) - 1)
        first_block, last_block = _block_of(first), _block_of(last)
        asked = np.zeros(last_block[-1] + 1, np.bool_)
        for part in wanted:
            asked[first_block[part.start] : last_block[part.stop - 1] + 1] = True
        self._read(np.flatnonzero(asked).tolist())
        # The bytes of one character share an end; only the last of them gives a point of the curve.
        points = np.append(own.ends[1:] > own.ends[:-1], True)
        running = np.cumsum(own.log_chances)[points]
        at_ends = np.interp(ends, np.append(0, own.ends[points]), np.append(0.0, running))
        sharing = np.bincount(ends)[ends]
        shared_out = np.bincount(ends, np.diff(at_ends, prepend=0.0))[ends] / sharing
        return np.where(asked[first_block] & asked[last_block], shared_out, np.nan), own.entropies[first]

    def rivals(self, tokens: Tokens, tokenizer: Tokenizer, rows: Ints) -> tuple[Ints, Floats]:
        """What else could have come at these `rows` of `tokens`, which have been read.

        For each: distinct ids of `tokenizer`, and their chances, with one more for all the tokens not named.
        """
        own = self._own
        starts = np.where(rows > 0, tokens.bounds[rows - 1, 1], 0)
        places = own.at(starts)
        favourites, chances = own.favourites[places], own.favourite_chances[places].astype(np.float64)
        came = favourites == own.ids[places, None]
        unnamed = 1 - chances.sum(axis=1) - np.exp(own.log_chances[places]) * ~came.any(axis=1)
        ids = _translation(self._helper.tokenizer, tokenizer)(favourites.astype(np.int64))
        # Inside one of the helper's tokens, or inside a character, its favourites are no guide.
        aligned = (np.where(places > 0, own.ends[places - 1], 0) == starts) & (
            tokens.bounds[rows, 1] > starts
        )
        chances *= aligned[:, None] & ~came & (ids != tokens.ids[rows, None]) & (ids != _NO_TOKEN)
        _merge_equals(ids, chances)
        return np.maximum(ids, 0), np.column_stack([chances, np.maximum(unnamed, 1e-6)])

    def _read(self, blocks: range | list[int]) -> None:
        own = self._own
        for block in blocks:
            with self._lock:
                if block not in own.blocks:
                    self._tick()
                    own.read(self._helper, block)


class _Opinions:
    """Of the helper's own tokens. Zeros stand where it has not read, and take no memory until they are written."""

    def __init__(self, tokens: Tokens) -> None:
        self.ids, self.ends, count = tokens.ids, tokens.bounds[:, 1], len(tokens.ids)
        self.log_chances, self.entropies = np.zeros(count), np.zeros(count)
        self.favourites = np.zeros((count, FAVOURITES), np.int32)
        self.favourite_chances = np.zeros((count, FAVOURITES), np.float32)
        self.blocks: set[int] = set()

    def at(self, offsets: Ints) -> Ints:
        """The token that holds the character at each offset."""
        return np.minimum(np.searchsorted(self.ends, offsets, side="right"), len(self.ends) - 1)

    def read(self, helper: "Helper", block: int) -> None:
        start, lead = block * _BLOCK, _LEAD if block else 0
        log_chances, entropies, favourites, logs = helper.opinion(self.ids[start : start + _WINDOW])
        rows, named = slice(start + lead, start + _WINDOW), favourites.shape[1]
        self.log_chances[rows], self.entropies[rows] = log_chances[lead:], entropies[lead:]
        self.favourites[rows, :named], self.favourite_chances[rows, :named] = (
            favourites[lead:],
            np.exp(logs[lead:]),
        )
        self.blocks.add(block)


def _block_of(places: Ints) -> Ints:
    return np.maximum(0, places - _LEAD) // _BLOCK


@lru_cache(maxsize=32)
def _translation(source: Tokenizer, target: Tokenizer) -> Callable[[Ints], Ints]:
    """From each of `source`'s ids to the longest of `target`'s tokens that its bytes start with."""
    known = np.full(source.size, _NOT_LOOKED_UP)

    def translated(ids: Ints) -> Ints:
        ids = np.minimum(ids, source.size - 1)
        for token in np.unique(ids[known[ids] == _NOT_LOOKED_UP]).tolist():
            spelled = source.token_bytes[token]
            heads = (target.ids_by_bytes.get(spelled[:size]) for size in range(len(spelled), 0, -1))
            known[token] = next(
                (head for head in heads if head is not None and head < target.base_size), _NO_TOKEN
            )
        return known[ids]

    return translated


@kernel
def _merge_equals(ids: Ints, chances: Floats) -> None:
    """Favourites that became the same token have one pivot, so the first gets all their chances."""
    for row in range(len(ids)):
        for later in range(ids.shape[1]):
            for earlier in range(later):
                if ids[row, earlier] == ids[row, later]:
                    chances[row, earlier] += chances[row, later]
                    chances[row, later] = 0.0
                    break
