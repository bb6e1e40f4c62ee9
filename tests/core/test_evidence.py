"""The statistics: tails against exact ones, and false alarms through the real hashes."""

import math
import random
from functools import cache

import numpy as np
import pytest
from scipy import special, stats

from testkit.chat import unmarked
from testkit.corpora import RANDOM_KEYS, random_key, repeated_sentences, templated_lists
from wmcore import Checker, Key
from wmcore.check.trials import trials_of
from wmcore.evidence import passages
from wmcore.evidence.budget import Budget
from wmcore.evidence.finding import Reading
from wmcore.evidence.luck import NO_LUCK
from wmcore.evidence.odds import Moments, weigh
from wmcore.evidence.passages import STRETCH
from wmcore.evidence.pivots import PivotTest
from wmcore.evidence.scores import ScoreTable
from wmcore.evidence.scoring import plain_scoring
from wmcore.evidence.tail import log_tail
from wmcore.laws.green_list import GreenList
from wmcore.laws.gumbel import Gumbel
from wmcore.laws.law import Null
from wmcore.laws.priors import FITTED, KINDS, PRIOR, REGIMES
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


def table_of(law, null):
    return ScoreTable(null, law.ratios(null.pivots), PRIOR[None])


@pytest.mark.parametrize("name", LAWS)
def test_odds_average_one_on_unmarked_text(name):
    law, null = LAWS[name]
    assert null.weights @ law.ratios(null.pivots) @ PRIOR == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("name", ["transformers-synthid", "textseal dual", "unigram"])
def test_every_regime_and_kind_is_scaled_to_the_keys_own_null(name):
    scheme = trials_of(random_key(name, random.Random(0)))[0].test.scheme
    null = scheme.null()
    means = plain_scoring(scheme, FITTED).weights() @ (null.weights @ scheme.law.ratios(null.pivots))
    assert means == pytest.approx(np.ones((len(REGIMES), KINDS)))


@pytest.mark.parametrize("name", LAWS)
def test_the_whole_text_tail_matches_a_convolution(name):
    law, null = LAWS[name]
    table = table_of(law, null)
    levels = table.levels(law.ratios(null.pivots), np.zeros(len(null.weights), np.int64))
    one, total = np.bincount(levels - levels.min(), null.weights), np.ones(1)
    for _ in range(30):
        total = np.convolve(total, one)
    tail = np.cumsum(total[::-1])[::-1]
    for target in 1e-2, 1e-5, 1e-8:
        place = np.flatnonzero((tail > target) & (total > 0))[-1]
        ours = table.log_tail(place + 30 * levels.min(), np.array([30.0]))
        assert ours == pytest.approx(math.log(tail[place]), abs=0.15)


def test_a_sampled_null_keeps_the_rate_on_a_text_far_longer_than_the_sample():
    law, chance, tokens, log_ps = Gumbel(), np.random.default_rng(0), 1_000_000, []
    truth = law.null()
    for _ in range(1000):
        table = table_of(law, Null.of(chance.random((1000, 1)), sampled=True))
        levels = table.levels(law.ratios(truth.pivots), np.zeros(len(truth.weights), np.int64))
        log_ps.append(
            table.log_tail(chance.multinomial(tokens, truth.weights) @ levels, np.array([1.0 * tokens]))
        )
    assert np.sum(np.array(log_ps) <= math.log(1e-3)) <= 2


@pytest.mark.parametrize(
    "text", ["", "One.", "No stops here", *unmarked("chinese")[:1], *unmarked("code")[:1]]
)
def test_the_starts_of_passages_share_one_budget(text):
    cues = Reading(tokenizers.load(GPT2).encode(text)).cues
    assert cues.start_shares[:, cues.places].sum() == pytest.approx(1 if text else 0)


def test_sentences_and_paragraphs_are_told_from_other_starts():
    tokens = tokenizers.load(GPT2).encode('He paid 3.50 for it. "Too much." She left.\n\nNobody came')
    places = Reading(tokens).cues.places
    starts = {
        tokens.text[a:b].strip(): place for (a, b), place in zip(tokens.bounds, places, strict=True) if place
    }
    assert starts == {"He": 3, '"': 1, "She": 1, "Nobody": 2}


@pytest.mark.parametrize("name", ["green", "gumbel", "30 layers"])
def test_the_passage_bound_holds_and_is_not_wasteful(name, essay):
    law, null = LAWS[name]
    cues, ratios = Reading(tokenizers.load(GPT2).encode(essay[0])).cues, law.ratios(null.pivots)
    weights = FITTED.plain / Moments(null, ratios).means(FITTED.plain)[..., None]
    draws = np.random.default_rng(1).choice(len(ratios), (4000, len(cues.kinds)), p=null.weights)
    previous = np.full(len(cues.kinds), -1)
    best = [passages.search(weigh(ratios, d, cues.kinds, weights), previous, cues, 0, -50)[0] for d in draws]
    assert 0.01 < np.mean(np.array(best) >= -math.log(0.05)) <= 0.05


@pytest.mark.parametrize("name", RANDOM_KEYS)
def test_unmarked_text_keeps_the_rate_through_each_real_hash(name):
    """Four keys each read 200 texts of random words, so 7.5% of alarms at a stated 5% fail more often than not."""
    chance, rate = random.Random(name), 0.05
    trials = [trials_of(random_key(name, chance))[0] for _ in range(4)]
    readings = random_readings()[: 200 if isinstance(trials[0].test, PivotTest) else 40]
    alarms = [f.log_p <= math.log(rate) for t in trials for f in t.test.run(readings, Budget(math.log(rate)))]
    assert stats.binom.sf(sum(alarms) - 1, len(alarms), rate) > 1e-3


@cache
def random_readings():
    """Half of each is a repeat, which must not count again."""
    ids = np.tile(np.random.default_rng(0).integers(0, 50257, (200, 14)), 2)
    return [Reading(Tokens("", own, np.zeros((len(own), 2), np.int32))) for own in ids]


def test_a_keys_luck_is_taken_off_both_tests(essay):
    keys = (Key("k", "unigram", GPT2, {"watermark_key": k, "vocab_size": 50257}) for k in range(30))
    test = max((trials_of(key)[0].test for key in keys), key=lambda test: test.luck.earned(STRETCH))
    ids = np.flatnonzero(test.scheme.pivots(np.arange(300)[:, None]))[:60]
    readings, budget = [Reading(Tokens("", ids, np.zeros((len(ids), 2), np.int32)))], Budget(math.log(1e-5))
    (fair,) = test.run(readings, budget)
    test.luck = NO_LUCK
    (lucky,) = test.run(readings, budget)
    assert fair.log_p > lucky.log_p + 1
    assert fair.nats.sum() < lucky.nats.sum() - 0.5


def test_a_fixed_list_pays_a_margin_of_ten():
    test = trials_of(Key("k", "unigram", GPT2, {"watermark_key": 1, "vocab_size": 50257}))[0].test
    ids = np.flatnonzero(test.scheme.pivots(np.arange(300)[:, None]))[:60]
    readings, budget = [Reading(Tokens("", ids, np.zeros((len(ids), 2), np.int32)))], Budget(math.log(1e-5))
    (paid,) = test.run(readings, budget)
    test._context_freedom = 0.0
    assert paid.log_p == pytest.approx(test.run(readings, budget)[0].log_p + math.log(10))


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
    predicted = [test.luck.earned(400) for test in tests]
    greens = [test.scheme.pivots(ids[:, None]).sum() for test in tests]
    assert stats.pearsonr(predicted, greens, alternative="greater").pvalue < 0.01
