"""The public sets of texts: where each lies, which of its rows the benchmarks use, and its key."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from wmcore.formats.synthid import SYNTHID_KEYS

Row = dict[str, Any]
Read = Callable[[str], bytes]
"""From a path in the repository to that file's content."""

MISTRAL_TOKENIZER, QWEN_TOKENIZER = "mistral-7b-tokenizer.json", "qwen2.5-tokenizer.json"


@dataclass(frozen=True)
class TextSet:
    name: str
    repository: str
    commit: str
    rows: Callable[[Read], Iterator[Row]]
    digest: str
    """Of the rows on which docs/benchmarks.md was measured."""
    key: Row | None = None


def _lines(data: bytes) -> list[Row]:
    return [json.loads(line) for line in data.splitlines()]


def _chat(read: Read) -> Iterator[Row]:
    """The answers to every second prompt."""
    for entry in _lines(read("data/diversity.jsonl"))[::2]:
        for temperature in 0.7, 1.0:
            about = {"set": "repeated", "temperature": temperature, "prompt": entry["prompt"]}
            for text in entry[f"wm_T{temperature}"]:
                yield {"watermarked": True, **about, "text": text}
        yield {"watermarked": False, **about, "temperature": 0.7, "text": entry["nowm_T0.7"][0]}
    for name in "en", "es", "long", "low":
        attacks = _lines(read(f"data/attacks3_{name}.jsonl")) if name in ("en", "es") else []
        paraphrases = {attack["idx"]: {"paraphrase": attack["paraphrase"]} for attack in attacks}
        for entry in _lines(read(f"data/gen3_{name}.jsonl"))[::2]:
            about = {"set": name, "temperature": 1.0, "prompt": entry["prompt"]}
            yield {"watermarked": True, **about, "text": entry["wm"], **paraphrases.get(entry["idx"], {})}
            yield {"watermarked": False, **about, "text": entry["nowm"]}


def _continuations(read: Read) -> Iterator[Row]:
    for entry in json.loads(read("watermark/synthid/generated_texts/watermarked_texts.json"))[::2]:
        yield {"watermarked": True, "text": entry["watermarked_text"]}


def _summaries(algorithm: str, read: Read) -> Iterator[Row]:
    """Every second row. The first half is marked; the column `is_watermarked` is only the authors' verdict."""
    columns = json.loads(read(f"data/{algorithm}_paraphrase.json"))
    count = len(columns["generated_text"])
    for number in range(0, count, 2):
        yield {
            "watermarked": number < count // 2,
            "text": columns["generated_text"][str(number)],
            "published_z": columns["score"][str(number)],
            "paraphrase": columns["paraphrase"][str(number)],
        }


def _essays(read: Read) -> Iterator[Row]:
    for name, count in ("TOEFL", 91), ("HewlettStudentEssay", 88), ("CollegeEssay", 70), ("CS224N", 145):
        for entry in json.loads(read(f"Data_and_Results/Human_Data/{name}_real_{count}/data.json")):
            yield {"watermarked": False, "set": name, "text": entry["document"]}


def _news(read: Read) -> Iterator[Row]:
    for entry in _lines(read("dataset/cnn_dailymail/test-00000-of-00001.jsonl")):
        yield {"watermarked": False, "set": "cnn_dailymail", "text": entry["article"]}


def _mistral_key(algorithm: str, **more: Any) -> Row:
    params = {"gamma": 0.5, "delta": 2.0, "hash_key": 15485863, "z_threshold": 4.0, "vocab_size": 32000}
    return {
        "format": "markllm",
        "tokenizer": MISTRAL_TOKENIZER,
        "params": {"algorithm_name": algorithm, **params, **more},
    }


_LAYERS = {"ngram_len": 5, "keys": list(SYNTHID_KEYS)}
_MARKLLM_SYNTHID = {
    "algorithm_name": "SynthID",
    **_LAYERS,
    "sampling_table_size": 65536,
    "sampling_table_seed": 0,
    "watermark_mode": "non-distortionary",
    "num_leaves": 2,
    "context_history_size": 1024,
    "detector_type": "mean",
    "threshold": 0.52,
}
_MARKLLM = "THU-BPM/MarkLLM"
_CLSA = "xeiroh/CLSA---Cross-Lingual-Summarization-Attack-on-LLM-Watermarking"
_CLSA_COMMIT = "6e7d94753db09014c3e6119a8a4a0d190d2c6a2e"

SETS = (
    TextSet(
        "qwen-chat",
        "natzir/synthid-text-watermark-attacks",
        "67902470bae0cd2cf71d2e2ece0fb1703315601e",
        _chat,
        "90a1c647061a73fb",
        {"format": "transformers-synthid", "tokenizer": QWEN_TOKENIZER, "params": _LAYERS | {"rng": "cpu"}},
    ),
    TextSet(
        "opt-synthid",
        _MARKLLM,
        "5cbeb4b4c50db129f408f4437469f3e97d60c586",
        _continuations,
        "3c65f1e001c4971d",
        # OPT has RoBERTa's vocabulary.
        {
            "format": "markllm",
            "tokenizer": "FacebookAI/roberta-base",
            "params": _MARKLLM_SYNTHID | {"rng": "cuda"},
        },
    ),
    TextSet(
        "mistral-kgw",
        _CLSA,
        _CLSA_COMMIT,
        partial(_summaries, "KGW"),
        "b98f3b2b578bc675",
        _mistral_key("KGW", prefix_length=1, f_scheme="time", window_scheme="left", rng="cuda"),
    ),
    TextSet(
        "mistral-unigram",
        _CLSA,
        _CLSA_COMMIT,
        partial(_summaries, "Unigram"),
        "b2f5fbd660bb11d7",
        _mistral_key("Unigram"),
    ),
    TextSet(
        "human-essays",
        "Weixin-Liang/ChatGPT-Detector-Bias",
        "8cc05ff4543557161c0874d553f10bbc9ee4cc26",
        _essays,
        "9bf5a0f66cac6809",
    ),
    TextSet("human-news", _MARKLLM, "de99afd2ea52a9916b6e31abcb0c02608380c31a", _news, "79a739d90a2ff232"),
)
