"""A text as bare letters and digits, for the one mark that needs no model's tokenizer."""

import unicodedata
from functools import lru_cache

import numpy as np

from wmcore.text.tokens.encoding import Tokens


@lru_cache(maxsize=1 << 16)
def _bare(character: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", character).casefold()))


def letters_of(text: str) -> str:
    """Without case, accents, spaces or punctuation. Each character is read alone, so a text can be read in parts."""
    return "".join(map(_bare, text))


class Letters:
    """Stands where a tokenizer does. A token is one of `letters_of(text)`, and its id is the code point."""

    def encode(self, text: str) -> Tokens:
        starts = np.repeat(np.arange(len(text)), np.fromiter(map(len, map(_bare, text)), np.intp, len(text)))
        ids = np.frombuffer(letters_of(text).encode("utf-32-le"), "<u4").astype(np.int64)
        return Tokens(text, ids, np.stack([starts, starts + 1], axis=1))


LETTERS = Letters()
