"""The readings that have a text's Markdown put back."""

from wmcore.text.markdown.guessing import add_guesses, add_typed_items
from wmcore.text.markdown.lines import lines_of
from wmcore.text.markdown.writing import with_markdown
from wmcore.text.prose import Prose


def restored(prose: Prose) -> Prose:
    """With the Markdown that the file's styles show. Prose without styles stays as it is."""
    if not prose.styles:
        return prose
    lines = lines_of(prose.text, prose.text_styles())
    add_typed_items(prose.text, lines)
    return with_markdown(prose, lines)


def guessed(prose: Prose) -> Prose | None:
    """With the Markdown of an answer that was pasted as plain text, if the prose looks like one."""
    lines = lines_of(prose.text, prose.text_styles())
    return with_markdown(prose, lines) if add_guesses(prose.text, lines) else None


def respelt(reading: Prose) -> Prose:
    """With the next likeliest spelling at its seams, since a model keeps to one spelling in an answer.

    The colon of a lead-in is an even guess, and the rest are not. So where there are such, only they change.
    """
    colons = [seam for seam in reading.seams if "**" in seam.others[0]]
    return reading.edited((seam.start, seam.end, seam.others[0]) for seam in colons or reading.seams)
