"""Whole files that a command reads or writes. Nothing is written over without the user's word."""

import os
import secrets
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import click

from wmcore.errors import WmlensError
from wmcore.home import when_free
from wmcore.text.limits import MAX_FILE_BYTES, refuse_if_too_large
from wmlens.render.terminal import plain

replace_option = click.option("--replace", is_flag=True, help="Write over files that exist, without asking.")


def read(path: str | Path) -> bytes:
    """`-` is standard input."""
    if path == "-":
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    else:
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    refuse_if_too_large(len(data), str(path))
    return data


def content_of(source: str) -> bytes | None:
    """`None` if `source` names no file, as for standard input, a row, or a member of a ZIP."""
    return read(source) if source != "-" and os.path.isfile(source) else None  # noqa: PTH113 - never raises


@dataclass(frozen=True)
class Output:
    """A place that `claim` found fit to write to."""

    path: Path
    may_replace: bool

    def write(self, content: bytes) -> None:
        """Whole or not at all. A file that is replaced keeps its permissions, and a link stays a link."""
        if self.path.exists() and not self.path.is_file():
            self.path.write_bytes(content)  # A pipe or a device.
            return
        target = self.path.resolve()
        draft = target.with_name(f".{secrets.token_hex(8)}.part")
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if _holds_something(target):
                if not self.may_replace:
                    raise WmlensError(
                        f"{self.path} was made by something else meanwhile", "Name another file."
                    )
                shutil.copymode(target, draft)
            when_free(lambda: draft.replace(target))
        except OSError as error:
            cure = "Nothing there was changed. Check the permissions and the free space, and close the file."
            raise WmlensError(f"{self.path} could not be written ({error.strerror})", cure) from None
        finally:
            draft.unlink(missing_ok=True)


def claim(path: Path, *, replace: bool = False) -> Output:
    """Call it before the work starts. Even an earlier output is asked about, since the user may have added notes."""
    if not path.parent.is_dir():
        raise WmlensError(f"there is no folder {path.parent}", "Make it, or name another place.")
    if path.is_dir():
        raise WmlensError(f"{path} is a folder", "Name a file.")
    if _holds_something(path) and not replace:
        question = f"{plain(str(path))} exists already. Replace it, with any notes that it holds?"
        if not (replace := sys.stdin.isatty() and sys.stderr.isatty() and click.confirm(question, err=True)):
            raise WmlensError(f"{path} exists already", "Name another file, or give --replace.")
    return Output(path, replace)


def _holds_something(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0
