"""False alarms of the fast pass and of the helper, which reads everything: `python -m bench.promise [PART]`.

Install the helper first.
"""

import math
import random
import sys
from collections.abc import Iterator
from functools import partial

import numba
import numpy as np

from bench import table
from testkit.chat import RememberingHelper, unmarked
from testkit.corpora import GPT2, random_key, texts
from wmcore.arrays import Floats, Ints
from wmcore.check.trials import trials_of
from wmcore.evidence import whole_text
from wmcore.evidence.budget import Budget
from wmcore.evidence.finding import Reading
from wmcore.evidence.judging import Scored, judge
from wmcore.evidence.odds import weigh
from wmcore.evidence.scoring import helped_scoring, plain_scoring
from wmcore.formats.scheme import Scheme
from wmcore.helper.hints import Hints
from wmcore.helper.model import Helper
from wmcore.laws.priors import FITTED, KINDS
from wmcore.text.tokens import tokenizers
from wmcore.text.tokens.encoding import Tokenizer

FORMATS = (
    *("transformers-synthid", "deepmind-synthid", "vllm", "textseal dual"),
    *("transformers-kgw lefthash", "unigram"),
)
SIMULATED = FORMATS[:5]
KEYS = 200
RATES = (1e-2, 1e-3)
DOCUMENTS = 2_000_000
_DRAWS = 1024
"""Of each token's pivots, and its rivals', for simulated documents to choose among."""


def reading_of(text: str, helper: Helper) -> Reading:
    return Reading(tokenizers.load(GPT2).encode(text), hints=Hints(helper, text, thorough=True))


def through_real_hashes(helper: Helper) -> None:
    corpora = {
        "English": texts("human-essays")[:3],
        **{n: unmarked(n) for n in ("german", "chinese", "code")},
    }
    readings = [reading_of(text, helper) for some in corpora.values() for text in some]
    print(
        f"\nAlarms at a stated 1% / 0.1%. A cell has 3 texts under {KEYS} random keys, which allows 6 / 0.6."
    )
    table.head("format", *(name.capitalize() for name in corpora))
    for name in FORMATS:
        chance, log_ps = random.Random(name), []
        for _ in range(KEYS):
            (trial,) = trials_of(random_key(name, chance))
            findings = trial.test.run(readings, Budget(math.log(RATES[0])))
            log_ps.append(
                np.reshape([finding.log_p for finding in findings], (2, len(corpora), -1)).min(axis=0)
            )
        by_corpus = np.swapaxes(log_ps, 0, 1)
        table.row(name, *(" / ".join(str(np.sum(own <= math.log(r))) for r in RATES) for own in by_corpus))


@numba.njit(fastmath=True)  # type: ignore[untyped-decorator]
def _suspects(odds: Floats, levels: Ints, starts: Floats, high_sum: float, documents: int) -> list[Ints]:
    """The draws of those few documents that come anywhere near an alarm."""
    state = np.uint64(0)
    suspects, sums, drawn = [], np.zeros(odds.shape[2]), np.empty(len(odds), np.int64)
    for _ in range(documents):
        sums[:], top, total = 0.0, 0.0, 0
        for t in range(len(odds)):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            drawn[t] = k = np.int64(state >> np.uint64(40)) % _DRAWS
            total += levels[t, k]
            for regime in range(len(sums)):
                sums[regime] = (sums[regime] + starts[t, regime]) * odds[t, k, regime]
                top = max(top, sums[regime])
        if top > 5000 or total > high_sum:
            suspects.append(drawn.copy())
    return suspects


def simulated(scheme: Scheme, tokenizer: Tokenizer, reading: Reading, *, helped: bool) -> Iterator[float]:
    """The text keeps its own weights, and gets independent pivots. One test has the whole of a rate of 1e-5."""
    assert reading.hints
    tokens, cues, count = reading.tokens, reading.cues, len(reading.tokens.ids)
    scoring = (
        helped_scoring(scheme, FITTED, 0.0, with_rivals=True) if helped else plain_scoring(scheme, FITTED)
    )
    grades = reading.hints.grades(tokens, [range(count)]) if helped else cues.kinds
    rivals, places = reading.hints.rivals(tokens, tokenizer, np.arange(count)), np.arange(count)
    chance, odds, levels = np.random.default_rng(0), [], []
    for _ in range(_DRAWS):
        windows = np.column_stack([chance.integers(0, 50257, (count, scheme.context)), tokens.ids])
        ratios = scheme.law.ratios(scheme.estimates(windows))
        levels.append(scoring.table.levels(ratios, grades))
        ratios = scoring.rivals.ratios(windows, *rivals) if scoring.rivals else ratios
        odds.append(
            weigh(ratios, places, grades * KINDS + cues.kinds if helped else grades, scoring.weights())
        )
    all_odds, all_levels = np.stack(odds, axis=1), np.stack(levels, axis=1)
    high_sum = scoring.table.means[grades].sum() + 3.2 * np.linalg.norm(scoring.table.spreads[grades])
    starts = np.ascontiguousarray(cues.start_shares.T[cues.places])
    for drawn in _suspects(all_odds, all_levels, starts, high_sum, DOCUMENTS):
        whole = partial(whole_text.summed, scoring.table, all_levels[places, drawn], grades, 0.0)
        scored = Scored(reading, all_odds[places, drawn], np.full(count, -1), 0, whole)
        yield judge(scored, Budget(math.log(1e-5))).finding.log_p


def on_simulated_pivots(helper: Helper) -> None:
    reading = reading_of(texts("human-essays")[0], helper)
    print(
        f"\nAlarms at a stated 1e-5 in {DOCUMENTS:,} documents of {len(reading.tokens.ids)} independent pivots,"
        f" which allows {DOCUMENTS / 1e5:g}."
    )
    table.head("format", "the fast pass", "the helper")
    for name in SIMULATED:
        (trial,) = trials_of(random_key(name, random.Random(0)))
        assert isinstance(trial.test.scheme, Scheme) and isinstance(trial.tokenizer, Tokenizer)
        runs = (
            simulated(trial.test.scheme, trial.tokenizer, reading, helped=helped) for helped in (False, True)
        )
        table.row(name, *(sum(log_p <= math.log(1e-5) for log_p in run) for run in runs))


def main() -> None:
    parts = {"hashes": through_real_hashes, "simulated": on_simulated_pivots}
    for name in sys.argv[1:] or parts:
        parts[name](RememberingHelper.installed())


if __name__ == "__main__":
    main()
