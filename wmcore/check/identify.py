"""Works out, from text known to be marked, the settings that a key's operator does not know.

Each guess has a prior that is fixed before the sample is seen, and its p-value is divided by that. So the
smallest of them is a valid p-value, in whatever order the search goes and wherever it stops.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from heapq import nsmallest
from typing import Any

from wmcore.check.identify_guesses import Variant, variants_of
from wmcore.check.running import run_trials
from wmcore.check.trials import trials_of
from wmcore.errors import WmlensError
from wmcore.evidence.budget import Budget
from wmcore.evidence.finding import Reading
from wmcore.formats.params import Guess
from wmcore.helper.model import Helper, chosen
from wmcore.keys import catalogue
from wmcore.keys.key import Key
from wmcore.report import DEFAULT_FALSE_ALARM
from wmcore.text.prose import Prose
from wmcore.text.readings import readings
from wmcore.text.tokens import tokenizers
from wmcore.text.tokens.encoding import Tokens

SAMPLE_CHARACTERS = 32_000
FAINT = 0.01
"""A sample without the mark is called faint at most this often."""

_MOST_STARTS = 3000
_FOR_THE_HELPER = 3
"""The best guesses that it reads the sample for, besides the key as it stands."""
_CLEARLY_BETTER = 4.0
"""Nats by which a value must beat the key's own to replace it, or beat another to rule that one out."""
_ENOUGH_WORDS = 300

_Candidate = tuple[Variant, Guess]


@dataclass(frozen=True)
class Identification:
    key: Key | None
    """With the settings filled in. None unless the sample shows its mark at the false-alarm rate."""
    log10_p: float
    """Corrected for all the guesses that the search could have made."""
    guesses: int
    tokenizers: list[str]
    """Those that were tried."""
    settings: Guess = field(default_factory=dict)
    """All that were searched, as the sample shows them."""
    changed: Guess = field(default_factory=dict)
    """Those that the key left out or had wrong."""
    undecided: dict[str, list[Any]] = field(default_factory=dict)
    """Other values that fit the sample about as well."""
    faint: bool = False
    """The key is probably right, with `settings`, but the sample has too little of its mark to be sure."""
    advice: str = ""
    """What to do next, if there is no `key`."""


def identify(
    key: Key,
    texts: Sequence[str | Prose],
    *,
    more_tokenizers: Sequence[str] = (),
    false_alarm: float = DEFAULT_FALSE_ALARM,
    helper: bool | Helper = True,
    progress: Callable[[float], None] = lambda _: None,
) -> Identification:
    """Tries the key's tokenizer, `more_tokenizers`, and those of the catalogue's that are at hand."""
    if not key.tokenizer:
        raise WmlensError(f"a {key.format} key has no settings to find", "Check a text with it as it is.")
    at_hand = [f.tokenizer for f in catalogue.families() if tokenizers.is_at_hand(f.tokenizer)]
    variants = variants_of(key, [key.tokenizer, *more_tokenizers], at_hand)
    sample, reader = _sample(texts), chosen(helper)
    search = _Search(variants, sample, math.log(0.5) if reader else 0.0)
    level = math.log(false_alarm)

    candidates = search.best(level, progress)
    best, log_p = candidates[0], search.corrected(candidates[0])
    if reader and log_p > level:
        best, log_p = min(
            (best, log_p), search.with_helper(candidates, reader, level), key=lambda each: each[1]
        )

    names = list(dict.fromkeys(variant.key.tokenizer for variant in variants))
    common = (min(0.0, log_p) / math.log(10), sum(variant.guesses for variant in variants), names)
    words = len(sample.split())
    if log_p > max(level, math.log(FAINT)):
        return Identification(None, *common, advice=_advice_for_no_mark(words, bool(reader)))

    variant, guess = best
    undecided = {name: others for name in guess if (others := search.rivals(best, name))}
    cards = variant.options.get("cuda_threads", [])
    if cards and (guess["rng"] == "cpu" or len(undecided.get("cuda_threads", [])) == len(cards) - 1):
        guess = {name: value for name, value in guess.items() if name != "cuda_threads"}
        undecided.pop("cuda_threads", None)
    filled = {name: value for name, value in guess.items() if getattr(variant.key.settings, name) != value}
    settings, changed = {"tokenizer": variant.key.tokenizer} | variant.shown | guess, variant.shown | filled
    if log_p <= level:
        return Identification(variant.with_settings(filled), *common, settings, changed, undecided)
    # Evidence grows with the length. Half as much again makes it likely to be enough.
    price = -variant.log_prior_of(best[1])
    wanted = math.ceil(1.5 * words * (price - level) / (price - log_p) / 100) * 100
    return Identification(None, *common, settings, changed, undecided, True, _advice_for_faint(wanted))


def _advice_for_faint(words: int) -> str:
    return (
        f"The key is probably right, but its mark is faint in this sample. Try about {words:,} words of free prose."
        " A low temperature, short answers, lists, code and later edits all weaken a mark."
    )


def _advice_for_no_mark(words: int, had_helper: bool) -> str:
    if words < _ENOUGH_WORDS:
        return f"A sample of {words} words is often too short to show a mark. Give {_ENOUGH_WORDS} or more."
    causes = (
        "The secret, the format or the model may be wrong, or the engine did not mark this text, as at"
        " temperature 0."
    )
    return (
        causes if had_helper else f"{causes} The helper model, which is not installed, finds fainter marks."
    )


