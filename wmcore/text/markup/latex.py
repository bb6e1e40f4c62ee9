"""The prose of a LaTeX source, mapped to the source.

One linear scan with no recursion, so that a half-typed formula or group spoils a paragraph at most.
pylatexenc says what each symbol and accent stands for.
"""

import re
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from wmcore.text.files.decoding import decode
from wmcore.text.markup.inclusions import INCLUSION, NOTHING, Included, name_in
from wmcore.text.markup.running_text import LINE, PARAGRAPH, SPACE, RunningText
from wmcore.text.omissions import SMALL_FIGURE_AREA, with_concealed, with_pictures, with_unread
from wmcore.text.places import Place
from wmcore.text.prose import Edit, Prose

_TOKEN = re.compile(
    r"""
      (?P<comment>%[^\r\n]*+(?:(?:\r\n?|\n)[ \t]*+(?![\r\n]))?)
    | (?P<paragraph>(?:\r\n?+|\n)[ \t]*+[\r\n]\s*+)
    | \\begin\s*+\{(?P<begin>[A-Za-z]++\*?)\}
    | \\end\s*+\{(?P<end>[A-Za-z]++\*?)\}
    | (?P<display>\\\[|\$\$)
    | (?P<formula>\$(?!\s)(?:[^$\\\n]|\\.){1,300}+(?<!\s)\$(?!\d)|\\\((?:[^\\\n]|\\[^()]){1,300}+\\\))
    | (?P<newline>\\\\\*?(?:\[[^\]\n]{0,20}\])?)
    | (?P<code>\\(?:[vV]erb\*?|spverb|lstinline|mintinline|mint|path|nolinkurl)(?![A-Za-z]))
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
    r"[A-Za-z]*[cC]ite[a-z]*|(?:eq|page|auto|name|[cCv])?ref|includegraphics|includepdf"
    r"|usepackage|documentclass|bibliography(?:style)?|addbibresource|(?:this)?pagestyle"
    r"|set(?:length|counter)|(?:re)?new(?:command|environment|theorem)|hypersetup|graphicspath|rule"
)
_FIRST_ARGUMENT_IS_NOT_PROSE = re.compile(
    "href|(?:text)?color|colorbox|foreignlanguage|label|index|url|[vh]space|bibitem"
)
_CODE_SETTINGS = re.compile(r"(?:\[[^\]\n]{0,200}\])?")
_CODE_LANGUAGE = re.compile(r"(?:\{[\w+#-]{1,30}\})?")
_LONGEST_CODE = 5_000
_STRAY_SENTENCE = re.compile(r"\\[A-Za-z]++|\\.|%.*|(?P<words>[^\\{}%$=&\[\]]++)")
_WORD = re.compile(r"[^\W\d_]{2}[,.]?\s|[^\x00-\u2e7f]{2}")
_SENTENCE_WORDS = 12
_UNSEEN = re.compile(
    r"(?:equation|align|alignat|gather|multline|eqnarray|displaymath|tikzpicture|comment|thebibliography)\*?"
)
_VERBATIM = re.compile(
    r"(?:sp|[BL])?[vV]erbatim\*?|lstlisting|minted|alltt|tcblisting|(?:python|c|cpp|java|js|bash)code\*?"
)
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
        self.inclusions: list[re.Match[str]] = []
        self.figures = self.commented = 0
        self.has_pdf_pages = False
        self._curls_quotes = "``" in source
        """Apostrophes follow the quotes, so that the text reads as all curly or all as typed."""
        self._never_closed: set[str] = set()
        self._after_group: list[str] = []
        """For each open brace, the gap that follows its end."""

    def run(self) -> None:
        self._show_sentences(0, self.at)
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
            case "code":
                self._inline_code(token["code"])
            case "comment":
                self.commented += len(token[0]) * _is_sentence(token[0])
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
        self.figures += name == "includegraphics"
        self.has_pdf_pages |= name == "includepdf"
        if inclusion := INCLUSION.match(self.source, token.start()):
            self.inclusions.append(inclusion)
            self.at = inclusion.end()
        elif _NOT_PROSE.fullmatch(name):
            self.flow.drop_space()
            self._skip_arguments("[{")
            self._show_sentences(token.end(), self.at)
        elif _FIRST_ARGUMENT_IS_NOT_PROSE.fullmatch(name):
            if name in ("label", "index", "url"):
                self.flow.drop_space()
            self._skip_argument("[")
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

    def _inline_code(self, command: str) -> None:
        """No character is special between its braces, or between two of any other character."""
        for setting in (_CODE_SETTINGS, _CODE_LANGUAGE)[: 2 if "mint" in command else "verb" not in command]:
            self.at += len(found[0]) if (found := setting.match(self.source, self.at)) else 0
        start, fence = self.at + 1, self.source[self.at : self.at + 1]
        if fence == "{" and "verb" not in command:
            self._skip_argument("{")
            self.flow.verbatim(start, max(start, self.at - 1))
        elif fence.strip() and (end := self.source.find(fence, start, start + _LONGEST_CODE)) >= 0:
            self.flow.verbatim(start, end)
            self.at = end + 1

    def _show_sentences(self, start: int, end: int) -> None:
        """Shows the prose in what is otherwise left out: a macro's definition, a drawing's label, a formula."""
        for run in _STRAY_SENTENCE.finditer(self.source, start, end):
            if run["words"] and _is_sentence(run["words"]):
                self.flow.gap(PARAGRAPH)
                self.flow.words(*run.span())
                self.flow.gap(PARAGRAPH)

    def _environment(self, name: str) -> None:
        self.flow.gap(PARAGRAPH)
        self._skip_arguments("[{" if name.rstrip("*") in _TAKES_SETTINGS else "[")
        if (_VERBATIM.fullmatch(name) or _UNSEEN.fullmatch(name)) and name not in self._never_closed:
            end = self.source.find(rf"\end{{{name}}}", self.at)
            if end < 0:
                self._never_closed.add(name)
                return
            if _VERBATIM.fullmatch(name):
                self.flow.verbatim(self.at, end)
            elif name == "comment":
                self.commented += end - self.at
            else:
                self._show_sentences(self.at, end)
            self.at = end

    def _skip_display(self, closer: str) -> None:
        end = re.compile(rf"{re.escape(closer)}|(?={_BLANK_LINE.pattern})|\Z").search(self.source, self.at)
        start, self.at = self.at, end.end() if end else self.at
        self._show_sentences(start, self.at)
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


def _is_sentence(text: str) -> bool:
    return len(_WORD.findall(text)) >= _SENTENCE_WORDS


def latex_prose(source: str, included: Included = NOTHING) -> Prose:
    """The files that it includes follow it in `Prose.source`, so that its own offsets hold."""
    scans, places, edits = [_Scan(source)], [Place(0, part="the main file")], list[Edit]()
    scans[0].run()
    edits += scans[0].flow.edits()
    length, is_present = len(source), dict[str, bool]()
    for scan in scans:  # It grows meanwhile.
        for inclusion in scan.inclusions:
            if (name := name_in(inclusion)) in is_present:
                continue
            is_present[name] = name in included
            if name in included:
                scans.append(inner := _Scan(decode(included[name])))
                inner.flow.verbatim(0, len(inner.source)) if inclusion["listing"] else inner.run()
                places.append(Place(start := length + len(PARAGRAPH), part=name))
                edits += ((start + first, start + last, new) for first, last, new in inner.flow.edits())
                length = start + len(inner.source)
    prose = Prose.of(PARAGRAPH.join(scan.source for scan in scans), breaks_guessed=True).edited(edits)
    prose = replace(prose, places=tuple(places) if len(places) > 1 else ())
    return _with_omissions(prose, scans, [name for name, present in is_present.items() if not present])


def _with_omissions(prose: Prose, scans: list[_Scan], missing: list[str]) -> Prose:
    if missing:
        named = ", ".join(missing[:5]) + (f" and {len(missing) - 5} more" if len(missing) > 5 else "")
        cause = f"The source includes files that are not there: {named}"
        prose = with_unread(prose, cause, "Check the folder or ZIP that holds all its files, or the PDF.")
    if any(scan.has_pdf_pages for scan in scans):
        prose = with_unread(prose, "The source takes in the pages of a PDF", "Check that PDF too.")
    prose = with_pictures(prose, [SMALL_FIGURE_AREA] * sum(scan.figures for scan in scans))
    return with_concealed(prose, sum(scan.commented for scan in scans))
