"""What the detector saw in a text under one key: each token's evidence, and the engines' usual figures."""

import math

import numpy as np
from pydantic import BaseModel

from wmcore.check.trials import Trial
from wmcore.evidence.budget import Budget
from wmcore.evidence.extraction import extract
from wmcore.evidence.finding import Reading
from wmcore.evidence.passages import NEVER
from wmcore.evidence.pivots import PivotTest
from wmcore.report import DEFAULT_FALSE_ALARM
from wmcore.text.prose import Prose
from wmcore.text.readings import readings


class TokenEvidence(BaseModel, frozen=True):
    start: int
    end: int
    id: int
    text: str
    value: float | None
    """What the engine's own detector scores: green or not, the layers won, or -ln(1 - u)."""
    nats: float
    counted: bool
    """False for a repeat, and for a token with too little context."""


class Explanation(BaseModel, frozen=True):
    key: str
    guessed: dict[str, int | float | str]
    figures: dict[str, float]
    """Over the tokens that count."""
    figures_with_repeats: dict[str, float]
    """As most engines' scripts compute them. Their z is not standard normal on unmarked text."""
    tokens: list[TokenEvidence]


def explain(trials: list[Trial], prose: Prose) -> Explanation:
    """`trials` are one key's. The one with the most evidence is explained, on the reading with the most."""
    tokenizer = trials[0].tokenizer
    read = [Reading(tokenizer.encode(each.text), to_source=each.to_source) for each in readings(prose)]
    budget = Budget(math.log(DEFAULT_FALSE_ALARM))
    runs = [(trial, finding) for trial in trials for finding in trial.test.run(read, budget)]
    trial, finding = min(runs, key=lambda run: run[1].log_p)
    reading, tokens = finding.reading, finding.reading.tokens

    values, counted = np.full(len(tokens.ids), np.nan), np.ones(len(tokens.ids), np.bool_)
    figures: list[dict[str, float]] = [{}, {}]
    if isinstance(trial.test, PivotTest):
        law, (pivots,) = trial.test.scheme.law, extract(trial.test.scheme, [reading], exact=True)
        each, counted, scorable = pivots.distinct[pivots.which], pivots.previous < 0, pivots.previous != NEVER
        values[scorable] = law.classic(each[scorable])
        figures = [
            {"tokens": float(rows.sum()), **law.figures(each[rows])} if rows.any() else {}
            for rows in (counted, scorable)
        ]

    def evidence(t: int) -> TokenEvidence:
        first, last = tokens.bounds[t].tolist()
        start, end = reading.to_source(first, last)
        return TokenEvidence(
            start=start,
            end=end,
            id=int(tokens.ids[t]),
            text=tokens.text[min(first, tokens.bounds[t - 1, 1]) if t else 0 : last],
            value=None if np.isnan(values[t]) else float(values[t]),
            nats=round(float(finding.nats[t]), 4),
            counted=bool(counted[t]),
        )

    return Explanation(
        key=trial.key.name,
        guessed=trial.guess,
        figures=figures[0],
        figures_with_repeats=figures[1],
        tokens=[evidence(t) for t in range(len(tokens.ids))],
    )
