"""lm-watermarking's functions from a window of tokens to a seed, which SBW has too."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from wmcore.arrays import Hashes, Ints
from wmcore.formats.green import HASH_TABLE, exact_seeds, permutation, signed_seeds
from wmcore.formats.scheme import wrapped
from wmcore.rng.torch_cpu import TorchCpu

Hash = Callable[[Ints], Ints]

ALIASES = {
    "simple_1": "ff-additive_prf-1-False",
    "lefthash": "ff-additive_prf-1-False",
    "selfhash": "ff-anchored_minhash_prf-4-True",
    "algorithm-3": "ff-anchored_minhash_prf-4-True",
    "minhash": "ff-minhash_prf-4-False",
    "skipgram": "ff-skipgram_prf-5-False",
}
_FREE_FORM = re.compile(r"ff-(\w+)_prf-([1-9]\d?)-(\w+)", re.ASCII)


def table_hash(values: Ints) -> Ints:
    """The table is drawn on the CPU with a fixed seed, whatever the device and the key."""
    table = permutation(TorchCpu(), 2971215073, HASH_TABLE, HASH_TABLE)
    return table[values % HASH_TABLE].astype(np.int64) + 1


def _least_pair(key: np.int64, window: Ints, hash: Hash) -> Ints:
    return np.asarray(np.min([a * b for a, b in combinations(hash(key * window).T, 2)], axis=0))


def _chained(key: np.int64, window: Ints, hash: Hash) -> Ints:
    value = np.full(len(window), key)
    for column in window.T:
        value = value * hash(value * column) % 2**32
    return value


# The key times one of these:
_SCALED: dict[str, Callable[[Ints], Ints]] = {
    "additive": lambda c: c.sum(axis=1),
    "multiplicative": lambda c: c.prod(axis=1),
    "minfunc": lambda c: c.min(axis=1),
}
# Or one of these, in signed 64-bit integers that wrap:
_WRAPPING: dict[str, Callable[[np.int64, Ints, Hash], Ints]] = {
    "position": lambda k, c, h: (k * c * np.arange(1, c.shape[1] + 1)).sum(axis=1),
    "skipgram": lambda k, c, h: h(k * c[:, 0]),
    "anchored_skipgram": lambda k, c, h: h(k * c[:, 0]) * h(k * c[:, -1]),
    "simple_skip": lambda k, c, h: h(k * c[:, ::2]).prod(axis=1),
    "minhash": lambda k, c, h: h(k * c).min(axis=1),
    "anchored_minhash": lambda k, c, h: (k * h(c) * h(c[:, -1:])).min(axis=1),
    "minskipgram": _least_pair,
    "noncomm": _chained,
}


@dataclass(frozen=True)
class Prf:
    name: str
    width: int
    self_salted: bool
    """The window ends with the token itself."""

    @classmethod
    def named(cls, free_form: str) -> Self | None:
        parts = _FREE_FORM.fullmatch(free_form)
        return (
            cls(parts[1], int(parts[2]), parts[3] == "True")
            if parts and parts[1] in _SCALED | _WRAPPING
            else None
        )

    @property
    def context(self) -> int:
        return self.width - self.self_salted

    def wrapping(self, key: int, windows: Ints, hash: Hash) -> Ints:
        window = windows if self.self_salted else windows[:, :-1]
        if self.name in _SCALED:
            return wrapped(key) * _SCALED[self.name](window)
        return _WRAPPING[self.name](wrapped(key), window, hash)

    def seeds(self, key: int, windows: Ints) -> Hashes:
        """As lm-watermarking has them, which multiplies by the key in unbounded integers."""
        if self.name in _SCALED:
            return exact_seeds(key, self.wrapping(1, windows, table_hash))
        return signed_seeds(self.wrapping(key, windows, table_hash))
