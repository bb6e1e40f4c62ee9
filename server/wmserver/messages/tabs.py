"""What an open tab of the page asks for itself."""

from typing import Annotated

from pydantic import Field

from wmcore.text.limits import MAX_ZIP_ENTRIES
from wmserver.messages.keys import RemoteSummary
from wmserver.service.messages import Message, Request

ParcelName = Annotated[str, Field(min_length=32, max_length=80)]


class Standing(Message):
    remotes: list[RemoteSummary]
    """Where an explicit check would also send its text."""
    seed: str = Field(repr=False)
    """From this and the `run` of a greeting, a tab works out the token of a later daemon."""


class ParcelNames(Request):
    names: list[ParcelName] = Field(max_length=8 * MAX_ZIP_ENTRIES)
