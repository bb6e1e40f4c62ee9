import sys
from functools import cache, partial
from itertools import chain, filterfalse, islice
from pathlib import Path

import click

from wmcore.report import Failure, Report, allowed_rate
from wmcore.text.documents import Document, Fields
from wmcore.text.files.sidecars import is_sidecar
from wmcore.text.prose import Prose
from wmlens.options import checking, files, inputs
from wmlens.options.outputs import Outputs
from wmlens.options.running_daemon import checked_by_daemon
from wmlens.render import verdicts
from wmlens.render.progress import progress
from wmlens.render.terminal import complain
from wmserver.service.messages import Settings


@click.command("check")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@inputs.key_option
@inputs.false_alarm_option
@click.option(
    "--ignore", multiple=True, metavar="FILE", help="Text that counts for nothing, such as the assignment."
)
@inputs.field_options
@click.option("--no-helper", is_flag=True, help="Do not use the helper model, even if it is installed.")
@click.option("--thorough", is_flag=True, help="Let the helper model read everything. It takes longer.")
@checking.no_remotes_option
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each document.")
@click.option("--report", type=Path, metavar="FILE", help="Save a printable report, as HTML.")
@click.option("--csv", type=Path, metavar="FILE", help="Save a spreadsheet with a row for each document.")
@click.option("--record", type=Path, metavar="FILE", help="Save signed records, for `wmlens verify`.")
@files.replace_option
@click.option("--fail-if-found", is_flag=True, help="Exit with 1 if a mark is found.")
def command(
    paths: tuple[str, ...],
    key_files: tuple[str, ...],
    false_alarm: float,
    ignore: tuple[str, ...],
    text_field: str | None,
    id_field: str | None,
    no_helper: bool,
    thorough: bool,
    no_remotes: bool,
    as_json: bool,
    report: Path | None,
    csv: Path | None,
    record: Path | None,
    replace: bool,
    fail_if_found: bool,
) -> None:
    """Look for watermarks in files, folders, or standard input (-).

    Exits with 0 when every document was checked, whatever was found, and with 2 when one could not be, or
    not in full.
    """
    outputs = Outputs(report, csv, record, replace=replace)
    ignored = "\n\n".join(document.prose.text for document in inputs.whole(ignore))
    settings = Settings(
        false_alarm=allowed_rate(false_alarm), ignore=ignored, remotes=not no_remotes, thorough=thorough
    )
    # A shell's * names the sidecars too, which are read with the files that they sign.
    paths = tuple(filterfalse(is_sidecar, paths)) or paths
    documents = inputs.documents(paths, Fields(text_field, id_field))
    first = list(islice(documents, 2))
    alone, listing = len(first) == 1, verdicts.Listing()
    found = lacking = False
    service = cache(partial(checking.service_for, key_files, false_alarm, helper=not no_helper))
    answered = None
    if alone and isinstance(first[0], Document) and not (key_files or no_helper or record):
        answered = checked_by_daemon(first[0], settings)
    for key in answered.gaps if answered else service().checker.broken:
        if key.kind == "key":
            complain(f"{key.name} was not checked: {key.why}")

    def show(document: Document | Failure, result: Report | Failure) -> None:
        prose = Prose.of("") if isinstance(document, Failure) else document.prose
        if isinstance(result, Failure):
            complain(f"{result.source}: {result.error}")
        if as_json:
            click.echo(result.model_dump_json(ensure_ascii=True))
        elif alone and isinstance(result, Report):
            verdicts.show_alone(result, prose)
        else:
            listing.show(result, prose)

    with progress("Checking") as bar:
        expected = inputs.estimate(paths)
        within = bar.update if alone else None
        results = (
            [(first[0], answered)]
            if answered
            else service().check_all(chain(first, documents), settings, within)
        )
        for done, (document, result) in enumerate(results, 1):
            with bar.aside():
                show(document, result)
            outputs.add(document, result)
            found, lacking = found or result.verdict == "found", lacking or _is_lacking(result)
            if not alone:
                bar.update(done / expected, f"Checked {done:,}")
    listing.close()
    saved = outputs.save(lambda: service().recorder(settings), bool(ignored))
    sys.exit(2 if lacking or not saved else int(fail_if_found and found))


def _is_lacking(result: Report | Failure) -> bool:
    """A mark that was found stands although a server is down. A bad key or file needs mending all the same."""
    if isinstance(result, Failure) or result.verdict == "incomplete":
        return True
    return any(note.kind != "remote" for note in result.gaps)
