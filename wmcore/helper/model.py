"""Reading with a helper. Nothing is loaded, onnxruntime included, until it is needed."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wmcore.arrays import Floats, Ints
from wmcore.errors import WmlensError
from wmcore.helper import store
from wmcore.helper.manifest import (
    BLOCK,
    TOKENIZER,
    DamagedHelper,
    Manifest,
    check_files,
    read_attachment,
    read_manifest,
)
from wmcore.helper.reading import FAVOURITES, Opinion, summarise
from wmcore.helper.sessions import session_for
from wmcore.text.tokens import tokenizers
from wmcore.text.tokens.encoding import Tokenizer

__all__ = ["BLOCK", "Helper", "all_attached", "attached", "installed"]


@dataclass(frozen=True)
class Helper:
    """An exported folder. Any number of threads may read with it; the process loads it once."""

    folder: Path

    @property
    def manifest(self) -> Manifest:
        return read_manifest(self.folder)

    @property
    def key(self) -> str | None:
        """The name of the key that it is attached to."""
        return attachment.key if (attachment := read_attachment(self.folder)) else None

    @property
    def is_writer(self) -> bool:
        """Whether it is attached to a key, as the very model that writes with that key."""
        return (attachment := read_attachment(self.folder)) is not None and attachment.is_writer

    @property
    def tokenizer(self) -> Tokenizer:
        try:
            return tokenizers.load(str((self.folder / TOKENIZER).absolute()))
        except WmlensError as error:
            raise DamagedHelper(self.folder, f"{TOKENIZER} cannot be read") from error

    def check_files(self) -> None:
        """Raises if a file is missing or has changed."""
        check_files(self.folder, self.manifest)

    def read(self, ids: Ints) -> tuple[Floats, Floats]:
        """Each token's log-probability, and the entropy of the law that it was drawn from, both in nats.

        The model sees a start token and the ids before the token. At most `BLOCK` ids.
        """
        return self.opinion(ids)[:2]

    def opinion(self, ids: Ints) -> Opinion:
        """What `read` gives, and the likeliest tokens at each place too."""
        if len(ids) > BLOCK:
            raise ValueError(f"the helper reads at most {BLOCK} tokens at once, not {len(ids)}")
        ids = np.ascontiguousarray(ids, np.int64)
        if not len(ids):
            return summarise(ids, np.zeros((0, FAVOURITES)))
        return summarise(ids, *session_for(self.folder).run(None, {"ids": ids}))


def installed() -> Helper | None:
    """The helper for every key that has none of its own."""
    return _at(store.helper_dir())


def chosen(helper: bool | Helper) -> Helper | None:
    """What a caller's `helper` argument stands for: True is the installed one, if any, and False is none."""
    return installed() if helper is True else helper or None


def attached(key_name: str) -> Helper | None:
    return _at(store.helper_dir(key_name))


def all_attached() -> list[Helper]:
    return [Helper(folder) for folder in store.attached_dirs()]


def _at(folder: Path) -> Helper | None:
    return Helper(folder) if folder.is_dir() else None
