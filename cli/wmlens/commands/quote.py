import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wmcore.errors import WmlensError
from wmcore.provenance.quotes.quotations import Quoted
from wmcore.provenance.quotes.story import StoryReport, check_quotes, check_story
from wmcore.report import Failure, Report
from wmcore.text.documents import Document
from wmcore.text.prose import Prose
from wmlens.options import checking, files, inputs
from wmlens.render import quotes
from wmlens.render.progress import progress
from wmlens.render.terminal import complain
from wmserver.service.messages import Settings

if TYPE_CHECKING:
    from wmcore.provenance.records.making import Recorder
    from wmserver.service.checks import CheckService


@click.command("quote")
@click.argument("quote", required=False)
@click.option("--story", metavar="FILE", help="Check every quotation in this draft, in the place of QUOTE.")
@click.option(
    "--source",
    "sources",
    required=True,
    multiple=True,
    metavar="FILE",
    help="Where the words are said to come from: a file, a folder or a ZIP. Can be repeated.",
)
@inputs.key_option
@inputs.false_alarm_option
@click.option("--no-marks", is_flag=True, help="Do not check the sources for watermarks.")
@checking.no_remotes_option
@click.option("--record", type=Path, metavar="FILE", help="Save a signed record, for `wmlens verify`.")
@files.replace_option
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each quotation.")
@click.option("--fail-unless-exact", is_flag=True, help="Exit with 1 if any quotation is altered or absent.")
def command(
    quote: str | None,
    story: str | None,
    sources: tuple[str, ...],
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

    QUOTE is the words themselves, a file that holds them, or - for standard input. With --story, every
    quotation in a draft is checked. Of several sources, the one that fits a quotation best counts.
    """
    if (quote is None) == (story is None):
        raise click.UsageError("Give either QUOTE or --story.")
    if [quote, story, *sources].count("-") > 1:
        raise WmlensError("standard input is given twice", "Give one of them as a file.")
    output = files.claim(record, replace=replace) if record else None
    draft = _story(story) if story is not None else _quote(quote or "")
    documents = inputs.documents(dict.fromkeys(sources))
    checked = check_story(draft, documents) if story else check_quotes([Quoted(draft.prose.text)], documents)
    for failure in checked.unread:
        complain(f"{failure.source}: {failure.error}")
    if not checked.quotations:
        raise WmlensError(f"no quotation was found in {story}", "Put quotations in quotation marks.")
    if not (as_json or story):  # At once, since checking a long source for marks takes longer.
        quotes.show_quote(checked.quotations[0])
    settings = Settings(false_alarm=false_alarm, remotes=not no_remotes)
    service = None if no_marks else checking.service_for(key_files, false_alarm)
    if service:
        checked = checked.with_marks(_marks(service, checked.quoted_documents, settings))
    if as_json:
        for result in checked.quotations:
            click.echo(result.model_dump_json(ensure_ascii=True))
    elif story:
        quotes.show_story(draft, checked)
    else:
        quotes.show_source(checked.quotations[0])
    if output:
        output.write(_record(_recorder(service, settings), checked, draft, bool(story)).encode())
    if checked.unread or any(result.marked == "incomplete" for result in checked.quotations):
        sys.exit(2)
    sys.exit(int(fail_unless_exact and any(result.verdict != "exact" for result in checked.quotations)))


def _quote(quote: str) -> Document:
    if quote == "-" or (Path(quote).suffix and files.content_of(quote) is not None):
        quote = inputs.whole([quote])[0].prose.text
    return Document("", Prose.of(quote))


def _story(path: str) -> Document:
    documents = inputs.documents([path])
    if isinstance(story := next(documents, None), Failure):
        cause, _, cure = story.error.partition(". ")
        raise WmlensError(f"{story.source}: {cause}", cure)
    if story is None or next(documents, None):
        raise WmlensError(f"{path} is not one document", "Give --story the draft alone.")
    return story


def _marks(service: "CheckService", documents: dict[int, Document], settings: Settings) -> dict[int, Report]:
    reports = {}
    with progress("Checking for marks") as bar:
        results = service.check_all(documents.values(), settings, bar.update)
        for index, (_, report) in zip(documents, results, strict=True):
            if isinstance(report, Failure):
                complain(f"{report.source} was not checked for marks: {report.error}")
            else:
                reports[index] = report
    return reports


def _recorder(service: "CheckService | None", settings: Settings) -> "Recorder":
    from wmcore.provenance.records.making import Recorder

    return service.recorder(settings) if service else Recorder([])


def _record(recorder: "Recorder", checked: StoryReport, draft: Document, is_story: bool) -> str:
    if is_story or not checked.quoted_documents:
        return recorder.record_story(checked, draft, files.content_of(draft.source), files.content_of)
    (result,), (source,) = checked.quotations, checked.quoted_documents.values()
    if not result.report:
        cure = "Give a key, and leave out --no-marks."
        raise WmlensError("a record needs the source checked for marks", cure)
    return recorder.record(result.report, source.prose.source, files.content_of(source.source), result)
