"""Each token's likelihood ratio in each regime, scaled so that its mean on unmarked text is at most 1."""

import math

import numpy as np

from wmcore.arrays import Floats, Ints, kernel
from wmcore.laws.law import Null

ERRORS = 2
"""A sampled null is taken to be off by this many standard errors, in the suspect's favour."""


class Moments:
    """Of a law's ratios on unmarked text. A prior averages the ratios, so these serve every prior."""

    def __init__(self, null: Null, ratios: Floats) -> None:
        self._means = null.weights @ ratios
        centred = ratios - self._means
        self._covariances = centred.T @ (centred * null.weights[:, None])
        self._error = ERRORS / math.sqrt(len(ratios)) if null.sampled else 0.0

    def means(self, priors: Floats) -> Floats:
        """Of the odds under each prior, with the error of a sample conceded."""
        return np.asarray(priors @ self._means + self._error * np.sqrt(self._variances(priors)))

    def excess(self, priors: Floats) -> Floats:
        """How far the null itself puts the mean odds above 1."""
        return np.asarray(np.maximum(priors @ self._means - 1, 0.0))

    def spreads(self, priors: Floats) -> Floats:
        """About the standard deviation, in nats, of a token's evidence under each prior."""
        return np.sqrt(np.log1p(self._variances(priors)))

    def _variances(self, priors: Floats) -> Floats:
        return np.asarray(np.maximum((priors @ self._covariances * priors).sum(axis=-1), 0))


@kernel
def weigh(ratios: Floats, which: Ints, grades: Ints, weights: Floats) -> Floats:
    """Shape (tokens, regimes). Token t has the ratios in row `which[t]`; `weights` are by regime and grade."""
    odds = np.empty((len(which), len(weights)))
    for t in range(len(which)):
        for regime in range(len(weights)):
            total = 0.0
            for k in range(ratios.shape[1]):
                total += ratios[which[t], k] * weights[regime, grades[t], k]
            odds[t, regime] = total
    return odds
