"""From the findings of every trial to what a report says of each key."""

import math
from typing import Literal

import numpy as np

from wmcore.check.keyring import Keyring
from wmcore.check.spans import shown_spans, spans_of
from wmcore.check.trials import Trial
from wmcore.evidence import forgery
from wmcore.evidence.budget import Budget
from wmcore.evidence.finding import Finding
from wmcore.evidence.pivots import PivotTest
from wmcore.formats.publicly_detectable import SignedBlocks
from wmcore.formats.scheme import Scheme
from wmcore.report import KeyResult, NotChecked, Span, log10_of
from wmcore.text.tokens.encoding import Tokenizer

Findings = dict[Trial, list[Finding]]

_SLICES = 120
_IDENTIFY = "`wmlens keys identify` finds them."


def results_of(
    findings: Findings, keyring: Keyring, source: str, false_alarm: float
) -> tuple[list[KeyResult], list[Span]]:
    """Each key's result, strongest first, and the spans to show in the text `source`."""
    own = {key.name for key in keyring.keys}
    results: dict[str, KeyResult] = {}
    spans: dict[str, list[Span]] = {}
    for trial, finding in _strongest_first(findings):
        name = trial.key.name
        if name not in results:
            budget = Budget(math.log(false_alarm), keyring.shares[trial])
            results[name] = _result(trial, finding, budget, own=name in own)
        if finding.passages:
            spans.setdefault(name, []).extend(spans_of(finding, name))
    claims = [spans[name] for name in sorted(spans, key=lambda name: name not in own)]
    return list(results.values()), shown_spans(claims, source) if claims else []


def strip_of(findings: Findings) -> list[float]:
    """The strongest finding's evidence in equal slices of the text, if it shows a mark."""
    for _, finding in _strongest_first(findings)[:1]:
        if finding.passages:
            tokens = finding.reading.tokens
            count = min(_SLICES, max(1, len(tokens.ids) // 8))
            slices = np.minimum(tokens.bounds[:, 0].astype(np.int64) * count // len(tokens.text), count - 1)
            return [round(nats, 2) for nats in np.bincount(slices, finding.nats, count).tolist()]
    return []


def helper_use(findings: Findings) -> Literal["unneeded", "pending", "used"]:
    uses = {finding.helper for some in findings.values() for finding in some}
    return "pending" if "pending" in uses else "used" if "used" in uses else "unneeded"


def settings_not_tried(findings: Findings, keyring: Keyring) -> list[NotChecked]:
    """A key that was not found under our guesses may be there under settings that we did not try."""
    notes = []
    for key in keyring.keys:
        trials = [trial for trial in findings if trial.key is key]
        tried: dict[str, dict[object, None]] = {}
        for trial in trials:
            for name, value in trial.guess.items():
                tried.setdefault(name, {})[value] = None
        if tried and not any(finding.passages for trial in trials for finding in findings[trial]):
            guesses = "; ".join(f"{name} {', '.join(map(str, values))}" for name, values in tried.items())
            why = f"The key leaves settings out, so only these were tried: {guesses}. {_IDENTIFY}"
            notes.append(NotChecked(kind="settings", name=f"{key.name}, with other settings", why=why))
    return notes


def forgery_score(trial: Trial, finding: Finding) -> float | None:
    scheme, tokenizer = trial.test.scheme, trial.tokenizer
    if isinstance(scheme, Scheme) and isinstance(tokenizer, Tokenizer):
        return forgery.score(scheme, tokenizer, finding.reading.tokens.ids, finding.passages)
    return None


def _strongest_first(findings: Findings) -> list[tuple[Trial, Finding]]:
    pairs = [(trial, finding) for trial, some in findings.items() for finding in some]
    return sorted(pairs, key=lambda pair: min(0.0, pair[1].log_p))


def _result(trial: Trial, finding: Finding, budget: Budget, *, own: bool) -> KeyResult:
    test, helped = trial.test, finding.reading.hints is not None
    needed = (
        test.tokens_needed(budget, helped=helped)
        if isinstance(test, PivotTest)
        else test.tokens_needed(budget)
    )
    return KeyResult(
        name=trial.key.name,
        log10_p=log10_of(finding.log_p),
        tokens_scored=finding.tokens_scored,
        tokens_needed=needed,
        own=own,
        published=trial.key.published,
        may_be_forged=(forgery_score(trial, finding) or 0) > forgery.THRESHOLD,
        opening_signed=isinstance(trial.test.scheme, SignedBlocks),
        guessed=trial.guess if finding.passages else {},
    )
