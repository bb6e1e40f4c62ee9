"""A key file. No message from here shows a parameter's value, which could be the secret."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from wmcore.errors import WmlensError
from wmcore.formats.format import Format
from wmcore.formats.params import Params
from wmcore.formats.registry import FORMATS, PUBLISHED_SECRETS
from wmcore.keys import packing
from wmcore.text.tokens.locating import locate_tokenizer
from wmcore.text.tokens.tokenizers import HUB_NAME, WHAT_TO_GIVE

MAX_KEY_BYTES = 40_000_000
"""With the tokenizer inside. Gemma's, the largest in use, makes a file of 7 MB."""
MAX_CONFIG_BYTES = 1_000_000
PACKED = "tokenizer_files"
_FIELDS = ("name", "format", "tokenizer", "params")
_CHOICE = re.compile(r"[A-Za-z_-]{1,30}\d?|\d{1,2}")
"""What can be the name of a variant, and cannot be a secret."""
_SHAPE = 'A key is {"name": ..., "format": ..., "tokenizer": ..., "params": {...}}.'


@dataclass(frozen=True)
class Key:
    name: str
    format: str
    tokenizer: str
    """A name on the hub, or an absolute path. Empty for a publicly detectable key."""
    params: dict[str, Any] = field(default_factory=dict, repr=False, hash=False)
    retired: str = ""
    """The day from which the key marks no more, as YYYY-MM-DD. It is still checked."""
    settings: Params = field(init=False, repr=False, compare=False)
    """`params`, checked and with the engine's defaults."""

    def __post_init__(self) -> None:
        if not (0 < len(self.name.strip()) <= 200 and self.name.isprintable()):
            raise WmlensError(
                "the key's name is empty, too long or not printable", "Give it a short, plain name."
            )
        if not format_named(self.format).needs_tokenizer:
            object.__setattr__(self, "tokenizer", "")
        elif not (Path(self.tokenizer).is_absolute() or HUB_NAME.fullmatch(self.tokenizer)):
            raise WmlensError(f"there is no tokenizer at {self.tokenizer!r}", WHAT_TO_GIVE)
        try:
            date.fromisoformat(self.retired or "2000-01-01")
        except (ValueError, TypeError):
            raise WmlensError("the key's field 'retired' is not a date", "Write it as YYYY-MM-DD.") from None
        object.__setattr__(self, "settings", checked(self.format, self.params))

    @property
    def published(self) -> bool:
        """Whether the secret is an engine's default or stands in its documentation."""
        return self.settings.is_published(PUBLISHED_SECRETS)

    def require_active(self) -> None:
        """For all that is about to mark with this key."""
        if self.retired:
            cure = "Make a new key with `wmlens keys new`, or bring this one back with `wmlens keys retire --undo`."
            raise WmlensError(f"the key {self.name!r} was retired on {self.retired}, and marks no more", cure)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        path = Path(path)
        content = read_small(path, MAX_KEY_BYTES)
        try:
            return cls.from_json(content, path.parent)
        except WmlensError as error:
            raise WmlensError(f"{path}: {error.cause}", error.cure) from None

    @classmethod
    def from_json(cls, content: str | bytes, folder: Path | None = None) -> Self:
        return cls.from_dict(parse_json(content), folder)

    @classmethod
    def from_dict(cls, fields: dict[str, Any], folder: Path | None = None) -> Self:
        """Relative paths start at `folder`; without one, there can be none."""
        fields = {"params": {}} | fields
        if not fields.keys() & {"format", "tokenizer"}:
            raise WmlensError(
                "this is not a key", "For an engine's own configuration, use `wmlens keys import`."
            )
        if any(fields.get("format") == name for name, each in FORMATS.items() if not each.needs_tokenizer):
            fields["tokenizer"] = ""
        if unknown := sorted(fields.keys() - {*_FIELDS, "retired", PACKED}):
            raise WmlensError(f"a key has no field {unknown[0]!r}", _SHAPE)
        for name, kind in zip(_FIELDS, (str, str, str, dict), strict=True):
            if not isinstance(fields.get(name), kind):
                raise WmlensError(f"the key's {name} is missing or of the wrong type", _SHAPE)
        params = with_files_read(format_named(fields["format"]), fields["params"], folder)
        is_packed = PACKED in fields
        tokenizer = (
            str(packing.unpack(fields[PACKED]))
            if is_packed
            else locate_tokenizer(fields["tokenizer"], folder)
        )
        return cls(fields["name"], fields["format"], tokenizer, params, fields.get("retired") or "")

    def to_json(self, *, secret: bool, with_tokenizer: bool = False) -> str:
        """`with_tokenizer` puts the tokenizer's files inside, so that the key works on any machine, offline."""
        params = self.params if secret else FORMATS[self.format].without_secret(self.params, self.settings)
        fields = dict(zip(_FIELDS, (self.name, self.format, self.tokenizer, params), strict=True))
        fields |= {"retired": self.retired} if self.retired else {}
        if with_tokenizer and self.tokenizer:
            named = "(in this file)" if Path(self.tokenizer).is_absolute() else self.tokenizer
            fields |= {"tokenizer": named, PACKED: packing.pack(self.tokenizer)}
        return json.dumps(fields, indent=2, ensure_ascii=False) + "\n"


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise WmlensError(f"there is no format {name!r}", f"Choose one of {', '.join(FORMATS)}.")
    return FORMATS[name]


