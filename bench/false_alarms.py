"""How often unmarked text is reported without the helper, through every format's real hash."""

import math
import random
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from bench import table
from testkit.corpora import (
    GPT2,
    RANDOM_KEYS,
    human_words,
    random_key,
    repeated_sentences,
    templated_lists,
    texts,
)
from wmcore.arrays import Floats
from wmcore.check.trials import trials_of
from wmcore.evidence.budget import Budget
from wmcore.evidence.finding import Reading
from wmcore.keys import catalogue
from wmcore.keys.key import Key
from wmcore.text.tokens import tokenizers
from wmcore.text.tokens.encoding import Tokens

KEYS = 200
RATES = (1e-2, 1e-3)
SHORT_CONTEXTS = (
    *("unigram", "transformers-kgw lefthash", "transformers-kgw selfhash"),
    *("lm-watermarking selfhash", "lm-watermarking minhash", "textseal"),
)
"""Each of their keys reads every essay. The others' read 20 each, a different 20 for each key."""
ONE_FOR_EACH_LAW = ("unigram", "transformers-kgw lefthash", "transformers-synthid", "vllm")
"""All their keys read the long text. Of the others', one in twenty does."""


@cache
def corpus(name: str, tokenizer: str = GPT2) -> list[Reading]:
    made: dict[str, Callable[[], list[str]]] = {
        "repeated": repeated_sentences,
        "lists": templated_lists,
        "long": lambda: [" ".join(human_words())],
    }
    encoded = [
        tokenizers.load(tokenizer).encode(text) for text in (made[name]() if name in made else texts(name))
    ]
    return [Reading(Tokens(t.text, t.ids[:150_000], t.bounds[:150_000])) for t in encoded]


def log_ps(key: Key, readings: list[Reading]) -> Floats:
    """As `Checker` gives them for this key alone, without tokenizing again."""
    trials, least = trials_of(key), np.zeros(len(readings))
    for trial in trials:
        findings = trial.test.run(readings, Budget(math.log(RATES[0])).part(1 / len(trials)))
        least = np.minimum(least, [finding.log_p for finding in findings])
    return least


def shares(log_p: Floats) -> str:
    return " / ".join(f"{np.mean(log_p <= math.log(rate)):.2%}" for rate in RATES)


def over_random_keys(names: Iterable[str] = RANDOM_KEYS) -> None:
    print(f"Share found at a stated 1% / 0.1%, under {KEYS} random keys for each row.")
    table.head(
        "format", "essays", "a sentence 60 times", "templated lists", "150,000 tokens", "99th-percentile key"
    )
    for name in names:
        chance, essays = random.Random(name), corpus("human-essays")
        seen: list[list[Floats]] = [[], [], [], []]
        for turn in range(KEYS):
            key = random_key(name, chance)
            own = essays if name in SHORT_CONTEXTS else chance.sample(essays, 20)
            long = corpus("long") if name in ONE_FOR_EACH_LAW or turn % 20 == 0 else []
            parts = [own, corpus("repeated")[turn % 2 :: 2], corpus("lists")[turn % 5 :: 5], long]
            every = log_ps(key, [reading for part in parts for reading in part])
            for kept, part in zip(
                seen, np.split(every, np.cumsum([len(p) for p in parts[:-1]])), strict=True
            ):
                kept.append(part)
        by_key = [np.mean(log_p <= math.log(RATES[0])) for log_p in seen[0]]
        unlucky = f"{np.quantile(by_key, 0.99):.1%}" if name in SHORT_CONTEXTS else ""
        pooled = [np.concatenate(kept) for kept in seen]
        alarms = " / ".join(str(np.sum(pooled[3] <= math.log(rate))) for rate in RATES)
        table.row(name, *map(shares, pooled[:3]), f"{alarms} of {len(pooled[3])}", unlucky)


def of_the_catalogue() -> None:
    catalogue.fetch_tokenizers()
    keys, _ = catalogue.load()
    every = {
        key.name: log_ps(key, corpus("human-essays", key.tokenizer) + corpus("human-news", key.tokenizer))
        for key in keys
    }
    worst = sorted(every, key=lambda name: -np.mean(every[name] <= math.log(RATES[0])))
    print(
        f"\nThe {len(keys)} catalogue keys at hand, each alone, on {len(every[worst[0]])} human essays and articles."
    )
    table.head("key", "found at 1% / 0.1%")
    table.row("all together", shares(np.concatenate(list(every.values()))))
    for name in worst[:3]:
        table.row(name, shares(every[name]))


def main() -> None:
    of_the_catalogue()
    print()
    over_random_keys()


if __name__ == "__main__":
    main()
