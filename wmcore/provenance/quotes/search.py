"""Finds the passage that is closest to a quote, in one source or many."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from wmcore.arrays import Ints
from wmcore.errors import WmlensError
from wmcore.provenance.hidden import hidden_in
from wmcore.provenance.quotes.alignment import BRACKETS, ELLIPSIS, UNKNOWN, Ids, Pairs, align
from wmcore.provenance.quotes.changes import Comparison, shortened
from wmcore.provenance.quotes.comparable_words import Part, cleaned, parts_of
from wmcore.provenance.quotes.quotations import Quoted
from wmcore.provenance.quotes.report import Change, Location, Marked, Place, QuoteReport
from wmcore.provenance.quotes.shelf import Shelf
from wmcore.provenance.signatures import signature_of
from wmcore.report import Report, Signature
from wmcore.text.documents import Document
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
_SHELF_CHARACTERS = 4_000_000
"""Sources are searched together until they are this long, so that memory stays flat over a large folder."""


Tick = Callable[[], None]
"""Called between quotes. It raises to abandon the search."""


class Match(NamedTuple):
    number: int
    """Of the document among all the sources, counted from 0."""
    document: Document
    location: Location | None


def check_quote(
    quote: str, source: str | Prose, report: Report | None = None, *, name: str = ""
) -> QuoteReport:
    """`report` is the check of the whole source. Without it, nothing is said of marks."""
    prose = Prose.of(source) if isinstance(source, str) else source
    refuse_if_too_long(prose.text)
    document = Document(name or (report.source if report else ""), prose)
    (match,) = closest_matches([Quoted(quote)], [document])
    signature = report.signature if report else signature_of(prose)
    result = result_of(quote, match or Match(0, document, None), signature)
    return with_marks(result, report) if report else result


def result_of(quote: str, match: Match | None, signature: Signature) -> QuoteReport:
    quote, location = _whole_characters(quote), match.location if match else None
    altered = location is not None and any(change.alters for change in location.changes)
    return QuoteReport(
        quote=quote,
        source=match.document.source if match else "",
        verdict="altered" if altered else "exact" if location else "absent",
        location=location,
        marked="unchecked",
        signature=signature,
        hidden=hidden_in(Prose.of(quote)),
        source_read_in_part=bool(match and match.document.prose.unread),
    )


def with_marks(result: QuoteReport, report: Report) -> QuoteReport:
    """Adds what the check of the source found, which takes longer than finding the quote."""
    marked, keys = _marks(result.location, report)
    if marked == "outside" and result.location and report.gaps:
        marked = "incomplete"
    return result.model_copy(update={"marked": marked, "marked_keys": keys, "report": report})


def refuse_unless_checkable(quote: str) -> None:
    too_long = WmlensError(f"the quote is over {MAX_QUOTE_WORDS:,} words long", "Check it in parts.")
    if (
        len(quote) > MAX_QUOTE_CHARACTERS
        or len(parts := _parsed(quote, lambda _: False)[1]) > MAX_QUOTE_WORDS
    ):
        raise too_long
    if not any(part.kind == "word" for part in parts):
        raise WmlensError("the quote has no words outside brackets", "Give the words that were quoted.")


def closest_matches(
    quotes: Sequence[Quoted], sources: Iterable[Document], tick: Tick = lambda: None
) -> list[Match | None]:
    """Of sources that fit a quote equally well, the first counts."""
    for quote in quotes:
        refuse_unless_checkable(quote.text)
    best: list[Match | None] = [None] * len(quotes)
    done = 0
    for documents in _by_the_shelf(sources):
        is_word = _spelt_in(documents)
        parsed = [_parsed(quote.text, is_word) for quote in quotes]
        quoted = {word for _, parts in parsed for part in parts for word in part.words}
        shelf = Shelf([document.prose for document in documents], quoted.__contains__)
        for number, (quote, (text, parts)) in enumerate(zip(quotes, parsed, strict=True)):
            tick()
            found = [
                Match(done + index, documents[index], location)
                for index, location in _located(shelf, text, parts, quote.seams)
            ]
            best[number] = min(filter(None, [best[number], *found]), key=_rank, default=None)
        done += len(documents)
    return best


def _spelt_in(documents: list[Document]) -> Callable[[str], bool]:
    folded = cache(lambda: "\n".join(document.prose.text for document in documents).casefold())
    return lambda word: word in folded()


def _by_the_shelf(sources: Iterable[Document]) -> Iterator[list[Document]]:
    documents, size = [], 0
    for document in sources:
        documents.append(document)
        size += len(document.prose.text)
        if size >= _SHELF_CHARACTERS:
            yield documents
            documents, size = [], 0
    if documents:
        yield documents


def _located(
    shelf: Shelf, text: Prose, parts: list[Part], seams: tuple[int, ...]
) -> Iterator[tuple[int, Location]]:
    wanted = _numbered(parts, shelf.vocabulary.numbers)
    for index, positions in shelf.promising(wanted):
        words = shelf.sources[index]
        alignments = align(wanted, words.ids, positions)
        fits = [
            Comparison(text, parts, words, pairs, seams)
            for pairs in alignments.best
            if _is_the_quote(pairs, wanted, shelf.counts)
        ]
        if fits:
            location = _location(min(fits, key=lambda fit: _faults(fit.changes())), alignments.places)
            yield index, location
            if not location.changes:
                return


def _faults(changes: list[Change]) -> tuple[int, int, int]:
    """The less, the closer."""
    altered = sum(max(1, len(change.quoted.split()), change.words) for change in changes if change.alters)
    return altered, sum(change.negation for change in changes), sum(change.words for change in changes)


def _rank(match: Match) -> tuple[int, ...]:
    return *_faults(match.location.changes if match.location else []), match.number


def _parsed(quote: str, is_word: Callable[[str], bool]) -> tuple[Prose, list[Part]]:
    text = cleaned(Prose.of(_whole_characters(quote)), is_word)
    return text, parts_of(text.text)


def _whole_characters(text: str) -> str:
    """Without lone surrogates, which JSON in UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def _numbered(parts: list[Part], numbers: dict[str, int]) -> Ids:
    marks = {"ellipsis": ELLIPSIS, "brackets": BRACKETS}
    return np.array([marks.get(part.kind) or numbers.get(part.words[0], UNKNOWN) for part in parts], np.int32)


def _is_the_quote(pairs: Pairs, quote: Ids, counts: Ints) -> bool:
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
    total = counts.sum()
    surprise = -np.log(counts[shared] / total).sum()
    changes = len(breaks) + words - len(pairs)
    return bool(surprise >= np.log(total) * (1 + _PER_CHANGE * (changes - 1)))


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
        place=_place(words.prose, in_source[0]),
    )


def _place(prose: Prose, offset: int) -> Place:
    line = prose.source.count("\n", 0, offset) + 1
    if (place := prose.place_at(offset)) is None:
        return Place(line=line)
    return Place(line=line, page=place.page, time=place.time, sender=place.sender, part=place.part)


def _marks(location: Location | None, report: Report) -> tuple[Marked, list[str]]:
    if report.verdict != "found":
        return report.verdict, []
    if location is None:
        return "outside", []
    # What an ellipsis leaves out is not quoted, so a mark there is not the quote's.
    left_out = [each for each in location.changes if each.kind == "ellipsis" and not location.is_beside(each)]
    cuts = [at for change in left_out for at in (change.start, change.end)]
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
