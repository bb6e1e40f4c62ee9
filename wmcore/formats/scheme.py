"""What a format must supply: a mark with every parameter settled.

Schemes are frozen, so two that compare equal are the same test. They have no repr, which would show the key.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from wmcore.arrays import Array, Hashes, Ints
from wmcore.laws.gumbel import Gumbel
from wmcore.laws.law import Law, Null
from wmcore.rng.digest import digest

UNLIMITED = 2**62


def windows_of(ids: Array, context: int) -> Ints:
    """A view with one row for each token: its context, oldest first, and then itself. Zeros pad the start."""
    padded = np.concatenate([np.zeros(context + 1, np.int64), ids])
    return np.ndarray((len(ids), context + 1), np.int64, padded, offset=8, strides=(8, 8))


def wrapped(value: int) -> np.int64:
    """The signed 64-bit integer with the same low bits."""
    return np.int64((value + 2**63) % 2**64 - 2**63)


@dataclass(frozen=True, repr=False, kw_only=True)
class Scheme(ABC):
    """A mark in which each token's pivot is a function of its window."""

    context: int
    history: int = 0
    """The engine leaves a token unmarked if its context also stood within this many positions before."""
    vocab_size: int | None = None
    entropy_floor: float = field(default=0.0, compare=False)
    """The engine marks only where the model's entropy is above this."""

    @property
    @abstractmethod
    def law(self) -> Law: ...

    @abstractmethod
    def null(self) -> Null: ...

    @abstractmethod
    def pivots(self, windows: Ints) -> Array: ...

    def estimates(self, windows: Ints) -> Array:
        """What a check scores: `pivots`, or quicker ones that have the same null and nearly always agree."""
        return self.pivots(windows)

    def coins(self, windows: Ints) -> Hashes:
        """Names that are equal exactly when two windows give the generator the same input."""
        return digest(windows)


@dataclass(frozen=True, repr=False, kw_only=True)
class GumbelScheme(Scheme):
    chances: tuple[float, ...] = (1.0,)
    """For each key, how often the sampler uses it."""

    @property
    def law(self) -> Gumbel:
        return Gumbel(self.chances)

    def null(self) -> Null:
        return self.law.null()


def seeded_coins(seeds: Hashes, windows: Ints) -> Hashes:
    """For a generator that sees only a seed and the token. Sorted, these keep each seed's tokens together."""
    return digest(seeds.astype(np.int64)[:, None]) + windows[:, -1].astype(np.uint64)


@dataclass(frozen=True, repr=False, kw_only=True)
class KeySequence(ABC):
    """A mark in which the generator steps through a cycle of rows, from an offset that we do not know."""

    rows: int
    vocab_size: int

    @property
    @abstractmethod
    def gain(self) -> float:
        """The mean evidence, in nats, of one typically marked token."""

    @abstractmethod
    def ratios(self, tokens: Ints) -> Array:
        """Shape (tokens, rows), float32: each token's likelihood ratio if it was drawn with that row."""
