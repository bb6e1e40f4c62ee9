"""Texts and random keys that the benchmarks and the tests share."""

import json
import random
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from testkit.paths import REAL
from wmcore import Key

GPT2 = "openai-community/gpt2"

_SENTENCES = (
    "I will not talk while the teacher is talking",
    "The committee met on Tuesday and agreed to put off the vote until the spring",
    "All of the water in the tank had frozen by the morning",
    "Please keep this door closed at all times, even when the building is empty",
    "It is one of the most important things that a person can learn in life",
    "We walked along the river as far as the second bridge, and then turned back",
    "This page has been left blank on purpose",
    "Prices include tax, and are correct at the time of going to press",
    "She said that she would think about it and let them know by the end of the week",
    "In conclusion, there are many reasons to agree and to disagree with the statement",
)
_TEMPLATES = (
    "{n}. Order number {big} was sent to depot {small} on day {n}.",
    "- Week {n}: read pages {small} to {big} and answer the questions.",
    "| {n} | {small} | {big} | passed |",
    "Question {n} ({small} marks): explain your answer to part {small}.",
    "2024-03-{small:02} 10:{small:02} INFO request {big} finished in {n} ms",
)


def _outside(name: str) -> Path:
    if not (REAL / name).exists():
        raise SystemExit(f"This needs the outside texts, and {REAL / name} is absent. Run `make texts`.")
    return REAL / name


@cache
def rows(name: str) -> list[dict[str, Any]]:
    with _outside(f"{name}.jsonl").open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def texts(name: str) -> list[str]:
    return [row["text"] for row in rows(name)]


def real_key(name: str) -> Key:
    return Key.load(_outside(f"{name}.key.json"))


@cache
def human_words() -> list[str]:
    """The news and then the essays, split at spaces."""
    return "\n\n".join(texts("human-news") + texts("human-essays")).split(" ")


def repeated_sentences() -> list[str]:
    return [f"{sentence}. " * 60 for sentence in _SENTENCES]


def templated_lists() -> list[str]:
    draw = random.Random(0).randrange
    return [
        "\n".join(template.format(n=n, small=draw(1, 29), big=draw(100, 9999)) for n in range(1, lines))
        for template in _TEMPLATES
        for lines in (100, 30)
    ]


def edited(text: str, share: float, vocabulary: list[str], chance: random.Random) -> str:
    """With this share of its words, in equal parts, deleted, replaced, or followed by an inserted one."""
    words = [[word] for word in text.split(" ")]
    for turn, place in enumerate(chance.sample(range(len(words)), round(share * len(words)))):
        other = chance.choice(vocabulary)
        words[place] = ([], [other], [*words[place], other])[turn % 3]
    return " ".join(word for group in words for word in group)


def _layers(secret: int) -> list[int]:
    return random.Random(secret).sample(range(2**31), 30)


_CPU, _CUDA = ({"vocab_size": 50257, "rng": rng} for rng in ("cpu", "cuda"))
_H100 = _CUDA | {"cuda_threads": 270336}

RANDOM_KEYS: dict[str, Callable[[int], dict[str, Any]]] = {
    "transformers-kgw lefthash": lambda k: {"hashing_key": k} | _CUDA,
    "transformers-kgw selfhash": lambda k: (
        {"hashing_key": k, "seeding_scheme": "selfhash", "context_width": 2} | _H100
    ),
    "lm-watermarking selfhash": lambda k: {"seeding_scheme": f"ff-anchored_minhash_prf-4-True-{k}"} | _CUDA,
    "lm-watermarking minhash": lambda k: {"seeding_scheme": f"ff-minhash_prf-4-False-{k}"} | _CUDA,
    "lm-watermarking hard": lambda k: {"bl_type": "hard", "hash_key": k} | _CPU,
    "tgi": lambda k: {"hash_key": k} | _CUDA,
    "unigram": lambda k: {"watermark_key": k, "vocab_size": 50257},
    "markllm KGW": lambda k: {"algorithm_name": "KGW", "hash_key": k} | _H100,
    "markllm SWEET": lambda k: {"algorithm_name": "SWEET", "hash_key": k, "prefix_length": 2} | _CUDA,
    "transformers-synthid": lambda k: {"ngram_len": 5, "keys": _layers(k), "rng": "cuda"},
    "deepmind-synthid": lambda k: {"keys": _layers(k)},
    "sglang synthid": lambda k: {"keys": _layers(k)[:8], "ngram_len": 3},
    "vllm": lambda k: {"key": k},
    "vllm dual": lambda k: {"key": k, "algorithm": "dual_key_gumbel"},
    "tensorrt-llm dual": lambda k: {"key": k, "algorithm": "gumbel_dual_key"},
    "sglang dual": lambda k: {"key": f"{k:x}", "key_b": f"{3 * k:x}"},
    "textseal": lambda k: {"secret_key": k},
    "textseal dual": lambda k: {"secret_key": k, "watermark_type": "textseal", "ngram": 3},
    "markllm EXP": lambda k: {"algorithm_name": "EXP", "hash_key": k, "vocab_size": 50257},
    "three-bricks openai": lambda k: {"method": "openai", "seed": k},
    "three-bricks classroom maryland": lambda k: (
        {"variant": "classroom", "method": "maryland", "seed": k} | _CPU
    ),
    "three-bricks vllm-watermark pf": lambda k: (
        {"variant": "vllm-watermark", "method": "pf", "seed": k} | _CUDA
    ),
    "sbw selfhash": lambda k: {"hash_key": k},
    "sbw simple_4": lambda k: {"hash_key": k, "seeding_scheme": "gpu-fused-simple_4", "gamma": 0.25},
    "sbw minhash": lambda k: {"hash_key": k, "seeding_scheme": "gpu-minhash", "gamma": 0.25},
    "markllm DIP": lambda k: {"algorithm_name": "DIP", "key": k} | _CUDA,
    "markllm Unbiased": lambda k: {"algorithm_name": "Unbiased", "key": k, "prefix_length": 2} | _CUDA,
    "markllm PF": lambda k: {"algorithm_name": "PF", "seed": k, "rng": "cpu"},
    "markllm MorphMark": lambda k: {"algorithm_name": "MorphMark", "hash_key": k, "ewd": True} | _CUDA,
    "kuditipudi EXP": lambda k: {"method": "gumbel", "seed": k} | _CPU,
    "kuditipudi ITS": lambda k: {"method": "transform", "seed": k} | _CPU,
}
"""From a secret to a key's params. A name's first word is the format."""


def random_key(name: str, chance: random.Random, tokenizer: str = GPT2, **more: Any) -> Key:
    params = RANDOM_KEYS[name](chance.getrandbits(40))
    return Key(name, name.split()[0], tokenizer, params | {f: v for f, v in more.items() if f in params})
