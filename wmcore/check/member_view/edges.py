"""Drawing a found passage anew, from each sentence's evidence with noise added.

Rounding or shifting the true edges would not do. A text can be built so that one token decides between two
places that lie far apart, and the edge would then read that token out.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

import numpy as np

from wmcore.arrays import Floats, Ints
from wmcore.check.member_view.noise import Noise
from wmcore.check.member_view.sentences import Sentences
from wmcore.check.trials import Trial
from wmcore.evidence.budget import NOISE_SIGMA
from wmcore.evidence.finding import Finding, Reading
from wmcore.evidence.passages import DROP
from wmcore.evidence.repeats import Repeats
from wmcore.formats.scheme import Scheme, windows_of
from wmcore.rng.digest import digest

_TOKENS_A_DRAW = 20
"""A longer sentence gets more noise, or a probe could be repeated until it stood out."""
_FORGOTTEN = 256
"""A repeat counts again after this many tokens, so that a long essay does not mask a passage."""
_STANDS_ALONE = 15.0
"""A run of sentences is shown if it has this much evidence, in nats, or is the passage's strongest run."""


@dataclass(frozen=True)
class _Run:
    first: int
    stop: int
    nats: float


class Edges:
    """Of one key's passages in one text."""

    def __init__(self, trial: Trial, finding: Finding, sentences: Sentences, noise: Noise) -> None:
        self._sentences, count = sentences, len(sentences.starts)
        nats, which = _evidence(trial, finding), _sentence_of_each_token(finding.reading, sentences)
        spreads = NOISE_SIGMA * np.sqrt(np.maximum(1, np.bincount(which, minlength=count) / _TOKENS_A_DRAW))
        draws = np.array([noise.normal("sentence", place) for place in range(count)])
        self._nats = np.bincount(which, nats, count) + spreads * draws
        self._runs = _runs(self._nats)

    def redrawn(self, start: int, end: int) -> list[tuple[int, int]]:
        """The stretches of the source to show for a passage. There is at least one."""
        first, stop = self._sentences.touching(start, end)
        after = bisect_right(self._runs, first, key=lambda run: run.stop)
        runs = self._runs[after : bisect_left(self._runs, stop, key=lambda run: run.first)]
        if not runs:
            best = first + int(self._nats[first:stop].argmax())
            return [self._sentences.in_source(best, best + 1)]
        enough = min(_STANDS_ALONE, max(run.nats for run in runs))
        return [self._sentences.in_source(run.first, run.stop) for run in runs if run.nats >= enough]


def _sentence_of_each_token(reading: Reading, sentences: Sentences) -> Ints:
    """Readings spell a text differently, so they are compared with the sentences by way of the source."""
    bounds = reading.tokens.bounds
    tokens = range(len(bounds))

    def end_in_source(token: int) -> int:
        return reading.to_source(int(bounds[token, 0]), int(bounds[token, 1]))[1]

    starts = (sentences.in_source(place, place + 1)[0] for place in range(1, len(sentences.starts)))
    firsts = [bisect_right(tokens, start, key=end_in_source) for start in starts]
    return np.searchsorted(firsts, np.arange(len(bounds)), side="right")


def _evidence(trial: Trial, finding: Finding) -> Floats:
    """Of each token. Over unmarked text its sum drifts down."""
    scheme = trial.test.scheme
    if not isinstance(scheme, Scheme):
        return finding.nats - trial.test.gain / 3
    previous = Repeats.among(digest(windows_of(finding.reading.tokens.ids, scheme.context).copy())).previous
    return np.where((previous < 0) | (np.arange(len(previous)) - previous > _FORGOTTEN), finding.nats, 0.0)


def _runs(nats: Floats) -> list[_Run]:
    """The stretches of highest sum. One is over when its sum has been used up, or has fallen far."""
    runs, first, stop, total, top = [], 0, 0, 0.0, 0.0
    for after, value in enumerate([*nats.tolist(), -np.inf], 1):
        total += value
        if total > top:
            top, stop = total, after
        if total <= max(0.0, top - DROP):
            if top:
                runs.append(_Run(first, stop, top))
            first, total, top = after, 0.0, 0.0
    return runs
