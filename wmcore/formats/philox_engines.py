"""The fields that vLLM and TensorRT-LLM have in common. Their marks are unrelated."""

from typing import Any, Literal

from wmcore.formats.format import Sibling
from wmcore.formats.params import Chance, Context, Count, Params, Unsigned, Unused
from wmcore.formats.scheme import UNLIMITED

SIBLINGS = [
    Sibling("vllm", {"algorithm": "gumbel"}),
    Sibling("vllm", {"algorithm": "dual_key_gumbel"}),
    Sibling("tensorrt-llm", {"algorithm": "gumbel"}),
    Sibling("tensorrt-llm", {"algorithm": "gumbel_dual_key"}),
]
"""The two engines take the same configuration, so either is easily mistaken for the other."""


def same_answers(two_keys: str) -> str:
    return (
        " With this key the engine gives the same answer whenever it gets the same prompt. For varied answers,"
        f" make a key with --param algorithm={two_keys}."
    )


class PhiloxParams(Params):
    secret_fields = ("key",)
    context_field = "context_width"

    key: Unsigned
    context_width: Context = 4
    alpha: Chance = 0.1
    """The chance that a token uses the second key."""
    prf: Literal["philox"] = "philox"
    deduplicate_contexts: Literal["single_turn", "none", "all"] = "single_turn"
    deduplicate_contexts_max_history: Count | None = 8192
    allow_target_only_watermarking: Unused = None

    def config(self, *, two_keys: bool) -> dict[str, Any]:
        """The algorithm, the key, and those other fields that were given or that the mark depends on."""
        given = self.model_dump(exclude_unset=True, exclude={"alpha"})
        return self.engine_fields("algorithm", "key", "context_width", *["alpha"] * two_keys) | given

    def scheme_fields(self, keys: tuple[int, ...]) -> dict[str, Any]:
        history = self.deduplicate_contexts_max_history or UNLIMITED
        return {
            "keys": keys,
            "chances": (1.0,) if len(keys) == 1 else (1 - self.alpha, self.alpha),
            "context": self.context_width,
            "history": 0 if self.deduplicate_contexts == "none" else history,
        }
