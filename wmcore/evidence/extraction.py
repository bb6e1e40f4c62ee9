"""From token ids to pivots, with the repeats among them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wmcore.arrays import Array, Flags, Ints
from wmcore.evidence.finding import Reading, Tick, go_on
from wmcore.evidence.passages import NEVER
from wmcore.evidence.repeats import Repeats
from wmcore.formats.scheme import Scheme, windows_of
from wmcore.rng.digest import digest

_ROWS = 1 << 15
"""Rows handled at a time. It bounds memory, and the wait before a check can be abandoned."""


@dataclass(frozen=True)
class Pivots:
    """Of one reading."""

    distinct: Array
    which: Ints
    """For each token, the place of its pivot in `distinct`."""
    previous: Ints
    """The last earlier token that makes this one a repeat: negative for none, `NEVER` if it is unscorable."""


def in_parts(function: Callable[[Array], Array], rows: Array, tick: Tick = go_on) -> Array:
    parts = []
    for start in range(0, max(1, len(rows)), _ROWS):
        tick()
        parts.append(function(np.array(rows[start : start + _ROWS], order="C")))
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def writable_windows(scheme: Scheme, ids: Ints) -> tuple[Ints, Flags]:
    """A window for each token, and whether the model could have written all of that window."""
    known = ids < (scheme.vocab_size or NEVER)
    if known.all():
        return windows_of(ids, scheme.context), known
    return windows_of(ids * known, scheme.context), windows_of(~known, scheme.context).sum(axis=1) == 0


def extract(
    scheme: Scheme, readings: list[Reading], ignored: Sequence[Ints] = (), tick: Tick = go_on
) -> list[Pivots]:
    """Readings differ in few tokens, so they are hashed together and each pivot is computed once."""
    windows, scorable = writable_windows(scheme, np.concatenate([r.tokens.ids for r in readings]))
    if ignored:
        known = in_parts(digest, windows_of(np.concatenate(ignored), scheme.context), tick)
        scorable &= ~np.isin(in_parts(digest, windows, tick), known)
    repeats = Repeats.among(in_parts(scheme.coins, windows, tick))
    previous = repeats.previous
    if scheme.history:
        context = Repeats.among(in_parts(digest, windows[:, :-1], tick)).previous
        remembered = np.arange(len(context)) - context <= scheme.history
        previous = np.maximum(previous, np.where(remembered, context, -1))
    distinct = in_parts(lambda rows: scheme.pivots(windows[rows]), repeats.firsts, tick)

    every, start = [], 0
    for reading in readings:
        part = slice(start, start + len(reading.tokens.ids))
        own = np.where(scorable[part], previous[part] - start, NEVER)
        own[: scheme.context] = NEVER
        # A position with too little context was not counted, so nothing repeats it.
        own[own < scheme.context] = -1
        every.append(Pivots(distinct, repeats.which[part], own))
        start = part.stop
    return every
