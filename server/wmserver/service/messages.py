"""What every caller of the service shares: the settings of a check, and the shape of a refusal."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from wmcore.errors import WmlensError
from wmcore.report import DEFAULT_FALSE_ALARM
from wmcore.text.prose import Prose

_SURROGATE = re.compile("[\ud800-\udfff]")


def _whole_characters(value: Any) -> Any:
    """A selection in a browser can cut an emoji in half. Replacing the half keeps every offset."""
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) and not value.isascii() else value


Text = Annotated[str, BeforeValidator(_whole_characters)]


class Message(BaseModel):
    model_config = ConfigDict(defer_build=True, use_attribute_docstrings=True)


class Request(Message):
    # A misspelt option must not be dropped in silence.
    model_config = ConfigDict(extra="forbid")


class Problem(Message):
    cause: str
    cure: str
    choices: list[str] | None = None
    """The answers to choose from, when the daemon would otherwise have to guess."""


class Refusal(WmlensError):
    def __init__(self, status: int, cause: str, cure: str, *, retry_after: int | None = None) -> None:
        super().__init__(cause, cure)
        self.status, self.retry_after = status, retry_after


class Settings(Request):
    false_alarm: float = Field(default=DEFAULT_FALSE_ALARM, gt=0, le=0.5)
    """The most often that an unmarked document may be reported."""
    ignore: Text = ""
    """Text that must not count wherever it appears, such as the assignment's prompt."""
    quick: bool = False
    """Leave out the slow helper model. A report's `helper` is then `pending` if a full check could find more."""
    thorough: bool = False
    """Let the helper model read everything, and not only what could become an alarm. It takes seconds."""
    own_first: bool = False
    """Answer at once for the user's own keys. If the report is then `preliminary`, ask again without this."""
    remotes: bool = False
    """Also send the text to the user's remotes. Set it for a check that the user asked for, never as they type."""


def prose_fields(prose: Prose) -> dict[str, Any]:
    """The fields of a request to /v1/check for the prose of a file. The reply's offsets index `prose.text`."""
    layout = {"styles": prose.text_styles(), "breaks_guessed": prose.breaks_guessed}
    return {"text": prose.text} | {name: value for name, value in layout.items() if value}
