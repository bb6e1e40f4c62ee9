"""Priors on the probability that a model gave a token, for each regime of writing.

A prior over `GRID` is the softmax of a sum of rows: one for the regime, and one for each thing that is known of
the token. tools/priors.py fits the rows in priors.json. A wrong prior costs power, never validity.
"""

import json
from functools import cached_property
from importlib.resources import files
from typing import Any

import numpy as np

from wmcore.arrays import Floats, Ints

REGIMES = ("chat", "free", "thin")
"""An instruction model's answer; a base model's continuation; and text that is edited, or written cold."""
CHAT, FREE, THIN = range(3)

ROLES = ("unknown", "not a word", "rest of a word", "short word", "middling word", "long word")
ECHOES = ("new", "token seen before", "pair seen before")
KINDS = len(ROLES) * len(ECHOES)
"""A token's kind is its role and its echo, which the text shows without any model. Kind 0 says nothing."""

_SURPRISES = np.array([0.05, 0.2, 0.6, 1.2, 2.0, 3.0, 4.5, 6.5])
"""Edges of the bins of -ln p, as the helper sees it."""
_ENTROPIES = np.array([0.5, 1.2, 2.4, 4.0])
_ENTROPY_CENTRES = np.array([0.2, 0.85, 1.8, 3.2, 5.0])
GRADES = (len(_SURPRISES) + 1) * len(_ENTROPY_CENTRES)
"""A token's grade is the bin of the helper's surprise at it, and of the helper's entropy there."""

PLAIN_FACTORS = {"regime": len(REGIMES), "role": len(ROLES), "echo": len(ECHOES)}
HELPED_FACTORS = {
    "regime": len(REGIMES),
    "surprise": len(_SURPRISES) + 1,
    "entropy": len(_ENTROPY_CENTRES),
    "role": len(ROLES),
    "echo": len(ECHOES),
}

PRIOR: Floats = np.array([0.3133, 0.1191, 0.1159, 0.1265, 0.1124, 0.09, 0.0682, 0.0545])
PRIOR /= PRIOR.sum()
"""For key sequences, whose test has one prior for every token."""


def grade(log_chances: Floats, entropies: Floats) -> Ints:
    return np.digitize(-log_chances, _SURPRISES) * len(_ENTROPY_CENTRES) + np.digitize(entropies, _ENTROPIES)


class Priors:
    def __init__(self, fitted: dict[str, Any]) -> None:
        self._fitted = fitted
        self.plain = _combined(fitted["plain"], PLAIN_FACTORS).reshape(len(REGIMES), KINDS, -1)
        """By regime and kind."""
        self.chat_kinds: Floats = np.array(fitted["chat_kinds"]) / sum(fitted["chat_kinds"])
        """How common each kind is in chat answers."""

    @cached_property
    def _helped(self) -> Floats:
        return _combined(self._fitted["helped"], HELPED_FACTORS).reshape(len(REGIMES), GRADES, KINDS, -1)

    def helped(self, entropy_floor: float = 0.0) -> Floats:
        """By regime, grade and kind. Below `entropy_floor` the engine leaves a token unmarked, as if p were 1."""
        if not entropy_floor:
            return self._helped
        # The helper's entropy is only an estimate of the model's, so the step is a soft one.
        marked = 1 / (1 + np.exp(2 * np.minimum(entropy_floor - _ENTROPY_CENTRES, 2.0)))
        marked = np.tile(marked, len(_SURPRISES) + 1)[:, None]
        priors: Floats = self._helped * marked[..., None]
        priors[..., 0] += 1 - marked
        return priors


def _combined(rows: dict[str, list[list[float]]], factors: dict[str, int]) -> Floats:
    """A prior for every combination of the factors' values."""
    logits = np.zeros(1)
    for name in factors:
        logits = logits[..., None, :] + np.array(rows[name])
    weights = np.exp(logits)
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


FITTED = Priors(json.loads((files(__package__) / "priors.json").read_bytes()))
