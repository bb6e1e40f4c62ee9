"""The test for a key that is a cyclic sequence of rows, one for each token generated.

We sum the likelihood ratio over every local alignment of the text against the key, each weighted by its
prior. No alignment uses a row twice, so on unmarked text the sum's mean is at most 1, and its inverse is a
p-value with no permutation test.
"""

import math
from collections.abc import Sequence

import numpy as np

from wmcore.arrays import Array, Floats, Ints, kernel, reordering
from wmcore.evidence.budget import Budget
from wmcore.evidence.finding import Finding, Reading, Tick, go_on
from wmcore.evidence.ignored import Ignored
from wmcore.evidence.passages import DROP, Passage
from wmcore.formats.scheme import KeySequence, windows_of
from wmcore.rng.digest import digest

_CUTS = 4
"""The cycle is cut open in this many places, and no alignment crosses its cut. One of them leaves any passage
three quarters of a lap."""

_UNCUT = 0
_WORTH_BOUNDING = -3.0
"""The sum over the uncut cycle holds every alignment that any cut allows, and takes a quarter of the time. For a
test with less than e to this share of the budget, that bound nearly always shows that the p-value is 1."""

_EDITS = np.array([[0.004, 0.003, 0.001, 0.0], [0.08, 0.05, 0.012, 0.004]])
"""For untouched text and for edited text: the chance of an inserted token, and of 1, 2 or 3 skipped rows."""

_FULL = 1e250
"""A sum this large ends its passage, before it can overflow."""

_GOES_ON = 300.0
"""A passage is extended if the text next to it reaches this sum. The bar is low, because only one place is
tried."""

_TOKENS = 1 << 14
"""Tokens aligned between two chances to abandon the check."""


class AlignmentTest:
    def __init__(self, scheme: KeySequence) -> None:
        self.scheme = scheme
        self.gain = scheme.gain

    def tokens_needed(self, budget: Budget) -> int:
        return math.ceil((math.log(4 * self.scheme.rows) - budget.log_level) / self.gain)

    def run(
        self, readings: list[Reading], budget: Budget, ignored: Sequence[Ints] = (), tick: Tick = go_on
    ) -> list[Finding]:
        """The helper has no part in this test, which keeps the whole of its budget."""
        ids = np.concatenate([reading.tokens.ids for reading in readings])
        scorable = ids < self.scheme.vocab_size
        if ignored:
            scorable &= ~Ignored.of(ignored).holds(digest(windows_of(ids, 3).copy()), 3)
        tokens, places = np.unique(ids[scorable], return_inverse=True)
        # The readings share one row for each token, and a last row of ones for what cannot be scored.
        ratios = np.vstack([self.scheme.ratios(tokens), np.ones((1, self.scheme.rows), np.float32)])
        which = np.full(len(ids), len(tokens))
        which[scorable] = places
        parts = np.split(which, np.cumsum([len(reading.tokens.ids) for reading in readings[:-1]], dtype=int))
        return [
            self._weigh(ratios, part, reading, budget.part(reading.share), tick)
            for reading, part in zip(readings, parts, strict=True)
        ]

    def _weigh(self, ratios: Array, which: Ints, reading: Reading, budget: Budget, tick: Tick) -> Finding:
        if not (scored := int(np.sum(which < len(ratios) - 1))):
            return Finding(reading, nats=np.zeros(len(which)))
        # Half of the prior is on a passage that starts where the text does.
        anywhere = 0.5 / len(which)
        opens = np.full(len(which), anywhere)
        opens[0] += 0.5
        if budget.log_share < _WORTH_BOUNDING:
            stop, bound = _align(ratios, which, opens, np.inf, True, np.empty(len(which)), _UNCUT)
            if stop == len(which) and budget.corrected(-math.log(bound)) == 0:
                return Finding(reading, tokens_scored=scored, nats=np.zeros(len(which)))
        enough = math.exp(min(-budget.log_level, 500.0))
        totals, found = np.empty(len(which)), list[Passage]()
        origin, best = 0, 0.0
        while origin < len(which):
            tick()
            stop, evidence = _align(
                ratios, which[origin:], opens[origin:], enough, True, totals[origin:], _CUTS
            )
            if evidence < enough:
                best, origin = max(best, evidence), origin + stop
                continue
            peak = origin + 1 + int(totals[origin : origin + stop].argmax())
            before, _ = _reach(ratios, which[found[-1].end if found else 0 : peak], backwards=True, tick=tick)
            after, further = _reach(ratios, which[peak:], backwards=False, tick=tick, totals=totals[peak:])
            evidence = max(evidence, further * anywhere)
            best, origin = max(best, evidence), peak + after
            found.append(Passage(peak - max(before, 1), origin, budget.corrected(-math.log(evidence))))
        # A token's evidence is how much it made the sum grow.
        logs = np.log(np.maximum(totals, anywhere / self.scheme.rows))
        nats = np.diff(logs, prepend=logs[0]).clip(-2, 4)
        return Finding(reading, budget.corrected(-math.log(best)), scored, nats, found)


