import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wmcore.errors import WmlensError
from wmcore.provenance.records import wording
from wmcore.provenance.records.record import Record, StoryRecord, Verification
from wmcore.report import Failure
from wmcore.text.documents import read_bytes
from wmlens.options import files, inputs
from wmlens.render.terminal import plain
from wmlens.render.verdicts import paragraph, source_name, statement

if TYPE_CHECKING:
    from wmcore.keys.key import Key

_KEYS_SHOWN = 5


@click.command("verify")
@click.argument("record")
@click.argument("paths", metavar="[FILE]...", nargs=-1)
@click.option(
    "--key", "key_files", multiple=True, metavar="FILE", help="Say whether you made the record with this key."
)
@click.option("--quote", help="Confirm that the record is about this quote.")
@click.option("--require-trusted", is_flag=True, help="Exit with 1 unless the signer is on your trust list.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each record.")
def command(
    record: str,
    paths: tuple[str, ...],
    key_files: tuple[str, ...],
    quote: str | None,
    require_trusted: bool,
    as_json: bool,
) -> None:
    """Check that RECORD is as it was signed, and that FILE is the text that it is about.

    For a story's record, give the story and any of its sources. Exits with 1 if the record was altered or
    a file is another.
    """
    from wmcore.provenance.records.verifying import verify_files

    results = verify_files(files.read(record), map(_texts, paths), _keys(key_files), quote)
    if any(result.text in ("same", "resaved") for result in results):
        # A class's records are in one file, and the others are about other texts.
        results = [result for result in results if result.text != "differs"]
    for result in results:
        if as_json:
            click.echo(result.model_dump_json(ensure_ascii=True))
        else:
            _show(result, record, bool(key_files))
    sys.exit(int(not all(result.holds and (result.signer or not require_trusted) for result in results)))


def _texts(name: str) -> tuple[list[str], bytes | None]:
    """Of a file's documents, with its bytes; or of a folder's."""
    data = None if Path(name).is_dir() else files.read(name)
    # Read from its path, a LaTeX file comes with those that it includes, as it did when it was checked.
    is_on_disk = data is None or Path(name).is_file()
    documents = list(inputs.documents([name]) if is_on_disk else read_bytes(name, data or b""))
    if len(documents) == 1 and isinstance(first := documents[0], Failure):
        cause, _, cure = first.error.partition(". ")
        raise WmlensError(f"{name}: {cause}", cure)
    return [document.prose.source for document in documents if not isinstance(document, Failure)], data


def _keys(paths: tuple[str, ...]) -> list["Key"]:
    if not paths:
        return []
    from wmcore.keys.key import Key

    return list(map(Key.load, paths))


def _show(result: Verification, name: str, keys_given: bool) -> None:
    said = wording.describe(result)
    colour = "red" if not result.holds else "cyan" if result.signer else "yellow"
    click.echo(f"{source_name(name)}: {click.style(said.record.label, fg=colour, bold=True)}")
    statement(said.record)
    if result.record and said.result:
        click.echo(
            f"\n  It states, of {source_name(result.record.source) or 'a text'}: {plain(said.result.label)}"
        )
        statement(said.result)
        if isinstance(result.record, StoryRecord):
            _story_details(result.record, result.same_sources)
        else:
            _details(result.record)
        if keys_given:
            same = [f"“{yours}” is the record's key “{its}”." for its, yours in result.same_keys.items()]
            paragraph(" ".join(same) or "No key given fits. Only the machine that made a record can tell.")


def _story_details(record: StoryRecord, given: list[int]) -> None:
    for number, quotation in enumerate(record.quotations, 1):
        source = "" if quotation.source is None else record.sources[quotation.source].source
        where = ", ".join(filter(None, (source, quotation.place)))
        paragraph(
            f"{number}. {quotation.verdict}{f' ({where})' * bool(where)}. {' '.join(quotation.sentences)}"
        )
    paragraph(f"{record.detector}; story SHA-256 {record.text_sha256}", dim=True)
    for index in sorted({each.source for each in record.quotations if each.source is not None}):
        name, digest = record.sources[index].source, record.sources[index].text_sha256
        paragraph(f"{name} ({'given' if index in given else 'not given'}): text SHA-256 {digest}", dim=True)


def _details(record: Record) -> None:
    for span in record.spans:
        paragraph(f"Characters {span.start:,} to {span.end:,}, key “{span.key}”", dim=True)
    paragraph(f"{record.detector}; text SHA-256 {record.text_sha256}", dim=True)
    found = {span.key for span in record.spans}
    for key in sorted(record.keys, key=lambda key: (key.name not in found, key.published))[:_KEYS_SHOWN]:
        paragraph(f"Key “{key.name}”: fingerprint {key.fingerprint}", dim=True)
    if record.keys[_KEYS_SHOWN:]:
        paragraph(f"And {len(record.keys) - _KEYS_SHOWN:,} more keys; --json lists them.", dim=True)
