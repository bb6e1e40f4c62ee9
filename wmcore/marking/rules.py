"""What each kind of mark does to the chances of the next token. The pivots are the detector's own."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wmcore.arrays import Array, Floats, Ints
from wmcore.errors import WmlensError
from wmcore.formats.kuditipudi import ExpSequence, ItsSequence
from wmcore.formats.scheme import UNLIMITED, KeySequence, Scheme
from wmcore.keys.key import Key
from wmcore.laws.green_list import GreenList
from wmcore.laws.gumbel import Gumbel
from wmcore.text.tokens import tokenizers

_OTHER_RULES = ("DIP", "Unbiased", "MorphMark", "PF", "pf", "openai_dr")
"""Algorithms that are checked under one of our laws, but choose their tokens in a way of their own."""

FREE_OPENING = 10.0
"""A reply's first tokens are drawn without the key, until their chance together is below e to the minus this.

A key can answer one prompt with the same words every time. This way, two replies part within their first words.
"""


@dataclass(frozen=True)
class Step:
    """One token is about to be written."""

    ids: Ints
    """The prompt, and the reply so far."""
    written: int
    tokens: Ints
    chances: Floats
    offset: int = 0
    """Drawn at random for each reply: where in a key sequence it starts."""
    surprise: float = math.inf
    """Minus the logarithm of the reply's chance so far. The default leaves no free opening."""

    @property
    def reply(self) -> Ints:
        return self.ids[len(self.ids) - self.written :]


def scheme_of(key: Key, width: int | None = None) -> Scheme | KeySequence:
    """What the key leaves out is settled as one of the detector's own guesses: the CPU, and the model's width."""
    key.require_active()
    if not key.tokenizer:
        cure = "Use `wmlens mark` or `wmlab.marking.mark`, which can take words back and try again."
        raise WmlensError(f"a {key.format} mark cannot be made one token at a time", cure)
    if (algorithm := key.params.get("algorithm_name", key.params.get("method"))) in _OTHER_RULES:
        cure = "Mark with that engine itself, or make a key with `wmlens keys new`."
        raise WmlensError(f"{key.format}'s {algorithm} mark can be checked, but not written", cure)
    widths = tokenizers.load(key.tokenizer).widths
    options = key.settings.settle([width] if width and width in widths else widths)
    _, settings = min(options, key=lambda option: option[0].get("rng", "cpu") != "cpu")
    scheme = settings.schemes()[0]
    assert isinstance(scheme, Scheme | KeySequence)
    return scheme


def draw(chances: Floats, random: np.random.Generator, count: int = 1) -> Ints:
    """Places in `chances`, which need not sum to 1."""
    totals = np.cumsum(chances)
    return np.asarray(np.searchsorted(totals, random.random(count) * totals[-1], side="right"))


def is_hard(scheme: Scheme | KeySequence) -> bool:
    return isinstance(scheme, Scheme) and isinstance(scheme.law, GreenList) and math.isinf(scheme.law.bias)


def marked(scheme: Scheme | KeySequence, step: Step, random: np.random.Generator) -> Floats:
    """The chances of `step.tokens` under the mark."""
    if step.surprise < FREE_OPENING and not is_hard(scheme):
        return step.chances
    if scheme.vocab_size and (unknown := step.tokens >= scheme.vocab_size).any():
        # The key has no pivot for these, so they keep their chances.
        chances, known = step.chances.copy(), step.chances[~unknown]
        if len(known):
            rest = replace(step, tokens=step.tokens[~unknown], chances=known / known.sum())
            chances[~unknown] = known.sum() * marked(scheme, rest, random)
        return chances
    if isinstance(scheme, KeySequence):
        return _by_sequence(scheme, step)
    if _left_unmarked(scheme, step):
        return step.chances
    pivots, law = pivots_for(scheme, step), scheme.law
    if isinstance(law, GreenList):
        return _tilted(step.chances, pivots, law.bias)
    if isinstance(law, Gumbel):
        return _gumbel_max(step.chances, pivots[:, draw(np.array(law.chances), random)[0]])
    return _tournament(step.chances, pivots)


def pivots_for(scheme: Scheme, step: Step) -> Array:
    windows = np.zeros((len(step.tokens), scheme.context + 1), np.int64)
    context = step.ids[max(0, len(step.ids) - scheme.context) :]
    windows[:, scheme.context - len(context) : -1] = context * (context < (scheme.vocab_size or UNLIMITED))
    windows[:, -1] = step.tokens
    return scheme.pivots(windows)


def _left_unmarked(scheme: Scheme, step: Step) -> bool:
    if scheme.entropy_floor and -step.chances @ np.log(step.chances) <= scheme.entropy_floor:
        return True
    # Gumbel-max answers a context that it has met with the same token, and would go round in circles.
    history = scheme.history or (UNLIMITED if isinstance(scheme.law, Gumbel) else 0)
    if not (history and step.written) or len(step.ids) <= scheme.context:
        return False
    contexts = sliding_window_view(step.ids, scheme.context)[-1 - min(history, step.written) :]
    return bool((contexts[:-1] == contexts[-1]).all(axis=1).any())


def _tilted(chances: Floats, green: Array, bias: float) -> Floats:
    weights: Floats = chances * np.where(green, 1.0, math.exp(-bias))
    return weights / weights.sum() if weights.any() else chances


def _tournament(chances: Floats, g_values: Array) -> Floats:
    """In each layer two draws meet, and the higher g-value wins."""
    for g in np.ascontiguousarray(g_values.T, np.float64):
        chances = chances * np.maximum(1 + g - chances @ g, 0)
        chances /= chances.sum()
    return chances


def _certain(place: int | np.intp, count: int) -> Floats:
    return np.asarray(np.arange(count) == place, np.float64)


def _gumbel_max(chances: Floats, uniforms: Array) -> Floats:
    with np.errstate(divide="ignore", over="ignore"):
        return _certain(np.argmax(np.log(uniforms) / chances), len(chances))


def _by_sequence(scheme: KeySequence, step: Step) -> Floats:
    row = (step.offset + step.written) % scheme.rows
    if isinstance(scheme, ExpSequence):
        return _gumbel_max(step.chances, scheme.uniforms(step.tokens, np.array([row]))[0])
    assert isinstance(scheme, ItsSequence)
    ranks, uniforms = scheme.key
    order = np.argsort(ranks[step.tokens])
    place = np.searchsorted(np.cumsum(step.chances[order])[:-1], uniforms[row], side="right")
    return _certain(order[place], len(order))
