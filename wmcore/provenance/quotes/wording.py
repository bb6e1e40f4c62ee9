"""What may be said of a quote, written once for every front end."""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel

from wmcore import wording
from wmcore.provenance import wording as provenance
from wmcore.provenance.quotes.report import Change, Location, Place, QuoteReport
from wmcore.provenance.wording import Statement
from wmcore.text import places

_FAR = 100
"""Words."""
_SURVIVES = "A mark survives small edits, so it does not vouch for the wording."


class QuoteWording(BaseModel, frozen=True):
    quote: Statement
    changes: list[str]
    """In the order of `location.changes`."""
    mark: Statement
    signature: Statement
    hidden: list[Statement]
    place: str
    """Such as "page 3". Empty if the quote is absent."""


def describe(result: QuoteReport) -> QuoteWording:
    signature = provenance.signature(result.signature, subject="The source")
    if result.signature.state == "differs" and result.location:
        doubt = "So the quote was compared with words that may not be the signer's."
        signature = signature.model_copy(update={"cautions": [doubt, *signature.cautions]})
    location = result.location
    has_source = location is not None or result.sources_searched == 1
    return QuoteWording(
        quote=_quote(result),
        changes=[_change(change, location) for change in location.changes] if location else [],
        mark=_mark(result) if has_source else _no_source("checked for marks"),
        signature=signature if has_source else _no_source("checked for a signature"),
        hidden=list(map(provenance.hidden, result.hidden)),
        place=place_name(location.place) if location else "",
    )


def describe_story(results: Sequence[QuoteReport], unread: bool) -> Statement:
    """`unread` says whether a part of the story or of a source could not be read."""
    cautions = [
        "Not everything could be read, so a quotation may be missed or wrongly called absent."
    ] * unread
    if not results:
        return Statement(
            label="No quotations",
            headline="No quotation was found in the story.",
            meaning="Only words in quotation marks or in a block quote are looked for.",
            cautions=cautions,
        )
    verdicts = Counter(result.verdict for result in results)
    counts = ", ".join(
        f"{verdicts[each]:,} {each}" for each in ("exact", "altered", "absent") if verdicts[each]
    )
    doubts = sum(
        result.verdict == "exact" and any(change.negation for change in result.location.changes)
        for result in results
        if result.location
    )
    cautions += [f"A negation is left out of {wording.count(doubts, 'exact quotation')}."] * bool(doubts)
    return Statement(
        label="All exact" if verdicts["exact"] == len(results) and not cautions else "Needs a look",
        headline=f"{wording.count(len(results), 'quotation')}: {counts}.",
        meaning="Exact words can still mislead out of context. Paraphrases are not checked.",
        cautions=cautions,
    )


def _no_source(what: str) -> Statement:
    return Statement(
        label="No source", headline=f"No source holds the quote, so none was {what}.", meaning=""
    )


def place_name(place: Place) -> str:
    return str(places.Place(0, place.page, place.time, place.sender, place.part)) or f"line {place.line:,}"


def _quote(result: QuoteReport) -> Statement:
    several = result.sources_searched > 1
    if result.location is None and result.source_read_in_part:
        return Statement(
            label="Absent from what could be read",
            headline=f"A part of the source{'s' * several} could not be read. The quote is not in the rest.",
            meaning="It may be in the unread part. Look there yourself, or get a copy that can be read whole.",
        )
    if result.location is None:
        where = f"any of the {result.sources_searched:,} sources" if several else "this source"
        return Statement(
            label="Absent",
            headline=f"The quote is not in {where}, and nothing close to it is.",
            meaning="It may be a paraphrase or a translation, or come from another version or another source.",
        )
    changes, cautions = result.location.changes, _cautions(result.location)
    if result.verdict == "altered":
        altering = [change for change in changes if change.alters]
        only = all(change.kind == "punctuation" for change in altering)
        what = "punctuation" if only else "wording"
        return Statement(
            label="Altered",
            headline=f"The quote's {what} differs from the source's in {wording.count(len(altering), 'place')}.",
            meaning="It is compared with the closest passage. Read that passage before you publish.",
            cautions=cautions,
        )
    declared = (
        ", apart from what its ellipses and brackets declare"
        if not all(map(result.location.is_beside, changes))
        else ""
    )
    return Statement(
        label="Exact",
        headline=f"The quote is in the source word for word{declared}.",
        meaning="Exact words can still mislead out of context. Read what stands around them.",
        cautions=cautions,
    )


