"""Marked text that the benchmarks generate for themselves, once, into .tools/."""

import json
from pathlib import Path

import torch

from testkit.corpora import GPT2
from wmcore import Key
from wmlab import models
from wmlab.marking.processor import WatermarkProcessor
from wmlab.marking.sampling import Sampling

_CACHE = Path(__file__).parents[1] / ".tools/marked"
_SUBJECTS = (
    "The harbour",
    "The museum",
    "Her first year at college",
    "The new tax",
    "The drought",
    "The trial",
)
_VERBS = ("began with", "was described as", "has changed", "will be remembered for")
_JOBS = (
    *(
        "removes duplicates from a list",
        "checks whether a word is a palindrome",
        "reads a CSV file and sums a column",
    ),
    *("does a binary search", "turns Roman numerals into integers", "flattens a nested list"),
    *(
        "computes a moving average",
        "validates an email address",
        "multiplies two matrices",
        "retries a failed call",
    ),
    *("groups anagrams", "finds the longest common prefix"),
)
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"

GREEN = Key(
    "green", "transformers-kgw", GPT2, {"hashing_key": 904_117_331, "vocab_size": 50257, "rng": "cuda"}
)
GUMBEL = Key("gumbel", "vllm", GPT2, {"key": 904_117_331})
_SWEET = {"algorithm_name": "SWEET", "hash_key": 904_117_331, "gamma": 0.25, "delta": 3.0}
SWEET = Key("sweet", "markllm", SMOL, _SWEET | {"vocab_size": 49152, "rng": "cuda"})


def prose(key: Key) -> list[str]:
    """48 continuations by GPT-2."""
    return _generated(key, GPT2, [f"{subject} {verb}" for subject in _SUBJECTS for verb in _VERBS] * 2, 0.9)


def code() -> list[str]:
    """36 answers to requests for code, marked with `SWEET`."""
    asked = [f"Write a Python function that {job}." for job in _JOBS] * 3
    return _generated(SWEET, "HuggingFaceTB/SmolLM2-360M-Instruct", asked, 0.8)


def _generated(key: Key, name: str, prompts: list[str], temperature: float) -> list[str]:
    file = _CACHE / f"{key.name}.json"
    if not file.exists():
        model, tokenizer = models.load(name)
        tokenizer.pad_token = tokenizer.eos_token
        ids = [models.prompt_ids(tokenizer, prompt) for prompt in prompts]
        inputs = tokenizer.pad({"input_ids": ids}, padding_side="left", return_tensors="pt")
        torch.manual_seed(0)
        marking = WatermarkProcessor(key, Sampling(temperature), seed=0).arguments
        banned = None if tokenizer.chat_template else [tokenizer.eos_token_id]
        output = model.generate(**inputs, max_new_tokens=200, suppress_tokens=banned, **marking)
        replies = tokenizer.batch_decode(output[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
        _CACHE.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(replies))
    return list(json.loads(file.read_bytes()))
