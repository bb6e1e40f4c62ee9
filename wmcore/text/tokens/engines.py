"""The two things that can encode a text: our own tables for the usual tokenizers, and the library for the rest."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import regex

from wmcore.arrays import Array, Ints
from wmcore.text.tokens import bpe_kernels as kernels
from wmcore.text.tokens import spelling
from wmcore.text.tokens.bpe_tables import Tables

if TYPE_CHECKING:
    import tokenizers


class Engine(ABC):
    base_size: int
    size: int
    """With the added tokens."""

    @abstractmethod
    def encode(self, text: str) -> tuple[Ints, Array]:
        """The ids, with no special tokens added, and the start and end of each in code points."""

    @abstractmethod
    def encode_each(self, texts: list[str]) -> list[list[int]]: ...

    @abstractmethod
    def bytes_of(self, id: int) -> bytes: ...


class LibraryEngine(Engine):
    def __init__(self, library: "tokenizers.Tokenizer") -> None:
        library.no_truncation()
        library.no_padding()
        self._library = library
        self._is_byte_level = "ByteLevel" in repr(library.pre_tokenizer)
        self.base_size = library.get_vocab_size(with_added_tokens=False)
        self.size = max(self.base_size, max(library.get_added_tokens_decoder(), default=0) + 1)

    def encode(self, text: str) -> tuple[Ints, Array]:
        (encoded,) = self._library.encode_batch([text], add_special_tokens=False)  # This one frees the GIL.
        bounds = np.fromiter(chain.from_iterable(encoded.offsets), np.int32, 2 * len(encoded))
        return np.array(encoded.ids, np.int64), bounds.reshape(-1, 2)

    def encode_each(self, texts: list[str]) -> list[list[int]]:
        return [each.ids for each in self._library.encode_batch_fast(texts, add_special_tokens=False)]

    def bytes_of(self, id: int) -> bytes:
        return spelling.bytes_of(self._library.id_to_token(id) or "", self._is_byte_level)


@cache
def _cutter(pattern: str) -> "regex.Pattern[str]":
    return regex.compile(f"({pattern})")


class TableEngine(Engine):
    def __init__(self, tables: Tables) -> None:
        self._tables, self._rules = tables, tables.rules
        self.base_size, self.size = tables.rules.base_size, len(tables.ends)
        sizes: dict[str, set[int]] = {}
        for token in self._rules.added:
            sizes.setdefault(token[0], set()).add(len(token))
        self._added_sizes = {first: sorted(each, reverse=True) for first, each in sizes.items()}
        self._added_start = re.compile("|".join(map(re.escape, sizes)) or "(?!)")

    def bytes_of(self, id: int) -> bytes:
        ends = self._tables.ends
        return self._tables.spelled[ends[id - 1] if id else 0 : ends[id]].tobytes()

    def encode(self, text: str) -> tuple[Ints, Array]:
        if not self._rules.nfc or unicodedata.is_normalized("NFC", text):
            return self._encode([text])
        # Each composed character stands for the whole cluster that it came from.
        clusters = regex.findall(r"\X", text)
        composed = [unicodedata.normalize("NFC", cluster) for cluster in clusters]
        edges = np.cumsum([0, *map(len, clusters)], dtype=np.int32)
        cluster_of = np.repeat(np.arange(len(clusters)), list(map(len, composed)))
        ids, bounds = self._encode(["".join(composed)])
        return ids, np.stack(
            [edges[cluster_of[bounds[:, 0]]], edges[cluster_of[bounds[:, 1] - 1] + 1]], axis=1
        )

    def encode_each(self, texts: list[str]) -> list[list[int]]:
        texts = [unicodedata.normalize("NFC", text) for text in texts] if self._rules.nfc else texts
        ids, bounds = self._encode(texts)
        every, ends = ids.tolist(), np.searchsorted(bounds[:, 0], np.cumsum(list(map(len, texts)))).tolist()
        return [every[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def _encode(self, texts: list[str]) -> tuple[Ints, Array]:
        """The bounds are those in the texts put end to end."""
        lengths: list[int] = []
        unusual: dict[int, int] = {}
        for text in texts:
            for start, end, added in self._stretches(text):
                if added is not None or self._wants_blank(text[start], start):
                    unusual[len(lengths)] = kernels.AFTER_BLANK if added is None else added
                lengths += map(len, self._words(text[start:end])) if added is None else [end - start]
        kinds = np.full(len(lengths), kernels.ORDINARY)
        kinds[list(unusual)] = list(unusual.values())
        codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
        tables, rules = self._tables, self._rules
        return kernels.encode(
            codes,
            np.array(lengths, np.int64),
            kinds,
            tables.table,
            tables.merged,
            tables.byte_ids,
            rules.by_character,
        )

    def _wants_blank(self, first: str, place: int) -> bool:
        rule = self._rules.leading_blank
        due = rule == "always" or (rule == "first" and not place)
        return rule == "even after a blank" or (due and first not in (" ", spelling.BLANK))

    def _stretches(self, text: str) -> Iterator[tuple[int, int, int | None]]:
        """The added tokens with their ids, the leftmost and longest first, and what lies between them."""
        done = place = 0
        while match := self._added_start.search(text, place):
            start, place = match.span()
            for size in self._added_sizes[match[0]]:
                if (token := text[start : start + size]) in self._rules.added:
                    id, strips_left, strips_right = self._rules.added[token]
                    place = start + len(token)
                    while strips_left and start > done and text[start - 1].isspace():
                        start -= 1
                    while strips_right and text[place : place + 1].isspace():
                        place += 1
                    if done < start:
                        yield done, start, None
                    yield start, place, id
                    done = place
                    break
        if done < len(text):
            yield done, len(text), None

    def _words(self, text: str) -> list[str]:
        words = [text]
        for pattern in self._rules.patterns:
            split = _cutter(pattern).split
            words = list(filter(None, chain.from_iterable(split(word, concurrent=False) for word in words)))
        return words
