"""vLLM's Gumbel-max mark, with one key or two."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy import uint64 as u64

from wmcore.arrays import Array, Floats, Hashes, Ints, inline, kernel
from wmcore.errors import WmlensError
from wmcore.formats.format import CommandLine, Export, Fields, Format, PublishedKey, Sibling
from wmcore.formats.params import Params, Unused
from wmcore.formats.philox_engines import SIBLINGS, PhiloxParams, same_answers
from wmcore.formats.scheme import GumbelScheme, Scheme
from wmcore.rng.philox import high, low, philox


@inline
def _word(window: Ints, place: int) -> np.uint64:
    """A context is read in blocks of four words, and the last block is padded."""
    return low(u64(window[place]) if place < len(window) - 1 else u64(0xFFFFFFFF - place % 4))


@kernel
def _uniforms(keys: Hashes, windows: Ints) -> Floats:
    uniforms = np.empty((len(windows), len(keys)))
    width = windows.shape[1] - 1
    for i, window in enumerate(windows):
        for k, key in enumerate(keys):
            a, b, c, d = u64(0x574D4358), u64(width), u64(0), u64(0)
            for o in range(0, width, 4):
                a, b = a ^ _word(window, o), b ^ _word(window, o + 1)
                c, d = c ^ _word(window, o + 2), d ^ _word(window, o + 3)
                a, b, c, d = philox(a, b, c, d, low(key) ^ u64(o), high(key))
            token = window[width]
            words = philox(u64(token >> 2), a, b, c, low(key) ^ d, high(key) ^ u64(0x574D544B))
            uniforms[i, k] = np.float32(((words[token & 3] >> u64(8)) + 1.0) / (2**24 + 1))
    return uniforms


@dataclass(frozen=True, repr=False, kw_only=True)
class VllmScheme(GumbelScheme):
    keys: tuple[int, ...]

    def pivots(self, windows: Ints) -> Array:
        return _uniforms(np.array(self.keys, np.uint64), windows)


class Vllm(PhiloxParams):
    algorithm: Literal["gumbel", "dual_key_gumbel"] = "gumbel"
    enforce: Unused = None

    def schemes(self) -> list[Scheme]:
        keys = (
            (self.key,) if self.algorithm == "gumbel" else (self._derived(b"key_a"), self._derived(b"key_b"))
        )
        return [VllmScheme(**self.scheme_fields(keys))]

    def _derived(self, label: bytes) -> int:
        return int.from_bytes(hashlib.sha256(label + self.key.to_bytes(8, "big")).digest()[:8], "big")


class VllmFormat(Format):
    name = "vllm"
    sections = ("watermark_config", "watermark-config")
    own_fields = ("key_file",)
    command_line = CommandLine("vllm", "watermark-config", ("tokenizer", "serve", "model"), ("config",))
    engine = "vllm"
    published_secrets = (42,)
    published_keys = (
        PublishedKey("vLLM example", {"key": 42}),
        PublishedKey("vLLM dual-key example", {"key": 42, "algorithm": "dual_key_gumbel"}),
    )
    secret_bits = 64

    def parse(self, params: Fields) -> Params:
        return Vllm.model_validate(params)

    def stand_in_secret(self, params: Fields) -> Fields:
        return {"key": 0}

    def export(self, settings: Params) -> Export:
        assert isinstance(settings, Vllm)
        return Export(
            settings.config(two_keys=settings.algorithm != "gumbel") | {"enforce": True},
            'Start vLLM with --watermark-config "$(cat FILE)". It will ignore a request to leave the mark out, but it'
            " cannot mark at temperature 0 or in beam search, so fix the temperature in the chat page."
            + same_answers("dual_key_gumbel")
            * (settings.algorithm == "gumbel"),
        )

    def with_files_read(self, params: Fields, read: Callable[[str], bytes] | None) -> Fields:
        """vLLM can take its secret from a second file."""
        params = dict(params)
        if (name := params.pop("key_file", None)) is None:
            return params
        if read is None or not isinstance(name, str) or params.get("key") is not None:
            raise WmlensError("parameter 'key_file' cannot be used here", "Give the number as 'key' instead.")
        digits = read(name).strip()
        if not re.fullmatch(rb"\d{1,20}", digits):
            raise WmlensError(
                f"the key_file {name} is not 1 to 20 decimal digits", "Use the file that vLLM reads."
            )
        return params | {"key": int(digits)}

    def siblings(self, settings: Params) -> list[Sibling]:
        return SIBLINGS
