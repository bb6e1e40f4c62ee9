"""The statistics: tails against exact ones, and false alarms through the real hashes."""

import math
import random

import numpy as np
import pytest
from scipy import special, stats

from testkit.corpora import RANDOM_KEYS, random_key, repeated_sentences, templated_lists
from wmcore import Checker, Key
from wmcore.check.trials import trials_of
from wmcore.evidence import passages
from wmcore.evidence.budget import Budget
from wmcore.evidence.finding import Reading
from wmcore.evidence.scores import ScoreTable
from wmcore.evidence.tail import log_tail
from wmcore.laws.green_list import GreenList
from wmcore.laws.gumbel import Gumbel
from wmcore.laws.law import Null
from wmcore.laws.priors import PRIOR
from wmcore.laws.tournament import Tournament
from wmcore.text.tokens import tokenizers
from wmcore.text.tokens.encoding import Tokens

GPT2 = "openai-community/gpt2"


@pytest.mark.parametrize("share", [0.1, 0.25, 0.5])
@pytest.mark.parametrize("n", [10, 40, 300, 100_000])
def test_the_tail_is_the_binomials(n, share):
    for greens in np.unique(
        np.linspace(math.ceil(n * share) + 1, min(n, n * share + 20 * n**0.5), 25).astype(int)
    ):
        ours = log_tail(
            greens, np.array([float(n)]), np.array([0.0, 1.0]), np.array([[1 - share, share]]), 1.0
        )
        exact = special.logsumexp(stats.binom.logpmf(np.arange(greens, n + 1), n, share))
        assert ours == pytest.approx(exact, abs=0.15)


def test_the_tail_is_finite_and_falls_all_through_the_mean():
    arguments = np.array([200.0]), np.array([0.0, 1.0]), np.array([[0.5, 0.5]]), 1.0
    tails = [log_tail(total, *arguments) for total in np.arange(0, 205, 0.1)]
    assert np.isfinite(tails).all()
    assert (np.diff(tails) <= 1e-9).all()


def fair_tournament(depth):
    return Tournament(depth), Null.of(np.random.default_rng(0).random((50_000, depth)) < 0.5, sampled=False)


LAWS = {
    "green": (GreenList(0.25, 2.0), GreenList(0.25, 2.0).null()),
    "hard": (GreenList(0.5, math.inf), GreenList(0.5, math.inf).null()),
    "gumbel": (Gumbel(), Gumbel().null()),
    "dual": (Gumbel((0.9, 0.1)), Gumbel((0.9, 0.1)).null()),
    "1 layer": fair_tournament(1),
    "30 layers": fair_tournament(30),
    "100 layers": fair_tournament(100),
}


@pytest.mark.parametrize("name", LAWS)
def test_ratios_average_one_on_unmarked_text(name):
    law, null = LAWS[name]
    assert null.weights @ law.ratios(null.pivots) @ PRIOR == pytest.approx(1, abs=0.03)
    table = ScoreTable(law, null, PRIOR[None])
    assert null.weights @ np.exp(table.nats(table.levels(null.pivots))) == pytest.approx(1)


@pytest.mark.parametrize("name", LAWS)
def test_the_whole_text_tail_matches_a_convolution(name):
    law, null = LAWS[name]
    table = ScoreTable(law, null, PRIOR[None])
    levels = table.levels(null.pivots)
    one, total = np.bincount(levels - levels.min(), null.weights), np.ones(1)
    for _ in range(30):
        total = np.convolve(total, one)
    tail = np.cumsum(total[::-1])[::-1]
    for target in 1e-2, 1e-5, 1e-8:
        place = np.flatnonzero((tail > target) & (total > 0))[-1]
        ours = table.log_tail(place + 30 * levels.min(), np.array([30.0]))
        assert ours == pytest.approx(math.log(tail[place]), abs=0.15)


@pytest.mark.parametrize("name", ["green", "gumbel", "30 layers"])
def test_the_passage_bound_holds_and_is_not_wasteful(name):
    law, null = LAWS[name]
    table = ScoreTable(law, null, PRIOR[None])
    draws = np.random.default_rng(1).choice(
        table.nats(table.levels(null.pivots)), (4000, 600), p=null.weights
    )
    tokens = Tokens("", np.zeros(600, np.int64), np.zeros((600, 2)))
    log_ps = np.array([passages.search(nats, np.full(600, -1), -50, tokens, 0)[0] for nats in draws])
    assert 0.01 < np.mean(log_ps <= math.log(0.05)) <= 0.05


@pytest.mark.parametrize("name", RANDOM_KEYS)
def test_unmarked_text_keeps_the_rate_through_each_real_hash(name, essay):
    texts = [*essay[0].split("\n\n")[1:], repeated_sentences()[0], templated_lists()[0][:1500]]
    readings = [Reading(tokenizers.load(GPT2).encode(text)) for text in texts]
    chance, rate = random.Random(name), 0.05
    trials = [trials_of(random_key(name, chance))[0] for _ in range(12)]
    alarms = [
        f.log_p <= math.log(rate)
        for trial in trials
        for f in trial.test.run(readings, Budget(math.log(rate)))
    ]
    assert stats.binom.sf(sum(alarms) - 1, len(alarms), rate) > 1e-3


def test_a_repeated_sentence_counts_once(vector):
    checker = Checker([vector("transformers-kgw-lefthash")["key"]], helper=False)
    sentence = repeated_sentences()[0].split(". ")[0] + ". "
    twice, often = checker.check(sentence * 2), checker.check(sentence * 60)
    assert often.keys[0].tokens_scored == twice.keys[0].tokens_scored
    assert often.verdict == "too_short"


def test_a_small_tables_bias_does_not_grow_with_the_text():
    words = random.Random(0).choices(" ".join(templated_lists()).split(), k=30_000)
    for seed in range(12):
        params = {
            "ngram_len": 4,
            "keys": list(range(9)),
            "sampling_table_size": 250,
            "sampling_table_seed": seed,
        }
        key = Key("k", "transformers-synthid", GPT2, params | {"rng": "cpu"})
        assert Checker([key], helper=False).check(" ".join(words)).p_value > 1e-3


def test_the_table_of_ordinary_words_predicts_a_keys_luck_on_an_essay(essay):
    ids = np.unique(tokenizers.load(GPT2).encode(essay[0]).ids)
    tests = [
        trials_of(Key("k", "unigram", GPT2, {"watermark_key": k, "vocab_size": 50257}))[0].test
        for k in range(120)
    ]
    predicted = [test._luck.earned(400) for test in tests]
    greens = [test.scheme.pivots(ids[:, None]).sum() for test in tests]
    assert stats.pearsonr(predicted, greens, alternative="greater").pvalue < 0.01
