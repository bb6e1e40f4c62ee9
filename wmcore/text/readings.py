"""The readings of a text: what the model most likely wrote, before copying changed it."""

import re
from collections.abc import Iterator
from itertools import islice

from wmcore.text.cleaning import characters
from wmcore.text.cleaning.invisibles import without_invisibles
from wmcore.text.cleaning.lookalikes import without_lookalikes
from wmcore.text.cleaning.typography import as_typed
from wmcore.text.cleaning.wraps import uncut, unpadded, unwrapped
from wmcore.text.prose import Prose

_MOST_DOUBTS = 2
_PARAGRAPH_END = re.compile(r"\n(?=\S)")
_BLANK_LINE = re.compile("\n\n")
_SHORT_PARAGRAPH = 400
"""Characters. Between longer paragraphs, a wrong guess at the break costs under 5% of the evidence."""


def readings(prose: Prose) -> list[Prose]:
    """Each distinct reading, likeliest first."""
    cleaned = _cleaned(prose)
    likeliest = unwrapped(unpadded(uncut(cleaned)))
    others = (other for other in _other_readings(cleaned, likeliest) if other is not likeliest)
    return [likeliest, *islice(others, _MOST_DOUBTS)]


def _other_readings(cleaned: Prose, likeliest: Prose) -> Iterator[Prose]:
    text = likeliest.text
    if not text.isascii():
        yield as_typed(likeliest)
    blank_lines, line_ends = text.count("\n\n"), text.strip().count("\n")
    if len(text) < _SHORT_PARAGRAPH * (line_ends - blank_lines):
        # Whatever wrapped a text, a PDF viewer for one, may also have made all its paragraph breaks alike.
        rewrapped = likeliest is not cleaned
        if blank_lines and (likeliest.breaks_guessed or (rewrapped and line_ends <= 2 * blank_lines)):
            yield _with_breaks(likeliest, _BLANK_LINE, "\n")
        elif rewrapped and "\n\n" not in text.strip():
            yield _with_breaks(likeliest, _PARAGRAPH_END, "\n\n")
    yield cleaned  # A model can wrap or pad its own lines, and verse can pass for wrapped prose.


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
