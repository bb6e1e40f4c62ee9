"""Scoring one reading under one trial again, with the helper's opinion of it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wmcore.arrays import Flags, Floats, Ints
from wmcore.evidence import gate, whole_text
from wmcore.evidence.budget import HELPER, Budget
from wmcore.evidence.extraction import Pivots, writable_windows
from wmcore.evidence.finding import Finding, Reading, Tick
from wmcore.evidence.judging import Scored, judge
from wmcore.evidence.luck import Luck
from wmcore.evidence.odds import weigh
from wmcore.evidence.passages import STRETCH
from wmcore.evidence.scoring import Scoring
from wmcore.formats.scheme import Scheme
from wmcore.helper.hints import UNREAD
from wmcore.laws.priors import KINDS, REGIMES
from wmcore.text.tokens.encoding import Tokenizer

_TURNS = 6
"""How often the helper may read on from a passage's edge."""
_TOKENS_AT_ONCE = 2048


@dataclass(frozen=True)
class HelpedTest:
    scheme: Scheme
    tokenizer: Tokenizer
    scoring: Scoring
    luck: Luck
    pools: bool
    """Whether a repeated pivot adds its weight to its first occurrence, in the test of the whole text."""

    def run(self, fast: Finding, pivots: Pivots, wanted: list[range], budget: Budget, tick: Tick) -> Finding:
        """It reads `wanted`, and on from there while the evidence lasts. `budget` is the reading's."""
        reading, hints = fast.reading, fast.reading.hints
        assert hints is not None
        windows, _ = writable_windows(self.scheme, reading.tokens.ids)
        previous = self._previous(windows, pivots)
        odds, read = np.zeros((len(windows), len(REGIMES))), np.zeros(len(windows), np.bool_)
        for turn in range(_TURNS):
            grades = hints.grades(reading.tokens, wanted)
            new = np.flatnonzero((grades != UNREAD) & ~read)
            for start in range(0, len(new), _TOKENS_AT_ONCE):
                tick()
                rows = new[start : start + _TOKENS_AT_ONCE]
                odds[rows], read[rows] = self._odds(reading, windows, pivots, grades, rows), True
            scored = Scored(reading, odds, previous, self.scheme.context, self._whole(pivots, grades, read))
            if read.all() or not (wanted := gate.to_read_on(scored, read, fast.passages, budget, turn)):
                break
        finding = judge(scored, budget.part(HELPER)).finding
        return replace(finding, tokens_scored=fast.tokens_scored, helper="used")

    def _previous(self, windows: Ints, pivots: Pivots) -> Ints:
        if not self.scoring.rivals:
            return pivots.previous
        contexts = self.scoring.rivals.same_context(windows)
        return np.maximum(pivots.previous, np.where(contexts < self.scheme.context, -1, contexts))

    def _odds(self, reading: Reading, windows: Ints, pivots: Pivots, grades: Ints, rows: Ints) -> Floats:
        if (rivals := self.scoring.rivals) and (hints := reading.hints):
            ids, chances = hints.rivals(reading.tokens, self.tokenizer, rows)
            ratios = rivals.ratios(windows[rows], ids, chances, is_writer=hints.is_writer)
        else:
            ratios = self.scheme.law.ratios(pivots.distinct[pivots.which[rows]])
        weights = self.scoring.weights(self.luck.earned(STRETCH) / STRETCH)
        return weigh(ratios, np.arange(len(rows)), grades[rows] * KINDS + reading.cues.kinds[rows], weights)

    def _whole(self, pivots: Pivots, grades: Ints, read: Flags) -> whole_text.WholeTest:
        if not read.all():
            return whole_text.untested
        table, luck = self.scoring.table, self.luck.earned(len(grades))
        levels = table.levels(self.scheme.law.ratios(pivots.distinct), grades, pivots.which)
        if self.pools:
            return partial(whole_text.pooled, table, levels, grades, pivots, luck)
        return partial(whole_text.summed, table, levels, grades, luck)
