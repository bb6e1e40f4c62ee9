"""Finds the quotations in a story, and joins those that "she said" splits."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from wmcore.text.prose import Prose

_CLOSERS = {
    **dict.fromkeys('“"”', '”"'),
    **dict.fromkeys("‘'", "’'"),
    **{"„": '“”"', "‚": "‘’'", "«": "»", "»": "«»", "‹": "›", "›": "‹", "「": "」", "『": "』", "＂": "＂"},
}
"""For each mark that can open a quotation, those that can close it. Drafts often mix straight and curly."""
_SINGLE = "‘'‚›"
"""These are also apostrophes, commas or arrows, so one that is never closed opens nothing."""
_MARK = re.compile("[" + "".join(_CLOSERS) + "’」』]")
_ELISION = re.compile(r"(?:\d0s|\d\d\b(?=[\s,.]\s*(?:$|[A-Z]))|n['’]|(?:em|til|tis|twas|cause|bout)\b)")
_NOT_PROSE = re.compile(
    r"""
      \A---\n (?:\w+:.*\n) (?:.+\n){0,50}? ---$                 # Markdown's front matter,
    | ^```.*\n (?:(?!```).*\n)*+ ``` | (?<!`)`[^`\n'’]{1,200}`  # code,
    | \]\([^()\s]{1,500}[ ]"[^"\n]{0,200}"\)                    # a link's title
    | <[a-z]{1,20}\s[^<>\n]{0,500}=[^<>\n]{1,500}>              # and a tag's attributes.
    """,
    re.VERBOSE | re.MULTILINE,
)
_PARAGRAPH_END = re.compile(r"\n[ \t>]*\r?\n\s*|\Z")
_BLOCK_QUOTE = re.compile(r"(?:^ {0,3}>(?![ \t]*(?:[—–]|--|\[!|\r?$)).*\n?)+", re.MULTILINE)
_NO_BLOCK = re.compile(rf"[\s>*_]*(?:{_MARK.pattern}|[—–])")
"""Such a block has its own quotation marks, or names the speaker."""
_BLOCK_PREFIX = re.compile(r"(?<=\n) {0,3}>")
_SPEECH = re.compile(
    r"""\b(?:
      said|says?|told|tells|wrote|writes|reads?|went[ ]on|goes[ ]on|put[ ]it|according[ ]to|repl(?:ies|ied)
    | (?:add|ask|answer|explain|insist|recall|warn|claim|maintain|report|respond|remark|comment|shout|whisper
        |mutter|tweet|post|laugh|assert|affirm|confirm|contend|suggest|counter|exclaim|stress|point)(?:s|ed|es)
    | (?:continu|not|argu|stat|declar|observ|conclud|conced|announc|agre|jok|promis|acknowledg|emphasi[sz])e[sd]
    | admit(?:s|ted)|testifie[sd]|cried
    | sagte?|schrieb|erklärte?|meinte?|betonte?|so|dit|déclar[eé]|ajout[eé]|expliqu[eé]|dijo|afirmó|añadió
    | disse|detto|zei|sa|sade|сказала?|заявила?
    )\b|[说說道]|表示""",
    re.VERBOSE,
)
_ATTRIBUTION = re.compile(r"(?P<opening>[,，—–]?)\s*(?P<words>\w.{0,150}?)(?P<closing>[,，—–]?)\s*")
_ANOTHER_REMARK = re.compile(
    r"(?:^|,\s*)(?:and|but|or|while|whereas|though|although)\b|\b(?:adding|then|later|before|after)\b"
    r"|[a-z]{4}[.!?]\s|[;:。]"
)
"""Between two quotations, this shows that the second does not go on where the first stopped."""

Stretch = tuple[int, int]


@dataclass(frozen=True)
class Quoted:
    text: str
    pieces: tuple[Stretch, ...] = ()
    """Where it stands in the story's source, without its quotation marks."""
    seams: tuple[int, ...] = ()
    """Where pieces meet in `text`. The story's comma there says nothing about the speaker's."""


def quotations_in(story: Prose) -> list[Quoted]:
    """In order. A quotation inside another is part of it, and each paragraph of a long one stands alone."""
    text = story.text
    masked = _NOT_PROSE.sub(lambda found: _MARK.sub(" ", found[0]), text)
    stretches = (_trimmed(text, *each) for each in _with_block_quotes(story, list(_Marks(masked).pairs())))
    groups: list[list[Stretch]] = []
    for start, end in stretches:
        if not re.search(r"\w", re.sub(r"\[[^\[\]]*\]", "", text[start:end])):
            continue
        if groups and _is_split(text, groups[-1][-1], start):
            groups[-1].append((start, end))
        else:
            groups.append([(start, end)])
    return [_joined(story, group) for group in groups]


