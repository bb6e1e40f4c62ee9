"""Finding the pivots that were seen before, which must count only once."""

from dataclasses import dataclass

import numpy as np

from wmcore.arrays import Hashes, Ints, kernel


@dataclass(frozen=True)
class Repeats:
    firsts: Ints
    """Where each distinct name first stands, in the order of the names."""
    which: Ints
    """For each position, its name's place in `firsts`."""
    previous: Ints
    """For each position, the last earlier one with the same name, or -1."""

    @classmethod
    def among(cls, names: Hashes) -> "Repeats":
        return cls(*_link(names, names.argsort()))


@kernel
def _link(names: Hashes, order: Ints) -> tuple[Ints, Ints, Ints]:
    which, previous = np.empty_like(order), np.empty_like(order)
    count = 0
    for rank, position in enumerate(order):
        count += rank == 0 or names[position] != names[order[rank - 1]]
        which[position] = count - 1
    firsts, latest = np.empty(count, np.int64), np.full(count, -1)
    for position, name in enumerate(which):
        previous[position] = latest[name]
        if latest[name] < 0:
            firsts[name] = position
        latest[name] = position
    return firsts, which, previous
