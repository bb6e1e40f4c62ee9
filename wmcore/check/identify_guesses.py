"""The settings that `identify` tries for a key, and how likely each is before the sample is seen."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

from pydantic import ValidationError

from wmcore.errors import WmlensError
from wmcore.formats.format import Sibling
from wmcore.formats.params import DeviceParams, Guess
from wmcore.formats.registry import FORMATS
from wmcore.keys.key import Key
from wmcore.rng.torch_cuda import CARDS
from wmcore.text.tokens import tokenizers

_SHARES = (0.25, 0.1, 0.15, 0.2, 0.3, 1 / 3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9)
_CONTEXTS = range(1, 9)

EVERY_CARD = sorted(
    {
        count * threads
        for threads, most in ((1024, 72), (1536, 192), (2048, 160))
        for count in range(2, most + 1, 2)
    }
)
"""Every even count of multiprocessors, up to a little over the largest card of each design."""


@dataclass(frozen=True, eq=False)
class Variant:
    """A key or one of its siblings, with one tokenizer."""

    key: Key
    shown: Guess
    """How it differs from the key that was given."""
    doubts: int
    log_prior: float
    rare_cards: bool

    @cached_property
    def options(self) -> dict[str, list[Any]]:
        """Each setting's plausible values, the key's own first."""
        settings, tokenizer = self.key.settings, tokenizers.load(self.key.tokenizer)
        blank = settings.model_copy(update={"rng": None, "vocab_size": None, "cuda_threads": None})
        matters = blank.unsettled([0])
        options: dict[str, Sequence[Any]] = {}
        if "rng" in matters:
            options["rng"] = matters["rng"]
            if isinstance(settings, DeviceParams):
                # Cards with a thread for every element all draw alike. 65,536 is SynthID's usual table.
                table = settings.model_copy(update={"vocab_size": tokenizer.size}).shuffled_table()
                elements = max(table, *tokenizer.widths, 65536)
                rare = [threads for threads in EVERY_CARD if threads < elements] * self.rare_cards
                options["cuda_threads"] = [*CARDS.values(), *rare]
        if "vocab_size" in matters:
            padded = [-(-tokenizer.size // step) * step for step in (8, 32, 64, 128, 256, 512)]
            listed = [*tokenizer.family.widths, *tokenizer.family.lengths] if tokenizer.family else []
            options["vocab_size"] = [*tokenizer.widths, *listed, tokenizer.base_size, *padded]
        if settings.share_field:
            options[settings.share_field] = _SHARES
        if settings.context_field:
            options[settings.context_field] = _CONTEXTS
        own = {name: getattr(settings, name) for name in options}
        if not tokenizer.could_be_width(own.get("vocab_size") or 0):
            own["vocab_size"] = None
        return {
            name: list(dict.fromkeys(values if own[name] is None else [own[name], *values]))
            for name, values in options.items()
        }

    @property
    def guesses(self) -> int:
        return math.prod(map(len, self.options.values()))

    def log_prior_of(self, guess: Guess) -> float:
        """Over all variants and guesses, the priors sum to at most 1."""
        places = ((values.index(guess[name]), len(values)) for name, values in self.options.items())
        return self.log_prior + sum(_log_prior(place, count) for place, count in places)

    def starts(self) -> Iterator[tuple[int, Guess]]:
        """Every combination of the settings that erase the mark when wrong, with how many of them are in doubt.

        A wrong share only weakens it, as lists of different shares nest; so does a wrong card, unless seeds come
        from a shuffled table.
        """
        weakening = (self.key.settings.share_field, "cuda_threads")
        held = {name: values[:1] if name in weakening else values for name, values in self.options.items()}
        for values in product(*held.values()):
            guess = dict(zip(held, values, strict=True))
            doubts = self.doubts + sum(guess[name] != held[name][0] for name in held if name != "rng")
            yield doubts, guess
            if guess.get("rng") == "cuda" and "cuda_threads" in guess:
                settings = self.key.settings.model_copy(update=guess)
                assert isinstance(settings, DeviceParams)
                table, width = settings.shuffled_table(), guess.get("vocab_size")
                # On a card, close widths give nearly the same lists, unless the table is as wide.
                if table != width and width != held.get("vocab_size", [None])[0]:
                    continue
                for threads in self.options["cuda_threads"][1:]:
                    if min(threads, guess["cuda_threads"]) < table:
                        yield doubts + (threads not in CARDS.values()), guess | {"cuda_threads": threads}

    def with_settings(self, guess: Guess) -> Key:
        return replace(self.key, params=self.key.params | guess)


def _log_prior(place: int, count: int) -> float:
    """Half for the first of several values, and the rest in equal parts."""
    return 0.0 if count == 1 else -math.log(2 * (count - 1 if place else 1))


def variants_of(key: Key, named: Sequence[str], others: Sequence[str]) -> list[Variant]:
    """The key itself comes first. `named` tokenizers are likelier than the `others`, and get every card."""
    kinds, names = [(key, {}), *_siblings(key)], list(dict.fromkeys([*named, *others]))
    return [
        Variant(
            replace(kind, tokenizer=name),
            shown | ({"tokenizer": name} if place else {}),
            bool(rank) + (name not in named),
            _log_prior(rank, len(kinds)) + _log_prior(place, len(names)),
            name in named,
        )
        for place, name in enumerate(names)
        for rank, (kind, shown) in enumerate(kinds)
    ]


def _siblings(key: Key) -> Iterator[tuple[Key, Guess]]:
    for sibling in FORMATS[key.format].siblings(key.settings):
        with suppress(WmlensError):
            other = Key(key.name, sibling.format, key.tokenizer, _params_of(sibling, key), key.retired)
            if _marks(other) != _marks(key):
                own = key.settings.model_dump()
                changes = {name: value for name, value in sibling.changes.items() if own.get(name) != value}
                yield (
                    other,
                    ({"format": other.format} if other.format != key.format else {})
                    | (sibling.shown or changes),
                )


def _marks(key: Key) -> list[object]:
    return [scheme for _, settings in key.settings.settle([50257]) for scheme in settings.schemes()]


def _params_of(sibling: Sibling, key: Key) -> Guess:
    # The secret and the context's width are spelled out, since another format has other defaults.
    settings = key.settings
    spelled = settings.engine_fields(*filter(None, (*settings.secret_fields, settings.context_field)))
    params = {
        name: value for name, value in (spelled | key.params | sibling.changes).items() if value is not None
    }
    try:
        FORMATS[sibling.format].parse(params)
    except ValidationError as error:
        unknown = {problem["loc"][0] for problem in error.errors() if problem["type"] == "extra_forbidden"}
        return {name: value for name, value in params.items() if name not in unknown}
    return params
