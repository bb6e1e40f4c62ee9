"""How often unmarked text is reported, through every format's real hash and on simulated pivots."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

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
from wmcore.evidence import whole_text
from wmcore.evidence.budget import Budget
from wmcore.evidence.finding import Reading
from wmcore.evidence.judging import judge
from wmcore.evidence.pivots import PivotTest
from wmcore.helper.hints import Hints
from wmcore.helper.model import Helper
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


def simulated_documents(test: PivotTest, tokens: int, documents: int, budget: Budget) -> Iterator[float]:
    """Draws documents of independent pivots, and yields log p of those few that could possibly be found at 1e-5."""
    chance = np.random.default_rng(tokens)
    pool = test.table.levels(
        test.scheme.pivots(chance.integers(0, 50257, (1 << 20, test.scheme.context + 1)))
    )
    nats = test.table.nats(pool).astype(np.float32)
    blank = Tokens("", np.zeros(tokens, np.int64), np.zeros((tokens, 2)))
    batch = 2_000_000 // tokens
    for _ in range(documents // batch):
        drawn = chance.integers(0, len(pool), (batch, tokens), dtype=np.int32)
        sums = nats[drawn].cumsum(axis=1)
        # The passage statistic is at most the best run times the number of starts, which is also its price.
        best_run = (sums - np.minimum(np.minimum.accumulate(sums, axis=1), 0)).max(axis=1)
        z = (sums[:, -1] - tokens * nats.mean()) / (nats.std() * math.sqrt(tokens))
        for doubtful in drawn[(best_run > 11) | (z > 3)]:
            levels, whole = pool[doubtful], partial(whole_text.plain, test.table, pool[doubtful], 0.0)
            yield judge(Reading(blank), test.table.nats(levels), np.full(tokens, -1), 0, whole, budget).log_p


def on_simulated_pivots() -> None:
    sizes = {30: 4_000_000, 300: 2_000_000, 2000: 500_000}
    print("\nAlarms at a stated 1e-5, on documents of independent pivots. In brackets, what the rate allows.")
    table.head("law", *(f"{count:,} of {tokens:,} tokens" for tokens, count in sizes.items()))
    budget = Budget(math.log(1e-5))
    for name in "transformers-kgw lefthash", "deepmind-synthid", "vllm", "textseal dual":
        test = trials_of(random_key(name, random.Random(0)))[0].test
        assert isinstance(test, PivotTest)
        cells = []
        for tokens, count in sizes.items():
            doubtful = simulated_documents(test, tokens, count, budget)
            cells.append(f"{sum(log_p <= budget.log_rate for log_p in doubtful)} ({count / 1e5:g})")
        table.row(name, *cells)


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


def with_the_helper(helper: Helper) -> None:
    """Each essay keeps its `Hints`, so the helper reads a block once however many keys ask for it."""
    essays = [replace(r, hints=Hints(helper, r.tokens.text)) for r in corpus("human-essays")[::4]]
    others = [
        replace(r, hints=Hints(helper, r.tokens.text)) for r in corpus("repeated")[:3] + corpus("lists")[1::4]
    ]
    print(f"\nWith the helper: share found at a stated 1% / 0.1%, under {KEYS} random keys.")
    table.head("format", f"{len(essays)} essays", "repeats and lists")
    for name in ONE_FOR_EACH_LAW:
        chance = random.Random(name)
        every = np.array([log_ps(random_key(name, chance), essays + others) for _ in range(KEYS)])
        table.row(name, shares(every[:, : len(essays)]), shares(every[:, len(essays) :]))


def main() -> None:
    of_the_catalogue()
    on_simulated_pivots()
    print()
    over_random_keys()


if __name__ == "__main__":
    main()
