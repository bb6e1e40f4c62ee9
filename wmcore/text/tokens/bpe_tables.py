"""Turns a tokenizer.json into tables that load in a millisecond and take a tenth of the library's memory.

Only the two usual kinds of byte-pair encoding are turned: GPT-2's over bytes, and SentencePiece's over characters.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from wmcore.arrays import Array
from wmcore.text.tokens import bpe_kernels as kernels
from wmcore.text.tokens import patterns, spelling
from wmcore.text.tokens.spelling import BLANK

_ARRAYS = ("table", "merged", "byte_ids", "spelled", "ends")
_REPLACE = {"type": "Replace", "pattern": {"String": " "}, "content": BLANK}
_PREPEND = {"type": "Prepend", "prepend": BLANK}


class Unusual(Exception):
    """A tokenizer with a step that only the library has."""


@dataclass(frozen=True)
class Rules:
    base_size: int
    added: dict[str, tuple[int, bool, bool]]
    """Each added token's id, and whether it takes in the blanks on its left and on its right."""
    patterns: list[str]
    nfc: bool = False
    by_character: bool = False
    leading_blank: Literal["never", "first", "always", "even after a blank"] = "never"
    """Which stretches between added tokens are given a blank at their start."""


@dataclass(frozen=True)
class Tables:
    rules: Rules
    table: Array
    merged: Array
    """The token that each merge makes, by rank."""
    byte_ids: Array
    spelled: Array
    """The bytes of every token, end to end."""
    ends: Array

    @classmethod
    def of(cls, tokenizer_json: bytes) -> Self:
        """Raises `Unusual`, also for a file that is damaged: the library says better what is wrong with it."""
        try:
            spec = json.loads(tokenizer_json)
            rules = _rules(spec)
            return cls(rules, *_arrays(spec["model"], rules))
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
            raise Unusual from error

    @classmethod
    def read(cls, folder: Path) -> Self:
        arrays = (np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _ARRAYS)
        return cls(Rules(**json.loads((folder / "rules.json").read_bytes())), *arrays)

    def write(self, folder: Path) -> None:
        (folder / "rules.json").write_text(json.dumps(asdict(self.rules)), encoding="ascii")
        for name in _ARRAYS:
            np.save(folder / f"{name}.npy", getattr(self, name))


def _require(condition: object) -> None:
    if not condition:
        raise Unusual


def _steps(step: dict[str, Any] | None, several: str) -> list[dict[str, Any]]:
    return [] if step is None else step.get(several, [step])


def _rules(spec: dict[str, Any]) -> Rules:
    model, added = spec["model"], spec["added_tokens"]
    _require(model.get("type", "BPE") == "BPE" and max(len(model["merges"]), len(model["vocab"])) < 1_000_000)
    _require(not any(map(model.get, ("dropout", "continuing_subword_prefix", "end_of_word_suffix"))))
    _require(all(token["content"] and not token["single_word"] for token in added))
    normalizers = _steps(spec["normalizer"], "normalizers")
    cutters = _steps(spec["pre_tokenizer"], "pretokenizers")
    common: dict[str, Any] = {
        "base_size": len(model["vocab"]),
        "added": _added(added, model["vocab"]),
    }
    if model.get("byte_fallback"):
        _require(not model.get("ignore_merges") and not (normalizers and any(t["normalized"] for t in added)))
        blank = _leading_blank(normalizers, cutters)
        return Rules(**common, patterns=[], by_character=True, leading_blank=blank)
    _require(normalizers in ([], [{"type": "NFC"}]) and not model.get("unk_token"))
    *cutters, last = cutters
    _require(last["type"] == "ByteLevel" and not last["add_prefix_space"])
    cuts = [_pattern(cutter) for cutter in cutters] + [patterns.GPT2] * last.get("use_regex", True)
    return Rules(**common, patterns=cuts, nfc=bool(normalizers))


def _added(tokens: list[dict[str, Any]], vocabulary: dict[str, int]) -> dict[str, tuple[int, bool, bool]]:
    """The library numbers them itself, so a file whose ids are not the library's is left to it."""
    following = len(vocabulary)
    for token in tokens:
        _require(token["id"] == vocabulary.get(token["content"], following))
        following += token["content"] not in vocabulary
    return {token["content"]: (token["id"], token["lstrip"], token["rstrip"]) for token in tokens}


def _pattern(cutter: dict[str, Any]) -> str:
    if cutter == {"type": "Digits", "individual_digits": True}:
        return patterns.DIGIT
    pattern: str = cutter["pattern"]["Regex"]
    _require(pattern in patterns.KNOWN and (cutter["behavior"], cutter["invert"]) == ("Isolated", False))
    return pattern


def _leading_blank(normalizers: list[dict[str, Any]], cutters: list[dict[str, Any]]) -> Any:
    if not normalizers:
        (cutter,) = cutters
        _require((cutter["type"], cutter["replacement"], cutter["split"]) == ("Metaspace", BLANK, False))
        return cutter["prepend_scheme"]
    # Gemma cuts at spaces, of which none is left by then.
    _require(all(cutter["pattern"] == {"String": " "} and not cutter["invert"] for cutter in cutters))
    _require(normalizers in ([_REPLACE], [_PREPEND, _REPLACE]))
    return "even after a blank" if _PREPEND in normalizers else "never"


def _arrays(model: dict[str, Any], rules: Rules) -> list[Array]:
    vocabulary: dict[str, int] = model["vocab"]
    _require(sorted(vocabulary.values()) == list(range(len(vocabulary))))
    pairs = (merge.split(" ") if isinstance(merge, str) else merge for merge in model["merges"])
    triples = ((vocabulary[left], vocabulary[right], vocabulary[left + right]) for left, right in pairs)
    lefts, rights, merged = np.fromiter(triples, np.dtype((np.int64, 3)), len(model["merges"])).T
    names, values = [kernels.PAIR | lefts << kernels.VALUE_BITS | rights], [np.arange(len(merged))]

    by_id = {id: spelling.bytes_of(token, not rules.by_character) for token, id in vocabulary.items()}
    by_id |= {id: token.encode() for token, (id, *_) in rules.added.items() if token not in vocabulary}
    tokens = [by_id[id] for id in range(len(by_id))]
    spelled, ends = np.frombuffer(b"".join(tokens), np.uint8), np.cumsum(list(map(len, tokens)))

    if rules.by_character:
        byte_ids = np.array([vocabulary.get(spelling.fallback_byte(byte), -1) for byte in range(256)])
        characters = {ord(token): id for token, id in vocabulary.items() if len(token) == 1}
        characters[ord(" ")] = vocabulary[BLANK]
        names.append(kernels.CHARACTER | np.array(list(characters)))
        values.append(np.array(list(characters.values())))
    else:
        byte_ids = np.array([vocabulary.get(spelling.byte_level(bytes([byte])), -1) for byte in range(256)])
        # Most words are one token, and looking them up spares their merges.
        words, word_ends, ids = byte_ids[spelled], ends[: rules.base_size], np.arange(rules.base_size)
        if not model.get("ignore_merges"):
            ids = kernels.merged_whole(kernels.table_of(names[0], values[0]), merged, words, word_ends)
        names.append(kernels.word_names(words, word_ends)[ids >= 0])
        values.append(ids[ids >= 0])

    table = kernels.table_of(np.concatenate(names), np.concatenate(values))
    arrays = [table, merged.astype(np.int32), byte_ids, spelled, ends.astype(np.int32)]
    for array in arrays:
        array.flags.writeable = (
            False  # As when they are read from a file, so that one compiled kernel takes both.
        )
    return arrays
