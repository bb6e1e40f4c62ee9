"""Words swapped, dropped or added at random."""

import numpy as np

from wmlab.audit.advice import reach, where
from wmlab.audit.results import Figures, Plot, Result, Row
from wmlab.audit.testbed import Testbed, seeded

_KINDS = ("replaced", "deleted", "inserted")


def edited(text: str, kind: str, share: float, stock: list[str], random: np.random.Generator) -> str:
    words = text.split(" ")
    for at in random.permutation(len(words))[: round(share * len(words))]:
        other = stock[random.integers(len(stock))]
        words[at] = {"replaced": other, "deleted": "", "inserted": f"{other} {words[at]}"}[kind]
    return " ".join(filter(None, words))


def run(testbed: Testbed) -> Result:
    stock, random, rows = " ".join(testbed.plain).split(), seeded("edits"), list[Row]()
    for kind in _KINDS:
        for share in (0.1, 0.3):
            texts = [edited(text, kind, share, stock, random) for text in testbed.marked]
            rows += testbed.against_length({"setting": f"{share:.0%} {kind}"}, texts)
    light, heavy = (reach(where(rows, setting=f"{share}% replaced")) for share in (10, 30))
    return Figures(
        method="A share of the words is replaced or deleted, or has a word inserted before it. New words are drawn "
        "at random from unmarked text, so these edits spoil the prose more than a person's would.",
        rows=rows,
        plot=Plot(x="tokens", y="found", series="setting"),
        advice=f"With one word in ten replaced the mark {light}; with three in ten it {heavy}.",
    )
