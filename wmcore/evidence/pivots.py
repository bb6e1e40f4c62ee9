"""The test for every mark whose pivots depend on the tokens just before them."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial

import numpy as np

from wmcore.arrays import Floats, Ints
from wmcore.evidence import gate, whole_text
from wmcore.evidence.budget import HELPER, Budget, split, with_margin
from wmcore.evidence.extraction import Pivots, extract, in_parts, writable_windows
from wmcore.evidence.finding import Finding, Reading, Tick, go_on
from wmcore.evidence.helped import HelpedTest
from wmcore.evidence.judging import Judgement, Scored, judge
from wmcore.evidence.luck import NO_LUCK, Luck, common_english_ids
from wmcore.evidence.odds import weigh
from wmcore.evidence.passages import STRETCH
from wmcore.evidence.scoring import helped_scoring, plain_scoring
from wmcore.formats.scheme import Scheme
from wmcore.laws.green_list import GreenList
from wmcore.laws.priors import FITTED
from wmcore.text.tokens.encoding import Tokenizer

_UNREMARKABLE = math.log(0.5)
"""A key's luck can only raise a p-value, so above this one it is not worth computing."""

_OPENING = 0.8
"""An answer opens by echoing the question, so its first tokens carry this part of the usual evidence."""
_HELPER_GAIN = 1.35
"""The helper makes a chat answer's evidence about this many times as strong."""

_PAIRS = np.random.RandomState(0).random_sample((2, 256, 257))


class PivotTest:
    def __init__(self, scheme: Scheme, tokenizer: Tokenizer) -> None:
        self.scheme, self._tokenizer, self._priors = scheme, tokenizer, FITTED
        self._law, self._plain = scheme.law, plain_scoring(scheme, self._priors)
        self._tokens_needed = lru_cache(maxsize=8)(self._count_tokens_needed)
        self.gain, self._gain_variance = self._plain.table.gain(self._priors.chat_kinds)
        """The mean evidence, in nats, of one token of a marked chat answer."""

    def tokens_needed(self, budget: Budget, *, helped: bool = False) -> int:
        """The length at which half of all marked chat answers are found."""
        return self._tokens_needed(budget, helped)

    def _count_tokens_needed(self, budget: Budget, helped: bool) -> int:
        budget = with_margin(budget, self._context_freedom).part(HELPER if helped else 1.0)
        nats, strength = -split(budget, 0)[0].log_level, _HELPER_GAIN if helped else 1.0
        tokens = nats / self.gain
        for _ in range(3):
            # A sum's tail is smaller than the inverse of its likelihood ratio, by about the width of its law.
            width = math.log(max(1.0, 2 * math.pi * tokens * self._gain_variance)) / 2
            tokens = max(1.0, (nats - width) / self.gain)
        return math.ceil(tokens / strength / _OPENING)

    def run(
        self, readings: list[Reading], budget: Budget, ignored: Sequence[Ints] = (), tick: Tick = go_on
    ) -> list[Finding]:
        """A finding for each reading, and then another for each that the helper read."""
        every = extract(self.scheme, readings, ignored, tick)
        ratios = in_parts(self._law.ratios, every[0].distinct, tick)
        budget = with_margin(budget, self._context_freedom)
        fast = [
            self._judge_fast(reading, ratios, pivots, budget.part(reading.share))
            for reading, pivots in zip(readings, every, strict=True)
        ]
        findings = [judgement.finding for judgement in fast]
        for place, wanted in self._for_the_helper(fast, budget):
            reading = readings[place]
            assert reading.hints
            if reading.hints.quick:
                findings.append(
                    Finding(reading, tokens_scored=findings[place].tokens_scored, helper="pending")
                )
            else:
                own = budget.part(reading.share)
                findings.append(self._helped.run(findings[place], every[place], wanted, own, tick))
        return findings

    def _judge_fast(self, reading: Reading, ratios: Floats, pivots: Pivots, budget: Budget) -> Judgement:
        kinds, table = reading.cues.kinds, self._plain.table
        levels = table.levels(ratios, kinds, pivots.which)
        budget = budget.part(1 - HELPER) if reading.hints else budget

        def with_luck(luck: Luck) -> Judgement:
            odds = weigh(ratios, pivots.which, kinds, self._plain.weights(luck.earned(STRETCH) / STRETCH))
            whole = partial(whole_text.summed, table, levels, kinds, luck.earned(len(kinds)))
            return judge(Scored(reading, odds, pivots.previous, self.scheme.context, whole), budget)

        judgement = with_luck(NO_LUCK)
        if judgement.finding.log_p < _UNREMARKABLE and len(self.luck.rates):
            return with_luck(self.luck)
        return judgement

    def _for_the_helper(self, fast: list[Judgement], budget: Budget) -> list[tuple[int, list[range]]]:
        """Readings, with their tokens to read. They differ little, so the helper reads only the strongest."""
        hints = fast[0].scored.reading.hints
        if hints is None:
            return []
        if hints.thorough:
            lengths = [len(judgement.scored.odds) for judgement in fast]
            return [(place, [range(length)]) for place, length in enumerate(lengths) if length]
        budgets = [budget.part(judgement.scored.reading.share) for judgement in fast]
        strengths = [
            max(judgement.passage_evidence, judgement.whole_evidence) + own.log_share
            for judgement, own in zip(fast, budgets, strict=True)
        ]
        place = strengths.index(max(strengths))
        wanted = gate.to_read(fast[place], budgets[place])
        return [(place, wanted)] if wanted else []

    @property
    def _helped(self) -> HelpedTest:
        scheme, in_context = self.scheme, self._context_freedom < 0.05
        scoring = helped_scoring(scheme, self._priors, scheme.entropy_floor, in_context)
        # A green list favours a pair each time it could come, so each time is evidence. A fixed list would
        # pile all its weight on a few common words.
        pools = in_context and isinstance(self._law, GreenList)
        return HelpedTest(scheme, self._tokenizer, scoring, self.luck, pools)

    @cached_property
    def luck(self) -> Luck:
        windows, _ = writable_windows(self.scheme, common_english_ids(self._tokenizer))
        _, firsts, counts = np.unique(
            in_parts(self.scheme.coins, windows), return_index=True, return_counts=True
        )
        common, table = counts >= 4, self._plain.table
        ratios = self._law.ratios(self.scheme.estimates(windows[firsts[common]]))
        levels = table.levels(ratios, np.zeros(len(ratios), np.int64))
        return Luck(counts[common] / len(windows), (levels - table.means[0]) / (table.spreads[0] or 1.0))

    @cached_property
    def _context_freedom(self) -> float:
        """The chance that a token keeps its pivot in another context: 1 for a fixed list, or a key of 0."""
        if not self.scheme.context:
            return 1.0
        one, other = (_PAIRS[:, :, : self.scheme.context + 1] * self._tokenizer.base_size).astype(np.int64)
        other[:, -1] = one[:, -1]
        return float(np.mean(self.scheme.coins(one) == self.scheme.coins(other)))
