"""Runs the attacks in order."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

from wmcore.keys.key import Key
from wmlab.audit.advice import reach, where
from wmlab.audit.plan import Plan
from wmlab.audit.results import Audit, Figures, Plot, Result
from wmlab.audit.testbed import Testbed
from wmlab.audit.work import Work

ATTACKS = {
    "copy-paste": 1,
    "edits": 3,
    "paraphrase": 10,
    "piggyback": 2,
    "many-keys": 8,
    "oracle": 30,
    "stealing": 18,
    "layer-inflation": 3,
    "identification": 10,
}
"""Each has a module in `attacks`. The number is about its share of the time, as is `_BASELINE`."""
_BASELINE = 15


def audit(
    key: Key,
    plan: Plan,
    work: Path,
    progress: Callable[[float, str], None] = lambda _done, _doing: None,
    attacks: Iterable[str] = ATTACKS,
) -> Audit:
    """Whatever an earlier run left in the folder `work` is not done again."""
    names, results = list(attacks), dict[str, Result]()
    done, doing, total = 0, "Writing marked text", _BASELINE + sum(ATTACKS[name] for name in names)
    testbed = Testbed(key, plan, Work(work), lambda: progress(done / total, doing))
    baseline, done = _baseline(testbed), _BASELINE
    for name in names:
        doing = f"Attack {len(results) + 1} of {len(names)}: {name}"
        results[name] = import_module(f"{__package__}.attacks.{name.replace('-', '_')}").run(testbed)
        done += ATTACKS[name]
    settings: dict[str, Any] = {
        "texts": plan.texts,
        "quick": plan.quick,
        "false_alarm": plan.false_alarm,
        "judge": plan.judge_name,
    }
    return Audit(
        key=key.name,
        format=key.format,
        model=plan.model,
        settings=settings | asdict(plan.sampling),
        baseline=baseline,
        attacks=results,
    )


def _baseline(testbed: Testbed) -> Figures:
    rows = testbed.against_length({"text": "marked"}, testbed.marked) + testbed.against_length(
        {"text": "unmarked"}, testbed.plain
    )
    return Figures(
        method="The model writes with the mark and without it. The texts are checked whole and in pieces, without "
        "the helper model.",
        rows=rows,
        plot=Plot(x="tokens", y="found", series="text"),
        advice=f"Untouched, the mark {reach(where(rows, text='marked'))}.",
    )
