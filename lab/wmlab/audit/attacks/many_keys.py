"""Cancelling the mark of a service that picks one of several keys for each request (Pang et al.)."""

import numpy as np

from wmcore.formats.scheme import KeySequence, Scheme
from wmcore.marking.rules import Step
from wmlab.audit.results import Figures, NotApplicable, Plot, Result, Row, number
from wmlab.audit.siblings import sibling
from wmlab.audit.testbed import Testbed, marking, texts_of
from wmlab.audit.writer import Choose, Hand

_MOST = 13
_TOKENS = 100


def by_vote(schemes: list[Scheme | KeySequence]) -> Choose:
    """Ask for the next token once for each key that the service has, and keep the commonest answer."""

    def choose(step: Step, hand: Hand) -> int:
        asked = hand.random.integers(len(schemes), size=len(schemes))
        tokens, votes = np.unique([marking(schemes[key])(step, hand) for key in asked], return_counts=True)
        return int(hand.random.choice(tokens[votes == votes.max()]))

    return choose


def run(testbed: Testbed) -> Result:
    if testbed.signed:
        return NotApplicable(
            not_applicable="This mark favours no token, so there is no bias to average away."
        )
    keys = [testbed.key, *(sibling(testbed.key, n) for n in range(1, _MOST))]
    schemes = [testbed.scheme_for(key) for key in keys]
    counts = (1, 3, 7, _MOST) if testbed.plan.quick else (1, 2, 3, 5, 7, _MOST)
    rows = list[Row]()
    for count, written in testbed.write(
        "many-keys", {n: by_vote(schemes[:n]) for n in counts}, tokens=_TOKENS
    ).items():
        texts, setting = texts_of(written), Row({"setting": "commonest answer", "keys": count})
        rows.append(
            setting | testbed.detect(texts, testbed.checker_for(keys[:count])) | testbed.quality(texts)
        )
    lost = next((row for row in rows[1:] if number(row, "found") < number(rows[0], "found") / 2), None)
    return Figures(
        method=f"A service picks one of n keys for each request. The attacker asks n times for each of {_TOKENS} "
        "tokens and keeps the commonest answer. The detector holds all n keys.",
        rows=rows,
        plot=Plot(x="keys", y="found", series="setting"),
        advice=(
            f"With {lost['keys']} keys the mark is found in {lost['found']:.0%} of texts, against "
            f"{rows[0]['found']:.0%} with one. Do not pick a key at random for each request: keep each user on one."
            if lost
            else f"Averaging over {_MOST} keys left the mark in {rows[-1]['found']:.0%} of texts."
        ),
    )
