"""The text that a member wants left out. A whole class comes with the same one, so it is prepared once."""

from functools import cached_property, lru_cache

import numpy as np

from wmcore.arrays import Array
from wmcore.check.member_view.sentences import Sentences
from wmcore.formats.scheme import windows_of
from wmcore.rng.digest import digest
from wmcore.text.prose import Prose
from wmcore.text.readings import visible
from wmcore.text.tokens.encoding import Tokenizer
from wmcore.text.tokens.letters import Letters


class Ignored:
    def __init__(self, text: str) -> None:
        self._prose = visible(Prose.of(text))
        self.text = self._prose.text
        self._windows: dict[tuple[Tokenizer | Letters, int], Array] = {}

    @cached_property
    def sentences(self) -> frozenset[str]:
        return frozenset(Sentences(self._prose).texts())

    def windows(self, tokenizer: Tokenizer | Letters, context: int) -> Array:
        if (tokenizer, context) not in self._windows:
            self._windows[tokenizer, context] = distinct_windows(self.text, tokenizer, context)
        return self._windows[tokenizer, context]


@lru_cache(maxsize=4)
def ignored(text: str) -> Ignored:
    return Ignored(text)


def distinct_windows(text: str, tokenizer: Tokenizer | Letters, context: int) -> Array:
    """A digest of each token together with its context."""
    return np.unique(digest(windows_of(tokenizer.encode(text).ids, context)[context:].copy()))