def _reach(
    ratios: Array, which: Ints, *, backwards: bool, tick: Tick, totals: Floats | None = None
) -> tuple[int, float]:
    """How far a passage goes on from one end of `which`, lap by lap, and its best lap's evidence."""
    order = slice(None, None, -1 if backwards else 1)
    which, totals = which[order], np.empty(len(which)) if totals is None else totals
    opens = np.eye(1, 2 * ratios.shape[1])[0]
    length, best = 0, 0.0
    while len(lap := which[length : length + len(opens)]):
        tick()
        own, last = ratios[lap, order].copy(), length + len(lap) == len(which)
        stop, evidence = _align(own, np.arange(len(lap)), opens, _GOES_ON, last, totals[length:], _CUTS)
        if evidence < _GOES_ON:
            break
        length, best = length + 1 + int(totals[length : length + stop].argmax()), max(best, evidence)
    return length, best


@kernel
def _align(
    ratios: Array, which: Ints, opens: Floats, enough: float, closes: bool, totals: Floats, cuts: int
) -> tuple[int, float]:
    """Put in `totals[t]` the sum over alignments that end at token t. `opens` is the prior on their starts.

    If `closes`, the text ends with `which`, and so must every alignment still under way. Stops when a passage
    is over, or for a pause while none is under way. Returns the tokens read and the sum of their totals.
    """
    rows = ratios.shape[1]
    ways = max(cuts, 1)
    ending, opening = 1 / rows, 1 / (rows * ways * len(_EDITS))
    # Four zeros stand before each cut, or the last four rows if there is none.
    old, new = np.zeros((2, len(_EDITS), ways, rows + 4))
    cycle, edits = np.empty(2 * rows), _EDITS * (1 - ending)
    evidence = top = 0.0
    for t in range(len(which)):
        row = ratios[which[t]]
        for j in range(rows):
            cycle[j] = cycle[rows + j] = row[j]
        fresh, total = opening * opens[t], 0.0
        for e in range(len(_EDITS)):
            insert, skip1, skip2, skip3 = edits[e, 0], edits[e, 1], edits[e, 2], edits[e, 3]
            step = 1 - ending - insert - skip1 - skip2 - skip3
            for cut in range(ways):
                was, now, ratio = old[e, cut], new[e, cut], cycle[cut * rows // ways :]
                for j in range(rows):
                    arriving = step * was[j + 3] + skip1 * was[j + 2] + skip2 * was[j + 1] + skip3 * was[j]
                    now[j + 4] = ratio[j] * (fresh + arriving) + insert * was[j + 4]
                total += _sum(now[4:])
                for j in range(4 * (cuts == _UNCUT)):
                    now[j] = now[rows + j]
        old, new = new, old
        totals[t] = total if closes and t == len(which) - 1 else total * ending
        evidence, top = evidence + totals[t], max(top, totals[t])
        over = evidence >= enough and totals[t] < top * math.exp(-DROP)
        if over or total > _FULL or (t >= _TOKENS and total < rows * opens[t]):
            return t + 1, evidence
    return len(which), evidence


@reordering
def _sum(values: Floats) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total
