"""The test for every mark whose pivots depend on the tokens just before them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial

import numpy as np

from wmcore.arrays import Flags, Floats, Ints
from wmcore.evidence import whole_text
from wmcore.evidence.budget import HELPER, Budget, split, with_margin
from wmcore.evidence.extraction import Pivots, extract, in_parts, writable_windows
from wmcore.evidence.finding import Finding, Reading, Tick, go_on
from wmcore.evidence.judging import WholeTest, judge
from wmcore.evidence.luck import NO_LUCK, Luck, common_english_ids
from wmcore.evidence.passages import NEVER, STRETCH, search
from wmcore.evidence.scores import ScoreTable
from wmcore.formats.scheme import Scheme
from wmcore.helper.hints import Hints
from wmcore.laws.green_list import GreenList
from wmcore.laws.priors import PRIOR, UNREAD, graded_priors
from wmcore.text.tokens.encoding import Tokenizer

_UNREMARKABLE = math.log(0.5)
"""A key's luck can only raise a p-value, so above this one it is not worth computing."""

_WORTH_READING = 15.0
"""The helper reads n tokens when their p-value is under this over n^1.5: readily for a quote, and so seldom for
an essay that most unmarked classes never load it."""

_PASSAGE_TOKENS = 400
"""About what the helper must read to judge one passage."""
_AROUND = 16

_WALL = -100.0
"""In nats, for a token that the helper did not read: no passage starts there or runs through it."""

_PAIRS = np.random.RandomState(0).random_sample((2, 256, 257))


@lru_cache(maxsize=256)
def _table(scheme: Scheme, graded: bool, entropy_floor: float) -> ScoreTable:
    return ScoreTable(scheme.law, scheme.null(), graded_priors(entropy_floor) if graded else PRIOR[None])


class PivotTest:
    def __init__(self, scheme: Scheme, tokenizer: Tokenizer) -> None:
        self.scheme, self._tokenizer = scheme, tokenizer
        self.table = _table(scheme, False, 0.0)
        self.gain = self.table.gain

    def tokens_needed(self, budget: Budget) -> int:
        """Without the helper."""
        return self.table.tokens_needed(split(with_margin(budget, self._context_freedom), 0)[0].log_level)

    def run(
        self, readings: list[Reading], budget: Budget, ignored: Sequence[Ints] = (), tick: Tick = go_on
    ) -> list[Finding]:
        """A finding for each reading, and another for each that the helper read."""
        every = extract(self.scheme, readings, ignored, tick)
        distinct = in_parts(self.table.levels, every[0].distinct, tick)
        findings = []
        for reading, pivots in zip(readings, every, strict=True):
            own = with_margin(budget, self._context_freedom).part(reading.share)
            fast, levels = own.part(1 - HELPER) if reading.hints else own, distinct[pivots.which]
            finding, whole = self._judge_plain(reading, levels, pivots.previous, NO_LUCK, fast)
            if finding.log_p < _UNREMARKABLE and len(self._luck.rates):
                finding, whole = self._judge_plain(reading, levels, pivots.previous, self._luck, fast)
            findings.append(finding)
            if reading.hints and (doubts := self._undecided(finding, pivots.previous, whole, own)):
                findings.append(self._judge_graded(reading, reading.hints, doubts, pivots, own.part(HELPER)))
        return findings

    def _judge_plain(
        self, reading: Reading, levels: Ints, previous: Ints, luck: Luck, budget: Budget
    ) -> tuple[Finding, WholeTest]:
        nats = _nats(self.table, levels, UNREAD, previous, luck)
        whole = partial(whole_text.plain, self.table, levels, luck.earned(len(levels)))
        return judge(reading, nats, previous, self.scheme.context, whole, budget), whole

    def _judge_graded(
        self, reading: Reading, hints: Hints, doubts: list[range], pivots: Pivots, budget: Budget
    ) -> Finding:
        if hints.quick:
            return Finding(reading, tokens_scored=int(np.sum(pivots.previous < 0)), helper="pending")
        grades, table = (
            hints.grades(reading.tokens, doubts),
            _table(self.scheme, True, self.scheme.entropy_floor),
        )
        read = grades != UNREAD
        levels = np.zeros(len(grades), np.int64)
        levels[read] = table.levels(pivots.distinct[pivots.which[read]], grades[read])
        nats, luck = _nats(table, levels, grades, pivots.previous, self._luck), self._luck.earned(len(levels))
        # A green list favours a pair each time it could come, so each time is evidence. A fixed list would
        # pile all its weight on a few common words.
        pools = isinstance(self.scheme.law, GreenList) and self._context_freedom < 0.05

        def whole(among: Flags) -> float:
            if not read.all():
                return 0.0
            if pools:
                return whole_text.pooled(table, levels, grades, pivots, luck, among)
            return whole_text.graded(table, levels, grades, luck, among)

        finding = judge(
            reading, np.where(read, nats, _WALL), pivots.previous, self.scheme.context, whole, budget
        )
        return replace(finding, nats=nats, helper="used")

    def _undecided(self, finding: Finding, previous: Ints, whole: WholeTest, budget: Budget) -> list[range]:
        """The tokens that the fast pass nearly found."""
        length = len(previous)

        def nearly(tokens: int) -> float:
            return budget.log_share + math.log(min(0.05, _WORTH_READING / tokens**1.5))

        if finding.thin or finding.log_p == 0:
            return []
        if not finding.passages and whole(previous < 0) <= nearly(length):
            return [range(length)]
        level = nearly(min(length, _PASSAGE_TOKENS))
        _, candidates = search(finding.nats, previous, level, finding.reading.tokens, self.scheme.context)
        shown = np.zeros(length, np.bool_)
        for passage in finding.passages:
            shown[passage.start : passage.end] = True
        return [
            range(max(0, passage.start - _AROUND), min(length, passage.end + _AROUND))
            for passage in candidates
            if not shown[passage.start : passage.end].any()
        ]

    @cached_property
    def _luck(self) -> Luck:
        windows, _ = writable_windows(self.scheme, common_english_ids(self._tokenizer))
        _, firsts, counts = np.unique(
            in_parts(self.scheme.coins, windows), return_index=True, return_counts=True
        )
        common = counts >= 4
        levels = self.table.levels(self.scheme.pivots(windows[firsts[common]]))
        excess = (levels - self.table.means[UNREAD]) / self.table.spreads[UNREAD]
        return Luck(counts[common] / len(windows), excess)

    @cached_property
    def _context_freedom(self) -> float:
        """The chance that a token keeps its pivot in another context: 1 for a fixed list, or a key of 0."""
        if not self.scheme.context:
            return 1.0
        one, other = (_PAIRS[:, :, : self.scheme.context + 1] * self._tokenizer.base_size).astype(np.int64)
        other[:, -1] = one[:, -1]
        return float(np.mean(self.scheme.coins(one) == self.scheme.coins(other)))


def _nats(table: ScoreTable, levels: Ints, grades: Ints | int, previous: Ints, luck: Luck) -> Floats:
    """Each token's evidence, less its part of the key's luck."""
    drift = luck.earned(STRETCH) / STRETCH * table.spreads[grades]
    return np.where(previous == NEVER, 0.0, table.nats(levels - drift, grades))
