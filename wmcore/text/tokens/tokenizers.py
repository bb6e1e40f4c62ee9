"""Loads a tokenizer by its path or by its name on the Hugging Face Hub. Each is downloaded once."""

import re
import shutil
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import tokenizers

from wmcore.errors import WmlensError
from wmcore.text.tokens import cache, sources
from wmcore.text.tokens.bpe_tables import Tables, Unusual
from wmcore.text.tokens.encoding import Tokenizer
from wmcore.text.tokens.engines import Engine, LibraryEngine, TableEngine
from wmcore.text.tokens.families import FAMILIES

HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
WHAT_TO_GIVE = (
    "Give a model's name on the Hugging Face Hub, ollama:NAME, a model's folder, or a tokenizer.json,"
    " GGUF, SentencePiece, tiktoken or tekken.json file."
)

_TABLES = "tables-1"
"""Change the number with the tables' layout."""
_one_at_a_time = threading.Lock()
"""Making tables takes a few hundred megabytes for a moment."""


def _place(name: str) -> Path:
    return Path(name) if Path(name).is_absolute() else cache.downloaded(name)


def is_at_hand(name: str) -> bool:
    """Whether `load` needs no download."""
    return Path(name).is_absolute() or _place(name).is_dir()


def load(name: str) -> Tokenizer:
    """`name` is an absolute path, or a name on the hub."""
    if not is_at_hand(name):
        download(name)
    path = _place(name)
    try:
        return _read(path, path.stat().st_mtime_ns)
    except Exception as error:  # The library raises nothing narrower.
        cure = WHAT_TO_GIVE if path == Path(name) else f"Delete {path} to download it again."
        reason = getattr(error, "strerror", None) or error
        raise WmlensError(f"the tokenizer {name} cannot be read ({reason})", cure) from error


def files_of(name: str) -> dict[str, bytes]:
    """All that a folder needs to stand for this tokenizer."""
    width = load(name).model_width
    tokenizer_json = sources.source_at(_place(name)).tokenizer_json
    return {sources.TOKENIZER: tokenizer_json.read_bytes(), sources.CONFIG: sources.config_for(width)}


@lru_cache(maxsize=64)
def _read(path: Path, _changed: int) -> Tokenizer:
    source = sources.source_at(path)
    return Tokenizer(_engine(source.tokenizer_json), source.width)


def _engine(file: Path) -> Engine:
    # A download never changes. Any other file goes by its content, so that its copies share their tables.
    is_download = file.parent.parent == cache.downloaded("name").parent
    folder = cache.derived(_TABLES, cache.identity(file) if is_download else file.read_bytes())
    with suppress(OSError, ValueError, TypeError, EOFError):
        return TableEngine(Tables.read(folder))
    with _one_at_a_time:
        try:
            tables = Tables.of(file.read_bytes())
        except Unusual:
            return LibraryEngine(tokenizers.Tokenizer.from_str(file.read_text(encoding="utf-8-sig")))
        with suppress(OSError):  # A cache that cannot be written costs only time.
            shutil.rmtree(folder, ignore_errors=True)
            with cache.drafting(folder) as draft:
                tables.write(draft)
            tables = Tables.read(folder)
        return TableEngine(tables)


def download(name: str) -> None:
    from wmcore.text.tokens import hub

    family = next((family for family in FAMILIES if family.tokenizer == name), None)
    try:
        with cache.drafting(cache.downloaded(name)) as draft:
            hub.download(name, draft)
    except hub.Gated as gated:
        if not (family and family.open_copy):
            raise
        try:
            if load(family.open_copy).family != family:
                raise gated
        except WmlensError:
            raise gated from None
        supply(family.open_copy)


def supply(name: str) -> str:
    """Lets this tokenizer stand for its family's, which then needs no download. Returns the family's name."""
    if not (family := load(name).family):
        known = ", ".join(family.family for family in FAMILIES)
        raise WmlensError(f"the vocabulary of {name} is not one of the catalogue's", f"Those are: {known}.")
    if not is_at_hand(family.tokenizer):
        with cache.drafting(cache.downloaded(family.tokenizer)) as draft:
            (draft / sources.TOKENIZER).write_bytes(files_of(name)[sources.TOKENIZER])
    return family.family
