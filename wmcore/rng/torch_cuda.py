"""torch's CUDA generator, on a CPU."""

import math
from dataclasses import dataclass

import numpy as np
from numpy import uint64 as u64

from wmcore.arrays import Flags, Hashes, Ints, kernel
from wmcore.rng.philox import high, low, philox

CARDS = {
    "H100 SXM, H200": 270_336,
    "A100": 221_184,
    "T4": 40_960,
    "RTX 4090": 196_608,
    "L40S": 218_112,
    "A10": 110_592,
    "L4": 89_088,
    "RTX 3090": 125_952,
    "A40, RTX A6000": 129_024,
    "V100": 163_840,
}
"""Multiprocessors times threads for each. A tensor with more elements is filled differently on each card."""

# A rank this many standard deviations from a list's edge is wrong about once in 10^7 tokens, far less often than a
# tie, which torch breaks at random, changes a list.
_SURE = 5.0
_BATCH = 2048


@dataclass(frozen=True)
class TorchCuda:
    threads: int | None = None
    """The card's thread count. None stands for a card with a thread for every element."""

    def kept(self, seeds: Hashes) -> Hashes:
        return seeds

    def bits(self, seed: int, count: int) -> Flags:
        return _low_bits(u64(seed % 2**64), count, self.threads or count)

    def randperm(self, seed: int, n: int, first: int) -> Ints:
        """Entries whose sort keys tie stay in order, where torch shuffles them: one pair in ten calls."""
        keys = np.empty(n, np.uint64)
        _sort_keys(u64(seed % 2**64), 0, self.threads or n, _key_bits(n), keys)
        leading = np.flatnonzero(keys <= np.partition(keys, first - 1)[first - 1])
        return leading[np.argsort(keys[leading], kind="stable")][:first]

    def among_first(self, seeds: Hashes, tokens: Ints, n: int, first: int) -> Flags:
        return _rank_below(seeds, tokens, n, first, self.threads or n, _key_bits(n))

    def likely_among_first(self, seeds: Hashes, tokens: Ints, n: int, first: int) -> Flags:
        """By the token's own sort key alone, which misplaces under 3 tokens in 1,000, all at the list's edge."""
        bits = _key_bits(n)
        return _own_keys(seeds, tokens, self.threads or n, bits) < u64(first * 2**bits // n)


def _key_bits(n: int) -> int:
    return min(64, math.ceil(math.log2(n - (6 * n * n + 1) / (12 * math.log(0.9)))))


@kernel
def _low_bits(seed: np.uint64, count: int, threads: int) -> Flags:
    bits = np.empty(count, np.bool_)
    for i in range(count):
        turn = i // threads
        words = philox(u64(turn // 4), u64(0), u64(i % threads), u64(0), low(seed), high(seed))
        bits[i] = words[turn % 4] & u64(1)
    return bits


@kernel
def _sort_keys(seed: np.uint64, start: int, threads: int, bits: int, keys: Hashes) -> None:
    """Fill `keys` with what randperm sorts by, for the elements from `start` on."""
    mask = u64(0xFFFFFFFFFFFFFFFF) >> u64(64 - bits)
    done = 0
    while done < len(keys):
        turn, thread = divmod(start + done, threads)
        part = keys[done : done + threads - thread]
        call, second = u64(turn >> 1), turn & 1
        for i in range(len(part)):
            w0, w1, w2, w3 = philox(call, u64(0), u64(thread + i), u64(0), low(seed), high(seed))
            part[i] = ((w2 if second else w0) << u64(32)) | (w3 if second else w1)
        done += len(part)
    if bits <= 32:
        # A short key is the draw's remainder over the range of an int32.
        for i in range(len(keys)):
            keys[i] %= u64(0xFFFFFFFF)
    for i in range(len(keys)):
        keys[i] &= mask


@kernel
def _own_keys(seeds: Hashes, tokens: Ints, threads: int, bits: int) -> Hashes:
    keys = np.empty(len(seeds), np.uint64)
    for t in range(len(seeds)):
        _sort_keys(seeds[t], tokens[t], threads, bits, keys[t : t + 1])
    return keys


@kernel
def _rank_below(seeds: Hashes, tokens: Ints, n: int, first: int, threads: int, bits: int) -> Flags:
    """Count the keys below each token's own, but only until the rest can no longer change the answer."""
    inside = np.empty(len(seeds), np.bool_)
    keys, own_keys = np.empty(_BATCH, np.uint64), _own_keys(seeds, tokens, threads, bits)
    for t in range(len(seeds)):
        own = np.int64(own_keys[t])
        share = own / 2.0**bits
        below = seen = 0
        while True:
            gap = below + (n - seen) * share - (first - 0.5)
            if seen == n or abs(gap) > _SURE * (math.sqrt((n - seen) * share * (1 - share)) + 2):
                break
            batch = keys[: min(_BATCH, n - seen)]
            _sort_keys(seeds[t], seen, threads, bits, batch)
            for i in range(len(batch)):
                below += 1 if np.int64(batch[i]) < own else 0
            seen += len(batch)
        inside[t] = gap < 0
    return inside
