"""The styles that show in the characters alone: typed bullets, lead-ins before a colon, and short titles."""

import re
from itertools import groupby, pairwise

from wmcore.text.markdown.lines import Line
from wmcore.text.styles import Style

MARKER = re.compile(
    r"(?:(?P<number>\d{1,3})[.)]|(?P<inner>[◦○▪■\uf0a7]|o(?=\t))|[-*•●‣·\uf0b7])[ \t]++(?=\S)"
)
_LEAD_IN = re.compile(r"[^\W\d_][^\s.:!?：。]*+(?: [^\s.:!?]++){0,7}(?=:(?: |$)|：)")
_MARKDOWN = re.compile(r"\*\*|^#{1,6} |^```", re.MULTILINE)
_LONGEST_LEAD_IN = 60
_LONGEST_TITLE, _SHORTEST_PARAGRAPH = 80, 100
_FEWEST_CLUES = 2
USUAL_HEADING = 3
"""The level that chat models use most."""


def add_typed_items(text: str, lines: list[Line]) -> int:
    """Makes an item of each line that starts with a bullet or a number. Counts the markers that no model writes."""
    foreign = 0
    outermost = len(text)
    for line in lines:
        marker = MARKER.match(text, line.start, line.end)
        if not marker or line.blocks.keys() - {"quote"} or line.is_title:
            outermost = len(text)
            continue
        before = text[max(0, line.start - 12) : line.start]
        indent = len(before) - len(before.rstrip(" \t"))
        outermost = min(outermost, indent)
        depth = int(bool(marker["inner"]) or indent > outermost)
        line.blocks["item"] = Style(line.start, line.end, "item", depth, marker["number"] or "")
        foreign += "\t" in marker[0] or not marker[0].isascii()
    return foreign


def add_guesses(text: str, lines: list[Line]) -> bool:
    """Styles the lines of an answer that was pasted as plain text. Says whether the text looks like one."""
    if _MARKDOWN.search(text):
        return False
    unstyled = not any(line.blocks or line.emphases for line in lines)
    clues = add_typed_items(text, lines) + _add_lead_ins(text, lines)
    titles = _add_titles(text, lines)
    return clues >= _FEWEST_CLUES or (unstyled and titles >= _FEWEST_CLUES)


def _add_lead_ins(text: str, lines: list[Line]) -> int:
    """A browser copies a list without its numbers, so paragraphs in a row that have lead-ins are items."""
    count = 0
    leads = ((line, _lead_in(text, line)) for line in lines)
    for has_lead_in, group in groupby(leads, lambda pair: bool(pair[1])):
        run = list(group)
        if has_lead_in and (len(run) > 1 or "item" in run[0][0].blocks):
            for number, (line, lead_in) in enumerate(run, 1):
                line.emphases += lead_in
                line.blocks.setdefault("item", Style(line.start, line.end, "item", label=str(number)))
            count += len(run)
    return count


def _lead_in(text: str, line: Line) -> list[Style]:
    if line.emphases or line.blocks.keys() - {"item"}:
        return []
    marker = MARKER.match(text, line.start, line.end)
    found = _LEAD_IN.match(text, marker.end() if marker else line.start, line.end)
    if not found or found[0][0].islower() or len(found[0]) > _LONGEST_LEAD_IN:
        return []
    alone = found.end() + 1 == line.end
    if alone and "item" not in line.blocks:
        return []
    return [Style(found.start(), found.end() + alone, "bold", guessed=True)]


def _add_titles(text: str, lines: list[Line]) -> int:
    count = 0
    for line, following in pairwise(lines):
        leads_on = "item" in following.blocks or following.end - following.start >= _SHORTEST_PARAGRAPH
        if line.blocks or line.emphases or not leads_on or line.end - line.start > _LONGEST_TITLE:
            continue
        words = text[line.start : line.end]
        if words[0].islower() or words.endswith((".", ",", ";", "!", '"', "”", "。", "，")):
            continue
        if not words.endswith(":"):
            line.blocks["heading"] = Style(line.start, line.end, "heading", USUAL_HEADING)
            count += 1
        elif _LEAD_IN.match(words) and words.count(" ") < 5:
            line.emphases.append(Style(line.start, line.end, "bold"))
            count += 1
    return count
