"""NVIDIA TensorRT-LLM's Gumbel-max mark, with one key or two."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy import uint64 as u64

from wmcore.arrays import Array, Floats, Hashes, Ints, kernel
from wmcore.formats import models
from wmcore.formats.format import CommandLine, Export, Fields, Format, PublishedKey, Sibling
from wmcore.formats.params import Params, Unused
from wmcore.formats.philox_engines import SIBLINGS, PhiloxParams, same_answers
from wmcore.formats.scheme import GumbelScheme, Scheme
from wmcore.rng.philox import high, low, philox


@kernel
def _split_mix(z: np.uint64) -> np.uint64:
    z = (z ^ (z >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> u64(27))) * u64(0x94D049BB133111EB)
    return z ^ (z >> u64(31))


@kernel
def _uniforms(keys: Hashes, windows: Ints) -> Floats:
    uniforms = np.empty((len(windows), len(keys)))
    for i, window in enumerate(windows):
        for k, seed in enumerate(keys):
            for token in window[:-1]:
                seed = _split_mix((seed ^ u64(token)) + u64(0x9E3779B97F4A7C15))
            word = philox(u64(window[-1]), u64(0), u64(0), u64(0), low(seed), high(seed))[0]
            uniforms[i, k] = (2.0 * (word >> u64(9)) + 1) / 2**24
    return uniforms


@dataclass(frozen=True, repr=False, kw_only=True)
class TensorRtScheme(GumbelScheme):
    keys: tuple[int, ...]

    def pivots(self, windows: Ints) -> Array:
        return _uniforms(np.array(self.keys, np.uint64), windows)


class TensorRtLlm(PhiloxParams):
    algorithm: Literal["gumbel", "gumbel_dual_key"] = "gumbel"
    allow_request_opt_out: Unused = None

    def schemes(self) -> list[Scheme]:
        second = () if self.algorithm == "gumbel" else (int(_split_mix(u64(self.key ^ 0xD1B54A32D192ED03))),)
        return [TensorRtScheme(**self.scheme_fields((self.key, *second)))]


class TensorRtLlmFormat(Format):
    name = "tensorrt-llm"
    sections = ("watermark_config",)
    command_line = CommandLine("trtllm", "", ("tokenizer", "serve"), ("config", "extra-llm-api-options"))
    engine = "tensorrt-llm"
    published_secrets = (123456789,)
    # With two keys, the first is this one too.
    published_keys = (
        PublishedKey("TensorRT-LLM example", {"key": 123456789}, models.OPEN_WEIGHTS | {models.GPT2}),
    )
    secret_bits = 64

    def parse(self, params: Fields) -> Params:
        return TensorRtLlm.model_validate(params)

    def stand_in_secret(self, params: Fields) -> Fields:
        return {"key": 0}

    def export(self, settings: Params) -> Export:
        assert isinstance(settings, TensorRtLlm)
        if settings.context_width > 64:
            raise ValueError("context_width is over 64")
        config = settings.config(two_keys=settings.algorithm != "gumbel") | {"allow_request_opt_out": False}
        return Export(
            {"watermark_config": config},
            "Give the inner fields to WatermarkConfig, or add the whole entry to the server's YAML options (JSON is"
            " YAML). Requests cannot opt out, but greedy ones and beam search are not marked, so fix the temperature"
            " in the chat page." + same_answers("gumbel_dual_key") * (settings.algorithm == "gumbel"),
        )

    def siblings(self, settings: Params) -> list[Sibling]:
        return SIBLINGS
