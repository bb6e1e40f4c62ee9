"""The prose of a text in a markup language. Offsets keep indexing the markup."""

from typing import Literal

from wmcore.text.omissions import with_lost_letters
from wmcore.text.prose import Prose

Kind = Literal["text", "markdown", "code", "html", "latex"]


def prose_of(source: str, kind: Kind = "text") -> Prose:
    """Markdown and code stand as they are: a model wrote their symbols too. Broken markup is no error."""
    if kind == "html":
        from wmcore.text.markup.html import html_prose

        return with_lost_letters(html_prose(source))
    if kind == "latex":
        from wmcore.text.markup.latex import latex_prose

        return with_lost_letters(latex_prose(source))
    return with_lost_letters(Prose.of(source))
