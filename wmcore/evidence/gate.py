"""What the helper reads: the parts of a text where the fast pass came near enough to an alarm.

The helper's share of the false-alarm rate is the same however little it reads. So skipping text can miss a mark,
but never adds a false alarm.
"""

import math

import numpy as np

from wmcore.arrays import Flags
from wmcore.evidence.budget import Budget
from wmcore.evidence.judging import Judgement, Scored
from wmcore.evidence.passages import Passage, located, search

_FAST_PART, _SLACK = 0.45, 4.5
"""The helper reads where the fast pass found the first number times the evidence that an alarm needs, minus
the second in nats. Nearly every mark that the helper can find gets that far."""

_CHEAP_TOKENS = 250
"""A text that is longer must come nearer before the helper reads all of it."""
_AROUND = 40
"""Tokens read on either side of a passage."""


def to_read(fast: Judgement, budget: Budget) -> list[range]:
    """`budget` is the trial's for this reading."""
    length, needed = len(fast.scored.odds), _needed(budget)
    if fast.finding.thin or not fast.finding.tokens_scored:
        return []
    dearness = 1.5 * math.log(max(1.0, length / _CHEAP_TOKENS))
    if not fast.finding.passages and fast.whole_evidence >= needed + dearness:
        return [range(length)]
    if fast.passage_evidence < needed:
        return []
    return _promising(fast.scored, needed, fast.finding.passages)


def to_read_on(helped: Scored, read: Flags, shown: list[Passage], budget: Budget, turn: int) -> list[range]:
    """Where what the helper has read is promising up to its edge. Each turn reaches twice as far."""
    parts = _promising(helped, _needed(budget), shown)
    more = _AROUND << turn
    return [
        range(max(0, part.start - more), min(len(read), part.stop + more))
        for part in parts
        if not read[part.start : part.stop].all()
    ]


def _needed(budget: Budget) -> float:
    return -_FAST_PART * budget.log_rate - _SLACK - budget.log_share


def _promising(scored: Scored, needed: float, shown: list[Passage]) -> list[range]:
    odds, previous, reading = scored.odds, scored.previous, scored.reading
    _, runs = search(odds, previous, reading.cues, scored.context, -needed)
    settled = np.zeros(len(odds), np.bool_)
    for passage in shown:
        settled[passage.start : passage.end] = True
    return [
        range(max(0, passage.start - _AROUND), min(len(odds), passage.end + _AROUND))
        for passage in located(runs, odds, previous, reading.cues, scored.context)
        if not settled[passage.start : passage.end].any()
    ]
