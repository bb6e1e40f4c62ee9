"""From passages of tokens to the spans of the document that are shown."""

import re
from bisect import insort

from wmcore.evidence.finding import Finding
from wmcore.report import Span, log10_of
from wmcore.text.quotes import Quotations
from wmcore.text.ranges import overlap

_SAME_PASSAGE = 0.8
"""Related keys, such as one list cut at two shares, find the same passage. It is shown under the strongest."""

_WORD_HEAD = re.compile(r"[A-Za-zÀ-ӿ0-9]{1,30}\Z")
_WORD_TAIL = re.compile(r"[A-Za-zÀ-ӿ0-9]{1,30}")
_SENTENCE_END = re.compile(r"[.,;:!?)”’]+\s+")


def spans_of(finding: Finding, key: str) -> list[Span]:
    tokens, spans = finding.reading.tokens, []
    for passage in finding.passages:
        first, last = int(tokens.bounds[passage.start, 0]), int(tokens.bounds[passage.end - 1, 1])
        start, end = finding.reading.to_source(*_whole_words(tokens.text, first, last))
        spans.append(Span(start=start, end=end, key=key, log10_p=log10_of(passage.log_p), thin=finding.thin))
    return spans


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    inner = text[start:end]
    if not inner.strip():
        return start, end
    start, end = start + len(inner) - len(inner.lstrip()), start + len(inner.rstrip())
    if start and (leftover := _SENTENCE_END.match(text, start, end - 1)):
        start = leftover.end()
    if _WORD_TAIL.match(text, start) and (head := _WORD_HEAD.search(text, max(0, start - 30), start)):
        start = head.start()
    if _WORD_TAIL.match(text, end - 1) and (tail := _WORD_TAIL.match(text, end)):
        end = tail.end()
    return start, end


def joined_spans(spans: list[Span], source: str) -> list[Span]:
    """One key's spans, with those that overlap or touch made one. Passages that stand alone beat a thin span
    from another reading or guess only if they are stronger."""
    strongest = min(spans, key=lambda span: span.log10_p)
    joined: list[Span] = []
    for span in sorted((s for s in spans if s.thin == strongest.thin), key=lambda span: span.start):
        if joined and not source[joined[-1].end : span.start].strip():
            last = joined.pop()
            merged = {"start": last.start, "end": max(last.end, span.end)}
            span = min(last, span, key=lambda span: span.log10_p).model_copy(update=merged)
        joined.append(span)
    return joined


def shown_spans(by_key: list[list[Span]], source: str) -> list[Span]:
    """`by_key` starts with the key that has the first claim on a passage."""
    shown: list[Span] = []
    claimed: dict[bool, list[list[tuple[int, int]]]] = {False: [], True: []}
    for spans in by_key:
        own: list[tuple[int, int]] = []
        joined = joined_spans(spans, source)
        for span in joined:
            # What another key's passages explain is no news; a thin span explains only another thin one.
            rivals = claimed[False] + (claimed[True] if span.thin else [])
            covered = max((overlap(other, span.start, span.end) for other in rivals), default=0)
            if covered < _SAME_PASSAGE * (span.end - span.start):
                shown.append(span)
                insort(own, (span.start, span.end))
        claimed[joined[0].thin].append(own)
    quotations = Quotations(source)
    labelled = [span.model_copy(update={"quoted": quotations.cover(span.start, span.end)}) for span in shown]
    return sorted(labelled, key=lambda span: span.start)
