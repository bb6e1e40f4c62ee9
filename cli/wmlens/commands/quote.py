import sys
from pathlib import Path

import click

from wmcore.errors import WmlensError
from wmcore.provenance.quotes import wording
from wmcore.provenance.quotes.changes import shortened
from wmcore.provenance.quotes.report import Location, QuoteReport
from wmcore.provenance.quotes.search import check_quote, with_marks
from wmcore.report import Failure
from wmcore.text.documents import Document
from wmlens.options import checking, files, inputs
from wmlens.render import verdicts
from wmlens.render.progress import progress
from wmlens.render.terminal import complain
from wmlens.render.verdicts import paragraph
from wmserver.service.messages import Settings

_COLOURS = {"exact": "cyan", "altered": "red", "absent": "yellow"}
_BEST_FIRST = ("exact", "altered", "absent")
_PASSAGE = 1_500


@click.command("quote")
@click.argument("quote")
@click.option("--source", required=True, metavar="FILE", help="Where the quote is said to come from.")
@inputs.key_option
@inputs.false_alarm_option
@click.option("--no-marks", is_flag=True, help="Do not check the source for watermarks.")
@checking.no_remotes_option
@click.option("--record", type=Path, metavar="FILE", help="Save a signed record, for `wmlens verify`.")
@files.replace_option
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--fail-unless-exact", is_flag=True, help="Exit with 1 if the quote is altered or absent.")
def command(
    quote: str,
    source: str,
    key_files: tuple[str, ...],
    false_alarm: float,
    no_marks: bool,
    no_remotes: bool,
    record: Path | None,
    replace: bool,
    as_json: bool,
    fail_unless_exact: bool,
) -> None:
    """Find QUOTE in its source: is it exact, is it in a marked passage, and is the source signed?

    QUOTE is the words themselves, a file that holds them, or - for standard input. If the source is a folder
    or a ZIP, its closest document counts.
    """
    if quote == "-" == source:
        raise WmlensError("the quote and its source are both standard input", "Give one of them otherwise.")
    output = files.claim(record, replace=replace) if record else None
    if quote == "-" or (Path(quote).suffix and files.content_of(quote) is not None):
        quote = inputs.whole([quote])[0].prose.text
    document, result, unread = _closest(quote, source)
    if not as_json:  # At once, since checking a long source for marks takes longer.
        _show_quote(result, document.prose.source)
    service = None if no_marks else checking.service_for(key_files, false_alarm)
    if service:
        settings = Settings(false_alarm=false_alarm, remotes=not no_remotes)
        with progress("Checking the source for marks") as bar:
            ((_, report),) = service.check_all([document], settings, bar.update)
        if isinstance(report, Failure):
            complain(f"the source was not checked for marks: {report.error}")
        else:
            result = with_marks(result, report)
    if as_json:
        click.echo(result.model_dump_json(ensure_ascii=True))
    else:
        _show_source(result)
    if output:
        if not (service and result.report):
            raise WmlensError(
                "a record needs the source checked for marks", "Give a key, and leave out --no-marks."
            )
        text, file = document.prose.source, files.content_of(document.source)
        output.write(service.recorder(settings).record(result.report, text, file, result).encode())
    sys.exit(
        2 if unread or result.marked == "incomplete" else int(fail_unless_exact and result.verdict != "exact")
    )


def _closest(quote: str, source: str) -> tuple[Document, QuoteReport, bool]:
    """Also whether a part of the source could not be read, and so might hold the quote."""
    results, unread = [], False
    for document in inputs.documents([source]):
        for why in [document.error] if isinstance(document, Failure) else document.prose.unread:
            complain(f"{document.source}: {why}")
            unread = True
        if isinstance(document, Document):
            results.append((document, check_quote(quote, document.prose, name=document.source)))
            results = [min(results, key=lambda pair: _distance(pair[1]))]
    if not results:
        sys.exit(2)
    return *results[0], unread


def _distance(result: QuoteReport) -> tuple[int, int]:
    changes = result.location.changes if result.location else []
    return _BEST_FIRST.index(result.verdict), sum(len(change.quoted) + change.words for change in changes)


def _show_quote(result: QuoteReport, text: str) -> None:
    said = wording.describe(result)
    label = click.style(f"quote {said.quote.label.lower()}", fg=_COLOURS[result.verdict], bold=True)
    click.echo(f"{verdicts.source_name(result.source)}: {label}")
    paragraph(said.quote.headline)
    if result.location:
        for change, sentence in zip(result.location.changes, said.changes, strict=True):
            paragraph(sentence, "    ", colour="red" if change.alters else None)
    for caution in said.quote.cautions:
        paragraph(caution, colour="yellow")
    if result.location:
        _passage(result.location, text)
    paragraph(said.quote.meaning, dim=True)
    if result.hidden:
        click.echo("\n  In the quote itself:")
        verdicts.show_hidden(result.hidden, result.quote)


def _show_source(result: QuoteReport) -> None:
    said = wording.describe(result)
    click.echo()
    verdicts.statement(said.mark, "magenta" if result.marked_keys else None)
    click.echo()
    verdicts.statement(said.signature, verdicts.SIGNATURE_COLOURS.get(result.signature.state))


def _passage(location: Location, text: str) -> None:
    line = text.count("\n", 0, location.start) + 1
    click.echo()
    paragraph(f"Line {line:,}, characters {location.start:,} to {location.end:,}", dim=True)
    paragraph(f"{location.before}⟦{shortened(location.text, _PASSAGE)}⟧{location.after}", "  │ ")
