"""What the editor says beyond the shared wording, and how users' text is kept from acting as markup."""

import re
from dataclasses import dataclass, field
from typing import Self

from wmcore.provenance.wording import Statement
from wmcore.report import Report, Span
from wmcore.wording import Wording

LOW_ENTROPY = (
    "Source code has low entropy: often only one word fits, and a model cannot mark such words. "
    "So a mark in code is faint and often missed, and its edges are uncertain."
)
CODE_ON_REQUEST = "Source code is checked only when you ask."
ON_REQUEST = "This text is checked only when you ask."
EDITED = "The text has been edited since it was checked, and the new words have not been. Check it again."
KEYS_CHANGED = "Your keys or remotes have changed since this text was checked. Check it again."
STRICTER = (
    "A draft is checked many times while you type, so each check needs stronger evidence to keep false alarms "
    "rare. “Check the file” can find a fainter mark."
)
NEXT_STEP = "If your school or publisher wants to know when a model was used, say so in a disclosure note."

_INLINE_MARKUP = re.compile(r"[\\`*_\[\]<>&~|$@#]|[.:](?=[^\s”])")
"""With what makes an address a link. Other signs are spared, since Neovim and Emacs show the backslashes."""


def who_can_see(span: Span, report: Report) -> str:
    if any(key.published for key in report.keys if key.name == span.key):
        return "Anyone who gets this text can find this mark, because the key is published."
    if span.coarse:
        return "The shared server’s operator and its other members can find this mark in a copy of this text."
    return (
        "Anyone who holds this key can find this mark in a copy of this text. That includes whoever runs the "
        "chatbot, and the teachers or editors whom they let check for it."
    )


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

    def as_markdown(self, links: str = "") -> str:
        """The links follow the first detail, since a hover shows only a few lines without scrolling."""
        paragraphs = [_escaped(paragraph) for paragraph in self.paragraphs]
        return "\n\n".join([f"**{self.label}**", *paragraphs[:2], *filter(None, [links]), *paragraphs[2:]])


def _escaped(text: str) -> str:
    return _INLINE_MARKUP.sub(r"\\\g<0>", text)
