"""A marked passage inside unmarked text."""

from wmlab.audit.advice import reach
from wmlab.audit.results import Figures, Plot, Result, Row
from wmlab.audit.testbed import Testbed, seeded

_HOSTS = 5
"""Unmarked texts around each passage."""
_SEAM = 120
"""Characters of unmarked text before the passage that the judge reads."""


def run(testbed: Testbed) -> Result:
    random, rows = seeded("copy-paste"), list[Row]()
    for length, passages in testbed.by_length(testbed.marked):
        documents, seams = [], []
        for passage in passages[:: max(1, len(passages) // len(testbed.marked))]:
            words = " ".join(
                testbed.plain[n] for n in random.permutation(len(testbed.plain))[:_HOSTS]
            ).split()
            at = int(random.integers(len(words)))
            before, after = " ".join(words[:at]), " ".join(words[at:])
            documents.append(f"{before} {passage.strip()} {after}")
            seams.append(documents[-1][max(0, len(before) - _SEAM) :])
        setting: Row = {"setting": "pasted into unmarked text", "tokens": length}
        rows.append(setting | testbed.detect(documents) | testbed.quality(seams))
    return Figures(
        method="A marked passage is pasted at a random word of about 1,000 unmarked tokens.",
        rows=rows,
        plot=Plot(x="tokens", y="found", series="setting"),
        advice=f"A pasted passage {reach(rows)}. A shorter one can hide in a longer document.",
    )
