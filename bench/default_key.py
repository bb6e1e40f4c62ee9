"""Which kind of key suits a chatbot: the evidence that its answers carry, and how much they differ from each other."""

import itertools
import random
from typing import Any

import numpy as np
import torch

from bench import table
from wmcore import Checker
from wmcore.keys.generating import new_key
from wmlab import models
from wmlab.marking import Sampling, WatermarkProcessor
from wmlab.marking.sampling import PLAIN_GENERATION

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOPICS = ("why coral reefs are dying", "the Silk Road", "what makes a friendship last", "ambition in Macbeth")
REPEATS, TOKENS, SAMPLING = 6, 130, Sampling(temperature=0.8, top_k=20)
_DUAL = {"algorithm": "dual_key_gumbel"}
KINDS: dict[str, tuple[str, dict[str, Any], bool]] = {
    "Gumbel, one key, free opening": ("vllm", {}, True),
    "Gumbel, two keys (0.9, 0.1), free opening": ("vllm", _DUAL | {"alpha": 0.1}, True),
    "Gumbel, two keys (0.5, 0.5), free opening": ("vllm", _DUAL | {"alpha": 0.5}, True),
    "tournament, 30 layers, free opening": ("deepmind-synthid", {}, True),
    "Gumbel, two keys (0.9, 0.1)": ("vllm", _DUAL | {"alpha": 0.1}, False),
}


def shared_phrases(one: str, other: str) -> float:
    """The share of one answer's runs of five words that stand in the other too."""
    mine, theirs = ({tuple(w[i : i + 5]) for i in range(len(w) - 4)} for w in (one.split(), other.split()))
    return len(mine & theirs) / max(len(mine), 1)


def main() -> None:
    model, tokenizer = models.load(MODEL)
    model, tokenizer.padding_side = model.bfloat16(), "left"
    asked = [models.prompt_ids(tokenizer, f"Write a short essay on {topic}.") for topic in TOPICS]
    inputs = tokenizer.pad({"input_ids": [ids for ids in asked for _ in range(REPEATS)]}, return_tensors="pt")

    def answers(**arguments: Any) -> list[str]:
        torch.manual_seed(0)
        ids = model.generate(**inputs, max_new_tokens=TOKENS, **arguments)
        return list(tokenizer.batch_decode(ids[:, inputs.input_ids.shape[1] :], skip_special_tokens=True))

    def variety(texts: list[str]) -> list[str]:
        groups = (texts[start : start + REPEATS] for start in range(0, len(texts), REPEATS))
        shares = [shared_phrases(*pair) for group in groups for pair in itertools.permutations(group, 2)]
        return [f"{np.mean(shares):.1%}", f"{max(shares):.0%}"]

    table.head("key", "median -log10 p", "found", "phrases shared with another answer", "at most")
    for name, (format, params, varied) in KINDS.items():
        key = new_key("trial", format, MODEL, params, random.Random(0))
        texts = answers(**WatermarkProcessor(key, SAMPLING, seed=0, varied=varied).arguments)
        reports = list(map(Checker([key], helper=False).check, texts))
        found = sum(report.verdict == "found" for report in reports)
        evidence = -np.median([report.log10_p for report in reports])
        table.row(name, f"{evidence:.1f}", f"{found} of {len(texts)}", *variety(texts))
    plain = PLAIN_GENERATION | {"temperature": SAMPLING.temperature, "top_k": SAMPLING.top_k}
    table.row("unmarked", "", "", *variety(answers(do_sample=True, **plain)))


if __name__ == "__main__":
    main()
