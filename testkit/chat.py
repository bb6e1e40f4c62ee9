"""Marked chat answers, unmarked texts to set beside them, and a helper model that remembers what it read."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from testkit.corpora import real_key, rows
from testkit.paths import ROOT
from wmcore import Key
from wmcore.arrays import Ints
from wmcore.helper.model import Helper, installed
from wmcore.helper.reading import Opinion

ANSWERS = Path(__file__).parent / "chat_answers"
"""SmolLM2-1.7B-Instruct's, made by tools/samples.py. A file is named for its law and its temperature."""


@dataclass(frozen=True)
class Answer:
    key: Key
    prompt: str
    text: str


def smol(law: str, temperature: float = 0.7) -> list[Answer]:
    key = Key.load(ANSWERS / f"{law}.key.json")
    lines = (ANSWERS / f"{law}-{temperature}.jsonl").read_text(encoding="utf-8").splitlines()
    return [Answer(key, row["prompt"], row["text"]) for row in map(json.loads, lines)]


def qwen(name: str = "repeated", temperature: float = 0.7, field: str = "text") -> list[Answer]:
    """One set of Qwen2.5-7B-Instruct's marked answers, from outside the project."""
    key = real_key("qwen-chat")
    return [
        Answer(key, row["prompt"], row[field])
        for row in rows("qwen-chat")
        if (row["watermarked"], row["set"], row["temperature"]) == (True, name, temperature)
    ]


def unmarked(name: str) -> list[str]:
    """Three short texts of "german", "chinese" or "code"."""
    return (Path(__file__).parent / f"unmarked/{name}.txt").read_text(encoding="utf-8").split("\n\n")


@dataclass(frozen=True)
class RememberingHelper(Helper):
    """Keeps each opinion in .tools/, so that a second run of a benchmark does not wait for the model."""

    @classmethod
    def installed(cls) -> "RememberingHelper":
        if not (helper := installed()):
            raise SystemExit("Run `wmlens helper install` first.")
        return cls(helper.folder)

    def opinion(self, ids: Ints) -> Opinion:
        name = hashlib.sha256(repr(self.manifest.sha256).encode() + ids.tobytes()).hexdigest()
        file = ROOT / ".tools/opinions" / f"{name[:32]}.npz"
        if file.exists():
            with np.load(file) as arrays:
                return Opinion(**arrays)
        opinion = super().opinion(ids)
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savez(draft := file.with_name(f"{id(opinion)}-{file.name}"), **opinion._asdict())
        draft.replace(file)
        return opinion
