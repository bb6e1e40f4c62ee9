"""The readings of a text: what the model most likely wrote, before copying changed it."""

import re
from collections.abc import Iterator

from wmcore.text.cleaning import characters
from wmcore.text.cleaning.invisibles import without_invisibles
from wmcore.text.cleaning.lookalikes import without_lookalikes
from wmcore.text.cleaning.typography import as_typed
from wmcore.text.cleaning.wraps import uncut, unpadded, unwrapped
from wmcore.text.markdown.restoring import guessed, respelt, restored
from wmcore.text.prose import Prose
from wmcore.text.styles import EMPHASES

_MOST_DOUBTS = 2
_FEWEST_SEAMS = 3
_PARAGRAPH_END = re.compile(r"\n(?=\S)")
_BLANK_LINE = re.compile("\n\n")
_SHORT_PARAGRAPH = 400
"""Characters. Between longer paragraphs, a wrong guess at the break costs under 5% of the evidence."""


def readings(prose: Prose) -> list[Prose]:
    """Each distinct reading, likeliest first."""
    cleaned = _cleaned(prose)
    plain = _rejoined(cleaned)
    likeliest = restored(plain)
    distinct = {likeliest.text: likeliest}
    for other in _other_readings(cleaned, plain, likeliest):
        distinct.setdefault(other.text, other)
        if len(distinct) > _MOST_DOUBTS:
            break
    # These come on top, so that a text that only looks like a pasted answer loses none of its other readings.
    if pasted := guessed(plain):
        for other in [pasted, respelt(pasted)][: 1 + (len(pasted.seams) >= _FEWEST_SEAMS)]:
            distinct.setdefault(other.text, other)
    return list(distinct.values())


def visible(prose: Prose) -> Prose:
    """The likeliest reading without its Markdown: the words as a reader sees them."""
    return _rejoined(_cleaned(prose))


def _rejoined(cleaned: Prose) -> Prose:
    return unwrapped(unpadded(uncut(cleaned)))


def _other_readings(cleaned: Prose, plain: Prose, likeliest: Prose) -> Iterator[Prose]:
    if not likeliest.text.isascii():
        yield as_typed(likeliest)
    if len(likeliest.seams) >= _FEWEST_SEAMS:
        yield respelt(likeliest)
    else:
        yield from _with_other_breaks(likeliest, rewrapped=plain is not cleaned)
        if any(style.kind in EMPHASES for style in plain.styles):
            yield plain  # With no list around it, the emphasis may be the student's own.
    if plain is not cleaned:
        yield cleaned  # A model can wrap or pad its own lines, and verse can pass for wrapped prose.


def _with_other_breaks(prose: Prose, *, rewrapped: bool) -> Iterator[Prose]:
    """Whatever wrapped a text, a PDF viewer for one, may also have made all its paragraph breaks alike."""
    text = prose.text
    blank_lines, line_ends = text.count("\n\n"), text.strip().count("\n")
    if len(text) < _SHORT_PARAGRAPH * (line_ends - blank_lines):
        if blank_lines and (prose.breaks_guessed or (rewrapped and line_ends <= 2 * blank_lines)):
            yield _with_breaks(prose, _BLANK_LINE, "\n")
        elif rewrapped and "\n\n" not in text.strip():
            yield _with_breaks(prose, _PARAGRAPH_END, "\n\n")


def _cleaned(prose: Prose) -> Prose:
    """Undoes the changes to single characters that leave no doubt."""
    prose = characters.without_controls(prose)
    for step in (
        without_invisibles,
        characters.with_plain_word_spaces,
        characters.without_glyph_forms,
        without_lookalikes,
        characters.composed,
    ):
        if prose.text.isascii():
            break
        prose = step(prose)
    return prose


def _with_breaks(prose: Prose, old: re.Pattern[str], new: str) -> Prose:
    return prose.edited((*found.span(), new) for found in old.finditer(prose.text))
