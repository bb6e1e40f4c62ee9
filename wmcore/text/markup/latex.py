"""The prose of a LaTeX source, mapped to the source.

One linear scan with no recursion, so that a half-typed formula or group spoils a paragraph at most.
pylatexenc says what each symbol and accent stands for.
"""

import re
from functools import cache, lru_cache
from typing import Any

from wmcore.text.markup.running_text import LINE, PARAGRAPH, SPACE, RunningText
from wmcore.text.prose import Prose

_TOKEN = re.compile(
    r"""
      (?P<comment>%[^\r\n]*+(?:(?:\r\n?|\n)[ \t]*+(?![\r\n]))?)
    | (?P<paragraph>(?:\r\n?+|\n)[ \t]*+[\r\n]\s*+)
    | \\begin\s*+\{(?P<begin>[A-Za-z]++\*?)\}
    | \\end\s*+\{(?P<end>[A-Za-z]++\*?)\}
    | (?P<display>\\\[|\$\$)
    | (?P<formula>\$(?!\s)(?:[^$\\\n]|\\.){1,300}+(?<!\s)\$(?!\d)|\\\((?:[^\\\n]|\\[^()]){1,300}+\\\))
    | (?P<newline>\\\\\*?(?:\[[^\]\n]{0,20}\])?)
    | \\verb\*?(?P<fence>[^A-Za-z\s])(?P<verb>.{0,300}?)(?P=fence)
    | (?P<accent>\\(?:[`'^"~=.]|[cvuHkrdb](?![A-Za-z])\ ?)(?:\{(?:[A-Za-z]|\\[ij])?\}|[A-Za-z]|\\[ij]\b))
    | \\(?P<macro>[A-Za-z@]++)\*?[ \t]*+
    | \\(?P<escaped>[^A-Za-z\r\n])
    | (?P<shorthand>``|''|[`']|---?|~|&)
    | [{}\\]
    """,
    re.VERBOSE,
)
_SHORTHANDS = {"``": "“", "''": "”", "`": "‘", "'": "’", "--": "–", "---": "—", "~": " ", "&": " "}
_ASCII = {
    **{"%": "%", "textless": "<", "textgreater": ">", "textbar": "|", "textquotedbl": '"'},
    **{"textasciicircum": "^", "ldots": "...", "dots": "...", "LaTeX": "LaTeX", "TeX": "TeX", "today": ""},
}
_ARGUMENT_MARK = re.compile(r"\\.|[{}\[\]]|\n[ \t\r]*\n", re.DOTALL)
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_BODY = re.compile(r"^[^%\n]*?\\begin\s*\{document\}", re.MULTILINE)

_HEADINGS = re.compile(r"part|chapter|(?:sub)*section|(?:sub)?paragraph|title|caption|par")
_NOT_PROSE = re.compile(
    r"[A-Za-z]*[cC]ite[a-z]*|(?:eq|page|auto|name|[cCv])?ref|label|index|url|input|include(?:graphics)?"
    r"|usepackage|documentclass|bibliography(?:style)?|bibitem|addbibresource|[vh]space|(?:this)?pagestyle"
    r"|set(?:length|counter)|(?:re)?new(?:command|environment|theorem)|hypersetup|graphicspath|color|rule"
)
_FIRST_ARGUMENT_IS_NOT_PROSE = {"href", "textcolor", "colorbox", "foreignlanguage"}
_UNSEEN = re.compile(
    r"(?:equation|align|alignat|gather|multline|eqnarray|displaymath|tikzpicture|comment|thebibliography)\*?"
)
_VERBATIM = {"verbatim", "Verbatim", "lstlisting", "minted"}
_TAKES_SETTINGS = {"tabular", "tabularx", "longtable", "minipage", "multicols", "wrapfigure", "minted"}


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()


@lru_cache(maxsize=1024)
def _symbol(name: str) -> str:
    """What a macro without arguments prints. Those that format their argument print nothing themselves."""
    if name in _ASCII:
        return _ASCII[name]
    spec = _converter().latex_context.get_macro_spec(name)
    shown = spec and spec.simplify_repl
    return shown if isinstance(shown, str) and "%" not in shown else ""


@lru_cache(maxsize=1024)
def _accented(source: str) -> str:
    return source[1] if source.endswith("{}") else str(_converter().latex_to_text(source))