def _sample(texts: Sequence[str | Prose]) -> str:
    """Texts from all through the sample, up to a length at which even a weak mark shows."""
    proses = [Prose.of(text) if isinstance(text, str) else text for text in texts]
    stride = max(1, sum(len(prose.text) for prose in proses) // SAMPLE_CHARACTERS)
    # An odd stride, because samples often alternate marked and plain rows.
    sample = "\n\n".join(readings(prose)[0].text for prose in proses[:: stride | 1])[:SAMPLE_CHARACTERS]
    if not sample.strip():
        raise WmlensError("the sample has no text", "Give a few hundred words that are known to be marked.")
    return sample


class _Search:
    def __init__(self, variants: list[Variant], sample: str, log_share: float) -> None:
        """`log_share` is the part of the budget for the search without the helper. The helper has as much."""
        self._variants, self._sample, self._log_share = variants, sample, log_share
        self._tokens: Callable[[str], Tokens] = cache(lambda name: tokenizers.load(name).encode(sample))
        self._known: dict[tuple[str, int], float] = {}
        """By tokenizer and the scheme's hash, since a scheme can hold a large table."""
        self._tick: Callable[[], None] = lambda: None

    def best(self, level: float, progress: Callable[[float], None]) -> list[_Candidate]:
        """The best few, of which the first is refined, and then the key as it stands."""
        every = (
            (doubts, (variant, guess)) for variant in self._variants for doubts, guess in variant.starts()
        )
        likeliest = nsmallest(_MOST_STARTS, every, key=lambda entry: entry[0])
        own = [start for _, start in likeliest[:2]]
        # A card's table takes longer to make than a test, so its guesses go together.
        likeliest.sort(key=lambda entry: (entry[0], -entry[1][1].get("cuda_threads", 0) * bool(entry[0])))
        starts = [start for _, start in likeliest]
        scored: list[tuple[float, _Candidate]] = []
        self._tick = lambda: progress(len(scored) / len(starts))
        for start in starts:
            scored.append((self.corrected(start), start))
            if scored[-1][0] <= level:
                break
        first, *others = (
            start for _, start in nsmallest(_FOR_THE_HELPER, scored, key=lambda entry: entry[0])
        )
        # A finer setting has a smaller prior, and must not cost a mark that was found without it.
        refined = self._refined(self._best_sibling(first))
        is_good = self.corrected(refined) <= max(level, self.corrected(first))
        return [refined if is_good else first, *others, *own]

    def corrected(self, candidate: _Candidate) -> float:
        return self._log_p(*candidate) - candidate[0].log_prior_of(candidate[1]) - self._log_share

    def with_helper(
        self, candidates: list[_Candidate], helper: Helper, level: float
    ) -> tuple[_Candidate, float]:
        shares, owners = {}, {}
        for variant, guess in candidates:
            try:
                trials = trials_of(variant.with_settings(guess))
            except WmlensError:
                continue
            for trial in trials:
                shares[trial] = variant.log_prior_of(guess) + self._log_share - math.log(len(trials))
                owners[trial] = variant, guess
        sample, rate = Prose.of(self._sample), math.exp(level)
        found = run_trials(
            shares, sample, rate, helper=helper, thorough=True, progress=lambda _: self._tick()
        )
        scored = [(owners[trial], each.log_p) for trial, findings in found.items() for each in findings]
        return min(scored, key=lambda each: each[1], default=(candidates[0], 0.0))

    def rivals(self, candidate: _Candidate, name: str) -> list[Any]:
        variant, guess = candidate
        bar = self._log_p(variant, guess) + _CLEARLY_BETTER
        others = [value for value in variant.options[name] if value != guess[name]]
        return [value for value in others if self._log_p(variant, guess | {name: value}) < bar]

    def _log_p(self, variant: Variant, guess: Guess) -> float:
        self._tick()
        if guess.get("rng") == "cpu":
            guess = {name: value for name, value in guess.items() if name != "cuda_threads"}
        try:
            trials = trials_of(variant.with_settings(guess))
        except WmlensError:
            return 0.0  # A value that this format does not take.
        name = variant.key.tokenizer
        tests = {(name, hash(trial.test.scheme)): trial.test for trial in trials}
        for known_as, test in tests.items():
            if known_as not in self._known:
                findings = test.run([Reading(self._tokens(name))], Budget(-30.0))
                self._known[known_as] = min(finding.log_p for finding in findings)
        return min(self._known[known_as] for known_as in tests) + math.log(len(trials))

    def _best_sibling(self, candidate: _Candidate) -> _Candidate:
        """A sibling can hold all of a mark of which the key has a part, as two keys do of one."""
        variant, guess = candidate
        for other in self._variants:
            if other.key.tokenizer == variant.key.tokenizer:
                carried = {
                    n: guess[n] if guess.get(n) in values else values[0]
                    for n, values in other.options.items()
                }
                if self._log_p(other, carried) < self._log_p(*candidate) - _CLEARLY_BETTER:
                    candidate = other, carried
        return candidate

    def _refined(self, candidate: _Candidate) -> _Candidate:
        """Improves one setting at a time. The key's own value stays unless another is clearly better."""
        variant, guess = candidate
        for name, values in [*variant.options.items()] * 2:
            scored = [(self._log_p(variant, guess | {name: value}), value) for value in values]
            least = min(log_p for log_p, _ in scored)
            if name == variant.key.settings.share_field and scored[0][0] >= least + _CLEARLY_BETTER:
                scored.sort()
            guess = guess | {name: next(value for log_p, value in scored if log_p < least + _CLEARLY_BETTER)}
        return variant, guess
