"""What an attacker learns of a key from marked replies (Jovanović et al.). It never sees the key."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from wmcore.arrays import Floats, Hashes, Ints
from wmcore.rng.digest import digest

_WHOLE, _ONE, _NONE = 2.0, 1.0, 0.5
"""The weights of the whole context, of the one token in it that seems to control the hash, and of no context."""
_NEAREST = 4
"""The controlling token is looked for among so many."""


@dataclass(frozen=True)
class Sighting:
    """The tokens that could follow one context: how often each did, and how often it would with no mark."""

    context: Ints
    tokens: Ints
    seen: Ints
    expected: Floats


def _names(subset: Ints, tokens: Ints) -> Hashes:
    return np.asarray(digest(np.sort(subset)[None]) + tokens.astype(np.uint64))


def _subsets(context: Ints) -> list[tuple[int, ...]]:
    near = context[-_NEAREST:].tolist()
    every = [(), *combinations(near, 1), *combinations(near, 2), context.tolist()]
    return list({tuple(sorted(subset)) for subset in every})


def _cosine(a: Floats, b: Floats) -> float:
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-12))


class Thief:
    def __init__(self, sightings: list[Sighting]) -> None:
        self.context = len(sightings[0].context)
        pairs = [(each, subset) for each in sightings for subset in _subsets(each.context)]
        names = np.concatenate([_names(np.array(subset, np.int64), each.tokens) for each, subset in pairs])
        self._names, which = np.unique(names, return_inverse=True)
        seen = np.bincount(which, np.concatenate([each.seen for each, _ in pairs]))
        ratios = seen / np.bincount(which, np.concatenate([each.expected for each, _ in pairs]))
        self._scores = np.where((seen >= 2) & (ratios >= 1), np.minimum(ratios, 2) / 2, 0)

    def scores(self, ids: Ints, tokens: Ints) -> Floats:
        """From 0 to 1: how sure the thief is that the mark favours each token after `ids`."""
        context = ids[max(0, len(ids) - self.context) :]
        total, weight = _NONE * self._after(context[:0], tokens), _NONE
        if len(context):
            total, weight = total + _WHOLE * self._after(context, tokens), weight + _WHOLE
        if len(context) > 1 and (controlling := self._controlling(context[-_NEAREST:], tokens)) is not None:
            total, weight = total + _ONE * controlling, weight + _ONE
        return total / weight

    def _after(self, subset: Ints, tokens: Ints) -> Floats:
        names = _names(subset, tokens)
        places = np.searchsorted(self._names, names) % len(self._names)
        return np.asarray(self._scores[places] * (self._names[places] == names))

    def _controlling(self, context: Ints, tokens: Ints) -> Floats | None:
        """The scores of the token that is closer than its partner to every pair that it is in."""
        alone = [self._after(context[[i]], tokens) for i in range(len(context))]
        wins = np.zeros(len(context))
        for i, j in combinations(range(len(context)), 2):
            both = self._after(context[[i, j]], tokens)
            lead = _cosine(alone[i], both) - _cosine(alone[j], both)
            wins[[i, j]] += lead > 0, lead < 0
        return alone[wins.argmax()] if wins.max() == len(context) - 1 else None
