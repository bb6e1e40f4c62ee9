"""What the editor says beyond the shared wording, and how users' text is kept from acting as markup."""

import re
from dataclasses import dataclass, field
from typing import Self

from wmcore.provenance.wording import Statement
from wmcore.wording import Wording

LOW_ENTROPY = (
    "Source code has low entropy: most of its tokens are the only ones that fit, and a model cannot mark "
    "those. A mark in code is faint, so it is often missed, and its edges are uncertain."
)
CODE_ON_REQUEST = "Source code is checked only when you ask."
ON_REQUEST = "This text is checked only when you ask."
STRICTER = (
    "All the checks of a draft share one false-alarm rate, so they ask for more evidence than a single check. "
    "“Check the file” makes a single check."
)

_INLINE_MARKUP = re.compile(r"[\\`*_\[\]<>&~|$@#]|[.:](?=[^\s”])")
"""With what makes an address a link. Other signs are spared, since Neovim and Emacs show the backslashes."""


def plain(text: str) -> str:
    """One line that a terminal will not obey, and in which VS Code's messages find no link."""
    line = " ".join(text.split()).replace("](", "] (")
    return line if line.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in line)


@dataclass(frozen=True)
class Note:
    label: str
    headline: str
    details: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, words: Wording | Statement, *more: str) -> Self:
        chance = [words.chance] if isinstance(words, Wording) else []
        return cls(words.label, words.headline, [*chance, words.meaning, *words.cautions, *more])

    @property
    def paragraphs(self) -> list[str]:
        return [plain(paragraph) for paragraph in (self.headline, *self.details)]

    def as_text(self) -> str:
        return "\n\n".join([self.label, *self.paragraphs])

    def as_markdown(self) -> str:
        return "\n\n".join([f"**{self.label}**", *map(_escaped, self.paragraphs)])


def _escaped(text: str) -> str:
    return _INLINE_MARKUP.sub(r"\\\g<0>", text)
