"""Puts the pages that `srcdoc` attributes hold in the place of their frames."""

import re
from collections.abc import Iterator
from html import unescape

from wmcore.text.prose import Edit, Prose

ENTITY = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[a-zA-Z][a-zA-Z0-9]{1,31});?")
FRAME = "unfolded-frame"
_ATTRIBUTES = r"""(?:(?!\ssrcdoc\s*=)(?:[^<>"']|"[^"]*+"|'[^']*+'))*+"""
_FRAME = re.compile(
    rf"""<iframe(?P<before>{_ATTRIBUTES})\ssrcdoc\s*=\s*(?P<page>"[^"]*+"|'[^']*+')(?P<after>{_ATTRIBUTES})>""",
    re.IGNORECASE,
)
_DEEPEST = 8


def with_frames_unfolded(page: Prose) -> Prose:
    for _ in range(_DEEPEST):
        if (unfolded := page.edited(_unfoldings(page.text))) is page:
            break
        page = unfolded
    return page


def _unfoldings(markup: str) -> Iterator[Edit]:
    for frame in _FRAME.finditer(markup):
        start, end = frame.start("page") + 1, frame.end("page") - 1
        yield frame.start(), start, f"<{FRAME}{frame['before']}{frame['after'].rstrip('/')}>"
        yield from ((*entity.span(), unescape(entity[0])) for entity in ENTITY.finditer(markup, start, end))
        yield end, frame.end(), f"</{FRAME}><iframe>"
