"""A check whose report is noised and coarse.

The noise moves the threshold before the check, so that every decision inside it is noised too: the verdict,
which passages stand, and whether the mark is thin. The report is then built anew, field by field. A field
that is not named here keeps its default, and so tells nothing.
"""

import math
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from wmcore.check.keyring import Keyring
from wmcore.check.member_view.edges import Edges
from wmcore.check.member_view.noise import Noise
from wmcore.check.member_view.question import Question
from wmcore.check.reporting import report_of
from wmcore.check.results import Findings, results_of, settings_not_tried
from wmcore.check.running import Progress, run_trials
from wmcore.check.spans import joined_spans
from wmcore.check.trials import Trial
from wmcore.evidence.budget import LOG_NOISE_PRICE, NOISE_SIGMA, Budget
from wmcore.evidence.finding import Finding
from wmcore.evidence.pivots import PivotTest
from wmcore.evidence.spelled_signature import SpelledSignatureTest
from wmcore.formats.scheme import Scheme, windows_of
from wmcore.helper.model import Helper
from wmcore.report import KeyResult, NotChecked, Report, Span, log10_within
from wmcore.rng.digest import digest
from wmcore.text.prose import Prose
from wmcore.text.quotes import Quotations
from wmcore.text.tokens.encoding import Tokenizer
from wmcore.text.tokens.letters import Letters

STRONGEST = -12.0
"""No log10 p is given below this, so a threshold cannot be put where a strongly marked text lies."""
_GRADES = (STRONGEST, -9.0, -7.0)
MOST_SPANS = 10
"""Each span answers a question of its own, and one text can hold thousands."""
MOST_HELPED = 100_000
"""Characters. The helper model would take minutes over a longer text."""

_TOO_LONG_TO_HELP = NotChecked(
    kind="content",
    on_purpose=True,
    name="Faint passages",
    why=f"A shared server's helper model reads at most {MOST_HELPED:,} characters. Check this text in parts.",
)
_MORE_SPANS = NotChecked(
    kind="content",
    on_purpose=True,
    name="Further passages",
    why=f"A shared server shows at most {MOST_SPANS}, and this text has more. Check it in parts to see them.",
)
NO_OWN_KEY = NotChecked(
    kind="key", name="the server's own", why="The server has no key of its own. Tell its operator."
)
_OPERATOR_KNOWS = "The server could not check this. Its operator can see why."
_TELL_OPERATOR = "The server cannot use that key. Tell its operator, who can see why."


def member_report(
    keyring: Keyring,
    secret: bytes,
    question: Question,
    *,
    helpers: Mapping[str, Helper] | None = None,
    source: str = "",
    progress: Progress = lambda _: None,
) -> Report:
    """`helpers` has a helper model for each key's name. They read the whole text or none of it: if they read only
    what was nearly found, as they do for the key's holder, the time would show which texts those are."""
    too_long = bool(helpers) and len(question.prose.text) > MOST_HELPED
    helpers = {} if too_long else helpers or {}
    noise = question.noise(secret)
    threshold = min(question.rate * noise.leeway, 0.5)
    findings = run_trials(
        keyring.shares,
        question.trimmed,
        threshold,
        ignore=question.ignore,
        helper=helpers,
        thorough=True,
        progress=progress,
    )
    plain_keys, plain_spans = results_of(findings, keyring, question.prose.source, threshold)
    grading = _Grading(log10_within(question.rate), math.log10(noise.leeway))
    keys = _keys(keyring, question, plain_keys, bool(plain_spans), grading, helpers)
    standing = _standing(plain_spans, noise, grading)
    spans = _merged(_in_sentences(standing, findings, question, noise), question.prose)
    shown = sorted(spans, key=lambda span: (span.log10_p, span.start))[:MOST_SPANS]
    notes = without_reasons(settings_not_tried(findings, keyring) + keyring.not_checked)
    notes = [_MORE_SPANS] * (len(spans) > MOST_SPANS) + [NO_OWN_KEY] * lacks_own_key(keyring) + notes
    notes += [_TOO_LONG_TO_HELP] * too_long
    helper = "used" if helpers else "absent"
    return report_of(
        question.trimmed, keys, shown, notes, source=source, false_alarm=question.rate, helper=helper
    )


def lacks_own_key(keyring: Keyring) -> bool:
    """Members ask a server for the sake of its own keys, so the catalogue alone is no full check."""
    return not (keyring.keys or keyring.broken)


