"""Text to token ids, each with its place in the text."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import tokenizers

from wmcore.arrays import Array, Floats, Ints

_PIECE = 1 << 15
"""Characters encoded at a time: the library keeps about 100 bytes for each while it works."""
_MARGIN = 256
"""Characters read on either side of a piece, so that its edges are tokenized as in the whole text."""
_PIECES_AT_ONCE = 8

_SEAMS = ((re.compile(r"(?<=[.!?])\s|(?<=[。！？])"), 6.0), (re.compile(r"\n+"), 20.0))
_WHOLE_TEXT = 100.0


@dataclass(frozen=True)
class Tokens:
    text: str
    ids: Ints
    bounds: Array
    """Shape (tokens, 2): where each starts and ends, in code points. The bytes of one character share it."""

    @cached_property
    def seams(self) -> Floats:
        """Before each token, and after the last: how much likelier than elsewhere a paste is to start or end."""
        weights = np.ones(len(self.ids) + 1)
        for pattern, weight in _SEAMS:
            places = [match.start() for match in pattern.finditer(self.text)]
            weights[np.searchsorted(self.bounds[:, 0], places)] = weight
        weights[[0, -1]] = _WHOLE_TEXT
        return weights


class Tokenizer:
    def __init__(self, engine: tokenizers.Tokenizer, model_width: int | None) -> None:
        engine.no_truncation()
        engine.no_padding()
        self._engine = engine
        self.base_size: int = engine.get_vocab_size(with_added_tokens=False)
        self.size: int = max(self.base_size, max(engine.get_added_tokens_decoder(), default=0) + 1)
        self.model_width = model_width
        """The width of the model's logits, if its configuration came with the tokenizer."""

    @property
    def widths(self) -> list[int]:
        """The plausible values of `vocab_size`, likeliest first."""
        padded = [] if self.model_width else [-(-self.size // step) * step for step in (64, 128)]
        # OPT has RoBERTa's tokenizer, and wider logits.
        borrowed = [50272] if self.size == 50265 else []
        return list(dict.fromkeys([self.model_width or self.size, self.size, *borrowed, *padded]))

    def encode(self, text: str) -> Tokens:
        """With no special tokens added."""
        ids, bounds = [np.zeros(0, np.int64)], [np.zeros((0, 2), np.int32)]
        starts = range(0, len(text), _PIECE)
        for first in range(0, len(starts), _PIECES_AT_ONCE):
            batch = starts[first : first + _PIECES_AT_ONCE]
            pieces = [text[max(0, start - _MARGIN) : start + _PIECE + _MARGIN] for start in batch]
            for start, piece in zip(
                batch, self._engine.encode_batch(pieces, add_special_tokens=False), strict=True
            ):
                offsets = np.fromiter(chain.from_iterable(piece.offsets), np.int32, 2 * len(piece))
                offsets = offsets.reshape(-1, 2) + max(0, start - _MARGIN)
                last = start + _PIECE >= len(text)
                own = (offsets[:, 0] >= start) & (last | (offsets[:, 0] < start + _PIECE))
                ids.append(np.array(piece.ids, np.int64)[own])
                bounds.append(offsets[own])
        return Tokens(text, np.concatenate(ids), np.concatenate(bounds))

    def encode_each(self, texts: list[str]) -> list[list[int]]:
        return [piece.ids for piece in self._engine.encode_batch_fast(texts, add_special_tokens=False)]
