"""The random generators that watermarks are made with, reproduced without torch."""

from typing import Protocol

from wmcore.arrays import Flags, Hashes, Ints


class Generator(Protocol):
    """The first call on a `torch.Generator` after `manual_seed(seed)`."""

    def __hash__(self) -> int: ...

    def kept(self, seeds: Hashes) -> Hashes:
        """The part of each seed that the generator uses."""

    def bits(self, seed: int, count: int) -> Flags:
        """`randint(0, 2, (count,))`."""

    def randperm(self, seed: int, n: int, first: int) -> Ints:
        """`randperm(n)[:first]`."""

    def among_first(self, seeds: Hashes, tokens: Ints, n: int, first: int) -> Flags:
        """For each i, `tokens[i] in randperm(n)[:first]` under `seeds[i]`. Fastest with seeds sorted."""

    def likely_among_first(self, seeds: Hashes, tokens: Ints, n: int, first: int) -> Flags | None:
        """A much quicker `among_first` that has the same law over seeds and nearly always agrees, if there is one."""
