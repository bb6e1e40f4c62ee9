"""What the commands that check text have in common: where keys and documents come from."""

import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from wmcore.errors import WmlensError
from wmcore.report import DEFAULT_FALSE_ALARM, Failure
from wmcore.text.documents import NO_FIELDS, Document, Fields, read_bytes, read_path
from wmcore.text.files.failures import failure_of
from wmcore.text.files.kinds import is_table
from wmcore.text.limits import MAX_FILE_BYTES, refuse_if_too_large
from wmlens.render.progress import progress

if TYPE_CHECKING:
    from wmcore.checker import Checker

_Command = TypeVar("_Command", bound=Callable[..., Any])

key_option = click.option(
    "--key",
    "key_files",
    multiple=True,
    metavar="FILE",
    help="Use this key file, and no stored or published keys. Can be repeated.",
)
false_alarm_option = click.option(
    "--false-alarm",
    type=float,
    default=DEFAULT_FALSE_ALARM,
    show_default=True,
    metavar="P",
    help="How often unmarked text may be reported, over all keys and passages.",
)


def field_options(command: _Command) -> _Command:
    text_field = click.option(
        "--text-field",
        metavar="NAME",
        help="In JSON Lines, JSON, CSV or Parquet: the column that holds each row's text.",
    )
    id_field = click.option("--id-field", metavar="NAME", help="The column to repeat as each report's id.")
    return text_field(id_field(command))


def checker_for(key_files: Sequence[str], false_alarm: float, *, helper: bool = True) -> "Checker":
    # Imported here, because numba is slow to load and not every command needs it.
    from wmcore.checker import Checker
    from wmcore.keys import catalogue, store

    if key_files:
        return Checker(list(dict.fromkeys(map(Path, key_files))), false_alarm=false_alarm, helper=helper)
    if not store.stamp() and catalogue.worth_waiting_for():
        fetch_catalogue(retry=True)
    elif catalogue.wanted():
        # The user's own keys never wait for the catalogue; a later run will have it.
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-P", "-m", "wmlens", "keys", "fetch"]
        subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    return Checker.for_user(false_alarm=false_alarm, helper=helper)


def fetch_catalogue(*, retry: bool) -> list[WmlensError]:
    from wmcore.keys import catalogue

    if not catalogue.wanted(retry=retry):
        return []
    with progress("Downloading the published keys' tokenizers, once") as bar:
        return catalogue.fetch_tokenizers(bar.update, retry=retry)


def documents(paths: Iterable[str], fields: Fields = NO_FIELDS) -> Iterator[Document | Failure]:
    for path in paths:
        yield from _piped(fields) if path == "-" else read_path(Path(path), fields)


def _piped(fields: Fields) -> Iterable[Document | Failure]:
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    try:
        refuse_if_too_large(len(data), "Standard input")
    except WmlensError as error:
        return [failure_of("-", WmlensError(error.cause, "Give the file by its path."))]
    return read_bytes("-", data, fields=fields)


def whole(paths: Iterable[str]) -> list[Document]:
    """For input of which every part is needed."""
    read = []
    for document in documents(paths):
        if isinstance(document, Failure) or document.prose.unread:
            why = document.error if isinstance(document, Failure) else document.prose.unread[0]
            cause, _, cure = why.partition(". ")
            raise WmlensError(f"{document.source}: {cause}", cure)
        read.append(document)
    return read


def estimate(paths: Iterable[str]) -> int:
    """About how many documents there are, for the progress bar."""

    def rows(path: Path) -> int:
        try:
            if path.is_dir():
                return sum(rows(file) for file in path.rglob("*") if file.is_file())
            if path.suffix.lower() == ".zip":
                with zipfile.ZipFile(path) as archive:
                    return len(archive.namelist())
            if is_table(path.name) and path.is_file():
                with path.open("rb") as file:
                    start = file.read(1 << 20)
                return start.count(b"\n") * path.stat().st_size // max(1, len(start))
        except (OSError, zipfile.BadZipFile):
            pass  # Reading it will say what is wrong.
        return 1

    return max(1, sum(rows(Path(path)) for path in paths))
