"""Text to token ids, each with its place in the text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wmcore.arrays import Array, Ints
from wmcore.text.tokens.engines import Engine
from wmcore.text.tokens.families import Family, family_of

_PIECE = 1 << 15
"""Characters encoded at a time: an engine keeps about 100 bytes for each while it works."""
_MARGIN = 256
"""Characters read on either side of a piece, so that its edges are tokenized as in the whole text."""


@dataclass(frozen=True)
class Tokens:
    text: str
    ids: Ints
    bounds: Array
    """Shape (tokens, 2): where each starts and ends, in code points. The bytes of one character share it."""


class Tokenizer:
    def __init__(self, engine: Engine, model_width: int | None) -> None:
        self._engine = engine
        self.base_size, self.size = engine.base_size, engine.size
        self.model_width = model_width if model_width and self.could_be_width(model_width) else None
        """The width of the model's logits, if its configuration came with the tokenizer."""

    def could_be_width(self, width: int) -> bool:
        return self.base_size <= width <= max(1.1 * self.size, self.size + 4096)

    @cached_property
    def family(self) -> Family | None:
        return family_of(self._engine.bytes_of, self.size)

    @property
    def widths(self) -> list[int]:
        """The plausible values of `vocab_size`, likeliest first."""
        if self.model_width:
            # OPT has RoBERTa's tokenizer, and wider logits.
            borrowed = [50272] if self.size == 50265 else []
            return list(dict.fromkeys([self.model_width, self.size, *borrowed]))
        known = [width for width in self.family.widths if width >= self.base_size] if self.family else []
        padded = [-(-self.size // step) * step for step in (64, 128)]
        return list(dict.fromkeys([*known, self.size, *padded]))

    @cached_property
    def token_bytes(self) -> list[bytes]:
        """What each token stands for, by its id."""
        return list(map(self._engine.bytes_of, range(self.size)))

    @cached_property
    def ids_by_bytes(self) -> dict[bytes, int]:
        """Of two tokens with the same bytes it has the later, since the earlier is only a fallback."""
        return {raw: id for id, raw in enumerate(self.token_bytes) if raw}

    def encode(self, text: str) -> Tokens:
        """With no special tokens added."""
        if len(text) <= _PIECE:
            return Tokens(text, *self._engine.encode(text))
        ids, bounds = [], []
        for start in range(0, len(text), _PIECE):
            first = max(0, start - _MARGIN)
            its_ids, offsets = self._engine.encode(text[first : start + _PIECE + _MARGIN])
            offsets += first
            last = start + _PIECE >= len(text)
            own = (offsets[:, 0] >= start) & (last | (offsets[:, 0] < start + _PIECE))
            ids.append(its_ids[own])
            bounds.append(offsets[own])
        return Tokens(text, np.concatenate(ids), np.concatenate(bounds))

    def encode_each(self, texts: list[str]) -> list[list[int]]:
        return self._engine.encode_each(texts)
