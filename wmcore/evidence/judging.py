"""From one reading's scores to a finding: by its passages, or by the text as a whole."""

from collections.abc import Callable
from dataclasses import replace

from wmcore.arrays import Flags, Floats, Ints
from wmcore.evidence.budget import Budget, split
from wmcore.evidence.finding import Finding, Reading
from wmcore.evidence.passages import Passage, search

WholeTest = Callable[[Flags], float]
"""One of the tests of `whole_text`, with all but its last argument given."""


def judge(
    reading: Reading, nats: Floats, previous: Ints, context: int, whole: WholeTest, budget: Budget
) -> Finding:
    for_whole, for_passages = split(budget, len(nats))
    counted = previous < 0
    log_p_whole = whole(counted)
    best, found = search(nats, previous, for_passages.log_level, reading.tokens, context)
    log_p = min(for_whole.corrected(log_p_whole), for_passages.corrected(best))
    shown = [replace(passage, log_p=for_passages.corrected(passage.log_p)) for passage in found]
    finding = Finding(reading, log_p, int(counted.sum()), nats, shown)
    if log_p_whole > for_whole.log_level:
        return finding
    for passage in found:
        counted[passage.start : passage.end] = False
    if found and whole(counted) > for_whole.log_level:
        return finding
    return replace(finding, passages=[Passage(0, len(nats), log_p)], thin=True)
