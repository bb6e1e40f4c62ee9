"""What one scheme's tokens are scored with: the priors, fitted to that scheme's own null."""

from functools import lru_cache

import numpy as np

from wmcore.arrays import Floats
from wmcore.evidence.odds import Moments
from wmcore.evidence.rivals import RivalScorer
from wmcore.evidence.scores import ScoreTable
from wmcore.formats.scheme import Scheme
from wmcore.laws.priors import CHAT, REGIMES, Priors


class Scoring:
    def __init__(self, scheme: Scheme, priors: Floats, whole: Floats, rivals: RivalScorer | None) -> None:
        """`priors` are the search's, by regime and grade. `whole` are the whole text's, by grade."""
        null = scheme.null()
        ratios = scheme.law.ratios(null.pivots)
        moments = Moments(null, ratios)
        self.table, self.rivals = ScoreTable(null, ratios, whole), rivals
        self._weights = priors / (rivals or moments).means(priors)[..., None]
        self._spreads = moments.spreads(priors)

    def weights(self, drift: float = 0.0) -> Floats:
        """For `weigh`, with `drift` standard deviations taken off each token's evidence."""
        return self._weights * np.exp(-drift * self._spreads)[..., None] if drift else self._weights


@lru_cache(maxsize=1024)
def plain_scoring(scheme: Scheme, priors: Priors) -> Scoring:
    """A token's grade is its kind."""
    return Scoring(scheme, priors.plain, priors.plain[CHAT], None)


@lru_cache(maxsize=64)
def helped_scoring(scheme: Scheme, priors: Priors, entropy_floor: float, with_rivals: bool) -> Scoring:
    """In the search a token has the helper's grade and its kind; in the whole text, the helper's grade alone."""
    helped, rivals = priors.helped(entropy_floor), RivalScorer(scheme) if with_rivals else None
    flat = helped.reshape(len(REGIMES), -1, helped.shape[-1])
    return Scoring(scheme, flat, helped[CHAT, :, 0], rivals if rivals and rivals.applies else None)
