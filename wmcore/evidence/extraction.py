"""From token ids to pivots, with the repeats among them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wmcore.arrays import Array, Flags, Ints, kernel
from wmcore.evidence.finding import Reading, Tick, go_on
from wmcore.evidence.ignored import Ignored
from wmcore.evidence.passages import NEVER
from wmcore.evidence.repeats import Repeats
from wmcore.formats.scheme import Scheme, windows_of
from wmcore.rng.digest import digest

_ROWS = 1 << 15
"""Rows handled at a time. It bounds memory, and the wait before a check can be abandoned."""
_NONE = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Pivots:
    """Of one reading."""

    distinct: Array
    which: Ints
    """For each token, the place of its pivot in `distinct`."""
    previous: Ints
    """The last earlier token that makes this one a repeat: negative for none, `NEVER` if it is unscorable."""


def in_parts(function: Callable[[Array], Array], rows: Array, tick: Tick = go_on) -> Array:
    if len(rows) <= _ROWS:
        return function(np.ascontiguousarray(rows))
    parts = []
    for start in range(0, len(rows), _ROWS):
        tick()
        parts.append(function(np.array(rows[start : start + _ROWS], order="C")))
    return np.concatenate(parts)


def writable_windows(scheme: Scheme, ids: Ints) -> tuple[Ints, Flags]:
    """A window for each token, and whether the model could have written all of that window."""
    known = ids < (scheme.vocab_size or NEVER)
    if known.all():
        return windows_of(ids, scheme.context), known
    return windows_of(ids * known, scheme.context), windows_of(~known, scheme.context).sum(axis=1) == 0


def extract(
    scheme: Scheme,
    readings: list[Reading],
    ignored: Sequence[Ints] = (),
    tick: Tick = go_on,
    *,
    exact: bool = False,
) -> list[Pivots]:
    """Readings differ in few tokens, so they are hashed together and each pivot is computed once.

    Unless they must be `exact`, the pivots are the scheme's estimates, which have the same null.
    """
    tick()
    ids = readings[0].tokens.ids if len(readings) == 1 else np.concatenate([r.tokens.ids for r in readings])
    windows, scorable = writable_windows(scheme, ids)
    if ignored:
        scorable &= ~Ignored.of(ignored).holds(in_parts(digest, windows, tick), scheme.context)
    repeats = Repeats.among(in_parts(scheme.coins, windows, tick))
    pivots_of = scheme.pivots if exact else scheme.estimates
    distinct = in_parts(lambda rows: pivots_of(windows[rows]), repeats.firsts, tick)

    every, start = [], 0
    for reading in readings:
        part = slice(start, start + len(reading.tokens.ids))
        contexts = reading.cues.same_context(scheme.context) if scheme.history else _NONE
        previous = _previous(
            repeats.previous[part], start, scorable[part], scheme.context, contexts, scheme.history
        )
        every.append(Pivots(distinct, repeats.which[part], previous))
        start = part.stop
    return every


@kernel
def _previous(
    same_coin: Ints, start: int, scorable: Flags, context: int, contexts: Ints, history: int
) -> Ints:
    """`same_coin` counts from `start` tokens before this reading."""
    previous = np.full(len(same_coin), NEVER)
    for t in range(context, len(previous)):
        if scorable[t]:
            earlier = same_coin[t] - start
            if history and t - contexts[t] <= history:
                earlier = max(earlier, contexts[t])
            # A position with too little context was not counted, so nothing repeats it.
            previous[t] = earlier if earlier >= context else -1
    return previous
