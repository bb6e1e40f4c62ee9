"""The text that a member wants left out. A whole class comes with the same one, so it is prepared once."""

from functools import cache, cached_property, lru_cache

from wmcore.check.member_view.sentences import Sentences
from wmcore.evidence.ignored import Ignored
from wmcore.text.prose import Prose
from wmcore.text.readings import visible
from wmcore.text.tokens.encoding import Tokenizer
from wmcore.text.tokens.letters import Letters


class TextToIgnore:
    def __init__(self, text: str) -> None:
        self._prose = visible(Prose.of(text))
        self.text = self._prose.text
        self.tokens = cache(self._tokens)

    @cached_property
    def sentences(self) -> frozenset[str]:
        return frozenset(Sentences(self._prose).texts())

    def _tokens(self, tokenizer: Tokenizer | Letters) -> Ignored:
        return Ignored([tokenizer.encode(self.text).ids])


@lru_cache(maxsize=4)
def prepared(text: str) -> TextToIgnore:
    return TextToIgnore(text)
