"""The tokenizer in the header of a GGUF file, which is how llama.cpp and Ollama keep a model."""

import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gguf import GGUFReader, GGUFValueType
from tokenizers import Tokenizer

from wmcore.text.tokens import building
from wmcore.text.tokens.patterns import PATTERNS
from wmcore.text.tokens.spelling import BLANK

_WHOLE_WORDS = [PATTERNS[name] for name in ("llama-bpe", "gpt-4o", "tekken")]


class _Header(GGUFReader):
    """The library makes several numpy arrays of each item in a list, and takes gigabytes for Gemma's tokens."""

    def _get_field_parts(self, orig_offs: int, raw_type: int) -> Any:
        if raw_type != GGUFValueType.ARRAY:
            return super()._get_field_parts(orig_offs, raw_type)
        kind, count = int(self._get(orig_offs, np.uint32)[0]), int(self._get(orig_offs + 4, np.uint64)[0])
        place = orig_offs + 12
        if kind == GGUFValueType.STRING:
            items, content = [], self.data.data
            size_at = struct.Struct("<Q" if self.endianess.name == "LITTLE" else ">Q").unpack_from
            for _ in range(min(count, 2_000_000)):
                start = place + 8
                place = start + size_at(content, place)[0]
                items.append(str(content[start : min(place, start + 65536)], "utf-8", "replace"))
        else:
            numbers = self._get(place, self.gguf_scalar_to_np[GGUFValueType(kind)], min(count, 2_000_000))
            items, place = numbers.tolist(), place + numbers.nbytes
        if len(items) != count or place > len(self.data):
            raise ValueError("it is cut short or damaged")
        return place - orig_offs, [items], [0], [GGUFValueType.ARRAY]

    def _build_tensors(self, start_offs: int, fields: Any) -> None:
        """The weights are not needed, and Ollama's can be of kinds that the library does not know."""


def header_of(path: Path) -> dict[str, Any]:
    return {
        name: field.parts[-1] if field.types == [GGUFValueType.ARRAY] else field.contents()
        for name, field in _Header(path).fields.items()
        if name.startswith("tokenizer.ggml.")
    }


def tokenizer_of(header: Mapping[str, Any]) -> tuple[Tokenizer, int]:
    """And the width of the logits, up to which the list of tokens is padded."""
    fields = {name.removeprefix("tokenizer.ggml."): value for name, value in header.items()}
    if not (tokens := fields.get("tokens")):
        raise ValueError("it holds no tokenizer")
    kinds = fields.get("token_type") or [building.Kind.NORMAL] * len(tokens)
    merges = [
        (merge[:cut], merge[cut + 1 :])
        for merge in fields.get("merges") or []
        for cut in [merge.index(" ", 1)]
    ]
    if fields["model"] == "gpt2":
        vocabulary = building.Vocabulary(tokens, kinds)
        # Ollama writes "default" for every way of cutting words that it does not know.
        family = vocabulary.family(is_byte_level=True)
        words = fields.get("pre") or "default"
        words = family.words if family and (words == "default" or words not in PATTERNS) else words
        if words not in PATTERNS:
            raise ValueError(f"it cuts words in a way that is not known here, {words!r}")
        whole_words = PATTERNS[words] in _WHOLE_WORDS
        return building.byte_level(vocabulary, merges, PATTERNS[words], whole_words=whole_words), len(tokens)
    if fields["model"] not in ("llama", "gemma4"):
        raise ValueError(f"its tokenizer is of a kind that is not known here, {fields['model']!r}")
    vocabulary = building.Vocabulary([token.replace(" ", BLANK) for token in tokens], kinds)
    family = vocabulary.family(is_byte_level=False)
    leading_blank = (
        family.leading_blank if family else fields.get("add_space_prefix", fields["model"] == "llama")
    )
    merges = merges or vocabulary.merges_by(fields["scores"])
    return building.by_character(vocabulary, merges, leading_blank=leading_blank), len(tokens)