class _Scan:
    def __init__(self, source: str) -> None:
        self.source, self.flow = source, RunningText(source)
        body = _BODY.search(source)
        self.at = body.end() if body else 0
        self._curls_quotes = "``" in source
        """Apostrophes follow the quotes, so that the text reads as all curly or all as typed."""
        self._never_closed: set[str] = set()
        self._after_group: list[str] = []
        """For each open brace, the gap that follows its end."""

    def run(self) -> None:
        while token := _TOKEN.search(self.source, self.at):
            self.flow.words(self.at, token.start())
            self.at = token.end()
            if token["end"] == "document":
                return
            self._take(token)
        self.flow.words(self.at, len(self.source))

    def _take(self, token: re.Match[str]) -> None:
        match token.lastgroup:
            case "paragraph" | "end":
                self.flow.gap(PARAGRAPH)
            case "newline":
                self.flow.line_break()
            case "begin":
                self._environment(token["begin"])
            case "display":
                self._skip_display(r"\]" if token[0] == r"\[" else "$$")
            case "formula":  # Models write inline formulas in this very notation.
                self.flow.verbatim(*token.span())
            case "verb":
                self.flow.verbatim(*token.span("verb"))
            case "accent":
                self._show(token, _accented(token[0]))
            case "shorthand" if token[0] == "'" and not self._curls_quotes:
                self.flow.verbatim(*token.span())
            case "shorthand":
                self._show(token, _SHORTHANDS[token[0]])
            case "escaped":
                self._show(token, " " if token["escaped"] in " ,;:" else _symbol(token["escaped"]))
            case "macro":
                self._macro(token)
            case None if token[0] == "{":
                self._after_group.append("")
            case None if token[0] == "}" and self._after_group:
                self.flow.gap(self._after_group.pop())

    def _show(self, token: re.Match[str], shown: str) -> None:
        if shown.isspace():
            self.flow.gap(SPACE)
        elif shown:
            self.flow.symbol(*token.span(), shown)

    def _macro(self, token: re.Match[str]) -> None:
        name = token["macro"]
        if _NOT_PROSE.fullmatch(name):
            self.flow.drop_space()
            self._skip_arguments("[{")
        elif name in _FIRST_ARGUMENT_IS_NOT_PROSE:
            self._skip_argument("{")
        elif _HEADINGS.fullmatch(name):
            self._skip_arguments("[")
            self.flow.gap(PARAGRAPH)
            if self.source.startswith("{", self.at):
                self._after_group.append(PARAGRAPH)
                self.at += 1
        elif name in ("item", "newline"):
            self.flow.gap(LINE)
        elif name == "footnote":
            self.flow.gap(SPACE)
        else:
            self._show(token, _symbol(name))

    def _environment(self, name: str) -> None:
        self.flow.gap(PARAGRAPH)
        self._skip_arguments("[{" if name.rstrip("*") in _TAKES_SETTINGS else "[")
        if (name in _VERBATIM or _UNSEEN.fullmatch(name)) and name not in self._never_closed:
            end = self.source.find(rf"\end{{{name}}}", self.at)
            if end < 0:
                self._never_closed.add(name)
                return
            if name in _VERBATIM:
                self.flow.verbatim(self.at, end)
            self.at = end

    def _skip_display(self, closer: str) -> None:
        end = re.compile(rf"{re.escape(closer)}|(?={_BLANK_LINE.pattern})|\Z").search(self.source, self.at)
        self.at = end.end() if end else self.at
        self.flow.gap(SPACE)

    def _skip_arguments(self, openers: str) -> None:
        while self._skip_argument(openers):
            pass

    def _skip_argument(self, openers: str) -> bool:
        """Passes one bracketed argument, or the rest of the paragraph if it is not closed there."""
        if not self.source.startswith(tuple(openers), self.at):
            return False
        pair, depth = "{}" if self.source[self.at] == "{" else "[]", 0
        for mark in _ARGUMENT_MARK.finditer(self.source, self.at):
            depth += (mark[0] == pair[0]) - (mark[0] == pair[1])
            if not depth or mark[0].isspace():
                self.at = mark.start() if depth else mark.end()
                return not depth
        self.at = len(self.source)
        return False


def latex_prose(source: str) -> Prose:
    scan = _Scan(source)
    scan.run()
    return Prose.of(source, breaks_guessed=True).edited(scan.flow.edits())
