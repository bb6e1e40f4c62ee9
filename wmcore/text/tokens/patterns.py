"""The regular expressions by which byte-level tokenizers cut a text into words, before they merge its bytes."""

_ENDINGS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_BLANKS = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"

GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
DIGIT = r"\p{N}"
_THREE_DIGITS = r"\p{N}{1,3}"


def _by_letters(digits: str) -> str:
    return rf"{_ENDINGS}|{_LEAD}\p{{L}}+|{digits}| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{_BLANKS}"


def _by_case(ending: str, digits: str) -> str:
    words = f"{_LEAD}{_UPPER}*{_LOWER}+{ending}|{_LEAD}{_UPPER}+{_LOWER}*{ending}"
    return rf"{words}|{digits}| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|{_BLANKS}"


_DEEPSEEK = (
    r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+"""
    "|[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+| ?[\\p{P}\\p{S}]+[\r\n]*|\\s*[\r\n]+|\\s+(?!\\S)|\\s+"
)

_NAMED = {
    "gpt-2 phi-2 mpt olmo jais exaone4 roberta-bpe trillion": (GPT2,),
    "smollm starcoder refact command-r codeshell exaone minerva-7b": (DIGIT, GPT2),
    "llama-bpe llama3 llama-v3 falcon3 falcon-h1 lfm2 dbrx smaug-bpe glm4 glm5 chatglm-bpe": (
        _by_letters(_THREE_DIGITS),
    ),
    "qwen2 deepseek-r1-qwen stablelm2 hunyuan megrez solar-open": (_by_letters(DIGIT),),
    "qwen35": (
        rf"{_ENDINGS}|{_LEAD}[\p{{L}}\p{{M}}]+|\p{{N}}| ?[^\s\p{{L}}\p{{M}}\p{{N}}]+[\r\n]*|{_BLANKS}",
    ),
    "gpt-4o llama4 minimax-m2": (_by_case(f"{_ENDINGS}?", _THREE_DIGITS),),
    "tekken pixtral": (_by_case("", DIGIT),),
    "deepseek-v3 hunyuan-dense": (_THREE_DIGITS, "[一-龥\u3040-ゟ゠-ヿ]+", _DEEPSEEK),
    "deepseek-coder": ("[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", "[一-龥ࠀ-一가-\ud7ff]+", DIGIT),
    "falcon": (r"[\p{P}\$\+<=>\^~\|`]+", GPT2, "[0-9][0-9][0-9]"),
    "default": (r"[\p{P}\$\+<=>\^~\|]+", GPT2, r"\p{N}+", "[0-9][0-9][0-9]"),
}

PATTERNS: dict[str, tuple[str, ...]] = {
    name: each for names, each in _NAMED.items() for name in names.split()
}
"""By the name that a GGUF file gives. Each expression cuts up the pieces that the one before it left."""

KNOWN = frozenset(pattern for each in PATTERNS.values() for pattern in each)
"""These mean the same to the `regex` module as to the `tokenizers` library. Others may not."""
