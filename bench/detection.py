"""What is found in text that others marked on GPUs, without the helper."""

import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np

from bench import pastes, table
from bench.baselines import SumTest, WinMax, weighted_mean
from testkit.corpora import edited, human_words, real_key, rows, texts
from tools.priors import OPT_HELD_OUT
from wmcore import Checker, Key
from wmcore.check.trials import trials_of
from wmcore.formats.scheme import Scheme, windows_of
from wmcore.keys import catalogue


def found(checker: Checker, some: list[str]) -> str:
    return f"{sum(checker.check(text).verdict == 'found' for text in some)} of {len(some)}"


def whole_texts() -> None:
    key, marked = real_key("opt-synthid"), texts("opt-synthid")[:OPT_HELD_OUT]
    on_cpu = replace(key, params=key.params | {"rng": "cpu"})
    catalogue.fetch_tokenizers()
    table.head("OPT SynthID, checked with", "found")
    table.row("its key", found(Checker([key], helper=False), marked))
    table.row("its key on the CPU generator", found(Checker([on_cpu], helper=False), marked))
    table.row("the catalogue", found(Checker([], catalogue=catalogue.load()[0], helper=False), marked))


def published_z() -> None:
    table.head("set", "published z equal to 4 decimals", "marked rows found", "plain rows found")
    for name in "mistral-kgw", "mistral-unigram":
        (trial,) = trials_of(real_key(name))
        scheme, equal = trial.test.scheme, 0
        assert isinstance(scheme, Scheme)
        for row in rows(name):
            windows = windows_of(trial.tokenizer.encode(row["text"]).ids, scheme.context)[scheme.context :]
            equal += abs(scheme.law.figures(scheme.pivots(windows))["z"] - row["published_z"]) < 5e-5
        checker = Checker([trial.key], helper=False)
        sets = (
            [row["text"] for row in rows(name) if row["watermarked"] == marked] for marked in (True, False)
        )
        table.row(name, f"{equal} of {len(rows(name))}", *(found(checker, some) for some in sets))


def passages() -> None:
    key = real_key("opt-synthid")
    some = pastes.pasted(
        [" ".join(text.strip().split(" ")[:75]) for text in texts("opt-synthid")[:OPT_HELD_OUT]], 3500
    )
    table.head("75 marked words in 3,500, at 1e-5", "found", "mean overlap")
    table.row("Watermark Lens", *pastes.by_checker(Checker([key], helper=False), some))
    for name, test in ("mean g-value", SumTest(key)), ("weighted mean", SumTest(key, weighted_mean)):
        search = WinMax(test, int(np.mean([len(test.scores(paste.text)[0]) for paste in some[:20]])), 1e-5)
        table.row(f"WinMax on the {name} (z > {search.threshold:.2f})", *pastes.by_search(test, search, some))


def key_sequences() -> None:
    table.head(
        "key sequence, 200 tokens", "median log10 p", "with 20% of words edited", "of those, under 1e-10"
    )
    chance = random.Random(0)
    for path in sorted((Path(__file__).parents[1] / "tests/vectors").glob("kuditipudi-*")):
        vector = json.loads(path.read_bytes())
        check = Checker([Key.from_dict(vector["key"])], helper=False).check
        marked = [case["text"] for case in vector["cases"] if case["watermarked"]]
        after = np.array([check(edited(text, 0.2, human_words(), chance)).log10_p for text in marked * 20])
        before = np.median([check(text).log10_p for text in marked])
        table.row(path.stem, f"{before:.1f}", f"{np.median(after):.1f}", f"{np.mean(after <= -10):.0%}")


def main() -> None:
    key_sequences()
    published_z()
    passages()
    whole_texts()


if __name__ == "__main__":
    main()
