"""Keeps wording that many texts share, such as a class's template, from tipping them over together.

Under one key such wording has one piece of luck, good or bad, which every text that holds it inherits.
"""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from wmcore.arrays import Hashes, Ints
from wmcore.check.reporting import amended
from wmcore.formats.scheme import windows_of
from wmcore.report import NotChecked, Report
from wmcore.rng.digest import digest
from wmcore.text.prose import Prose
from wmcore.text.readings import readings
from wmcore.text.scripts import UNSPACED

_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
_RUN_WORDS = 4
_FEWEST_HOLDERS = 3
_SHARE_OF_TEXTS = 0.05
"""Wording is shared when this part of the texts hold it. In a large class, any common phrase is in three."""

_BEYOND_LUCK = 1e-4
"""A p-value this far under the rate keeps the promise for 10,000 texts together, whatever they share."""

_NOT_CLEARED = ("found", "incomplete")

Recheck = Callable[[Prose, str, float], Report]
"""Checks a text, given a further text to ignore and the false-alarm rate."""

SET_ASIDE = NotChecked(
    kind="content",
    on_purpose=True,
    name="Wording that several documents share",
    why="It shows no mark by itself, so it was left out. With it, this document would have been reported.",
)


def without_shared_luck(
    proses: Sequence[Prose], reports: Sequence[Report], recheck: Recheck
) -> dict[int, Report]:
    """The reports to replace, by their places: those that are `found` only with the help of shared wording.

    A report stands if the text is found without that wording, or if the wording is found alone, as a marked
    answer that several pupils copied is. Only texts that were narrowly found are checked again.
    """
    safe = min(_BEYOND_LUCK, 1 / max(1, len(reports)))
    found = [
        place
        for place, report in enumerate(reports)
        if report.verdict == "found" and report.log10_p > math.log10(report.false_alarm * safe)
    ]
    if not found or len(proses) < _FEWEST_HOLDERS:
        return {}
    texts = [readings(prose)[0].text for prose in proses]
    shared, replaced = _shared_runs(texts), {}
    for place in found:
        prose, report, rate = proses[place], reports[place], reports[place].false_alarm
        wording = _stretches(texts[place], shared)
        if not wording or (own := recheck(prose, wording, rate)).verdict in _NOT_CLEARED:
            continue
        # Each text has its own selection of the shared wording, and all of them together get one text's rate.
        if recheck(Prose.of(wording), "", rate / len(texts)).verdict in _NOT_CLEARED:
            continue
        # A recheck that lacks the file's styles or a key can miss the mark for that reason alone.
        if recheck(prose, "", rate).spans:
            replaced[place] = amended(report, own.keys, [], [SET_ASIDE], strip=[])
    return replaced


def _runs(text: str) -> tuple[Hashes, Ints]:
    """A name for the run that starts at each word, and where each word starts."""
    words = list(_WORD.finditer(text))
    names = np.array([hash(word[0]) for word in words], np.int64)
    starts = np.array([*(word.start() for word in words), len(text)])
    return digest(windows_of(names, _RUN_WORDS - 1)[_RUN_WORDS - 1 :].copy()), starts


def _shared_runs(texts: Sequence[str]) -> Hashes:
    """A text that was handed in twice counts once."""
    held = [np.unique(_runs(text)[0]) for text in set(texts)]
    runs, holders = np.unique(np.concatenate(held), return_counts=True)
    return np.asarray(runs[holders >= max(_FEWEST_HOLDERS, _SHARE_OF_TEXTS * len(held))])


def _stretches(text: str, shared: Hashes) -> str:
    """The parts of `text` that shared runs cover, each with the blank before it and the punctuation after it."""
    runs, starts = _runs(text)
    stretches: list[list[int]] = []
    for first in np.flatnonzero(np.isin(runs, shared)).tolist():
        if stretches and starts[first] <= stretches[-1][1]:
            stretches[-1][1] = starts[first + _RUN_WORDS]
        else:
            stretches.append([max(0, starts[first] - 1), starts[first + _RUN_WORDS]])
    return "\n".join(text[start:end] for start, end in stretches)
