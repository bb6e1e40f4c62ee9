"""Priors on the probability that a model gave a token, with and without the helper's opinion.

The tables in priors.json are fitted by tools/priors.py. A wrong prior costs power, never validity.
"""

import json
from importlib.resources import files

import numpy as np

from wmcore.arrays import Floats, Ints

_SURPRISES = np.array([0.05, 0.2, 0.6, 1.2, 2.0, 3.0, 4.5, 6.5])
"""Edges of the bins of -ln p, as the helper sees it."""
_ENTROPIES = np.array([0.5, 1.2, 2.4, 4.0])
_ENTROPY_CENTRES = np.array([0.2, 0.85, 1.8, 3.2, 5.0])

UNREAD = 0
"""The grade of a token that the helper did not read."""
GRADES = 1 + (len(_SURPRISES) + 1) * len(_ENTROPY_CENTRES)

_FITTED: Floats = np.array(json.loads((files(__package__) / "priors.json").read_bytes()))
_FITTED /= _FITTED.sum(axis=1, keepdims=True)

PRIOR: Floats = _FITTED[0]
"""Over `laws.GRID`, for a token of which nothing is known."""


def grade(log_chances: Floats, entropies: Floats) -> Ints:
    return (
        1 + np.digitize(-log_chances, _SURPRISES) * len(_ENTROPY_CENTRES) + np.digitize(entropies, _ENTROPIES)
    )


def graded_priors(entropy_floor: float) -> Floats:
    """A row for each grade. Below `entropy_floor` the engine leaves a token unmarked, as if p were 1."""
    if not entropy_floor:
        return _FITTED
    # The helper's entropy is only an estimate of the model's, so the step is a soft one.
    marked = 1 / (1 + np.exp(2 * np.minimum(entropy_floor - _ENTROPY_CENTRES, 2.0)))
    marked = np.append(1.0, np.tile(marked, len(_SURPRISES) + 1))
    priors: Floats = _FITTED * marked[:, None]
    priors[:, 0] += 1 - marked
    return priors
