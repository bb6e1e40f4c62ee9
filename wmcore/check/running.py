"""Running every trial on every reading of a text, and many texts side by side."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from wmcore.arrays import Ints
from wmcore.check.trials import Trial
from wmcore.evidence.budget import Budget, reading_shares
from wmcore.evidence.finding import Finding, Reading
from wmcore.helper.hints import Hints
from wmcore.helper.model import Helper
from wmcore.text.limits import refuse_if_too_long
from wmcore.text.prose import Prose
from wmcore.text.readings import readings
from wmcore.text.tokens.encoding import Tokenizer
from wmcore.text.tokens.letters import Letters

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

Progress = Callable[[float], None]
"""Takes the share of the work that is done. An exception that it raises abandons the check."""

CORES = min(os.cpu_count() or 1, 8)
_WORTH_THREADS = 20_000
"""Characters times trials."""
_LONG = 100_000
"""Characters. A check this long outlasts the others."""

_under_way: set[object] = set()


@contextmanager
def _mapping(trials: int, characters: int) -> Iterator[Any]:
    """A `map` over every core, unless the work is small, or other checks keep the cores busy anyway."""
    worth_it = trials > 1 and characters * trials > _WORTH_THREADS and (not _under_way or characters > _LONG)
    with ThreadPoolExecutor(CORES) as pool:
        _under_way.add(pool)
        try:
            yield pool.map if worth_it else map
        finally:
            _under_way.discard(pool)


def run_trials(
    shares: dict[Trial, float],
    prose: Prose,
    false_alarm: float,
    *,
    ignore: str = "",
    helper: Helper | None = None,
    quick: bool = False,
    progress: Progress = lambda _: None,
) -> dict[Trial, list[Finding]]:
    """`shares` has the logarithm of each trial's share of the budget. Only a finding with passages keeps its nats."""
    refuse_if_too_long(prose.text)
    refuse_if_too_long(ignore)
    done = 0

    def tick() -> None:
        progress(done / len(shares))

    proses, ignored = readings(prose), readings(Prose.of(ignore)) if ignore else []
    hints = [Hints(helper, each.text, quick=quick, tick=tick) if helper else None for each in proses]

    def encode(tokenizer: Tokenizer | Letters) -> tuple[list[Reading], list[Ints]]:
        tick()
        own = [
            Reading(tokenizer.encode(each.text), share, its_hints, each.to_source)
            for each, share, its_hints in zip(proses, reading_shares(len(proses)), hints, strict=True)
        ]
        return own, [tokenizer.encode(each.text).ids for each in ignored]

    def run(trial: Trial) -> list[Finding]:
        nonlocal done
        own, known = encoded[trial.tokenizer]
        findings = trial.test.run(own, Budget(math.log(false_alarm), shares[trial]), known, tick)
        done += 1
        return [each if each.passages else replace(each, nats=np.zeros(0)) for each in findings]

    with _mapping(len(shares), len(proses[0].text)) as spread:
        tokenizers = list(dict.fromkeys(trial.tokenizer for trial in shares))
        encoded = dict(zip(tokenizers, spread(encode, tokenizers), strict=True))
        return dict(zip(shares, spread(run, shares), strict=True))


def in_order(
    start: Callable[[_Item], Future[_Result]], items: Iterable[_Item]
) -> Iterator[tuple[_Item, _Result]]:
    """Each item with its result. It works only a few items ahead, so memory stays flat."""
    waiting: deque[tuple[_Item, Future[_Result]]] = deque()
    for item in items:
        waiting.append((item, start(item)))
        while waiting and (len(waiting) > 2 * CORES or waiting[0][1].done()):
            first, future = waiting.popleft()
            yield first, future.result()
    for item, future in waiting:
        yield item, future.result()
