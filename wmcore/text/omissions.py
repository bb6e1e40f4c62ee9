"""Says what a reader of the file sees and its prose lacks."""

import re
from collections.abc import Sequence
from dataclasses import replace

from wmcore.errors import WmlensError
from wmcore.text.prose import Prose

RECOGNISE_IT = "Ask for the original file, or run text recognition (OCR) on it and check the result."
FEWEST_CHARACTERS = 100
"""Less text than this, such as a running head, is too short to carry a mark."""

# Areas are in square centimetres.
_CHARACTER_AREA = 0.13
"""A typed page of 16 by 24 centimetres holds about 3,000 characters."""
SMALL_FIGURE_AREA, FIGURE_AREA, _PAGE_AREA = 15.0, 150.0, 300.0
"""Anything below the first is an icon."""
_LARGELY = 2.0
"""A document is largely pictures when they take this many times the room of its text."""
SLIDE_SCALE = 0.1
"""Slides are set in large type: a picture on one hides as many words as a tenth of its area on paper."""

# What a font's ligatures become when a PDF does not say which letters they stand for.
_LOST_LETTER = re.compile(r"\ufffd|\(cid:\d+\)|[\0\ue000-\uf8ff](?<=[^\W\d_].)|[\ue000-\uefff](?=[a-z])")
_FEWEST_LOST, _CHARACTERS_A_LOSS = 3, 600
"""One lost letter in a hundred words costs about a twentieth of the evidence."""


def with_unread(prose: Prose, cause: str, cure: str) -> Prose:
    return replace(prose, unread=(*prose.unread, str(WmlensError(cause, cure))))


def with_note(prose: Prose, note: str) -> Prose:
    return replace(prose, notes=(*prose.notes, note))


def with_pictures(prose: Prose, areas: Sequence[float]) -> Prose:
    """An ordinary figure gets a note. Pictures that may be most of the writing leave the check incomplete."""
    figures = [area for area in areas if area >= SMALL_FIGURE_AREA]
    if not figures:
        return prose
    if sum(figures) > max(2 * SMALL_FIGURE_AREA, _LARGELY * _CHARACTER_AREA * len(prose.text)):
        cause = "The document is largely pictures, and any words in them were not checked"
        return with_unread(prose, cause, RECOGNISE_IT)
    if max(figures) >= _PAGE_AREA:
        return with_unread(
            prose, "A picture fills a page, and any words in it were not checked", RECOGNISE_IT
        )
    which = "one picture" if len(figures) == 1 else f"{len(figures)} pictures"
    return with_note(prose, f"The document has {which}. Words inside pictures are not read.")


def with_concealed(prose: Prose, characters: int) -> Prose:
    if characters < FEWEST_CHARACTERS:
        return prose
    return with_note(
        prose,
        f"About {characters:,} characters are hidden, commented out or marked as deleted, and were not read. "
        "To check them, make them show and save a copy.",
    )


def with_lost_letters(prose: Prose) -> Prose:
    lost = sum(1 for _ in _LOST_LETTER.finditer(prose.text))
    if lost < max(_FEWEST_LOST, len(prose.text) / _CHARACTERS_A_LOSS):
        return prose
    cause = f"In {lost:,} places the text has a replacement character instead of its letters, which can hide a mark"
    return with_unread(prose, cause, "Ask for the original file and check that.")
