"""The user's own keys: ordinary key files in a private folder."""

import hashlib
import re
from dataclasses import replace as changed
from datetime import date
from itertools import chain, count
from pathlib import Path

from wmcore.errors import WmlensError
from wmcore.home import data_dir, write_private
from wmcore.keys.key import Key
from wmcore.report import NotChecked
from wmcore.text.tokens import tokenizers


class NameTaken(WmlensError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"you already have a key named {name!r}", "Choose another name, or replace that key."
        )


def folder() -> Path:
    return data_dir() / "keys"


def _files() -> list[Path]:
    """A folder that cannot be listed stands for its files, and fails as they would when it is read."""
    try:
        return sorted(path for path in folder().iterdir() if path.suffix == ".json")
    except FileNotFoundError:
        return [folder()] * folder().is_symlink()
    except OSError:
        return [folder()]


def _file(name: str) -> Path:
    """A name that is safe, and distinct, on any file system."""
    readable = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-") or "key"
    return folder() / f"{readable}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}.json"


def _read_all() -> dict[Path, Key | NotChecked]:
    entries: dict[Path, Key | NotChecked] = {}
    for path in _files():
        try:
            entries[path] = Key.load(path)
        except WmlensError as error:
            entries[path] = NotChecked(kind="key", name=path.stem, why=error.sentences)
    return entries


def load_all() -> tuple[list[Key], list[NotChecked]]:
    """The keys, and the files that are not readable as keys."""
    entries = _read_all().values()
    return [e for e in entries if isinstance(e, Key)], [e for e in entries if isinstance(e, NotChecked)]


def stamp() -> tuple[tuple[str, int, int], ...]:
    """Changes whenever a key is added, changed or removed."""
    stamps = []
    for path in _files():
        try:
            status = path.stat()
        except OSError:
            stamps.append((path.name, 0, 0))
            continue
        stamps.append((path.name, max(status.st_mtime_ns, status.st_ctime_ns), status.st_ino))
    return tuple(stamps)


def _paths_of(name: str) -> list[Path]:
    return [path for path, entry in _read_all().items() if entry.name == name or path == _file(name)]


def _missing(name: str) -> WmlensError:
    return WmlensError(f"you have no key named {name!r}", "Check the name against the list of your keys.")


def get(name: str) -> Key:
    for path in _paths_of(name):
        return Key.load(path)
    raise _missing(name)


def add(key: Key, *, replace: bool = False) -> None:
    """Users' keys come through `wmcore.check.keyring.store_key`, which tries them first."""
    existing = _paths_of(key.name)
    if existing and not replace:
        raise NameTaken(key.name)
    content = changed(key, tokenizer=_kept(key.tokenizer)).to_json(secret=True).encode()
    try:
        write_private(existing[0] if existing else _file(key.name), content, replace=replace)
    except FileExistsError:
        raise NameTaken(key.name) from None


def retire(name: str, *, undo: bool = False) -> Key:
    key = get(name)
    key = changed(key, retired="" if undo else key.retired or date.today().isoformat())
    add(key, replace=True)
    return key


def free_name(wanted: str) -> str:
    """`wanted`, or that with the first number that no key has."""
    taken = {entry.name for entry in _read_all().values()}
    return next(name for name in chain([wanted], (f"{wanted} {n}" for n in count(2))) if name not in taken)


def remove(name: str) -> None:
    if not (paths := _paths_of(name)):
        raise _missing(name)
    for path in paths:
        path.unlink()


def _kept(tokenizer: str) -> str:
    """Copies a tokenizer that is on disk, so that the key outlives the folder that it came from."""
    if not Path(tokenizer).is_absolute():
        return tokenizer
    if Path(tokenizer).parent == folder() / "tokenizers":
        return Path(tokenizer).relative_to(folder()).as_posix()
    contents = tokenizers.files_of(tokenizer)
    copy = Path("tokenizers", hashlib.sha256(b"".join(contents.values())).hexdigest()[:16])
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    for name, content in contents.items():
        write_private(folder() / copy / name, content)
    return copy.as_posix()