@dataclass(frozen=True)
class _Grading:
    log10_rate: float
    log10_leeway: float

    def passes(self, log10_p: float) -> bool:
        return log10_p - self.log10_leeway <= self.log10_rate + 1e-9

    def grade(self, log10_p: float) -> float:
        """Of evidence that passes: the noised p-value, rounded towards the likelier."""
        reached = (grade for grade in _GRADES if log10_p - self.log10_leeway <= grade)
        return min([self.log10_rate, *reached])


def _keys(
    keyring: Keyring,
    question: Question,
    plain: list[KeyResult],
    any_found: bool,
    grading: _Grading,
    helped: Container[str],
) -> list[KeyResult]:
    """The plain report's order, and its counts of tokens, depend on the key or on the noise."""
    trials = {trial.key.name: trial for trial in reversed(keyring.shares)}
    tokens_in = cache(partial(_tokens_in, question))
    keys = []
    for key in plain:
        trial, found = trials[key.name], any_found and grading.passes(key.log10_p)
        budget = Budget(math.log(question.rate) - LOG_NOISE_PRICE, keyring.shares[trial])
        test, scheme = trial.test, trial.test.scheme
        is_helped = key.name in helped
        keys.append(
            KeyResult(
                name=key.name,
                log10_p=grading.grade(key.log10_p) if found else 0.0,
                tokens_scored=tokens_in(
                    trial.tokenizer, scheme.context if isinstance(scheme, Scheme) else None
                ),
                tokens_needed=test.tokens_needed(budget, helped=is_helped)
                if isinstance(test, PivotTest)
                else test.tokens_needed(budget),
                own=key.own,
                published=key.published,
                may_be_forged=found and key.may_be_forged,
                opening_signed=key.opening_signed,
            )
        )
    return sorted(keys, key=lambda key: (key.log10_p, key.name))


def _tokens_in(question: Question, tokenizer: Tokenizer | Letters, context: int | None) -> int:
    """Distinct windows of tokens. Distinct pivots would show which windows the key hashes alike."""
    ids = tokenizer.encode(question.readings[0].text).ids
    if context is None:
        return len(ids)
    windows = np.unique(digest(windows_of(ids, context)[context:].copy()))
    return int(np.sum(~question.ignored.tokens(tokenizer).holds(windows, context)))


def _standing(spans: list[Span], noise: Noise, grading: _Grading) -> list[Span]:
    """Passages share the threshold's draw, so each gets another, which only ever weakens it. The strongest
    then stands whatever it drew, so that the verdict pays nothing."""
    weakened = [
        (span.log10_p + abs(noise.normal("passage", place)) * NOISE_SIGMA / math.log(10), place)
        for place, span in enumerate(spans)
    ]
    return [
        spans[place].model_copy(update={"log10_p": grading.grade(log10_p if rank else spans[place].log10_p)})
        for rank, (log10_p, place) in enumerate(sorted(weakened))
        if not rank or grading.passes(log10_p)
    ]


def _in_sentences(spans: list[Span], findings: Findings, question: Question, noise: Noise) -> list[Span]:
    strongest: dict[str, tuple[Trial, Finding]] = {}
    found = [(trial, finding) for trial, some in findings.items() for finding in some if finding.passages]
    for trial, finding in sorted(found, key=lambda pair: pair[1].log_p):
        strongest.setdefault(trial.key.name, (trial, finding))

    @cache
    def edges_of(key: str) -> Edges:
        return Edges(*strongest[key], question.sentences, noise)

    def stretches(span: Span) -> list[tuple[int, int]]:
        sentences = question.sentences
        # A thin span is the whole text, and the key that checks a signature is no secret.
        if span.thin or isinstance(strongest[span.key][0].test, SpelledSignatureTest):
            return [sentences.in_source(*sentences.touching(span.start, span.end))]
        return edges_of(span.key).redrawn(span.start, span.end)

    return [
        Span(start=start, end=end, key=span.key, log10_p=span.log10_p, thin=span.thin, coarse=True)
        for span in spans
        for start, end in stretches(span)
    ]


def _merged(spans: list[Span], prose: Prose) -> list[Span]:
    """Redrawing can make one key's spans meet, and can move a span out of its quotation marks."""
    by_key: dict[str, list[Span]] = {}
    for span in spans:
        by_key.setdefault(span.key, []).append(span)
    quotations = Quotations(prose.source if spans else "")
    return [
        span.model_copy(update={"quoted": quotations.cover(span.start, span.end)})
        for own in by_key.values()
        for span in joined_spans(own, prose.source)
    ]


def without_reasons(notes: list[NotChecked]) -> list[NotChecked]:
    """A reason can name the server's files, or a key's settings."""
    return [
        note.model_copy(update={"why": _TELL_OPERATOR if note.is_gap else _OPERATOR_KNOWS})
        for note in sorted(notes, key=lambda note: note.name)
    ]
