"""The vocabularies in common use, known by a few of their tokens, whatever kind of file they come in."""

from collections.abc import Callable
from dataclasses import dataclass

_LANDMARK_IDS = (5000, 15000, 30000)
_MOST_ADDED = 2100


@dataclass(frozen=True)
class Family:
    """Models whose ordinary tokens have the same ids."""

    family: str
    tokenizer: str
    """A name on the hub."""
    landmarks: tuple[str | bytes, ...]
    """The tokens at `_LANDMARK_IDS`."""
    lengths: tuple[int, ...]
    """The tokenizers', with their added tokens. Some engines use this in place of the logits' width."""
    widths: tuple[int, ...]
    """The logits', the commonest first."""
    words: str = ""
    """How a byte-level tokenizer cuts words: a name in `patterns.PATTERNS`."""
    leading_blank: bool = False
    """Whether a SentencePiece tokenizer starts a text with a blank."""
    open_copy: str = ""
    """For a gated `tokenizer`: a model from the same makers that has the same vocabulary."""


# fmt: off
FAMILIES = (
    Family("GPT-2", "openai-community/gpt2", (" entirely", " consume", " Mineral"), (50257,), (50257,), "gpt-2"),
    Family("OPT", "FacebookAI/roberta-base", ("ification", " poisoning", " JOHN"), (50265,), (50272,), "gpt-2"),
    Family("SmolLM2", "HuggingFaceTB/SmolLM2-135M-Instruct", (" properly", " instinct", "}/{"),
           (49152,), (49152,), "smollm"),
    Family("Mistral 7B", "mistralai/Mistral-7B-v0.1", ("END", " approval", "ァ"),
           (32000,), (32000,), leading_blank=True),
    Family("Mistral v0.3", "mistralai/Mistral-7B-Instruct-v0.3", ("DR", " breathing", "ा"),
           (32768,), (32768,), leading_blank=True),
    Family("Mistral Tekken", "mistralai/Mistral-Nemo-Instruct-2407", (" र", ".close", "_ids"),
           (131072,), (131072,), "tekken"),
    Family("Llama 2 and Phi-3", "microsoft/Phi-3-mini-4k-instruct", ("ème", " featured", "è"),
           (32000, 32011), (32000, 32064), leading_blank=True),
    Family("Llama 3", "meta-llama/Llama-3.1-8B-Instruct", (" Web", "Pol", " shrink"),
           (128256,), (128256,), "llama-bpe", open_copy="facebook/KernelLLM"),
    Family("Llama 4", "meta-llama/Llama-4-Scout-17B-16E-Instruct", ("ài", " czy", "プロ"),
           (202048,), (202048,), "llama4"),
    Family("Qwen2.5 and 3", "Qwen/Qwen2.5-0.5B-Instruct", (" difficult", ".Not", " pec"),
           (151665, 151669), (151936, 152064), "qwen2"),
    Family("Qwen3.5", "Qwen/Qwen3.5-0.8B", (" transform", "unwrap", " mé"), (248320,), (248320,), "qwen35"),
    Family("Gemma 2", "google/gemma-2-2b-it", ("画像", "rev", " στη"),
           (256000,), (256000,), open_copy="google/siglip2-base-patch16-224"),
    Family("Gemma 3 and 4", "google/gemma-4-E2B-it", ("player", " ISBN", " vegetation"),
           (262144, 262145), (262144, 262208)),
    Family("gpt-oss", "openai/gpt-oss-20b", (" members", " LOG", " inser"), (200019,), (201088,), "gpt-4o"),
    Family("DeepSeek", "deepseek-ai/DeepSeek-V3", (b"\xe0\xa8", " horse", "connection"),
           (128815,), (129280,), "deepseek-v3"),
)
# fmt: on


def family_of(bytes_of: Callable[[int], bytes], size: int) -> Family | None:
    """`bytes_of` gives the token with an id, in a vocabulary of this size."""
    for family in FAMILIES:
        if min(family.widths) - _MOST_ADDED <= size <= max(family.widths) + _MOST_ADDED:
            landmarks = [token.encode() if isinstance(token, str) else token for token in family.landmarks]
            if size > max(_LANDMARK_IDS) and list(map(bytes_of, _LANDMARK_IDS)) == landmarks:
                return family
    return None
