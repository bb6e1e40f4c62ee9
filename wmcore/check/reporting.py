"""The only code that builds a `Report`, and so the only code that decides a verdict."""

import math
import re
from collections.abc import Sequence
from typing import Any

from wmcore.provenance.hidden import hidden_in
from wmcore.provenance.signatures import signature_of
from wmcore.report import KeyResult, NotChecked, Report, Span, Verdict
from wmcore.text.prose import Prose
from wmcore.text.scripts import WORD_SIZED
from wmcore.wording import VENDORS

_LETTERS_A_WORD = 4.6
"""The tokens of a publicly detectable mark are letters."""
_WORD_SIZED = re.compile(f"[{WORD_SIZED}]")
_SECRET_KEYS = [NotChecked(kind="vendor", name=vendor.name, why=vendor.why) for vendor in VENDORS]


def report_of(
    prose: Prose,
    keys: Sequence[KeyResult],
    spans: Sequence[Span],
    not_checked: Sequence[NotChecked],
    *,
    source: str,
    false_alarm: float,
    **details: Any,
) -> Report:
    """What the file's reader had to leave out, and the vendors, are added to `not_checked`."""
    unread = [NotChecked(kind="content", name="Part of the document", why=why) for why in prose.unread]
    unread += [NotChecked(kind="content", name="Left out", why=why, on_purpose=True) for why in prose.notes]
    words = count_words(prose.text)
    return Report(
        source=source,
        false_alarm=false_alarm,
        hidden=hidden_in(prose),
        signature=signature_of(prose),
        words=words,
        **_judged(words, keys, spans, [*unread, *not_checked, *_SECRET_KEYS]),
        **details,
    )


def amended(
    report: Report,
    keys: Sequence[KeyResult],
    spans: Sequence[Span],
    also_not_checked: Sequence[NotChecked],
    **details: Any,
) -> Report:
    """The same document's report with other evidence, and the verdict that follows from that."""
    judged = _judged(report.words, keys, spans, [*also_not_checked, *report.not_checked])
    same_strongest = [key.name for key in judged["keys"][:1]] == [key.name for key in report.keys[:1]]
    return report.model_copy(update=judged | {"strip": report.strip if same_strongest else []} | details)


def _judged(
    words: int, keys: Sequence[KeyResult], spans: Sequence[Span], not_checked: list[NotChecked]
) -> dict[str, Any]:
    # A published key that needs fewer tokens must not make a text look long enough for the user's own.
    deciding = [key for key in keys if key.own] or keys
    return {
        "verdict": _verdict(deciding, spans, not_checked),
        "log10_p": min((key.log10_p for key in keys), default=0.0),
        "keys": sorted(keys, key=lambda key: key.log10_p),
        "spans": sorted(spans, key=lambda span: span.start),
        "not_checked": not_checked,
        "words_needed": min((_words_needed(words, key) for key in deciding), default=max(1, words)),
    }


def _verdict(keys: Sequence[KeyResult], spans: Sequence[Span], not_checked: list[NotChecked]) -> Verdict:
    if spans:
        return "found"
    if not keys or any(note.is_gap for note in not_checked):
        return "incomplete"
    return "not_found" if any(key.tokens_scored >= key.tokens_needed for key in keys) else "too_short"


def count_words(text: str) -> int:
    """Each Chinese or Japanese character counts as one."""
    return len(text.split()) + (0 if text.isascii() else len(_WORD_SIZED.findall(text)))


def _words_needed(words: int, result: KeyResult) -> int:
    usual = _LETTERS_A_WORD if result.opening_signed else 1.0
    tokens_a_word = min(max(result.tokens_scored / words, 0.5 * usual), 1.5 * usual) if words > 20 else usual
    return max(1, words + math.ceil((result.tokens_needed - result.tokens_scored) / tokens_a_word))
