"""What a test is given, and what it yields."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from wmcore.arrays import Floats
from wmcore.evidence.cues import Cues
from wmcore.evidence.passages import Passage
from wmcore.helper.hints import Hints
from wmcore.text.tokens.encoding import Tokens

Tick = Callable[[], None]
"""Called between steps. It raises to abandon the check."""


def go_on() -> None:
    """The `Tick` of a check that nobody can abandon."""


@dataclass(frozen=True)
class Reading:
    """One reading of the text, under one tokenizer."""

    tokens: Tokens
    share: float = 1.0
    hints: Hints | None = None
    to_source: Callable[[int, int], tuple[int, int]] = lambda start, end: (start, end)
    """From a stretch of `tokens.text` to the stretch of the document that it came from."""

    @cached_property
    def cues(self) -> Cues:
        return Cues(self.tokens)


@dataclass(frozen=True)
class Finding:
    """Its p-values are the document's: corrected for the whole budget."""

    reading: Reading
    log_p: float = 0.0
    tokens_scored: int = 0
    nats: Floats = field(default_factory=lambda: np.zeros(0))
    """Each token's evidence, a repeat's included; 0 for one that cannot be scored."""
    passages: list[Passage] = field(default_factory=list)
    """Those that stand on their own evidence."""
    thin: bool = False
    """The one passage is all that was tested."""
    helper: Literal["unneeded", "pending", "used"] = "unneeded"
