"""Kuditipudi et al.'s key sequences, EXP and ITS. Edits are allowed for whether or not the key asks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from wmcore.arrays import Array, Floats, Ints, Words
from wmcore.formats import models
from wmcore.formats.format import Fields, Format, PublishedKey
from wmcore.formats.params import Params, Seed, Unused, WidthParams
from wmcore.formats.scheme import KeySequence
from wmcore.laws.gumbel import GUMBEL_RATIOS, Gumbel, gumbel_bins
from wmcore.laws.priors import PRIOR
from wmcore.rng.mersenne import Stream, row_states, words_at, words_in_rows
from wmcore.rng.torch_cpu import rand, shuffle

Rows = Annotated[int, Field(ge=8, le=4096)]

_PART = 4096
_ITS_BINS = 128


def _gain(ratios: Floats, chances: Floats | float) -> float:
    return float(np.sum(chances * ratios * np.log(ratios)))


@dataclass(frozen=True, repr=False, kw_only=True)
class ExpSequence(KeySequence):
    """Each row holds a uniform for every token, and the sampler is Gumbel-max."""

    seed: int
    demo: bool

    @cached_property
    def _row_states(self) -> Words:
        return row_states(self.seed % 2**32, self.rows, self.vocab_size)

    def uniforms(self, tokens: Ints, rows: Ints | None = None) -> Array:
        """Shape (rows, tokens). The key is too large to keep, and quick to run through."""
        tokens, order = np.unique(tokens, return_inverse=True)
        if rows is None:
            words = words_in_rows(self._row_states, tokens)[order, : self.rows].T
        else:
            places = (rows[:, None] * self.vocab_size + tokens).ravel()
            words = words_at(np.full(len(places), self.seed % 2**32, np.uint64), places)
            words = words.reshape(len(rows), len(tokens)).take(order, axis=1)
        if not self.demo:
            return rand(words)
        # The demo divides the whole word, which can round to 1.
        return np.asarray(np.minimum(words.astype(np.float32) / np.float32(2**32), np.float32(1 - 2**-24)))

    @property
    def gain(self) -> float:
        return _gain(GUMBEL_RATIOS @ PRIOR, Gumbel().null().weights)

    def ratios(self, tokens: Ints) -> Array:
        bins = [
            gumbel_bins(self.uniforms(part).T) for part in np.split(tokens, range(_PART, len(tokens), _PART))
        ]
        return (GUMBEL_RATIOS @ PRIOR).astype(np.float32).take(np.vstack(bins))


@cache
def _its_ratios() -> Floats:
    """The density of u given the token's rank, on a square of bins.

    The other tokens' probabilities blur the rank into u, the more so the fewer they are. A mixture of Bernstein
    copulas has that shape, and a mean of 1 over u for every rank.
    """
    centres = (np.arange(_ITS_BINS)[:, None] + 0.5) / _ITS_BINS
    density = np.zeros((_ITS_BINS, _ITS_BINS))
    for degree, weight in ((0, 0.15), (3, 0.2), (10, 0.3), (30, 0.25), (100, 0.1)):
        i = np.arange(degree + 1)
        basis = (
            np.array([float(math.comb(degree, k)) for k in i]) * centres**i * (1 - centres) ** (degree - i)
        )
        density += weight * (degree + 1) * basis @ basis.T
    return np.asarray(density / density.mean(axis=1, keepdims=True))


@dataclass(frozen=True, repr=False, kw_only=True)
class ItsSequence(KeySequence):
    """Each row holds one uniform, and the sampler inverts the distribution in a secret order of the tokens."""

    seed: int

    @cached_property
    def key(self) -> tuple[Array, Array]:
        """Each token's rank as a share of the vocabulary, and each row's uniform."""
        stream = Stream(self.seed)
        ranks = np.empty(self.vocab_size, np.float32)
        ranks[shuffle(stream.take(self.vocab_size - 1), self.vocab_size)] = np.arange(self.vocab_size)
        return ranks / self.vocab_size, rand(stream.take(self.rows))

    @property
    def gain(self) -> float:
        return _gain(_its_ratios(), 1 / _ITS_BINS**2)

    def ratios(self, tokens: Ints) -> Array:
        ranks, rows = self.key
        by_rank = _its_ratios()[:, (rows * _ITS_BINS).astype(np.intp)].astype(np.float32, order="C")
        return by_rank[(ranks[tokens] * _ITS_BINS).astype(np.intp)]


class Kuditipudi(WidthParams):
    """The package's secret is `seed`. The demo's is `key`, and its `rng` is "mersenne"."""

    secret_fields = ("seed", "key")

    method: Literal["transform", "gumbel"] | None = None
    seed: Seed | None = None
    key: Seed | None = None
    n: Rows = 256
    rng: Literal["cpu", "cuda", "mersenne"] | None = None
    """The package draws its key on the CPU whatever the model's device."""
    edit: Unused = None
    k: Unused = None
    gamma: Unused = None
    n_runs: Unused = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.seed is not None and self.key is not None:
            raise ValueError("seed is the package's secret and key is the demo's: give only one")
        if self.rng == "mersenne" and self.method == "transform":
            raise ValueError("method must be 'gumbel' when rng is 'mersenne', since the demo has no other")
        if not self.secrets() and (self.method == "transform" or self.rng in ("cpu", "cuda")):
            raise ValueError("seed is required, since the package has no default")
        return self

    def unsettled(self, widths: Sequence[int]) -> dict[str, Sequence[Any]]:
        either = self.rng is None and (self.method == "gumbel" or (self.method is None and self.seed is None))
        return super().unsettled(widths) | ({"rng": ["mersenne", "cpu"]} if either else {})

    def schemes(self) -> list[KeySequence]:
        common = {"seed": next(iter(self.secrets()), 42), "rows": self.n, "vocab_size": self.width}
        demo = self.rng == "mersenne"
        if self.method == "transform" or (self.method is None and self.seed is not None and not demo):
            return [ItsSequence(**common)]
        return [ExpSequence(demo=demo, **common)]


class KuditipudiFormat(Format):
    name = "kuditipudi"
    published_secrets = (42,)
    published_keys = (
        PublishedKey(
            "Kuditipudi demo", {"rng": "mersenne"}, models.RESEARCH, width_is_length=True, every_width=True
        ),
    )

    def parse(self, params: Fields) -> Params:
        return Kuditipudi.model_validate(params)

    def stand_in_secret(self, params: Fields) -> Fields:
        return {"seed": 0}