def _cautions(location: Location) -> list[str]:
    cautions = []
    if location.cut_negation:
        cautions.append("The quote is cut off from a negation beside it, which may reverse the sense.")
    if any(change.negation and not location.is_beside(change) for change in location.changes):
        cautions.append("A negation comes or goes, which may reverse the sense.")
    if any(change.kind == "ellipsis" and change.words > _FAR for change in location.changes):
        cautions.append("An ellipsis joins words that lie far apart in the source.")
    if location.occurrences > 1:
        cautions.append(f"The same words fit {location.occurrences:,} places in the source; one is shown.")
    return cautions


def _change(change: Change, location: Location) -> str:
    quoted, original = f"“{change.quoted}”", f"“{change.original}”"
    match change.kind:
        case _ if location.is_beside(change):
            side = "before" if change.start < location.start else "after"
            return f"Leaves out {original}, which stands just {side} the quote."
        case _ if change.moved:
            instead = f", in the place of {original}" if change.original else ""
            return f"Takes {quoted} from elsewhere in the source{instead}."
        case "added":
            return f"Adds {quoted}."
        case "dropped":
            return f"Drops {original} without an ellipsis."
        case "ellipsis":
            return f"An ellipsis leaves out {wording.count(change.words, 'word')}: {original}."
        case "brackets":
            return f"{quoted} stands for {original}." if change.original else f"Inserts {quoted}."
        case _:
            has = quoted if change.quoted else "no mark"
            return f"Has {has} where the source has {original if change.original else 'none'}."


def _mark(result: QuoteReport) -> Statement:
    if result.report is None:
        return Statement(
            label="Not checked for marks", headline="The source was not checked for marks.", meaning=""
        )
    source = wording.describe(result.report)
    if result.marked == "incomplete":
        gaps = [wording.left_out(note, result.report) for note in result.report.gaps]
        elsewhere = ["Another part of the source has a mark."] * bool(result.report.spans)
        return Statement(
            label=wording.LABELS["incomplete"],
            headline=" ".join(gaps),
            meaning="So it is not known whether the quote lies in a marked passage. Check again once that is mended.",
            cautions=elsewhere + wording.where_sent(result.report),
        )
    if result.report.verdict != "found":
        headline = f"In the source: {source.headline[0].lower()}{source.headline[1:]}"
        return Statement(
            label=source.label, headline=headline, meaning=source.meaning, cautions=source.cautions
        )
    if result.marked == "outside":
        return Statement(
            label="Source marked elsewhere" if result.location else "Source marked",
            headline=f"The source has a mark{', but not where the quote lies' if result.location else ''}.",
            meaning="A passage's edges are uncertain by a few words, and a short marked stretch can be missed."
            if result.location
            else source.meaning,
            cautions=wording.where_sent(result.report) if result.location else source.cautions,
        )
    keys = wording.key_names(result.marked_keys)
    label, headline = {
        "inside": ("In a marked passage", f"The quote lies in a passage from a model using {keys}."),
        "partly": (
            "Partly in a marked passage",
            f"Part of the quote lies in a passage from a model using {keys}.",
        ),
        "thin": ("In a thinly marked text", f"The quote lies in a text that carries the mark of {keys}."),
    }[result.marked]
    cautions = wording.forgeable(result.report, result.marked_keys) + [wording.THIN] * (
        result.marked == "thin"
    )
    cautions += [_SURVIVES] * (result.verdict == "altered")
    cautions += [wording.COARSE] * any(span.coarse and not span.thin for span in result.report.spans)
    cautions += [wording.left_out(note, result.report) for note in result.report.gaps]
    cautions += wording.where_sent(result.report)
    return Statement(label=label, headline=headline, meaning=wording.FOUND_MEANS, cautions=cautions)
