"""What a member asks."""

from dataclasses import dataclass
from functools import cached_property

from wmcore.check.member_view.ignored import TextToIgnore, prepared
from wmcore.check.member_view.noise import Noise
from wmcore.check.member_view.sentences import Sentences
from wmcore.errors import WmlensError
from wmcore.report import DEFAULT_FALSE_ALARM
from wmcore.text.prose import Prose
from wmcore.text.readings import readings, visible

LOOSEST_RATE = DEFAULT_FALSE_ALARM
"""At a looser one, a few words would be enough for a verdict, which would then tell of single tokens."""
STRICTEST_RATE = 1e-11


@dataclass(frozen=True)
class Question:
    prose: Prose
    ignore: str = ""
    false_alarm: float = DEFAULT_FALSE_ALARM

    def __post_init__(self) -> None:
        if not self.false_alarm >= STRICTEST_RATE:
            cause = f"A shared server cannot check at a false-alarm rate of {self.false_alarm:g}"
            raise WmlensError(cause, f"Ask for {STRICTEST_RATE:g} or more.")

    @property
    def rate(self) -> float:
        return min(self.false_alarm, LOOSEST_RATE)

    @cached_property
    def trimmed(self) -> Prose:
        """White space at either end must neither draw new noise nor be scored under the old."""
        text = self.prose.text
        end = len(text.rstrip())
        return self.prose.edited([(0, end - len(text.strip()), ""), (end, len(text), "")])

    @cached_property
    def readings(self) -> list[Prose]:
        """The likeliest comes first."""
        return readings(self.trimmed)

    @cached_property
    def ignored(self) -> TextToIgnore:
        return prepared(self.ignore)

    @cached_property
    def sentences(self) -> Sentences:
        """As a reader sees them, without any Markdown that a reading puts back."""
        return Sentences(visible(self.trimmed))

    def noise(self, secret: bytes) -> Noise:
        # Under one draw, two values of `ignore` would compare parts of a text with no noise between them.
        return Noise(secret, self.readings[0].text.strip(), self.ignored.text.strip())
