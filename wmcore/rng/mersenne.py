"""MT19937 with the classic integer seeding, for sixteen streams side by side.

A *state* here has the shape (BLOCK, WIDTH): one column for each stream.
"""

import numpy as np

from wmcore.arrays import Flags, Hashes, Ints, Words, inline, kernel
from wmcore.rng.simd import WIDTH, Vector, load, store, where_odd

BLOCK = 624
_LAG = 397


@inline
def aligned(rows: int) -> Words:
    """An array of shape (rows, WIDTH) in which no row straddles two cache lines."""
    spare = np.empty((rows + 1) * WIDTH, np.uint32)
    skip = -np.int64(spare.ctypes.data // np.uint64(4)) % WIDTH
    return spare[skip : skip + rows * WIDTH].reshape(rows, WIDTH)


@inline
def seed(state: Words) -> None:
    """Fills the state from the seeds in its first row."""
    words = load(state, 0)
    for i in range(1, BLOCK):
        words = (words ^ (words >> 30)) * 1812433253 + i
        store(state, i * WIDTH, words)


@inline
def _twisted(upper: Vector, lower: Vector, far: Vector) -> Vector:
    return far ^ (((upper & 0x80000000) | (lower & 0x7FFFFFFF)) >> 1) ^ where_odd(lower, 0x9908B0DF)


@inline
def advance(state: Words, i: int) -> Vector:
    """Renews row i and returns it. Call it for i = 0, 1, ... BLOCK - 1, and then from 0 again."""
    following, far = i + 1 if i < BLOCK - 1 else 0, i + _LAG if i < BLOCK - _LAG else i + _LAG - BLOCK
    words = _twisted(load(state, i * WIDTH), load(state, following * WIDTH), load(state, far * WIDTH))
    store(state, i * WIDTH, words)
    return words


@inline
def tempered(words: Vector) -> Vector:
    words = words ^ (words >> 11)
    words = words ^ ((words << 7) & 0x9D2C5680)
    words = words ^ ((words << 15) & 0xEFC60000)
    return words ^ (words >> 18)


def runs(restarts: Flags) -> Ints:
    """The bounds of the runs of entries that share a stream, given where each but the first begins anew."""
    return np.concatenate(([0], np.flatnonzero(restarts) + 1, [len(restarts) + 1]))


def words_at(seeds: Hashes, places: Ints) -> Words:
    """For each i, output number `places[i]` of the stream of `seeds[i]`. Rising places share one pass."""
    if not len(seeds):
        return np.zeros(0, np.uint32)
    bounds = runs((seeds[1:] != seeds[:-1]) | (places[1:] < places[:-1]))
    # Streams that go equally far are run side by side.
    order = np.argsort(places[bounds[1:] - 1])
    return _pick(seeds, bounds[order], bounds[order + 1], places)


@kernel
def _pick(seeds: Hashes, starts: Ints, stops: Ints, places: Ints) -> Words:
    """Each stream's `starts` entry moves on as its words are found."""
    words, state = np.empty(len(places) + WIDTH, np.uint32), aligned(BLOCK)
    for first in range(0, len(starts), WIDTH):
        count = min(WIDTH, len(starts) - first)
        for k in range(count):
            state[0, k] = seeds[starts[first + k]]
        seed(state)
        for step in range(0, places[stops[first + count - 1] - 1] + 1, BLOCK):
            for i in range(BLOCK):
                advance(state, i)
            for k in range(count):
                at = starts[first + k]
                while at < stops[first + k] and places[at] < step + BLOCK:
                    words[at] = state[places[at] - step, k]
                    at += 1
                starts[first + k] = at
    for at in range(0, len(places), WIDTH):
        store(words, at, tempered(load(words, at)))
    return words[: len(places)]


@kernel
def row_states(number: int, rows: int, length: int) -> Words:
    """For the stream of the seed `number`, cut into rows of this length: the state at the start of each row."""
    states, start = np.zeros((-(-rows // WIDTH), BLOCK, WIDTH), np.uint32), aligned(BLOCK)
    start[0] = number
    seed(start)
    # Any BLOCK words of a stream in a row are a state, and the next WIDTH of them do not depend on each other.
    stream = np.empty(BLOCK + length + WIDTH, np.uint32)
    stream[:BLOCK] = start[:, 0]
    for row in range(rows):
        states[row // WIDTH, :, row % WIDTH] = stream[:BLOCK]
        for i in range(0, length, WIDTH):
            store(stream, BLOCK + i, _twisted(load(stream, i), load(stream, i + 1), load(stream, i + _LAG)))
        for i in range(BLOCK):
            stream[i] = stream[length + i]
    return states


@kernel
def words_in_rows(states: Words, places: Ints) -> Words:
    """Shape (places, rows rounded up to WIDTH). `states` come from `row_states`, and `places` rise."""
    words, state = np.empty((len(places), len(states) * WIDTH), np.uint32), aligned(BLOCK)
    for group in range(len(states)):
        for i in range(BLOCK):
            store(state, i * WIDTH, load(states[group], i * WIDTH))
        step = -BLOCK
        for at in range(len(places)):
            while places[at] >= step + BLOCK:
                for i in range(BLOCK):
                    advance(state, i)
                step += BLOCK
            store(
                words, (at * len(states) + group) * WIDTH, tempered(load(state, (places[at] - step) * WIDTH))
            )
    return words


class Stream:
    """The outputs for one seed, in order. numpy guarantees that its legacy generator never changes."""

    def __init__(self, seed: int) -> None:
        self._generator = np.random.RandomState(seed % 2**32)

    def take(self, count: int) -> Words:
        return self._generator.randint(0, 2**32, count, dtype=np.uint32)
