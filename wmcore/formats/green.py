"""Green lists that are the head of a permutation drawn by torch. Formats differ only in the seed."""

import hashlib
from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from wmcore.arrays import Array, Hashes, Ints
from wmcore.formats.params import DeviceParams, WidthParams
from wmcore.formats.scheme import Scheme, seeded_coins
from wmcore.laws.green_list import GreenList
from wmcore.laws.law import Null
from wmcore.rng import Generator
from wmcore.rng.digest import digest

KGW_KEY = 15485863
"""The default of Kirchenbauer et al., which most green lists have kept."""
HASH_TABLE = 1_000_003
_MEMO_BITS = 21
_memo = np.zeros(1 << _MEMO_BITS, np.uint64)
"""Recent answers of all lists, since texts share their common pairs and an edited draft nearly all of them.

An entry is a pair's name with the answer as its last bit: one word, so threads need no lock.
"""


@dataclass(frozen=True, repr=False, kw_only=True)
class ShuffledList(Scheme):
    vocab_size: int = field()
    generator: Generator
    head: int
    """How many entries of the permutation have the first colour."""
    head_is_green: bool = True
    bias: float

    @abstractmethod
    def seeds(self, windows: Ints) -> Hashes: ...

    @property
    def law(self) -> GreenList:
        share = self.head / self.vocab_size
        return GreenList(share if self.head_is_green else 1 - share, self.bias)

    def null(self) -> Null:
        return self.law.null()

    def coins(self, windows: Ints) -> Hashes:
        return seeded_coins(self.generator.kept(self.seeds(windows)), windows)

    def pivots(self, windows: Ints) -> Array:
        seeds, tokens = self.seeds(windows), windows[:, -1]
        names = digest(
            (seeded_coins(seeds, windows) ^ self._shuffle_name).view(np.int64)[:, None]
        ) | np.uint64(1)
        slots = names >> np.uint64(64 - _MEMO_BITS)
        entries = _memo[slots]
        new = np.flatnonzero(entries | np.uint64(1) != names)
        in_head = self.generator.among_first(seeds[new], tokens[new], self.vocab_size, self.head)
        _memo[slots[new]] = entries[new] = names[new] - ~in_head
        return np.asarray((entries & np.uint64(1)) == self.head_is_green)

    def estimates(self, windows: Ints) -> Array:
        tokens = windows[:, -1]
        likely = self.generator.likely_among_first(self.seeds(windows), tokens, self.vocab_size, self.head)
        return self.pivots(windows) if likely is None else np.asarray(likely == self.head_is_green)

    @cached_property
    def _shuffle_name(self) -> np.uint64:
        """All that an answer depends on besides the seed and the token."""
        described = repr((self.generator, self.vocab_size, self.head)).encode()
        return np.uint64(int.from_bytes(hashlib.sha256(described).digest()[:8]))


@dataclass(frozen=True, repr=False, kw_only=True)
class LeftHash(ShuffledList):
    """The first paper's seed: the key times the previous token."""

    key: int
    context: int = 1

    def seeds(self, windows: Ints) -> Hashes:
        return exact_seeds(self.key, windows[:, -2])


@dataclass(frozen=True, repr=False, kw_only=True)
class OneSeed(ShuffledList):
    """One list for every position."""

    key: int
    context: int = 0

    def seeds(self, windows: Ints) -> Hashes:
        return np.full(len(windows), self.key % 2**64, np.uint64)


def exact_seeds(key: int, values: Ints) -> Hashes:
    """key * value, in unbounded integers, mod 2^64 - 1."""
    if len(values) and 0 <= key < 2**63 // (int(values.max()) + 1) and values.min() >= 0:
        return values.astype(np.uint64) * np.uint64(key)
    return np.array([key * value % (2**64 - 1) for value in values.tolist()], np.uint64)


def signed_seeds(values: Ints) -> Hashes:
    """value mod 2^64 - 1: for a negative value, one less than its two's-complement reading."""
    return (values - (values < 0)).astype(np.uint64)


class ShuffledParams(DeviceParams, WidthParams):
    def list_fields(self, share: float, bias: float) -> dict[str, Any]:
        """The fields of a `ShuffledList` whose head is this share of the vocabulary."""
        head = int(self.width * share)
        return {"generator": self.generator, "vocab_size": self.width, "head": head, "bias": bias}


@lru_cache(maxsize=128)
def permutation(generator: Generator, seed: int, n: int, first: int) -> Array:
    return generator.randperm(seed, n, first).astype(np.int32)
