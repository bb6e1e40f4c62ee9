"""What kind of text a buffer holds, by the names that editors give to languages."""

import re
from dataclasses import dataclass
from typing import Self

from wmcore.text.markup import Kind, prose_of
from wmcore.text.prose import Prose

_COMMITS = ("git-commit", "gitcommit", "git commit", "scminput", "jjdescription")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("", "plaintext", "plain text", "text", "txt", "mail", *_COMMITS), "text"),
    **dict.fromkeys(("restructuredtext", "rst", "asciidoc", "org", "typst"), "text"),
    **dict.fromkeys(("markdown", "gfm", "mdx", "quarto", "rmd"), "markdown"),
    **dict.fromkeys(("latex", "tex", "plaintex"), "latex"),
    **dict.fromkeys(("html", "xhtml", "mhtml"), "html"),
}
_NEVER_SAVED = re.compile(r"untitled:|file:/*$")
_NOT_COMMITTED = re.compile(r"^# -+ >8 -+\r?$(?s:.*)|^(?:#|JJ:)(?:[ \t].*)?\r?$\n?", re.MULTILINE)
"""Git's comments, and the diff below its scissors."""


def is_unsaved(uri: str) -> bool:
    return bool(_NEVER_SAVED.match(uri))


@dataclass(frozen=True)
class Language:
    kind: Kind
    is_live: bool
    """Whether it is checked as you type."""
    is_commit: bool = False
    name: str = ""
    """As the editor gives it, in lower case."""

    @classmethod
    def of(cls, language_id: str, uri: str) -> Self:
        name = language_id.lower()
        is_live = name in _KINDS or is_unsaved(uri)
        return cls(_KINDS.get(name, "code"), is_live, name in _COMMITS, name)

    def prose(self, text: str) -> Prose:
        if self.is_commit:
            return Prose.of(text).edited((*found.span(), "") for found in _NOT_COMMITTED.finditer(text))
        return prose_of(text, self.kind)
