"""The keys and the plan behind docs/attacks.md. The keys are throwaway ones, made from a fixed seed."""

import random
from pathlib import Path
from typing import Any

from wmcore.keys.generating import new_key
from wmcore.keys.key import Key
from wmlab.audit.plan import Plan

ROOT = Path(__file__).parents[1]
WORK = ROOT / ".tools/attacks"
PLAN = Plan("distilbert/distilgpt2", texts=10)

_WIDTH = {"vocab_size": 50257}
_KINDS: dict[str, tuple[str, dict[str, Any]]] = {
    "KGW": ("transformers-kgw", {"rng": "cpu"} | _WIDTH),
    "SynthID": ("transformers-synthid", {"rng": "cpu"}),
    "Gumbel": ("vllm", {}),
    "Kuditipudi": ("kuditipudi", {"method": "gumbel", "rng": "cpu"} | _WIDTH),
}


def keys() -> dict[str, Key]:
    return {
        name: new_key(name, format, "openai-community/gpt2", params, random.Random(name))
        for name, (format, params) in _KINDS.items()
    }
