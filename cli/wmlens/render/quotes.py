"""A quote beside its source, and a story's quotations as one table."""

import click

from wmcore.provenance.quotes import wording
from wmcore.provenance.quotes.changes import shortened
from wmcore.provenance.quotes.report import QuoteReport
from wmcore.provenance.quotes.story import StoryReport
from wmcore.text.documents import Document
from wmlens.render import verdicts
from wmlens.render.terminal import plain
from wmlens.render.verdicts import paragraph

_COLOURS = {"exact": "cyan", "altered": "red", "absent": "yellow"}
_PASSAGE = 1_500
_IN_A_ROW = 240
_HEADINGS = ("#", "Verdict", "Source", "Place", "Signature", "Mark")
_WIDEST = 40
"""A longer cell pushes the rest of its own row to the right, and leaves the other rows as they are."""


def show_quote(result: QuoteReport) -> None:
    said = wording.describe(result)
    label = click.style(f"quote {said.quote.label.lower()}", fg=_COLOURS[result.verdict], bold=True)
    click.echo(f"{verdicts.source_name(result.source) or f'{result.sources_searched:,} sources'}: {label}")
    paragraph(said.quote.headline)
    _changes(result, said, "    ")
    if location := result.location:
        click.echo()
        place = (
            said.place[0].upper() + said.place[1:] if said.place.startswith(("line", "page")) else said.place
        )
        paragraph(f"{place}, characters {location.start:,} to {location.end:,}", dim=True)
        paragraph(f"{location.before}⟦{shortened(location.text, _PASSAGE)}⟧{location.after}", "  │ ")
    paragraph(said.quote.meaning, dim=True)
    if result.hidden:
        click.echo("\n  In the quote itself:")
        verdicts.show_hidden(result.hidden, result.quote)


def show_source(result: QuoteReport) -> None:
    said = wording.describe(result)
    click.echo()
    verdicts.statement(said.mark, "magenta" if result.marked_keys else None)
    click.echo()
    verdicts.statement(said.signature, verdicts.SIGNATURE_COLOURS.get(result.signature.state))


def show_story(story: Document, checked: StoryReport) -> None:
    """Each row is followed by its quotation and its changes, which no column would have room for."""
    worded = list(map(wording.describe, checked.quotations))
    rows = [
        _cells(number, *pair) for number, pair in enumerate(zip(checked.quotations, worded, strict=True), 1)
    ]
    widths = [min(_WIDEST, max(map(len, column))) for column in zip(_HEADINGS, *rows, strict=True)]
    indent = " " * (widths[0] + 2)
    click.secho("  ".join(map(str.ljust, _HEADINGS, widths)).rstrip(), bold=True)
    for row, result, said in zip(rows, checked.quotations, worded, strict=True):
        cells = list(map(str.ljust, row, widths))
        cells[1] = click.style(cells[1], fg=_COLOURS[result.verdict], bold=True)
        click.echo("  ".join(cells).rstrip())
        paragraph(f"“{shortened(result.quote, _IN_A_ROW)}”", indent)
        _changes(result, said, indent)
        for hidden in said.hidden[:1]:
            paragraph(f"In the quotation itself: {hidden.headline}", indent, colour="yellow")
    summary = wording.describe_story(checked.quotations, bool(checked.unread))
    click.echo(f"\n{verdicts.source_name(story.source)}: {click.style(summary.headline, bold=True)}")
    for caution in summary.cautions:
        paragraph(caution, colour="yellow")
    for note in dict.fromkeys(
        note for pair in zip(checked.quotations, worded, strict=True) for note in _notes(*pair)
    ):
        paragraph(note)
    paragraph(summary.meaning, dim=True)


def _cells(number: int, result: QuoteReport, said: wording.QuoteWording) -> list[str]:
    of_source = [verdicts.source_name(result.source), said.place, said.signature.label, said.mark.label]
    cells = [str(number), result.verdict, *(of_source if result.location else ["-"] * len(of_source))]
    return [" ".join(plain(cell).split()) for cell in cells]


def _changes(result: QuoteReport, said: wording.QuoteWording, indent: str) -> None:
    for change, sentence in zip(
        result.location.changes if result.location else [], said.changes, strict=True
    ):
        paragraph(sentence, indent, colour="red" if change.alters else None)
    for caution in said.quote.cautions:
        paragraph(caution, indent, colour="yellow")


def _notes(result: QuoteReport, said: wording.QuoteWording) -> list[str]:
    """What a label in the table must not be read without."""
    of_source = [said.signature.headline, *said.signature.cautions] * (result.signature.state != "unsigned")
    of_source += [said.mark.headline] * (result.marked == "incomplete")
    named = [f"{verdicts.source_name(result.source)}: {note}" for note in of_source]
    return [*named, *said.mark.cautions, *[f"{said.mark.label}: {said.mark.meaning}"] * bool(result.report)]
