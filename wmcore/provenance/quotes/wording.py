"""What may be said of a quote, written once for every front end."""

from pydantic import BaseModel

from wmcore import wording
from wmcore.provenance import wording as provenance
from wmcore.provenance.quotes.report import Change, Location, QuoteReport
from wmcore.provenance.wording import Statement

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


def describe(result: QuoteReport) -> QuoteWording:
    signature = provenance.signature(result.signature, subject="The source")
    if result.signature.state == "differs" and result.location:
        doubt = "So the quote was compared with words that may not be the signer's."
        signature = signature.model_copy(update={"cautions": [doubt, *signature.cautions]})
    return QuoteWording(
        quote=_quote(result),
        changes=list(map(_change, result.location.changes if result.location else [])),
        mark=_mark(result),
        signature=signature,
        hidden=list(map(provenance.hidden, result.hidden)),
    )


def _quote(result: QuoteReport) -> Statement:
    if result.location is None and result.source_read_in_part:
        return Statement(
            label="Absent from what could be read",
            headline="A part of the source could not be read. The quote is not in the rest.",
            meaning="It may be in the unread part. Look there yourself, or get a copy that can be read whole.",
        )
    if result.location is None:
        return Statement(
            label="Absent",
            headline="The quote is not in this source, and nothing close to it is.",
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
    declared = ", apart from what its ellipses and brackets declare" if changes else ""
    return Statement(
        label="Exact",
        headline=f"The quote is in the source word for word{declared}.",
        meaning="Exact words can still mislead out of context. Read what stands around them.",
        cautions=cautions,
    )


def _cautions(location: Location) -> list[str]:
    cautions = []
    if any(change.negation for change in location.changes):
        cautions.append("A negation comes or goes, which may reverse the sense.")
    if any(change.kind == "ellipsis" and change.words > _FAR for change in location.changes):
        cautions.append("An ellipsis joins words that lie far apart in the source.")
    if location.occurrences > 1:
        cautions.append(f"The same words fit {location.occurrences:,} places in the source; one is shown.")
    return cautions


def _change(change: Change) -> str:
    quoted, original = f"“{change.quoted}”", f"“{change.original}”"
    match change.kind:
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
