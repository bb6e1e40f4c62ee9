"""A text whose tokens count for nothing, prepared once for all the texts and keys that it is used with."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wmcore.arrays import Flags, Hashes, Ints
from wmcore.formats.scheme import windows_of
from wmcore.rng.digest import digest


class Ignored(tuple[Ints, ...]):
    """The token ids of each of its readings."""

    @classmethod
    def of(cls, readings: Sequence[Ints]) -> "Ignored":
        return readings if isinstance(readings, Ignored) else cls(readings)

    @cached_property
    def _names(self) -> dict[int, Hashes]:
        return {}

    def holds(self, names: Hashes, context: int) -> Flags:
        """Which of these digests, of a token with `context` tokens before it, stand in the ignored text."""
        if context not in self._names:
            self._names[context] = np.sort(digest(windows_of(np.concatenate(self), context)))
        known = self._names[context]
        if not len(known):
            return np.zeros(len(names), np.bool_)
        return np.asarray(known[np.searchsorted(known, names) % len(known)] == names)
