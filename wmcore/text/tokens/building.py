"""Builds the `tokenizers` library's kind of tokenizer from a bare list of tokens, as other files hold them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers

from wmcore.text.tokens import spelling
from wmcore.text.tokens.families import Family, family_of
from wmcore.text.tokens.patterns import PATTERNS
from wmcore.text.tokens.spelling import BLANK

Merges = list[tuple[str, str]]


class Kind(IntEnum):
    """SentencePiece's numbers, which GGUF has kept."""

    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


@dataclass(frozen=True)
class Vocabulary:
    tokens: Sequence[str]
    kinds: Sequence[int]

    def family(self, is_byte_level: bool) -> Family | None:
        return family_of(lambda id: spelling.bytes_of(self.tokens[id], is_byte_level), len(self.tokens))

    def merges_by(self, scores: Sequence[float]) -> Merges:
        """Where a file only ranks its tokens, any two that spell a third may merge, the highest score first."""
        ids = {token: id for id, token in enumerate(self.tokens) if self._is_ordinary(id)}
        return [
            (token[:cut], token[cut:])
            for token in sorted(ids, key=lambda token: (-scores[ids[token]], -len(token)))
            for cut in range(1, len(token))
            if token[:cut] in ids and token[cut:] in ids
        ]

    def _is_ordinary(self, id: int) -> bool:
        kind = self.kinds[id]
        return kind == Kind.NORMAL or (kind == Kind.USER_DEFINED and not self.tokens[id].strip(BLANK))

    def bpe(self, merges: Merges, **options: bool) -> Tokenizer:
        """The tokens after the last ordinary one become added tokens, and the padding at the very end is dropped."""
        used = [id for id, token in enumerate(self.tokens) if not self._is_padding(id, token)]
        base_size = 1 + max(id for id in used if self.kinds[id] in (Kind.NORMAL, Kind.BYTE))
        ids: dict[str, int] = {}
        for id, token in enumerate(self.tokens[: used[-1] + 1]):
            ids[token if token and token not in ids else f"<unnamed {id}>"] = id
        base = {token: id for token, id in ids.items() if id < base_size}
        merges = [(left, right) for left, right in merges if left + right in base]
        tokenizer = Tokenizer(models.BPE(base, merges, **options))
        special = (Kind.UNKNOWN, Kind.CONTROL, Kind.USER_DEFINED)
        added = [
            t for t, id in ids.items() if id >= base_size or (self.kinds[id] in special and t.strip(BLANK))
        ]
        tokenizer.add_tokens([AddedToken(token, normalized=False) for token in added])
        return tokenizer

    def _is_padding(self, id: int, token: str) -> bool:
        return self.kinds[id] == Kind.UNUSED or token == f"[PAD{id}]"


def byte_level(
    vocabulary: Vocabulary, merges: Merges, patterns: Sequence[str], *, whole_words: bool
) -> Tokenizer:
    tokenizer = vocabulary.bpe(merges, ignore_merges=whole_words)
    cuts = [pre_tokenizers.Split(Regex(pattern), "isolated") for pattern in patterns]
    to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*cuts, to_bytes])
    if tuple(patterns) in (PATTERNS["qwen2"], PATTERNS["qwen35"]):
        tokenizer.normalizer = normalizers.NFC()
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer


def by_character(vocabulary: Vocabulary, merges: Merges, *, leading_blank: bool) -> Tokenizer:
    return with_blanks(vocabulary.bpe(merges, byte_fallback=True), leading_blank=leading_blank)


def with_blanks(tokenizer: Tokenizer, *, leading_blank: bool) -> Tokenizer:
    scheme = "first" if leading_blank else "never"
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(BLANK, scheme, split=False)
    tokenizer.decoder = decoders.Sequence(
        [decoders.Replace(BLANK, " "), decoders.ByteFallback(), decoders.Fuse()]
    )
    return tokenizer
