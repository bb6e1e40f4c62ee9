"""The user's remotes, in one private file. No message from here shows a token."""

import ipaddress
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from wmcore.errors import WmlensError
from wmcore.home import data_dir, write_private

Kind = Literal["shared", "mistral"]
MISTRAL_URL = "https://api.mistral.ai"
_TOKEN = re.compile(r"[!-~]{1,4096}")
_URL = re.compile(r"https?://[^\s/?#@\\]+(/[^\s?#]*)?", re.IGNORECASE)


class Remote(BaseModel, frozen=True, defer_build=True):
    name: str
    kind: Kind
    url: str
    token: str = Field(repr=False)
    authority: str | None = Field(None, repr=False)
    """In PEM, the certificates to trust for this remote in place of the system's."""


class _File(BaseModel, defer_build=True):
    version: Literal[1] = 1
    remotes: list[Remote]


def path() -> Path:
    return data_dir() / "remotes.json"


def load() -> list[Remote]:
    try:
        return _File.model_validate_json(path().read_bytes()).remotes
    except FileNotFoundError:
        return []
    except OSError as error:
        raise WmlensError(f"{path()} cannot be read ({error.strerror})", "Check its permissions.") from None
    except ValidationError:
        cure = "Upgrade Watermark Lens, or delete the file and add the remotes again."
        raise WmlensError(f"{path()} is damaged, or was written by a later release", cure) from None


def add(remote: Remote, *, replace: bool = False) -> None:
    if not (0 < len(remote.name) <= 60 and remote.name.isprintable() and remote.name == remote.name.strip()):
        raise WmlensError(
            "The remote's name is empty, too long or not printable", "Give a short, plain name."
        )
    if not _TOKEN.fullmatch(remote.token):
        raise WmlensError("The token is empty, or holds a space or an accent", "Paste it as it was given.")
    refuse_unsafe(remote.url)
    with _editing() as remotes:
        if remote.name in remotes and not replace:
            cure = "Choose another name, or pass --replace."
            raise WmlensError(f"There is already a remote named {remote.name!r}", cure)
        remotes[remote.name] = remote


def remove(name: str) -> None:
    with _editing() as remotes:
        if not remotes.pop(name, None):
            raise WmlensError(f"There is no remote named {name!r}", "`wmlens remotes list` shows the names.")


def refuse_unsafe(url: str) -> None:
    """The address is shown in reports, so it may hold no password, and it is not repeated here."""
    try:
        parts = urlsplit(url)
        is_plain = _URL.fullmatch(url) and url.isprintable() and parts.hostname and parts.port != 0
    except ValueError:
        is_plain = False
    if not is_plain:
        cure = "Give one like https://lens.example.org, with no password, ? or # in it."
        raise WmlensError("That is not a server's address", cure)
    if parts.scheme != "https" and not is_loopback(parts.hostname or ""):
        raise WmlensError("Over http, anyone on the way could read the token and the texts", "Use https.")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@contextmanager
def _editing() -> Iterator[dict[str, Remote]]:
    from filelock import FileLock

    data_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path().with_suffix(".lock")):
        remotes = {remote.name: remote for remote in load()}
        yield remotes
        if remotes:
            write_private(path(), _File(remotes=list(remotes.values())).model_dump_json(indent=2).encode())
        else:
            path().unlink()
