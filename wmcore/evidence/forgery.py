"""Whether a green-list mark looks forged by someone who learnt it from samples (Gloaguen et al.).

Such a forger knows which tokens are green only where it has seen enough, which is in common phrases. The real
mark does not care how common a phrase is. This cannot see a forger who holds the key, nor an edited marked text.
"""

import math
from functools import lru_cache

import numpy as np

from wmcore.arrays import Array, Floats, Hashes, Ints
from wmcore.evidence.extraction import in_parts, writable_windows
from wmcore.evidence.luck import common_english_ids
from wmcore.evidence.passages import Passage
from wmcore.formats.scheme import Scheme, windows_of
from wmcore.laws.green_list import GreenList
from wmcore.rng.digest import digest
from wmcore.text.tokens.encoding import Tokenizer

FEWEST = 300
"""Distinct marked n-grams. With fewer, the test would seldom see a forgery."""
_MOST = 2000
"""Real marked text has a slight correlation of its own, which a longer text would make look significant."""
THRESHOLD = 2.33
"""1% of a normal law lies above this."""


def score(scheme: Scheme, tokenizer: Tokenizer, ids: Ints, passages: list[Passage]) -> float | None:
    """About standard normal for a real mark, and high for a forged one. None where the test does not apply."""
    if not (isinstance(scheme.law, GreenList) and scheme.context and passages):
        return None
    windows, writable = writable_windows(scheme, ids)
    places = np.concatenate([np.arange(max(p.start, scheme.context), p.end) for p in passages])
    places = places[writable[places]][: 10 * _MOST]
    places = places[np.sort(np.unique(scheme.coins(windows[places]), return_index=True)[1])][:_MOST]
    if len(places) < FEWEST:
        return None
    names, counts = _common_pairs(tokenizer)
    pairs = digest(windows[places, -2:])
    found = np.searchsorted(names, pairs) % len(names)
    green, commonness = in_parts(scheme.pivots, windows[places]), counts[found] * (names[found] == pairs)
    if green.min() == green.max() or commonness.min() == commonness.max():
        return None
    spearman = np.clip(np.corrcoef(green, _ranks(commonness))[0, 1], -0.999, 0.999)
    return math.atanh(spearman) * math.sqrt((len(places) - 3) / 1.06)


@lru_cache(maxsize=16)
def _common_pairs(tokenizer: Tokenizer) -> tuple[Hashes, Ints]:
    return np.unique(digest(windows_of(common_english_ids(tokenizer), 1).copy()), return_counts=True)


def _ranks(values: Array) -> Floats:
    """Equal values share the mean of their ranks."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[which])
