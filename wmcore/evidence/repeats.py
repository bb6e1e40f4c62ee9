"""Finding the pivots that were seen before, which must count only once."""

from dataclasses import dataclass

import numpy as np

from wmcore.arrays import Flags, Hashes, Ints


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
        order = np.argsort(names, kind="stable")
        ordered = names[order]
        fresh: Flags = np.ones(len(names), np.bool_)
        fresh[1:] = ordered[1:] != ordered[:-1]
        which, previous = np.empty_like(order), np.empty_like(order)
        which[order] = np.cumsum(fresh) - 1
        previous[order[1:]] = order[:-1]
        previous[order[fresh]] = -1
        return cls(order[fresh], which, previous)
