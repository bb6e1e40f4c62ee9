"""The helper model."""

from typing import Literal

from wmserver.service.messages import Message, Problem, Request


class InstallHelper(Request):
    """It has no settings: the daemon installs the default model only."""


class HelperState(Message):
    state: Literal["absent", "installing", "installed", "damaged"]
    model: str | None
    """The name of the model that is installed."""
    download_bytes: int
    """About how much an install downloads from huggingface.co."""
    stage: str | None
    """While installing: what is being done."""
    fraction: float | None
    """While installing: the share of the whole install that is done."""
    error: Problem | None
    """Why the last install failed, or how the helper is damaged."""
    attached_keys: list[str]
    """The names of the keys that have a helper of their own."""
