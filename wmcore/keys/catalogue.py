"""The keys that the formats say are published, each crossed with the families of models where it is plausible."""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from wmcore.errors import WmlensError
from wmcore.formats.format import Fields, PublishedKey
from wmcore.formats.registry import FORMATS
from wmcore.home import cache_dir, write_private
from wmcore.keys.key import Key, checked
from wmcore.report import NotChecked
from wmcore.text.tokens import tokenizers
from wmcore.text.tokens.families import FAMILIES, Family

_RETRY_AFTER = 24 * 3600
"""Seconds before a tokenizer that could not be had is asked for again."""


def families() -> list[Family]:
    return [] if os.environ.get("WMLENS_CATALOGUE") == "off" else list(FAMILIES)


def keys_of(family: Family) -> list[Key]:
    """Entries that are the same test become one key, named after them all."""
    merged: dict[object, list[tuple[str, Key]]] = {}
    for format in FORMATS.values():
        for entry in format.published_keys:
            for key in _variants(format.name, entry, family) if family.family in entry.families else ():
                merged.setdefault(key.settings.schemes()[0], []).append((entry.name, key))
    return [
        replace(same[0][1], name=f"{' / '.join(name for name, _ in same)} ({same[0][1].name})")
        for same in merged.values()
    ]


def _variants(format: str, entry: PublishedKey, family: Family) -> Iterator[Key]:
    """An entry's keys for one family, each named by its setting alone."""
    needs = checked(format, entry.params).unsettled([0])
    devices: dict[str, Fields] = {"": {}}
    if "rng" in needs:
        devices = {
            card: {"rng": "cuda"} | ({"cuda_threads": n} if n else {}) for card, n in entry.cards.items()
        }
        devices |= {"CPU": {"rng": "cpu"}} if family.family in entry.on_cpu else {}
    for device, on_device in devices.items():
        is_exact = entry.width_is_length and on_device.get("rng") != "cuda"
        widths = (family.lengths if is_exact else family.widths)[: None if entry.every_width else 1]
        for width in widths if "vocab_size" in needs else [0]:
            params = entry.params | on_device | ({"vocab_size": width} if width else {})
            setting = [family.family, f"{width} wide" if width and len(widths) > 1 else "", device]
            yield Key(", ".join(filter(None, setting)), format, family.tokenizer, params)


def load() -> tuple[list[Key], list[NotChecked]]:
    """The keys whose tokenizers are at hand, and a note for each other family. It downloads nothing."""
    keys, absent = [], []
    for family in families():
        if tokenizers.is_at_hand(family.tokenizer):
            keys += keys_of(family)
            continue
        note = _failure_note(family)
        cause = note.read_text(encoding="utf-8") if note.exists() else "its tokenizer is not downloaded yet"
        why = f"{cause[:1].upper()}{cause[1:]}."
        absent.append(NotChecked(kind="published", name=f"Published keys for {family.family}", why=why))
    return keys, absent


def _failure_note(family: Family) -> Path:
    return cache_dir() / "unavailable" / family.tokenizer.replace("/", "--")


def wanted(*, retry: bool = False) -> list[Family]:
    """The families whose tokenizers are missing and, unless `retry`, did not fail lately."""

    def failed_lately(family: Family) -> bool:
        note = _failure_note(family)
        return note.exists() and time.time() - note.stat().st_mtime < _RETRY_AFTER

    missing = [family for family in families() if not tokenizers.is_at_hand(family.tokenizer)]
    return [family for family in missing if retry or not failed_lately(family)]


def worth_waiting_for() -> bool:
    """Whether a tokenizer was never asked for, or none is at hand. Other retries can run in the background."""
    missing = wanted(retry=True)
    return len(missing) == len(families()) or not all(_failure_note(family).exists() for family in missing)


def fetch_tokenizers(
    on_progress: Callable[[float], None] = lambda _: None, *, retry: bool = False
) -> list[WmlensError]:
    """Downloads the wanted tokenizers side by side, and returns the failures."""

    def fetch(family: Family) -> WmlensError | None:
        try:
            tokenizers.download(family.tokenizer)
            tokenizers.load(family.tokenizer)  # The first load makes its tables, which takes a second or two.
        except WmlensError as error:
            write_private(_failure_note(family), error.cause.encode())
            return error
        return None

    with ThreadPoolExecutor(8) as pool:
        jobs = [pool.submit(fetch, family) for family in wanted(retry=retry)]
        for done, _ in enumerate(as_completed(jobs), 1):
            on_progress(done / len(jobs))
    return [error for job in jobs if (error := job.result())]
