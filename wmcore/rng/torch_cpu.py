"""torch's CPU generator. It keeps the low 32 bits of a seed."""

from dataclasses import dataclass

import numpy as np

from wmcore.arrays import Array, Flags, Hashes, Ints, Words, inline, kernel
from wmcore.rng.mersenne import BLOCK, Stream, advance, aligned, runs, seed, tempered
from wmcore.rng.simd import WIDTH, Vector, below, load, minimum, scaled, store

# From this divisor up, a float32 quotient of a 32-bit word is off by less than one.
_FLOAT_DIVISOR = 4096
_STEPS = BLOCK // 12
"""Swaps between two looks at the tokens."""
_MOST_TOKENS = 32
"""In one run. A longer one would hold up the fifteen beside it."""
_LANDED = 0xFFFFFFFF
"""In the place of a token's slot, once the token is among the first for good."""


@dataclass(frozen=True)
class TorchCpu:
    def kept(self, seeds: Hashes) -> Hashes:
        return seeds & np.uint64(0xFFFFFFFF)

    def bits(self, seed: int, count: int) -> Flags:
        return (Stream(seed).take(count) & 1).astype(np.bool_)

    def randperm(self, seed: int, n: int, first: int) -> Ints:
        return shuffle(Stream(seed).take(min(first, n - 1)), n)[:first]

    def among_first(self, seeds: Hashes, tokens: Ints, n: int, first: int) -> Flags:
        if not len(seeds):
            return np.zeros(0, np.bool_)
        bounds = runs((seeds[1:] != seeds[:-1]) | (np.arange(1, len(seeds)) % _MOST_TOKENS == 0))
        # Seeds with equally many tokens are run side by side.
        order = np.argsort(-np.diff(bounds))
        return _follow(seeds, bounds[order], bounds[order + 1], tokens, n, first)

    def likely_among_first(self, seeds: Hashes, tokens: Ints, n: int, first: int) -> None:
        return None


@kernel
def shuffle(words: Words, n: int) -> Ints:
    """0..n-1 after one step of torch's shuffle for each word. Slot i is final after step i."""
    order = np.arange(n)
    for i in range(len(words)):
        j = i + words[i] % (n - i)
        order[i], order[j] = order[j], order[i]
    return order


@inline
def _remainders(words: Vector, divisor: int) -> Vector:
    if divisor < _FLOAT_DIVISOR:
        return words % divisor
    # Rounded down, so that an estimated quotient is never too large.
    inverse = np.float32(2 * (1 - 2.0**-21)) / np.float32(divisor)
    rest = words - scaled(words >> 1, inverse) * divisor
    return minimum(rest, rest - divisor)


@inline
def _moved(slot: int, partners: Words, k: int, step: int, count: int) -> int:
    """A token stays for good once it is some step's partner. Until then it moves only when its slot's turn comes."""
    for i in range(count):
        if partners[i, k] == slot:
            return _LANDED
        if slot == step + i:
            slot = int(partners[i, k])
    return slot


@kernel
def _follow(seeds: Hashes, starts: Ints, stops: Ints, tokens: Ints, n: int, first: int) -> Flags:
    """Follow each token's slot through the first swaps. The tokens from a start to its stop share a seed.

    Step i swaps slot i with its partner, which is i plus the next word's remainder over n - i.
    """
    landed = np.zeros(len(tokens), np.bool_)
    state, partners, slots = aligned(BLOCK), aligned(_STEPS), aligned(_MOST_TOKENS)
    for group in range(0, len(starts), WIDTH):
        count, most = min(WIDTH, len(starts) - group), stops[group] - starts[group]
        slots[:most] = _LANDED
        for k in range(count):
            state[0, k] = seeds[starts[group + k]]
            for t in range(stops[group + k] - starts[group + k]):
                slots[t, k] = tokens[starts[group + k] + t]
        seed(state)
        for step in range(0, first, _STEPS):
            steps, row = min(_STEPS, first - step), step % BLOCK
            for i in range(steps):
                words = tempered(advance(state, row + i))
                store(partners, i * WIDTH, _remainders(words, n - step - i) + (step + i))
            for t in range(most):
                own = nearest = load(slots, t * WIDTH)
                for i in range(0, _STEPS * WIDTH, 4 * WIDTH):
                    one = minimum(load(partners, i) ^ own, load(partners, i + WIDTH) ^ own)
                    other = minimum(load(partners, i + 2 * WIDTH) ^ own, load(partners, i + 3 * WIDTH) ^ own)
                    nearest = minimum(nearest, minimum(one, other))
                touched = below(nearest, 1) | below(own - step, steps)
                if touched:
                    for k in range(count):
                        if touched >> k & 1:
                            slots[t, k] = _moved(int(slots[t, k]), partners, k, step, steps)
        for k in range(count):
            for t in range(stops[group + k] - starts[group + k]):
                landed[starts[group + k] + t] = slots[t, k] == _LANDED
    return landed


def rand(words: Words) -> Array:
    """What float32 `torch.rand` makes of these words."""
    return (words & 0xFFFFFF).astype(np.float32) / np.float32(2**24)
