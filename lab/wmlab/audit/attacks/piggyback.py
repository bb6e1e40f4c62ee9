"""Changing what a marked text says, and keeping its mark."""

import re
from importlib.util import find_spec

from wmcore.provenance.identity import Identity
from wmcore.provenance.signing import sign_text
from wmlab.audit.results import Figures, Result, Row
from wmlab.audit.testbed import Testbed, seeded

_PAIRS = (
    *(("more", "less"), ("most", "least"), ("good", "bad"), ("new", "old"), ("before", "after")),
    *(("first", "last"), ("many", "few"), ("high", "low"), ("with", "without"), ("always", "never")),
)
_VERBS = ("is", "are", "was", "were", "will", "would", "should", "could", "has", "have", "did", "does")
_REVERSED = (
    {a: b for pair in _PAIRS for a, b in (pair, pair[::-1])}
    | {verb: f"{verb} not" for verb in _VERBS}
    | {f"{verb} not": verb for verb in _VERBS}
)
_FACT = re.compile(rf"\b(?:{'|'.join(sorted(_REVERSED, key=len, reverse=True))}|\d+)\b(?!['’])")
_NEXT_DIGIT = str.maketrans("0123456789", "1234567891")


def falsified(text: str, changes: int, seed: int) -> str:
    """With up to so many statements negated, words turned to their opposites, or numbers changed."""
    facts = list(_FACT.finditer(text))
    for at in sorted(seeded(seed, changes).permutation(len(facts))[:changes], reverse=True):
        fact = facts[at]
        text = (
            text[: fact.start()] + _REVERSED.get(fact[0], fact[0].translate(_NEXT_DIGIT)) + text[fact.end() :]
        )
    return text


def run(testbed: Testbed) -> Result:
    originals = [text for text in testbed.marked if _FACT.search(text)] or testbed.marked
    signer = Identity.new("Audit") if find_spec("c2pa") else None
    signed = [sign_text(text, signer=signer, by_model=True) for text in originals] if signer else originals
    rows = list[Row]()
    for changes in (0, 1, 3):
        texts = [falsified(text, changes, n) for n, text in enumerate(originals)]
        states = [
            testbed.checker.check(falsified(text, changes, n)).signature.state
            for n, text in enumerate(signed)
        ]
        caught = states.count("differs") / len(states) if signer else None
        setting: Row = {"facts_changed": changes}
        rows.append(setting | testbed.detect(texts) | {"signature_catches": caught} | testbed.quality(texts))
    remedy = (
        f"A signature caught {rows[-1]['signature_catches']:.0%} of them: use `wmlens mark --sign`. Whoever "
        "changes a text can also strip its signature, so readers must expect one."
        if signer
        else "Install the c2pa extra to see a signature catch such changes."
    )
    return Figures(
        method="Each marked text is signed with C2PA. Then statements are negated, words turned to their opposites "
        "or numbers changed.",
        rows=rows,
        advice=f"With three facts changed, {rows[-1]['found']:.0%} of texts still carry the mark, which "
        f"never vouches for the wording. {remedy}",
    )
