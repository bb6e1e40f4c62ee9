"""Adding layers to a SynthID tournament, which is said to sink its mean score (Omidi et al.)."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from wmcore.check.explain import explain
from wmcore.checker import Checker
from wmcore.formats.scheme import Scheme
from wmcore.laws.tournament import Tournament
from wmcore.marking.rules import Step, draw, marked
from wmcore.text.prose import Prose
from wmlab.audit.advice import where
from wmlab.audit.results import Figures, NotApplicable, Plot, Result, Row, number
from wmlab.audit.testbed import Testbed, marking, seeded, texts_of
from wmlab.audit.writer import Choose, Hand

_TOKENS, _PIECE = 100, 25
_AS_IT_IS = "as it is"


def with_rounds(scheme: Scheme, rounds: int) -> Choose:
    """Draw 2^rounds marked tokens, and knock them out with the attacker's own coin for each token and round."""

    def choose(step: Step, hand: Hand) -> int:
        players = draw(marked(scheme, step, hand.random), hand.random, 2**rounds)
        for coins in hand.random.integers(2, size=(rounds, len(step.tokens))):
            one, other = np.split(players, 2)
            players = np.where(coins[one] >= coins[other], one, other)
        return int(step.tokens[players[0]])

    return choose


def _found_by_mean_score(checker: Checker, texts: list[str]) -> float:
    trials = list(checker.shares)
    threshold = -NormalDist().inv_cdf(checker.false_alarm / len(trials))
    return float(
        np.mean([explain(trials, Prose.of(text)).figures.get("z", 0) >= threshold for text in texts])
    )


def run(testbed: Testbed) -> Result:
    if (
        testbed.signed
        or not isinstance(testbed.scheme, Scheme)
        or not isinstance(testbed.scheme.law, Tournament)
    ):
        return NotApplicable(not_applicable="Only a SynthID tournament has layers.")
    scheme, choosers = testbed.scheme, {_AS_IT_IS: marking(testbed.scheme)}
    choosers |= {
        f"attacker adds {n}": with_rounds(scheme, n) for n in ((15,) if testbed.plan.quick else (5, 15))
    }
    checkers = dict.fromkeys(choosers, testbed.checker)
    for depth in (300,) if testbed.plan.quick else (100, 300):
        layers = seeded("layers").choice(2**31, depth, replace=False).tolist()
        deep, setting = replace(testbed.key, params=testbed.key.params | {"keys": layers}), f"key has {depth}"
        choosers[setting], checkers[setting] = marking(testbed.scheme_for(deep)), testbed.checker_for([deep])

    rows = list[Row]()
    for setting, written in testbed.write("layer-inflation", choosers, tokens=_TOKENS).items():
        texts, checker = texts_of(written), checkers[setting]
        pieces, quality = dict(testbed.by_length(texts))[_PIECE], testbed.quality(texts)
        ours = testbed.detect(pieces, checker)["found"]
        for score, found in (("mean score", _found_by_mean_score(checker, pieces)), ("Watermark Lens", ours)):
            rows.append(
                Row({"layers": setting, "score": score, "texts": len(pieces), "found": found}) | quality
            )

    def shares(setting: str) -> str:
        mean, ours = (number(row, "found") for row in where(rows, layers=setting))
        return f"{mean:.0%} and {ours:.0%}"

    return Figures(
        method="The attacker draws 2^N marked tokens and plays N more rounds among them with coins of their own. "
        f"For comparison, the key itself is given more layers. Both scores read pieces of {_PIECE} tokens, at one "
        "false-alarm rate.",
        rows=rows,
        plot=Plot(x="layers", y="found", series="score", kind="bars"),
        advice=f"The mean score and Watermark Lens find {shares(_AS_IT_IS)} of short pieces as the key is, "
        f"{shares('attacker adds 15')} after an attacker's 15 rounds, and {shares('key has 300')} with 300 layers in "
        "the key. Fair rounds leave a token's chances as they were. Only a deep key weakens the mean score.",
    )