class _Marks:
    def __init__(self, text: str) -> None:
        self._text = text
        self._places = [mark.start() for mark in _MARK.finditer(text)]
        self._breaks = [found.span() for found in _PARAGRAPH_END.finditer(text)]

    def pairs(self) -> Iterator[Stretch]:
        done = 0
        for index, at in enumerate(self._places):
            if at >= done and self._opens(at) and (end := self._end(index)) is not None:
                yield at + 1, end
                done = end + 1

    def _opens(self, at: int) -> bool:
        mark, before, after = self._text[at], self._text[at - 1 : at] or " ", self._text[at + 1 : at + 2]
        if mark not in _CLOSERS:
            return False
        if mark in "„「『«‹":
            return True
        if mark == "“":
            return bool(after.strip()) or before.isspace()
        if mark == "＂" or (mark == '"' and before >= "\u2e80"):
            return bool(after.strip())
        is_free = before.isspace() or before in "([{—–-*_>/“„«" or (before in ":," and after.isalpha())
        is_elision = mark in _SINGLE and _ELISION.match(self._text, at + 1)
        return is_free and bool(after.strip()) and after not in ",;:)" and not is_elision

    def _closes(self, at: int, opener: str) -> bool:
        mark, before, after = self._text[at], self._text[at - 1], self._text[at + 1 : at + 2]
        if mark not in _CLOSERS[opener]:
            return False
        if opener in _SINGLE:
            return not before.isspace() and not (after.isalnum() and after < "\u2e80")
        return not (mark in '"”»' and before.isspace() and after.isalnum())

    def _may_be_part_of_a_word(self, at: int) -> bool:
        """As in the players' union, goin' home, or a 6" pipe."""
        around = self._text[at - 1 : at + 3]
        return bool(re.fullmatch(r"[sn]['’]\s\w|\d[\"”'’]\s\w", around))

    def _end(self, index: int) -> int | None:
        """Of the quotation that the mark at `index` opens."""
        text, start = self._text, self._places[index]
        opener, doubtful, inner = text[start], None, None
        paragraph_end, next_paragraph = self._breaks[bisect_left(self._breaks, (start, 0))]
        unclosed = paragraph_end  # Where it ends if its closing mark was forgotten.
        for at in map(self._places.__getitem__, range(index + 1, len(self._places))):
            if at > paragraph_end and (opener in _SINGLE or doubtful or unclosed < paragraph_end):
                break
            if self._closes(at, opener):
                if inner:
                    inner = None
                elif not self._may_be_part_of_a_word(at):
                    return at
                else:
                    doubtful = doubtful or at
            elif _CLOSERS.get(text[at]) == _CLOSERS[opener] and self._opens(at):
                if not (doubtful or inner) and re.search(r"[.?!…]\s+\Z", text[max(start, at - 9) : at]):
                    return min(at - 1, paragraph_end)  # It goes on in a new paragraph.
                if doubtful or inner or at > paragraph_end or opener in _SINGLE:
                    return doubtful or (None if opener in _SINGLE else unclosed)
                inner, unclosed = at, min(unclosed, at - 1)
        if doubtful or opener not in _SINGLE:
            return doubtful or unclosed
        return paragraph_end if text.startswith(opener, next_paragraph) else None


def _with_block_quotes(story: Prose, marked: list[Stretch]) -> list[Stretch]:
    """A block quote is one quotation, unless it starts with quotation marks of its own."""
    text = story.text
    blocks = [(text.index(">", block.start()) + 1, block.end()) for block in _BLOCK_QUOTE.finditer(text)]
    blocks += [(style.start, style.end) for style in story.text_styles() if style.kind == "quote"]
    blocks = [(start, end) for start, end in blocks if not _NO_BLOCK.match(text, start, end)]
    kept: list[Stretch] = []
    for start, end in sorted(blocks + marked):
        if not kept or start >= kept[-1][1]:
            kept.append((start, end))
    return kept


def _trimmed(text: str, start: int, end: int) -> Stretch:
    inside = text[start:end]
    return end - len(inside.lstrip()), start + len(inside.rstrip())


def _is_split(text: str, first: Stretch, second_start: int) -> bool:
    """Whether only an attribution parts two pieces of one sentence. Two sentences may lie far apart in the source."""
    between, last = text[first[1] : second_start], text[first[1] - 1]
    if len(between) > 200 or re.search(r"\n\s*\n", between):
        return False
    attribution = _ATTRIBUTION.fullmatch(" ".join(between.split())[1:-1].strip())
    if not attribution or _ANOTHER_REMARK.search(words := attribution["words"]) or last in ".。":
        return False
    if attribution["opening"] == attribution["closing"] == "—":
        return True
    # A join that is missed only costs a row. A wrong one would make two true quotations "altered".
    is_closed = attribution["closing"] or _SPEECH.fullmatch(words.split()[-1])
    goes_on = last in ",，—–" or attribution["opening"] or text[second_start].islower()
    return bool(_SPEECH.search(words) and is_closed and goes_on)


def _joined(story: Prose, group: list[Stretch]) -> Quoted:
    text, seams = "", []
    for start, end in group:
        if text:
            text = text.rstrip(",， ")
            seams.append(len(text))
            text += " "
        text += " ".join(_BLOCK_PREFIX.sub("", story.text[start:end]).split())
    return Quoted(text, tuple(story.to_source(*piece) for piece in group), tuple(seams))
