"""Checks every quotation of a story against all of its sources."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from wmcore.errors import WmlensError
from wmcore.provenance.quotes.quotations import Quoted, quotations_in
from wmcore.provenance.quotes.report import Piece, QuoteReport
from wmcore.provenance.quotes.search import (
    Match,
    Tick,
    closest_matches,
    refuse_unless_checkable,
    result_of,
    with_marks,
)
from wmcore.provenance.resaving import text_sha256
from wmcore.provenance.signatures import signature_of
from wmcore.report import Failure, Report, Signature
from wmcore.text.documents import Document
from wmcore.text.limits import refuse_if_too_long
from wmcore.text.prose import Prose

MAX_QUOTATIONS = 1_000


@dataclass(frozen=True)
class Source:
    name: str
    text_sha256: str
    document: Document | None = None
    """Kept only if a quotation's result is about it."""
    report: Report | None = None
    """Of its check for marks."""


@dataclass(frozen=True)
class StoryReport:
    quotations: list[QuoteReport]
    sources: list[Source]
    """Every document that was searched."""
    source_of: list[int | None]
    """For each quotation, the index of its source. None if it is absent and there are several."""
    unread: list[Failure]
    """What could not be searched, or searched for."""

    @property
    def quoted_documents(self) -> dict[int, Document]:
        """By their index in `sources`. Only these are worth checking for marks."""
        return {at: source.document for at, source in enumerate(self.sources) if source.document}

    def with_marks(self, reports: dict[int, Report]) -> Self:
        """`reports` has the checks of `quoted_documents`, or of some of them."""
        quotations = [
            with_marks(result, reports[at]) if at is not None and at in reports else result
            for result, at in zip(self.quotations, self.source_of, strict=True)
        ]
        sources = [replace(source, report=reports.get(at)) for at, source in enumerate(self.sources)]
        return replace(self, quotations=quotations, sources=sources)


def check_story(
    story: str | Prose | Document, sources: Iterable[Document | Failure], tick: Tick = lambda: None
) -> StoryReport:
    """Nothing is said of marks until `with_marks` is given the sources' reports."""
    if not isinstance(story, Document):
        story = Document("", Prose.of(story) if isinstance(story, str) else story)
    name, prose = story.source or "The story", story.prose
    refuse_if_too_long(prose.text)
    if len(found := quotations_in(prose)) > MAX_QUOTATIONS:
        raise WmlensError(f"the story has more than {MAX_QUOTATIONS:,} quotations", "Check it in parts.")
    unread, quotes = [Failure(source=name, error=why) for why in prose.unread], []
    for quote in found:
        try:
            refuse_unless_checkable(quote.text)
            quotes.append(quote)
        except WmlensError as error:
            unread.append(Failure(source=name, error=f"“{quote.text[:40]}…” was left out: {error}"))
    # A draft that lies in the folder of its sources would confirm its own quotations.
    others = (each for each in sources if isinstance(each, Failure) or each.prose.source != prose.source)
    report = check_quotes(quotes, others, tick)
    return replace(report, unread=unread + report.unread)


def check_quotes(
    quotes: list[Quoted], sources: Iterable[Document | Failure], tick: Tick = lambda: None
) -> StoryReport:
    """Each quote against the source that fits it best. Sources are read a few at a time."""
    searched: list[Source] = []
    unread: list[Failure] = []
    first: list[Document] = []

    def readable() -> Iterable[Document]:
        for source in sources:
            if isinstance(source, Failure):
                unread.append(source)
                continue
            try:
                refuse_if_too_long(source.prose.text)
            except WmlensError as error:
                unread.append(Failure(source=source.source, error=str(error)))
                continue
            unread.extend(Failure(source=source.source, error=why) for why in source.prose.unread)
            searched.append(Source(source.source, text_sha256(source.prose.source)))
            first[:] = first or [source]
            yield source

    matches = closest_matches(quotes, readable(), tick)
    if not searched:
        raise _no_source(unread)
    if len(searched) == 1:
        matches = [match or Match(0, first[0], None) for match in matches]
    signatures: dict[int, Signature] = {}
    for match in filter(None, matches):
        if match.number not in signatures:
            searched[match.number] = replace(searched[match.number], document=match.document)
            signatures[match.number] = signature_of(match.document.prose)
    results = [
        result_of(quote.text, match, signatures[match.number] if match else Signature()).model_copy(
            update={
                "pieces": [Piece(start=start, end=end) for start, end in quote.pieces],
                "sources_searched": len(searched),
                "source_read_in_part": bool(
                    match.document.prose.unread if match and match.location else unread
                ),
            }
        )
        for quote, match in zip(quotes, matches, strict=True)
    ]
    return StoryReport(results, searched, [match.number if match else None for match in matches], unread)


def _no_source(unread: list[Failure]) -> WmlensError:
    if not unread:
        return WmlensError("there is no source to search", "Give a document other than the story itself.")
    cause, _, cure = unread[0].error.partition(". ")
    return WmlensError(f"{unread[0].source}: {cause}", cure)
