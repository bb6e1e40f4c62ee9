"""A note that a language model was used for a passage, in the document's own markup."""

import re

from wmlsp.edits import Stretch
from wmlsp.excerpts import in_prose
from wmlsp.languages import Language
from wmlsp.marks import EDGE

_AFTER_THE_SENTENCE = {
    **dict.fromkeys(("latex", "tex"), "\\footnote{{{}}}"),
    **dict.fromkeys(("html", "xhtml", "mhtml"), ' <small role="note">[{}]</small>'),
    **dict.fromkeys(("quarto", "rmd"), "^[{}]"),
    "plaintex": "\\footnote*{{{}}}",
    "typst": "#footnote[{}]",
    "org": "[fn:: {}]",
    "asciidoc": "footnote:[{}]",
}
_AFTER_THE_PARAGRAPH = {
    **dict.fromkeys(("markdown", "gfm", "mdx"), "> {}"),
    **dict.fromkeys(("restructuredtext", "rst"), ".. note:: {}"),
}
_COMMENTS = {
    **dict.fromkeys(("python", "r", "ruby", "julia", "perl", "shellscript", "sh", "yaml", "toml"), "# {}"),
    **dict.fromkeys(
        ("javascript", "typescript", "javascriptreact", "typescriptreact", "go", "rust"), "// {}"
    ),
    **dict.fromkeys(("c", "cpp", "csharp", "java", "kotlin", "swift", "php"), "// {}"),
    **dict.fromkeys(("lua", "sql", "haskell"), "-- {}"),
}
_OPENING_WORDS, _OPENING_CHARACTERS = 8, 60
_WORD = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*")
"""None of these characters is markup in any of the languages."""
_SENTENCE_END = re.compile(r"""[.!?]["'”’)]*(?=\s|$)|[。！？]""")
_WORD_END = re.compile(r"\s|$")
_BLANK_LINE = r"(?=\r?\n[ \t]*\r?\n|\s*\Z)"
_LINE_THAT_ENDS_A_SENTENCE = r"""(?<=[.!?"”。！？])(?=[ \t]*\r?\n)"""
_FENCE = re.compile(r"^ {0,3}(?:```|~~~)[^\r\n]*", re.MULTILINE)


def can_disclose(language: Language) -> bool:
    """A note in source code must be a comment, so its language must be known."""
    return language.is_live or language.name in _COMMENTS


def disclosure(text: str, passage: Stretch, language: Language) -> tuple[int, str]:
    """Where the note goes, and what is inserted there."""
    prose = language.prose(text)
    start, end = in_prose(prose, passage)
    opening = " ".join(_WORD.findall(prose.text, start, end)[:_OPENING_WORDS])[:_OPENING_CHARACTERS]
    note = f"Disclosure: a language model was used in writing the passage that begins: {opening}..."
    line_end = "\r\n" if "\r\n" in text else "\n"
    if template := _COMMENTS.get(language.name):
        line = text.rfind("\n", 0, passage.start) + 1
        indent = text[line:][: len(text[line:]) - len(text[line:].lstrip(" \t"))]
        return line, indent + template.format(note) + line_end
    if template := _AFTER_THE_SENTENCE.get(language.name):
        at = _sentence_end(prose.text, start, end)
        return prose.to_source(at - 1, at)[1], template.format(note)
    template = _AFTER_THE_PARAGRAPH.get(language.name)
    at = _paragraph_end(
        text, passage, _BLANK_LINE if template else f"{_BLANK_LINE}|{_LINE_THAT_ENDS_A_SENTENCE}"
    )
    is_apart = not template or re.compile(_BLANK_LINE).match(text, at)
    return at, 2 * line_end + (template or "[{}]").format(note) + ("" if is_apart else line_end)


def _sentence_end(text: str, start: int, end: int) -> int:
    """The one nearest to the passage's end, which can be a few words off."""
    ends = (found.end() for found in _SENTENCE_END.finditer(text, max(start, end - EDGE)))
    near = [at for at, _ in zip(ends, range(EDGE), strict=False) if at <= end + 5 * EDGE]
    word_end = _WORD_END.search(text, end)
    return min(near, key=lambda at: abs(at - end), default=word_end.start() if word_end else end)


def _paragraph_end(text: str, passage: Stretch, pattern: str) -> int:
    """Never inside a block of code."""
    found = re.compile(pattern).search(text, max(passage.start, passage.end - EDGE))
    at = found.start() if found else len(text)
    is_fenced = len(_FENCE.findall(text, 0, at)) % 2
    return closing.end() if is_fenced and (closing := _FENCE.search(text, at)) else at
