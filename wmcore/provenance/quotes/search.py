"""Checks a quote against its source."""

from functools import cache
from itertools import groupby, pairwise

import numpy as np

from wmcore.errors import WmlensError
from wmcore.provenance.hidden import hidden_in
from wmcore.provenance.quotes.alignment import BRACKETS, ELLIPSIS, UNKNOWN, Ids, Pairs, align
from wmcore.provenance.quotes.changes import Comparison, shortened
from wmcore.provenance.quotes.comparable_words import Part, Words, cleaned, parts_of
from wmcore.provenance.quotes.report import Location, Marked, QuoteReport
from wmcore.provenance.signatures import signature_of
from wmcore.report import Report
from wmcore.text.limits import refuse_if_too_long
from wmcore.text.prose import Prose

MAX_QUOTE_WORDS = 2_000
MAX_QUOTE_CHARACTERS = 100_000

_CONTEXT_WORDS = 15
_SHOWN = 20_000
_LONG_RUN = 8
"""So many words in a row are the source's, whatever else the quote holds."""
_PHRASE = 3
"""Without so many in a row, the shared words must also lie close together."""
_PER_CHANGE = 0.4
"""What each change after the first adds to the evidence needed, as a share of what the first needs."""
_MOSTLY = 0.9


def check_quote(
    quote: str, source: str | Prose, report: Report | None = None, *, name: str = ""
) -> QuoteReport:
    """`report` is the check of the whole source. Without it, nothing is said of marks."""
    prose = Prose.of(source) if isinstance(source, str) else source
    quote = quote.encode(errors="replace").decode()
    location = locate(quote, prose)
    altered = location is not None and any(change.alters for change in location.changes)
    result = QuoteReport(
        quote=quote,
        source=name or (report.source if report else ""),
        verdict="altered" if altered else "exact" if location else "absent",
        location=location,
        marked="unchecked",
        signature=report.signature if report else signature_of(prose),
        hidden=hidden_in(Prose.of(quote)),
        source_read_in_part=bool(prose.unread),
    )
    return with_marks(result, report) if report else result


def with_marks(result: QuoteReport, report: Report) -> QuoteReport:
    """Adds what the check of the source found, which takes longer than finding the quote."""
    marked, keys = _marks(result.location, report)
    if marked == "outside" and result.location and report.gaps:
        marked = "incomplete"
    return result.model_copy(update={"marked": marked, "marked_keys": keys, "report": report})


def locate(quote: str, source: Prose) -> Location | None:
    refuse_if_too_long(source.text)
    text, parts = _parsed(quote, source)
    quoted = {word for part in parts for word in part.words}
    words = Words(cleaned(source, quoted.__contains__))
    if not words.written:
        return None
    wanted, ids = _numbered(parts, words.numbers), words.ids
    alignments = align(wanted, ids)
    fits = [
        Comparison(text, parts, words, pairs)
        for pairs in alignments.best
        if _is_the_quote(pairs, wanted, ids)
    ]
    if not fits:
        return None
    best = min(fits, key=lambda fit: sum(change.alters for change in fit.changes()))
    return _location(best, alignments.places)


def _parsed(quote: str, source: Prose) -> tuple[Prose, list[Part]]:
    too_long = WmlensError(f"the quote is over {MAX_QUOTE_WORDS:,} words long", "Check it in parts.")
    if len(quote) > MAX_QUOTE_CHARACTERS:
        raise too_long
    folded = cache(source.text.casefold)
    text = cleaned(Prose.of(quote), lambda word: word in folded())
    parts = parts_of(text.text)
    if len(parts) > MAX_QUOTE_WORDS:
        raise too_long
    if not any(part.kind == "word" for part in parts):
        raise WmlensError("the quote has no words outside brackets", "Give the words that were quoted.")
    return text, parts


def _numbered(parts: list[Part], numbers: dict[str, int]) -> Ids:
    marks = {"ellipsis": ELLIPSIS, "brackets": BRACKETS}
    return np.array([marks.get(part.kind) or numbers.get(part.words[0], UNKNOWN) for part in parts], np.int32)


def _is_the_quote(pairs: Pairs, quote: Ids, source: Ids) -> bool:
    """Any long source has a place that shares some small words with any quote. This must be more than that."""
    words = int((quote >= UNKNOWN).sum())
    # How many words of the source each undeclared break passes over, beyond those that it replaces.
    breaks = [
        max(0, (d - c) - (b - a))
        for (a, c), (b, d) in pairwise(pairs)
        if (b - a, d - c) != (1, 1) and quote[a + 1 : b].min(initial=0) >= UNKNOWN
    ]
    longest = _longest_run(pairs)
    if (len(pairs) == words and not breaks) or longest >= _LONG_RUN:
        return True
    if len(pairs) < 2 or 2 * len(pairs) < words + (sum(breaks) if longest < _PHRASE else 0):
        return False
    # In nats: how unlikely the shared words are by chance, against the ways there were to find them.
    shared = quote[[i for i, _ in pairs]]
    surprise = -np.log(np.bincount(source)[shared] / len(source)).sum()
    changes = len(breaks) + words - len(pairs)
    return bool(surprise >= np.log(len(source)) * (1 + _PER_CHANGE * (changes - 1)))


def _longest_run(pairs: Pairs) -> int:
    runs = groupby((i - n, j - n) for n, (i, j) in enumerate(pairs))
    return max((len(list(run)) for _, run in runs), default=0)


def _location(fit: Comparison, occurrences: int) -> Location:
    words, (first, last) = fit.source, fit.extent()
    text, start, end = words.prose.text, words.start(first), words.end(last - 1)
    earlier, later = first - _CONTEXT_WORDS, last + _CONTEXT_WORDS
    in_source = words.prose.to_source(start, end)
    return Location(
        start=in_source[0],
        end=in_source[1],
        before=shortened(text[words.start(earlier) if earlier > 0 else 0 : start], _SHOWN),
        text=shortened(text[start:end], _SHOWN),
        after=shortened(text[end : words.end(later - 1) if later < len(words.written) else None], _SHOWN),
        changes=fit.changes(),
        occurrences=occurrences,
    )


def _marks(location: Location | None, report: Report) -> tuple[Marked, list[str]]:
    if report.verdict != "found":
        return report.verdict, []
    if location is None:
        return "outside", []
    # What an ellipsis leaves out is not quoted, so a mark there is not the quote's.
    cuts = [
        at for change in location.changes if change.kind == "ellipsis" for at in (change.start, change.end)
    ]
    bounds = [location.start, *cuts, location.end]
    quoted = np.concatenate([np.arange(a, b) for a, b in zip(bounds[::2], bounds[1::2], strict=True)])
    near = [span for span in report.spans if span.start < location.end and location.start < span.end]
    covers = [(span, (quoted >= span.start) & (quoted < span.end)) for span in near]
    touched = [(span, cover) for span, cover in covers if cover.any()]
    if passages := [(span, cover) for span, cover in touched if not span.thin]:
        share = np.any([cover for _, cover in passages], axis=0).mean()
        return "inside" if share >= _MOSTLY else "partly", list(
            dict.fromkeys(span.key for span, _ in passages)
        )
    return "thin" if touched else "outside", list(dict.fromkeys(span.key for span, _ in touched))
