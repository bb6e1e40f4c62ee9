"""Makes one prose of a file's chapters or parts."""

from collections.abc import Iterable

from wmcore.text.limits import refuse_if_too_many_characters
from wmcore.text.places import Place
from wmcore.text.prose import Prose
from wmcore.text.styles import Style


def joined(parts: Iterable[tuple[Place, Prose]]) -> Prose:
    """Its source is their text, without their markup."""
    texts: list[str] = []
    styles: list[Style] = []
    places: list[Place] = []
    notes: dict[str, None] = {}
    start, breaks_guessed = 0, False
    for place, prose in parts:
        notes |= dict.fromkeys(prose.notes)
        if not prose.text.strip():
            continue
        refuse_if_too_many_characters(start + len(prose.text))
        texts.append(prose.text)
        places.append(place._replace(start=start))
        styles += (each.moved(start) for each in prose.text_styles())
        start += len(prose.text) + 2
        breaks_guessed |= prose.breaks_guessed
    text = "\n\n".join(texts)
    return Prose(text, text, breaks_guessed, notes=tuple(notes), styles=tuple(styles), places=tuple(places))
