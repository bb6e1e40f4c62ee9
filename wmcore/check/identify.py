"""Works out, from text known to be marked, the settings that a key's operator does not know."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any

from wmcore.check.trials import test_of
from wmcore.errors import WmlensError
from wmcore.evidence.budget import Budget
from wmcore.evidence.finding import Reading
from wmcore.formats.params import DeviceParams, Guess, WidthParams
from wmcore.keys import catalogue
from wmcore.keys.key import Key
from wmcore.report import DEFAULT_FALSE_ALARM
from wmcore.rng.torch_cuda import CARDS
from wmcore.text.prose import Prose
from wmcore.text.readings import readings
from wmcore.text.tokens import tokenizers
from wmcore.text.tokens.encoding import Tokens

SAMPLE_CHARACTERS = 32_000
_SHARES = (0.1, 0.15, 0.2, 0.25, 0.3, 1 / 3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9)
_CONTEXTS = range(1, 9)
_CLEARLY_BETTER = 4.0
"""Nats by which a value must beat the key's own to replace it, or beat another to rule that one out."""


@dataclass(frozen=True)
class Identification:
    key: Key | None
    """With the settings filled in. None if the sample shows no mark under any guess."""
    log10_p: float
    """Corrected for all the guesses that the search could have made."""
    guesses: int
    settings: Guess
    """All that were searched, as the sample shows them."""
    changed: Guess
    """Those that the key left out or had wrong."""
    undecided: dict[str, list[Any]]
    """Other values that fit the sample about as well."""
    tokenizers: list[str]
    """Those that were tried."""


def identify(
    key: Key,
    texts: Sequence[str | Prose],
    *,
    more_tokenizers: Sequence[str] = (),
    false_alarm: float = DEFAULT_FALSE_ALARM,
    progress: Callable[[float], None] = lambda _: None,
) -> Identification:
    """Tries the key's tokenizer, `more_tokenizers`, and those of the catalogue's that are at hand."""
    if not key.tokenizer:
        raise WmlensError(f"a {key.format} key has no settings to find", "Use `wmlens check`.")
    at_hand = [f.tokenizer for f in catalogue.families() if tokenizers.is_at_hand(f.tokenizer)]
    names = list(dict.fromkeys([key.tokenizer, *more_tokenizers, *at_hand]))
    search = _Search(key, _sample(texts), {name: _options(key, name) for name in names})
    guesses = sum(math.prod(map(len, options.values())) for options in search.options.values())
    level = math.log(false_alarm / guesses)

    starts = list(search.starts())
    best = starts[0]
    for done, guess in enumerate(starts):
        progress(done / len(starts))
        best = min(best, guess, key=search.log_p)
        if search.log_p(best) <= level:
            break
    best = search.refine(best)
    log10_p = min(0.0, search.log_p(best) + math.log(guesses)) / math.log(10)
    if search.log_p(best) > level:
        return Identification(None, log10_p, guesses, {}, {}, {}, names)

    undecided = {name: others for name in best if (others := search.rivals(best, name))}
    if best.get("rng") == "cpu" or len(undecided.get("cuda_threads", [])) == len(set(CARDS.values())) - 1:
        best = {name: value for name, value in best.items() if name != "cuda_threads"}
        undecided.pop("cuda_threads", None)
    known = key.settings.model_dump() | {"tokenizer": key.tokenizer}
    changed = {name: value for name, value in best.items() if known[name] != value}
    return Identification(_with(key, changed), log10_p, guesses, best, changed, undecided, names)


