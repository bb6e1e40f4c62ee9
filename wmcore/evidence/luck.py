"""How lucky a key is on ordinary English.

With a short context, all essays share their commonest pivots. A key under which those happen to look marked
would raise too many alarms, although keys on average do not. So we subtract what it earns on a random walk
through a table of common word pairs.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np

from wmcore.arrays import Floats, Ints, kernel
from wmcore.text.tokens.encoding import Tokenizer

RARE = "<rare>"
"""In the table, any word that it does not list."""

_WORDS = 60_000


@dataclass(frozen=True)
class Luck:
    rates: Floats
    """How often each common pivot occurs, per token."""
    excess: Floats
    """Its score, less the mean over keys."""

    def earned(self, tokens: int) -> float:
        """The excess score of an ordinary text of this length, each pivot counted once. Never negative."""
        if not len(self.rates):
            return 0.0
        return max(0.0, float(-np.expm1(-tokens * self.rates) @ self.excess))


NO_LUCK = Luck(np.zeros(0), np.zeros(0))


@lru_cache(maxsize=16)
def common_english_ids(tokenizer: Tokenizer) -> Ints:
    words, walk = _walk()
    # A word is tokenized after another, so that it gets the space or joins on as it does in a sentence.
    lead = len(tokenizer.encode_each(["a"])[0])
    spelled = [ids[lead:] for ids in tokenizer.encode_each([f"a{word}" for word in words])]
    lengths = np.array([len(ids) for ids in spelled])
    lengths[words.index(RARE)] = 1
    starts = np.cumsum([0, *(len(ids) for ids in spelled)])[walk]
    steps = lengths[walk]
    within = np.arange(steps.sum()) - np.repeat(np.cumsum(steps) - steps, steps)
    ids: Ints = np.array([i for ids in spelled for i in ids])[np.repeat(starts, steps) + within]
    rare = np.repeat(walk == words.index(RARE), steps)
    ids[rare] = np.random.RandomState(0).randint(0, tokenizer.base_size, rare.sum())
    return ids


@cache
def _walk() -> tuple[list[str], Ints]:
    """The table's words, each with its leading space if it has one, and a walk over their indices."""
    lines = (files(__package__) / "word_pairs.tsv").read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    index = {word: i for i, word in enumerate(dict.fromkeys(row[0] for row in rows))}
    firsts, seconds, counts = np.array([(index[a], index[b], int(count)) for a, b, count in rows]).T
    bounds = np.append(0, np.cumsum(np.bincount(firsts, counts))).astype(np.int64)
    return list(index), _steps(bounds, np.repeat(seconds, counts), np.random.RandomState(0).rand(_WORDS))


@kernel
def _steps(bounds: Ints, followers: Ints, draws: Floats) -> Ints:
    walk = np.empty(len(draws), np.int64)
    word = 0
    for i in range(len(draws)):
        word = walk[i] = followers[bounds[word] + int(draws[i] * (bounds[word + 1] - bounds[word]))]
    return walk
