"""The one false-alarm budget. Every test gets a share that is fixed before any pivot is seen.

A test with share s raises an alarm at p <= s * rate, and is reported as p / s. The shares sum to at most 1,
so the smallest reported p-value is a valid one for the document, however the tests depend on each other.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

CATALOGUE = 0.1
"""The share of all the catalogue's keys together, if the user has keys too. It stays the same as the catalogue
grows."""

HELPER = 0.8
"""The part of a key's share that the helper's test gets, even if it reads nothing. It is the larger part,
because the helper decides whatever the fast pass nearly found."""

NOISE_SIGMA = 1.0
"""The standard deviation of the noise on a shared server's threshold, in nats of -ln p. One token moves the
evidence by about as much."""
LOG_NOISE_PRICE = NOISE_SIGMA**2 / 2
"""On average the noise multiplies the false-alarm rate by e to this power, so the rate is first divided by
that factor."""

WHOLE_DRAFT = 0.75
"""The part of an editing session's share that goes to checks of the whole text. Checks around an edit get the
rest."""

START_SHARES: NDArray[np.float64] = np.array(
    [
        [0.06, 0.15, 0.30, 0.04],
        [0.31, 0.02, 0.02, 0.02],
        [0.02, 0.02, 0.03, 0.01],
    ]
)
"""Of the search for passages. A row for each regime, and a column for each place where a passage can start: any
token, a sentence, a paragraph, and the text. People paste whole sentences of a chat answer."""

_UNRANKED = ("cuda_threads",)
"""Settings whose guesses are not listed likeliest first."""

_DOUBTFUL_READING = 0.1
"""For each reading of a text but the likeliest."""

_CONTEXT_FREE_MARGIN = 10.0
"""A key with no context has its p-value multiplied by this. Its one list may favour the words of a class's
topic, which the table of common words cannot correct for."""

_FIRST_CHARACTERS = 100
_PATIENCE = 2.0
"""Half of a `DraftBudget` is spent by the time that e to this power times `_FIRST_CHARACTERS` are written."""

_SPENT = 0.8
"""The whole-text test uses only this part of its share, because its p-value is approximate. That of the search
for passages is a strict bound, and needs no margin."""


@dataclass(frozen=True)
class Budget:
    log_rate: float
    """The document's false-alarm rate."""
    log_share: float = 0.0

    def part(self, share: float) -> "Budget":
        return Budget(self.log_rate, self.log_share + math.log(share))

    @property
    def log_level(self) -> float:
        """The uncorrected p-value at which a test with this share raises an alarm."""
        return self.log_rate + self.log_share

    def corrected(self, log_p: float) -> float:
        return min(0.0, log_p - self.log_share)


def key_shares(own: int, catalogue: int) -> tuple[float, float]:
    """The share of each of the user's keys, and of each of the catalogue's."""
    for_catalogue = (CATALOGUE if own else 1.0) if catalogue else 0.0
    return (1 - for_catalogue) / max(own, 1), for_catalogue / max(catalogue, 1)


def shares_with_servers(own: int, catalogue: int, servers: int) -> tuple[float, float]:
    """The share of all the keys on this machine together, and of each shared server.

    A server counts as one of the user's keys, whether or not it answers. A vendor gives no p-value, and needs none.
    """
    each = key_shares(own + servers, catalogue)[0]
    return 1 - servers * each, each


def guess_shares(guesses: Sequence[Mapping[str, object]]) -> list[float]:
    """Of one key's share. Each setting's values come likeliest first, and get 1, 1/2, 1/3, ... in proportion."""
    branches: dict[tuple[object, ...], list[object]] = {}
    paths = [tuple(guess.items()) for guess in guesses]
    for path in paths:
        for depth, (_, value) in enumerate(path):
            if value not in (values := branches.setdefault(path[:depth], [])):
                values.append(value)

    def share(name: str, value: object, values: list[object]) -> float:
        weights = [1.0 if name in _UNRANKED else 1 / rank for rank in range(1, len(values) + 1)]
        return weights[values.index(value)] / sum(weights)

    return [
        math.prod(share(*step, branches[path[:depth]]) for depth, step in enumerate(path)) for path in paths
    ]


def reading_shares(readings: int) -> list[float]:
    """The likeliest reading comes first."""
    return [1 - _DOUBTFUL_READING * (readings - 1)] + [_DOUBTFUL_READING] * (readings - 1)


def with_margin(budget: Budget, context_freedom: float) -> Budget:
    """`context_freedom` is the chance that a token keeps its pivot in another context."""
    return budget.part(_CONTEXT_FREE_MARGIN**-context_freedom)


def split(budget: Budget, tokens: int) -> tuple[Budget, Budget]:
    """For the whole text, and for the search for passages, of which a short text has room for few."""
    whole = min(0.85, max(0.1, 200 / max(tokens, 1)))
    return budget.part(whole * _SPENT), budget.part(1 - whole)


def sitting_share(sitting: int) -> float:
    """Of the draft's budget, for the time from one opening of the file to its closing. The first is 1."""
    return 1 / (sitting * (sitting + 1))


class DraftBudget:
    """How the many checks of one draft share one budget.

    Every recheck is another test, so each gets its own part of the budget, and the parts sum to less than the
    whole however long the draft lives. They depend on the edits alone, never on a key, so the bound holds however
    the checks depend on each other. A part grows with what was written since the last check: a pasted paragraph
    is judged almost as leniently as by a single check, and one more keystroke strictly.
    """

    def __init__(self, budget: float) -> None:
        self._budget = budget
        self.written = 0
        """Characters changed so far."""
        self._paid = 0

    @property
    def unchecked(self) -> int:
        return self.written - self._paid

    def spend(self, written: int) -> float:
        """The false-alarm rate of a check that began when `written` characters had been changed.

        Call it when the answer is in: a check that was cancelled shows nothing, and so costs nothing.
        """
        before, self._paid = self._paid, max(self._paid, written)
        return self._budget * (_left(before) - _left(self._paid))


def _left(written: int) -> float:
    return 1 / (1 + math.log1p(written / _FIRST_CHARACTERS) / _PATIENCE)
