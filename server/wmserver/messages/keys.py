"""Listing, adding and identifying keys."""

from typing import Any

from pydantic import Field

from wmcore.report import NotChecked
from wmcore.text.limits import MAX_FILE_BYTES
from wmcore.wording import Vendor
from wmserver.service.messages import Message, Request, Text


class KeySummary(Message):
    name: str
    format: str
    tokenizer: str
    published: bool
    retired: str = ""
    """The day from which the key marks no more, or empty. A retired key is still checked."""


class RemoteSummary(Message):
    name: str
    kind: str
    url: str


class KeyList(Message):
    own: list[KeySummary]
    catalogue: list[KeySummary]
    """The published keys that are in use."""
    models: list[str]
    """The families of models that those cover."""
    unusable: list[NotChecked]
    """Stored keys that cannot be used."""
    unavailable: list[NotChecked]
    """Published keys that cannot be used, or not yet."""
    remotes: list[RemoteSummary]
    """Where an explicit check also sends its text."""
    vendors: list[Vendor]
    """Models whose makers keep their keys secret."""
    downloading: bool


class KeyRequest(Request):
    content: Text = Field(repr=False, max_length=MAX_FILE_BYTES)
    """A key file, or an engine's own configuration: JSON, YAML or the server's command line."""
    name: Text = ""
    tokenizer: Text = ""
    """A name on the Hugging Face Hub, ollama:NAME, or an absolute path. Like `name`, it overrides the content's."""
    fallback_tokenizer: Text = ""
    """The same, used only if the content names no model, or a path that this machine does not have."""
    format: Text = ""
    """The engine, where several take this configuration: one of a refusal's `choices`."""
    replace: bool = False


class RemoveRequest(Request):
    name: Text


class IdentifyRequest(KeyRequest):
    content: Text = Field("", repr=False, max_length=MAX_FILE_BYTES)
    """As for adding a key. If it is empty, `name` names a stored key."""
    sample: Text
    """Text that is known to carry the key's mark."""
    save: bool = False
    """Store the completed key, if the sample shows its mark."""
    keep: bool = False
    """With `save`: leave a stored key as it is, and store the completed one under a name of its own."""


class Identified(Message):
    key: KeySummary | None
    """None if the sample shows no mark under any guess."""
    log10_p: float
    guesses: int
    changed: dict[str, Any]
    """The settings that the key left out or had wrong. None of them is secret."""
    undecided: dict[str, list[Any]]
    """Other values that fit the sample about as well."""
    faint: bool = False
    """There is no `key`, but it is probably right: the sample has too little of its mark to be sure."""
    advice: str = ""
    """What to do next, if there is no `key`."""
