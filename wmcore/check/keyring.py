"""The keys of a check, what is missing from them, and each trial's share of the budget."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from wmcore.check.trials import Trial, trials_of
from wmcore.errors import WmlensError
from wmcore.evidence.budget import key_shares
from wmcore.keys import store
from wmcore.keys.key import Key
from wmcore.report import NotChecked, NotCheckedKind


class Keyring:
    """A pickle holds the keys alone; tokenizers and tables are loaded again."""

    def __init__(
        self, keys: Iterable[Key], catalogue: Iterable[Key], not_checked: Iterable[NotChecked]
    ) -> None:
        """Raises `WmlensError` if any key cannot be used."""
        self.keys, self.catalogue, self.not_checked = list(keys), list(catalogue), list(not_checked)
        for name, count in Counter(key.name for key in self.keys + self.catalogue).items():
            if count > 1:
                raise WmlensError(
                    f"two keys are named {name!r}", "Rename one, so that a report can tell them apart."
                )
        self.shares  # noqa: B018 - so that a key that cannot be used fails now

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "shares"}

    @property
    def broken(self) -> list[NotChecked]:
        """The user's stored keys that could not be used."""
        return [note for note in self.not_checked if note.kind == "key"]

    @cached_property
    def shares(self) -> dict[Trial, float]:
        """Every trial, with the logarithm of its share of the budget. The catalogue repeats no earlier test."""
        own, listed = [trials_of(key) for key in self.keys], []
        covered = {(trial.tokenizer, trial.test.scheme) for trials in own for trial in trials}
        for key in self.catalogue:
            if new := [t for t in trials_of(key) if (t.tokenizer, t.test.scheme) not in covered]:
                listed.append(new)
                covered.update((trial.tokenizer, trial.test.scheme) for trial in new)
        return {
            trial: math.log(share * trial.weight / sum(each.weight for each in trials))
            for share, keys in zip(key_shares(len(own), len(listed)), (own, listed), strict=True)
            for trials in keys
            for trial in trials
        }

    def require_keys(self) -> None:
        """A broken key counts: the check is then `incomplete`, which says what is wrong with it."""
        if not (self.shares or self.broken):
            reasons = "".join(f" {note.name}: {note.why}" for note in self.not_checked[:1])
            raise WmlensError("there is no key to check with", f"Add one with `wmlens keys add`.{reasons}")


def usable(keys: list[Key], kind: NotCheckedKind) -> tuple[list[Key], list[NotChecked]]:
    """The keys that can be used, and a note of this kind for each that cannot."""
    kept: dict[str, Key] = {}
    notes = []
    for key in keys:
        try:
            if key.name in kept:
                raise WmlensError("another key has this name", f"Rename one in {store.folder()}.")
            trials_of(key)
            kept[key.name] = key
        except WmlensError as error:
            notes.append(NotChecked(kind=kind, name=key.name, why=error.sentences))
    return list(kept.values()), notes


def store_key(key: Key, *, replace: bool = False) -> None:
    """Stores the key once it has proved usable, so its tokenizer is at hand from then on."""
    trials_of(key)
    store.add(key, replace=replace)
