"""Sources that are cut into words once, and then searched for any number of quotes.

Aligning a quote with every word would take too long. One pass over all the sources finds the blocks of words
that share the quote's rarest words and pairs, and only those are aligned.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from wmcore.arrays import Floats
from wmcore.provenance.quotes.alignment import Ids, Positions
from wmcore.provenance.quotes.comparable_words import Vocabulary, Words, cleaned, occurrences
from wmcore.text.prose import Prose

_BLOCK = 100
"""Words."""
_SPREAD = np.array([0.05, 0.05, 0.05, 0.05, 1, 2, 1, 0.05, 0.05, 0.05, 0.05])
"""What a block's score gives to its neighbours, since a quote can run on into them or skip to them."""
_CELLS = 400_000
"""Of one alignment's table: the quote's words times the source's."""
_MOST_SOURCES = 5
_WORD, _PAIR, _PAIR_IN_A_ROW, _WHOLE_RUN = 0.3, 1.0, 10.0, 1000.0
"""Scores, each of which is shared among all the places that earn it."""


class Shelf:
    def __init__(self, sources: Sequence[Prose], is_word: Callable[[str], bool]) -> None:
        """`is_word` says which of the words that a line's end broke are to be joined again."""
        self.vocabulary = Vocabulary()
        self.sources = [Words(cleaned(prose, is_word), self.vocabulary) for prose in sources]
        self._ids = np.concatenate([words.ids for words in self.sources])
        self.counts = np.bincount(self._ids, minlength=len(self.vocabulary.numbers))
        """How often each word stands in all the sources."""
        lengths = np.array([len(words.ids) for words in self.sources])
        self._source_of = np.repeat(np.arange(len(lengths)), lengths)
        # Empty blocks lie between two sources, so that no score spreads from one into the other.
        self._first_blocks = np.append(0, np.cumsum(lengths // _BLOCK + len(_SPREAD)))
        within = np.arange(len(self._ids)) - (np.cumsum(lengths) - lengths)[self._source_of]
        self._block_of = self._first_blocks[self._source_of] + within // _BLOCK

    def promising(self, quote: Ids) -> Iterator[tuple[int, Positions]]:
        """The sources that may hold the quote, likeliest first, each with the words worth aligning."""
        runs = [list(run) for known, run in groupby(quote.tolist(), lambda word: word >= 0) if known]
        if not runs:
            return
        starts = [occurrences(self._ids, run) for run in runs]
        scores = self._scores(quote, runs, starts)
        best = np.maximum.reduceat(scores, self._first_blocks[:-1])
        ranked = [int(at) for at in np.argsort(-best, kind="stable")[:_MOST_SOURCES] if best[at] > 0]
        # Replies repeat a message, so of the sources that hold all of the quote the first ones are tried.
        whole = reduce(np.intersect1d, [np.unique(self._source_of[some]) for some in starts])
        for source in dict.fromkeys([*whole[: _MOST_SOURCES - 2].tolist(), *ranked]):
            length, first = len(self.sources[source].ids), self._first_blocks[source]
            own = scores[first : first + length // _BLOCK + 1]
            room = max(_CELLS // len(quote), 3 * len(quote)) // _BLOCK
            blocks = np.sort(np.argsort(-own, kind="stable")[:room])
            positions = (blocks[:, None] * _BLOCK + np.arange(_BLOCK)).ravel()
            yield source, positions[positions < length]

    def _scores(self, quote: Ids, runs: list[list[int]], starts: list[Positions]) -> Floats:
        """Of each block."""
        ids, width = self._ids, len(self.counts)
        is_quoted = np.zeros(width, np.bool_)
        is_quoted[quote[quote >= 0]] = True
        words = np.flatnonzero(is_quoted[ids])

        def pairs_at(some: Ids, firsts: Positions) -> NDArray[np.int64]:
            return some[firsts].astype(np.int64) * width + some[firsts + 1]

        pairs = words[:-1][np.diff(words) == 1]
        wanted = pairs_at(quote, np.flatnonzero((quote[:-1] >= 0) & (quote[1:] >= 0)))
        pairs = pairs[np.isin(pairs_at(ids, pairs), wanted)]
        _, which, counts = np.unique(pairs_at(ids, pairs), return_inverse=True, return_counts=True)
        in_a_row = (np.diff(pairs, prepend=-2) == 1) | (np.diff(pairs, append=-2) == 1)
        hits = [
            (words, _WORD / self.counts[ids[words]]),
            (pairs, np.where(in_a_row, _PAIR_IN_A_ROW, _PAIR) / counts[which]),
        ]
        # A short stretch between two changed words is as likely to be somewhere else by chance.
        hits += [
            (some, np.full(len(some), _WHOLE_RUN * (len(run) / len(quote)) ** 3 / max(1, len(some))))
            for run, some in zip(runs, starts, strict=True)
        ]
        positions, weights = map(np.concatenate, zip(*hits, strict=True))
        return np.convolve(
            np.bincount(self._block_of[positions], weights, self._first_blocks[-1]), _SPREAD, "same"
        )