def checked(format_name: str, params: dict[str, Any]) -> Params:
    format = format_named(format_name)
    try:
        return format.parse(params)
    except ValidationError as error:
        problems = "; ".join(_problem(dict(problem)) for problem in error.errors()[:5])
    except ValueError as error:
        problems = str(error)
    raise WmlensError(
        problems, f"Correct the key's params: they are {format_name}'s own fields (docs/formats.md)."
    )


def _problem(problem: dict[str, Any]) -> str:
    message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if not problem["loc"]:
        return str(message)
    name = problem["loc"][0]
    if problem["type"] == "extra_forbidden":
        return f"unknown parameter {name!r}"
    if problem["type"] == "literal_error" and _CHOICE.fullmatch(str(problem["input"])):
        return f"parameter {name!r} is {problem['input']!r}, which is not covered (it {message})"
    return f"parameter {name!r} " + (
        "is required" if problem["type"] == "missing" else f"is wrong ({message})"
    )


def read_small(path: Path, limit: int = MAX_CONFIG_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise WmlensError(f"{path} cannot be read ({error.strerror})", "Check the path.") from None
    if len(content) > limit:
        raise WmlensError(
            f"{path} is over {limit // 10**6} MB, too large for a key or a configuration", "Check the path."
        )
    return content


def parse_json(content: str | bytes) -> dict[str, Any]:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(fields := dict(pairs)) < len(pairs):
            twice = Counter(name for name, _ in pairs).most_common(1)[0][0]
            raise WmlensError(f"the field {twice!r} is given twice", "Remove the one that is wrong.")
        return fields

    try:
        raw = content.encode() if isinstance(content, str) else content
        fields = json.loads(raw, object_pairs_hook=once_each)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON at line {error.lineno}, column {error.colno} ({error.msg})"
        raise WmlensError(cause, "Correct it there.") from None
    except (ValueError, RecursionError):
        raise WmlensError("not JSON text", "Save it as JSON, in UTF-8.") from None
    if not isinstance(fields, dict):
        raise WmlensError("not a JSON object", _SHAPE)
    return fields


def with_files_read(format: Format, params: dict[str, Any], folder: Path | None) -> dict[str, Any]:
    """The files that `params` name are in `folder`; without one, they can name none."""
    return format.with_files_read(params, None if folder is None else lambda name: read_small(folder / name))
