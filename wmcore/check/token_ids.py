"""Token ids that a caller gives in the place of a text."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from wmcore.arrays import Ints
from wmcore.errors import WmlensError
from wmcore.report import Hidden, Report, Span
from wmcore.text.tokens.encoding import Tokenizer, Tokens

_Range = TypeVar("_Range", Span, Hidden)


class SpelledIds:
    """The ids, with the text that they spell."""

    def __init__(self, ids: Sequence[int] | Ints, tokenizer: Tokenizer) -> None:
        own = _as_ids(ids, max(tokenizer.widths))
        known = tokenizer.token_bytes
        spelled = [known[i] if i < len(known) else b"" for i in own.tolist()]
        whole = b"".join(spelled)
        # Each byte that is no UTF-8 becomes one character, so that bytes and characters can be counted off.
        text = whole.decode("utf-8", "surrogateescape")
        character_ends = np.cumsum([0, *(len(c.encode("utf-8", "surrogateescape")) for c in text)])
        edges = np.cumsum([0, *map(len, spelled)])
        starts = np.searchsorted(character_ends, edges[:-1], side="right") - 1
        bounds = np.stack([starts, np.searchsorted(character_ends, edges[1:])], axis=1)
        self.tokens = Tokens(text.translate(dict.fromkeys(range(0xDC80, 0xDD00), "?")), own, bounds)

    def in_tokens(self, report: Report) -> Report:
        """The report of the text, with its offsets counted in tokens."""
        starts, ends = self.tokens.bounds.T

        def counted(part: _Range) -> _Range:
            first, stop = np.searchsorted(ends, part.start, side="right"), np.searchsorted(starts, part.end)
            return part.model_copy(update={"start": int(first), "end": int(stop)})

        spans, hidden = [counted(span) for span in report.spans], [counted(part) for part in report.hidden]
        return report.model_copy(update={"spans": spans, "hidden": hidden})


def _as_ids(ids: Sequence[int] | Ints, width: int) -> Ints:
    cure = "Give one flat list or array of whole numbers. A text goes to `check`."
    try:
        array = np.asarray(ids)
    except (TypeError, ValueError) as error:
        raise WmlensError("the token ids cannot be read as an array", cure) from error
    if array.ndim != 1 or (len(array) and array.dtype.kind not in "iu"):
        raise WmlensError("the token ids are not one sequence of whole numbers", cure)
    if len(outside := array[(array < 0) | (array >= width)]):
        raise WmlensError(
            f"{outside[0]} is no token of this key's tokenizer, whose ids run from 0 to {width - 1}",
            "Take out any padding, and use the tokenizer that the key names.",
        )
    return array.astype(np.int64)
