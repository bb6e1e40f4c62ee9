"""Refits wmcore/laws/priors.json: `python -m tools.priors`, with the helper model installed.

The priors are those under which the pivots of marked texts are likeliest. They are fitted to the evidence that
arrives, not to the writer's true probabilities, so they take in the helper's errors, other tokenizers and edits.
"""

import json
import random
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import optimize, sparse, special

from testkit.chat import Answer, RememberingHelper, qwen, smol
from testkit.corpora import edited, human_words, real_key, texts
from wmcore.arrays import Floats, Ints
from wmcore.check.trials import trials_of
from wmcore.evidence.extraction import extract, writable_windows
from wmcore.evidence.finding import Reading
from wmcore.evidence.rivals import RivalScorer
from wmcore.formats.scheme import Scheme
from wmcore.helper.hints import Hints
from wmcore.helper.model import Helper
from wmcore.laws.law import GRID
from wmcore.laws.priors import CHAT, ECHOES, GRADES, HELPED_FACTORS, KINDS, PLAIN_FACTORS, REGIMES
from wmcore.text.tokens.encoding import Tokenizer

TABLE = Path(__file__).parents[1] / "wmcore/laws/priors.json"
OPT_HELD_OUT = 400
"""The rows of the OPT set before this one are left for the benchmarks."""
_EDITED = 0.15
_ROLE_HIDDEN = 8
_PENALTY = 2.0
"""On the square of each fitted number, in nats."""


@dataclass(frozen=True)
class Sample:
    """The tokens of one marked text that count."""

    prompt: str
    regime: int
    kinds: Ints
    grades: Ints
    ratios: Floats
    helped_ratios: Floats


def marked_texts() -> dict[str, list[Answer]]:
    """By regime."""
    chance, opt = random.Random(0), real_key("opt-synthid")
    changed = [replace(a, text=edited(a.text, _EDITED, human_words(), chance)) for a in qwen()[::2]]
    return {
        "chat": [
            *(*qwen(), *qwen("repeated", 1.0), *qwen("en", 1.0), *qwen("es", 1.0), *qwen("low", 1.0)),
            *(*smol("tournament"), *smol("gumbel"), *smol("green")),
        ],
        "free": [Answer(opt, "", text) for text in texts("opt-synthid")[OPT_HELD_OUT:]],
        "thin": [*changed, *smol("tournament", 0.2)],
    }


def samples(helper: Helper) -> list[Sample]:
    scorers: dict[Scheme, RivalScorer] = {}

    def sample(answer: Answer, regime: int) -> Sample:
        (trial,) = trials_of(answer.key)
        scheme, tokenizer = trial.test.scheme, trial.tokenizer
        assert isinstance(scheme, Scheme) and isinstance(tokenizer, Tokenizer)
        tokens, hints = tokenizer.encode(answer.text), Hints(helper, answer.text)
        (pivots,) = extract(scheme, [reading := Reading(tokens)])
        rows, grades = np.flatnonzero(pivots.previous < 0), hints.grades(tokens, [range(len(tokens.ids))])
        ratios = helped = scheme.law.ratios(pivots.distinct[pivots.which[rows]])
        if scheme not in scorers:
            scorers[scheme] = RivalScorer(scheme)
        if scorers[scheme].applies:
            windows = writable_windows(scheme, tokens.ids)[0][rows]
            helped = scorers[scheme].ratios(windows, *hints.rivals(tokens, tokenizer, rows))
        return Sample(answer.prompt, regime, reading.cues.kinds[rows], grades[rows], ratios, helped)

    return [
        sample(answer, REGIMES.index(regime))
        for regime, answers in marked_texts().items()
        for answer in answers
        if len(answer.text.split()) > 10
    ]


def fit(some: list[Sample]) -> dict[str, Any]:
    """The contents of priors.json."""
    regimes = np.concatenate([np.full(len(sample.kinds), sample.regime) for sample in some])
    kinds, grades, ratios, helped = (
        np.concatenate([getattr(sample, field) for sample in some])
        for field in ("kinds", "grades", "ratios", "helped_ratios")
    )
    chat_kinds = np.bincount(kinds[regimes == CHAT], minlength=KINDS).tolist()
    # Tokens of every role stand in for those whose role the text does not show, as in Chinese.
    kinds[::_ROLE_HIDDEN] %= len(ECHOES)
    return {
        "plain": _fit_rows(ratios, regimes * KINDS + kinds, PLAIN_FACTORS),
        "helped": _fit_rows(helped, (regimes * GRADES + grades) * KINDS + kinds, HELPED_FACTORS),
        "chat_kinds": chat_kinds,
    }


def _fit_rows(ratios: Floats, cells: Ints, factors: dict[str, int]) -> dict[str, list[list[float]]]:
    """`cells` numbers each token's combination of the factors' values."""
    sizes = list(factors.values())
    used, cells, counts = np.unique(cells, return_inverse=True, return_counts=True)
    values = np.unravel_index(used, sizes)
    design = np.hstack([np.eye(size)[own] for size, own in zip(sizes, values, strict=True)])
    by_cell = sparse.csr_matrix((np.ones(len(cells)), (cells, np.arange(len(cells)))))

    def loss(rows: Floats) -> tuple[float, Floats]:
        priors = special.softmax(design @ rows.reshape(-1, len(GRID)), axis=1)
        odds = np.einsum("tk,tk->t", ratios, priors[cells])
        slope = design.T @ (priors * (by_cell @ (ratios / odds[:, None]) - counts[:, None]))
        return _PENALTY * rows @ rows / 2 - np.log(odds).sum(), _PENALTY * rows - slope.ravel()

    best = optimize.minimize(loss, np.zeros(sum(sizes) * len(GRID)), jac=True, method="L-BFGS-B", tol=1e-7).x
    parts = np.split(best.reshape(-1, len(GRID)).round(2), np.cumsum(sizes)[:-1])
    return {name: part.tolist() for name, part in zip(factors, parts, strict=True)}


def main() -> None:
    some = samples(RememberingHelper.installed())
    TABLE.write_text(json.dumps(fit(some)).replace(": [[", ": [\n[").replace("], ", "],\n") + "\n")
    print(f"Fitted to {sum(len(sample.kinds) for sample in some):,} tokens of {len(some)} texts.")


if __name__ == "__main__":
    main()
