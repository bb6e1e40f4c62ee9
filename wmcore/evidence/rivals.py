"""Scoring a token against the tokens that could have come in its place.

A token that won although the helper's favourite had better pivots says little. One that came where the favourite
had poor ones says much. The ratio has mean 1 over the pivots of the token and its rivals together, so each
context may be used only once.
"""

from functools import cache

import numpy as np

from wmcore.arrays import Floats, Ints
from wmcore.evidence.extraction import in_parts
from wmcore.evidence.odds import Moments
from wmcore.evidence.repeats import Repeats
from wmcore.formats.scheme import Scheme
from wmcore.laws.gumbel import Gumbel
from wmcore.laws.law import Rivals
from wmcore.laws.priors import PRIOR
from wmcore.laws.tournament import Tournament

_DRAWS = 64
_STRANGER, _WRITER = 1.6, 0.7
"""The standard deviation of the helper's error in a logit. Even the writer's own model lacks the prompt."""

_LEAST_CONTEXT = 2
"""With a shorter one, most contexts recur."""
_LEAST_TABLE = 1 << 15
"""In a smaller table of g-values, the rivals of different tokens often share their entries."""
_MOST_UNFAIR = 0.02


class RivalScorer:
    def __init__(self, scheme: Scheme) -> None:
        self._scheme, law = scheme, scheme.law
        self.applies = scheme.context >= _LEAST_CONTEXT and isinstance(law, Gumbel | Tournament)
        """Whether the scheme's ratios gain from rivals, and keep their mean."""
        self._fairness: Moments | None = None
        if self.applies and isinstance(law, Tournament):
            null = scheme.null()
            self._layer_means = null.weights @ null.pivots
            self._fairness = Moments(null, law.ratios(null.pivots, self._layer_means))
            self.applies = (
                len(null.weights) >= _LEAST_TABLE
                and abs(float(self._fairness.means(PRIOR)) - 1) < _MOST_UNFAIR
            )

    def means(self, priors: Floats) -> Floats:
        """What the odds under each prior must be divided by.

        A hash whose layers are correlated raises their mean: once through the token's own g-values, and at most
        once more through its rivals'.
        """
        if self._fairness is None:
            return np.ones(priors.shape[:-1])
        return np.maximum(self._fairness.means(priors), 1.0) + self._fairness.excess(priors)

    def same_context(self, windows: Ints) -> Ints:
        """For each window, the last earlier one whose context is the same to the generator, or -1."""

        def names(rows: Ints) -> Ints:
            return self._scheme.coins(np.column_stack([rows[:, :-1], np.zeros(len(rows), np.int64)])).view(
                np.int64
            )

        return Repeats.among(in_parts(names, windows).view(np.uint64)).previous

    def ratios(self, windows: Ints, ids: Ints, chances: Floats, *, is_writer: bool = False) -> Floats:
        """`ids` and `chances` are the rivals of each window's last token, as `Hints.rivals` gives them."""
        scheme, law = self._scheme, self._scheme.law
        others = np.repeat(windows, ids.shape[1], axis=0)
        others[:, -1] = ids.ravel()
        own, pivots = scheme.estimates(windows), scheme.estimates(others)
        noise = _noise(chances.shape[1], _WRITER if is_writer else _STRANGER)
        rivals = Rivals(pivots.reshape(*ids.shape, *pivots.shape[1:]), chances, noise)
        if isinstance(law, Tournament):
            return law.ratios_among(own, rivals, self._layer_means)
        assert isinstance(law, Gumbel)
        return law.ratios_among(own, rivals)


@cache
def _noise(rows: int, sigma: float) -> Floats:
    """The last row is for the unnamed rivals, whose errors partly cancel. Every row has the same mean."""
    sigmas = np.append(np.full(rows - 1, sigma), sigma / 2)[:, None]
    return np.asarray(np.exp(sigmas * np.random.RandomState(0).randn(rows, _DRAWS) - sigmas**2 / 2))