def _sample(texts: Sequence[str | Prose]) -> str:
    """Texts from all through the sample, up to a length at which even a weak mark shows."""
    proses = [Prose.of(text) if isinstance(text, str) else text for text in texts]
    stride = max(1, sum(len(prose.text) for prose in proses) // SAMPLE_CHARACTERS)
    # An odd stride, because samples often alternate marked and plain rows.
    sample = "\n\n".join(readings(prose)[0].text for prose in proses[:: stride | 1])[:SAMPLE_CHARACTERS]
    if not sample.strip():
        raise WmlensError("the sample has no text", "Give a few hundred words that are known to be marked.")
    return sample


def _options(key: Key, tokenizer_name: str) -> dict[str, list[Any]]:
    """Each setting's plausible values with this tokenizer, the key's own first."""
    settings, tokenizer = key.settings, tokenizers.load(tokenizer_name)
    blank = settings.model_copy(update={"rng": None, "vocab_size": None, "cuda_threads": None})
    matters = blank.unsettled([0])
    options: dict[str, list[Any]] = {}
    if "rng" in matters:
        options["rng"] = list(matters["rng"])
        if isinstance(settings, DeviceParams):
            options["cuda_threads"] = list(CARDS.values())
    if isinstance(settings, WidthParams):
        padded = [-(-tokenizer.size // step) * step for step in (8, 32, 64, 128, 256, 512)]
        listed = [w for f in catalogue.families() if f.length == tokenizer.size for w in f.widths]
        options["vocab_size"] = [*tokenizer.widths, *listed, tokenizer.base_size, *padded]
    if settings.share_field:
        options[settings.share_field] = list(_SHARES)
    if settings.context_field:
        options[settings.context_field] = list(_CONTEXTS)
    for name, values in options.items():
        own = getattr(settings, name)
        if name == "vocab_size" and not tokenizer.base_size <= (own or 0) < 1.1 * tokenizer.size:
            own = None
        first = 0.25 if own is None and name == settings.share_field else own
        options[name] = list(dict.fromkeys(values if first is None else [first, *values]))
    return {"tokenizer": [tokenizer_name], **options}


def _with(key: Key, guess: Guess) -> Key:
    params = {name: value for name, value in guess.items() if name != "tokenizer"}
    return replace(key, tokenizer=guess.get("tokenizer", key.tokenizer), params=key.params | params)


class _Search:
    def __init__(self, key: Key, sample: str, options: dict[str, dict[str, list[Any]]]) -> None:
        self._key, self.options = key, options
        self._tokens: Callable[[str], Tokens] = cache(lambda name: tokenizers.load(name).encode(sample))
        self._known: dict[tuple[str, object], float] = {}

    def starts(self) -> Iterator[Guess]:
        """Every combination of the settings that erase the mark when wrong, the likeliest first.

        A wrong share only weakens it, as lists of different shares nest; so does a wrong card, unless seeds come
        from a shuffled table.
        """
        settings = self._key.settings
        ranked = []
        for place, options in enumerate(self.options.values()):
            held = {
                name: values[:1] if name == settings.share_field else values
                for name, values in options.items()
            }
            for ranks in product(*(range(len(values)) for values in held.values())):
                guess = {name: values[rank] for (name, values), rank in zip(held.items(), ranks, strict=True)}
                if guess.get("cuda_threads") == held.get("cuda_threads", [None])[0] or self._card_matters(
                    guess
                ):
                    doubts = sum(rank > 0 for name, rank in zip(held, ranks, strict=True) if name != "rng")
                    ranked.append(((doubts + (place > 0), place), guess))
        return (guess for _, guess in sorted(ranked, key=lambda entry: entry[0]))

    def _card_matters(self, guess: Guess) -> bool:
        settings = self._key.settings.model_copy(update=guess)
        table = settings.shuffled_table() if isinstance(settings, DeviceParams) else 0
        return guess["rng"] == "cuda" and bool(guess["cuda_threads"] < table)

    def log_p(self, guess: Guess) -> float:
        try:
            key = _with(self._key, guess)
            schemes = [s for _, settings in key.settings.settle([0]) for s in settings.schemes()]
            for scheme in schemes:
                if (key.tokenizer, scheme) not in self._known:
                    test = test_of(scheme, tokenizers.load(key.tokenizer), key)
                    (finding,) = test.run([Reading(self._tokens(key.tokenizer))], Budget(-30.0))
                    self._known[key.tokenizer, scheme] = finding.log_p
        except WmlensError:
            return 0.0  # A value that this format does not take.
        return min(self._known[key.tokenizer, scheme] for scheme in schemes) + math.log(len(schemes))

    def refine(self, guess: Guess) -> Guess:
        """Improves one setting at a time. The key's own value stays unless another is clearly better."""
        for name, values in [*self.options[guess["tokenizer"]].items()] * 2:
            scored = [(self.log_p(guess | {name: value}), value) for value in values]
            least = min(log_p for log_p, _ in scored)
            if name == self._key.settings.share_field and scored[0][0] >= least + _CLEARLY_BETTER:
                scored.sort()
            guess = guess | {name: next(value for log_p, value in scored if log_p < least + _CLEARLY_BETTER)}
        return guess

    def rivals(self, guess: Guess, name: str) -> list[Any]:
        others = [value for value in self.options[guess["tokenizer"]][name] if value != guess[name]]
        return [v for v in others if self.log_p(guess | {name: v}) < self.log_p(guess) + _CLEARLY_BETTER]
