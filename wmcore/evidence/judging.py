"""From one reading's scores to a finding: by its passages, or by the text as a whole."""

from dataclasses import dataclass, replace

import numpy as np

from wmcore.arrays import Floats, Ints
from wmcore.evidence.budget import Budget, split
from wmcore.evidence.finding import Finding, Reading
from wmcore.evidence.passages import NEVER, Passage, located, nats_of, search
from wmcore.evidence.whole_text import WholeTest
from wmcore.laws.priors import CHAT, THIN

_LITTLE = 0.2
"""If thin passages cover all but this fraction of a text's scored tokens, the whole text is shown as one span."""


@dataclass(frozen=True)
class Scored:
    """One reading under one trial."""

    reading: Reading
    odds: Floats
    """Shape (tokens, regimes). 0 for a token that no passage may hold."""
    previous: Ints
    context: int
    whole: WholeTest


@dataclass(frozen=True)
class Judgement:
    scored: Scored
    finding: Finding
    whole_evidence: float
    """-ln p of the whole text, before any share is paid for."""
    passage_evidence: float
    """The same of the best passage. It is negative for most unmarked texts."""


def judge(scored: Scored, budget: Budget) -> Judgement:
    reading, odds, previous = scored.reading, scored.odds, scored.previous
    for_whole, for_passages = split(budget, len(odds))
    counted = previous < 0
    log_p_whole = scored.whole(counted, for_whole.log_share)
    best, runs = search(odds, previous, reading.cues, scored.context, for_passages.log_level)
    log_p = min(for_whole.corrected(log_p_whole), for_passages.corrected(-best))
    found = located(runs, odds, previous, reading.cues, scored.context)
    shown = [replace(passage, log_p=for_passages.corrected(passage.log_p)) for passage in found]

    regime = max(runs, key=lambda run: run.evidence).regime if runs else CHAT
    nats = nats_of(np.where((previous == NEVER) | (odds[:, regime] == 0), 1.0, odds[:, regime]))
    finding = Finding(reading, log_p, int(np.count_nonzero(counted)), nats, shown)
    if log_p_whole <= for_whole.log_level:
        for passage in found:
            counted[passage.start : passage.end] = False
        # The search also finds the luckier stretches of a mark that is thin all over.
        spread_out = any(run.regime == THIN for run in runs) and (
            -log_p_whole > sum(run.evidence for run in runs)
            or counted.sum() < _LITTLE * finding.tokens_scored
        )
        if not found or spread_out or scored.whole(counted, 0.0) <= for_whole.log_level:
            finding = replace(finding, passages=[Passage(0, len(odds), log_p)], thin=True)
    return Judgement(scored, finding, -log_p_whole, best)
