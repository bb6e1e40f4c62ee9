"""Running every trial on every reading of a text."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from wmcore.check.threads import from_both_ends
from wmcore.check.trials import Trial
from wmcore.evidence.budget import Budget, reading_shares
from wmcore.evidence.finding import Finding, Reading
from wmcore.evidence.ignored import Ignored
from wmcore.evidence.pivots import PivotTest
from wmcore.helper.hints import Hints
from wmcore.helper.model import Helper
from wmcore.text.limits import refuse_if_too_long
from wmcore.text.prose import Prose
from wmcore.text.readings import readings
from wmcore.text.tokens.encoding import Tokenizer, Tokens
from wmcore.text.tokens.letters import Letters

Progress = Callable[[float], None]
"""Takes the share of the work that is done. An exception that it raises abandons the check."""

_WORTH_THREADS = 20_000
"""Characters times trials."""
_LONG = 100_000
"""Characters. A check this long outlasts the others."""

_NO_NATS = np.zeros(0)

_seconds: WeakKeyDictionary[Trial, float] = WeakKeyDictionary()
"""How long each trial took last time. It only orders the work."""
_under_way: set[object] = set()
_preparing = threading.Lock()


@contextmanager
def _mapping(trials: int, characters: int) -> Iterator[Any]:
    """A `map` over every core, unless the work is small, or other checks keep the cores busy anyway."""
    worth_it = trials > 1 and characters * trials > _WORTH_THREADS and (not _under_way or characters > _LONG)
    _under_way.add(this := object())
    try:
        yield from_both_ends if worth_it else map
    finally:
        _under_way.discard(this)


def run_trials(
    shares: dict[Trial, float],
    prose: Prose,
    false_alarm: float,
    *,
    ignore: str = "",
    helper: Helper | Mapping[str, Helper] | None = None,
    quick: bool = False,
    thorough: bool = False,
    progress: Progress = lambda _: None,
    tokens: Tokens | None = None,
) -> dict[Trial, list[Finding]]:
    """`shares` has the logarithm of each trial's share of the budget. Only a finding with passages keeps its nats.

    `helper` is one for all keys, or one for each key's name. If `thorough`, it reads everything, so its work depends
    on the text alone. `tokens`, if given, are the text's only reading.
    """
    refuse_if_too_long(prose.text)
    refuse_if_too_long(ignore)
    done = 0

    def tick() -> None:
        progress(done / len(shares))

    def helper_of(trial: Trial) -> Helper | None:
        its_own = helper.get(trial.key.name) if isinstance(helper, Mapping) else helper
        return its_own if isinstance(trial.test, PivotTest) else None

    proses = [prose] if tokens else readings(prose)
    helpers = {trial: helper_of(trial) for trial in shares}
    hints = {
        model: [Hints(model, each.text, quick=quick, thorough=thorough, tick=tick) for each in proses]
        for model in set(helpers.values())
        if model
    }

    def encode(tokenizer: Tokenizer | Letters) -> tuple[dict[Helper | None, list[Reading]], Ignored]:
        tick()
        plain = [
            Reading(tokens or tokenizer.encode(each.text), share, None, each.to_source)
            for each, share in zip(proses, reading_shares(len(proses)), strict=True)
        ]
        by_helper: dict[Helper | None, list[Reading]] = {None: plain}
        for model, its_hints in hints.items():
            by_helper[model] = [replace(r, hints=h) for r, h in zip(plain, its_hints, strict=True)]
        return by_helper, _ignored(ignore, tokenizer) if ignore else Ignored()

    def run(trial: Trial) -> list[Finding]:
        nonlocal done
        own, known = encoded[trial.tokenizer]
        began = time.thread_time()
        findings = trial.test.run(
            own[helpers[trial]], Budget(math.log(false_alarm), shares[trial]), known, tick
        )
        done, _seconds[trial] = done + 1, time.thread_time() - began
        return [each if each.passages else replace(each, nats=_NO_NATS) for each in findings]

    with _mapping(len(shares), len(proses[0].text)) as spread:
        if thorough and not quick:
            list(spread(Hints.read_all, chain.from_iterable(hints.values())))
        tokenizers = list(dict.fromkeys(trial.tokenizer for trial in shares))
        encoded = dict(zip(tokenizers, spread(encode, tokenizers), strict=True))
        slowest_first = sorted(shares, key=lambda trial: -_seconds.get(trial, 0.0))
        findings = dict(zip(slowest_first, spread(run, slowest_first), strict=True))
    return {trial: findings[trial] for trial in shares}


@lru_cache(maxsize=2)
def _prepared(ignore: str) -> tuple[list[Prose], dict[Tokenizer | Letters, Ignored]]:
    return readings(Prose.of(ignore)), {}


def _ignored(ignore: str, tokenizer: Tokenizer | Letters) -> Ignored:
    """A class is checked with one text to ignore, so that is read and tokenized once."""
    with _preparing:
        proses, encoded = _prepared(ignore)
        if tokenizer not in encoded:
            encoded[tokenizer] = Ignored(tokenizer.encode(each.text).ids for each in proses)
        return encoded[tokenizer]
