"""A quick hash of our own, for telling rows of numbers apart. No engine's mark depends on it."""

import numpy as np

from wmcore.arrays import Array, Hashes, kernel


@kernel
def digest(rows: Array) -> Hashes:
    """A 64-bit name for each row of whole numbers."""
    names = np.empty(len(rows), np.uint64)
    for i in range(len(rows)):
        name = np.uint64(rows.shape[1])
        for value in rows[i]:
            name = (name + np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
            name = (name ^ (name >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
            name ^= name >> np.uint64(29)
        names[i] = name
    return names
