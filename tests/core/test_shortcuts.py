"""The quick ways of getting pivots and p-values agree with the plain ones."""

import math

import numpy as np
import pytest
import torch

from wmcore import Key
from wmcore.check.trials import trials_of
from wmcore.evidence import alignment
from wmcore.evidence.budget import Budget
from wmcore.evidence.finding import Reading
from wmcore.rng.mersenne import Stream, row_states, words_in_rows
from wmcore.rng.torch_cpu import TorchCpu
from wmcore.rng.torch_cuda import TorchCuda


@pytest.mark.parametrize(("n", "first"), [(50, 49), (4500, 1000), (32000, 8000)])
def test_many_seeds_with_few_or_many_tokens_equal_torch(n, first):
    chance = np.random.default_rng(n)
    seeds = np.repeat(np.arange(40, dtype=np.uint64) * 15485863, chance.choice([1, 2, 5, 90], 40))
    tokens = chance.integers(0, chance.choice([min(n, 60), n], len(seeds)))
    lists = {
        seed: set(torch.randperm(n, generator=torch.Generator().manual_seed(seed))[:first].tolist())
        for seed in set(seeds.tolist())
    }
    expected = [token in lists[seed] for seed, token in zip(seeds.tolist(), tokens.tolist(), strict=True)]
    assert TorchCpu().among_first(seeds, tokens, n, first).tolist() == expected


@pytest.mark.parametrize("length", [7, 624, 5003])
def test_rows_of_a_stream_equal_the_stream(length):
    places = np.unique(np.random.default_rng(0).integers(0, length, 50))
    whole = Stream(42).take(21 * length).reshape(21, length)
    assert (words_in_rows(row_states(42, 21, length), places)[:, :21] == whole[:, places].T).all()


@pytest.mark.parametrize("n", [20000, 32000, 151936])
def test_the_estimate_of_a_cuda_list_has_its_share_and_nearly_its_members(n):
    chance, card = np.random.default_rng(0), TorchCuda(40_960)
    seeds, tokens = chance.integers(0, 2**63, 400_000).astype(np.uint64), chance.integers(0, n, 400_000)
    likely = card.likely_among_first(seeds, tokens, n, n // 4)
    assert likely.mean() == pytest.approx(0.25, abs=0.003)
    assert np.mean(likely[:8000] != card.among_first(seeds[:8000], tokens[:8000], n, n // 4)) < 0.005


@pytest.mark.parametrize("name", ["kuditipudi-exp-edit", "kuditipudi-its-edit"])
def test_the_bound_on_alignments_changes_no_p_value(vector, monkeypatch, name):
    (trial,) = trials_of(Key.from_dict(vector(name)["key"]))
    texts = [case["text"][:cut] for case in vector(name)["cases"] for cut in (20, 50, 80, 120, 200, 900)]
    readings = [Reading(trial.tokenizer.encode(text)) for text in texts]
    budget = Budget(math.log(1e-5), math.log(1e-3))
    quick = [finding.log_p for finding in trial.test.run(readings, budget)]
    monkeypatch.setattr(alignment, "_WORTH_BOUNDING", -math.inf)
    assert quick == [finding.log_p for finding in trial.test.run(readings, budget)]
    assert 0 in quick and any(budget.log_rate < log_p < 0 for log_p in quick)
