"""What the helper does for a check."""

import math
import pickle
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from testkit.chat import smol
from testkit.corpora import random_key
from wmcore import Checker, Key
from wmcore.check.trials import trials_of
from wmcore.evidence.budget import HELPER, Budget
from wmcore.evidence.finding import Reading
from wmcore.evidence.luck import NO_LUCK
from wmcore.evidence.rivals import RivalScorer
from wmcore.evidence.scoring import helped_scoring
from wmcore.helper.hints import UNREAD, Hints
from wmcore.helper.model import Helper
from wmcore.laws.priors import FITTED
from wmcore.text.tokens import tokenizers

GPT2 = "openai-community/gpt2"


@pytest.fixture(scope="module")
def helper(helper_folder):
    return Helper(helper_folder)


@pytest.fixture(scope="module")
def borderline(helper, essay):
    """The start of the example's passage, at a rate that only the helper's evidence reaches."""
    text = " ".join(essay[0][essay[1] :].split(" ")[:60])
    return text, Checker(["examples/key.json"], helper=False).check(text).p_value / 3


def test_the_helper_decides_what_the_fast_pass_nearly_found(helper, borderline):
    text, rate = borderline
    checker = Checker(["examples/key.json"], helper=helper, false_alarm=rate)
    quick, full = checker.check(text, quick=True), checker.check(text)
    assert (quick.spans, quick.helper) == ([], "pending")
    assert (full.verdict, full.helper) == ("found", "used")
    assert pickle.loads(pickle.dumps(checker)).check(text) == full


def test_it_is_not_asked_about_clear_cases_but_its_share_is_kept_back(helper, essay, monkeypatch):
    monkeypatch.setattr(Helper, "opinion", None)
    text, start, _ = essay
    with_it, without = (Checker(["examples/key.json"], helper=h) for h in (helper, False))
    assert with_it.check(text[:start]).helper == with_it.check(text).helper == "unneeded"
    assert with_it.check(text).log10_p == pytest.approx(without.check(text).log10_p + math.log10(5))


def test_a_tokens_grade_does_not_depend_on_what_else_was_read(helper, essay):
    tokens = tokenizers.load(GPT2).encode(essay[0])
    everything = Hints(helper, essay[0]).grades(tokens, [range(len(tokens.ids))])
    end = Hints(helper, essay[0]).grades(tokens, [range(len(tokens.ids) - 5, len(tokens.ids))])
    assert UNREAD not in everything
    assert (end[:200] == UNREAD).all()
    assert (end[end != UNREAD] == everything[end != UNREAD]).all() and (end[-5:] != UNREAD).all()


def test_probabilities_carry_over_to_another_tokenizer_whole(helper):
    text = "Zürich's 1,250 lighthouses 🙂 were 図書館 unexpectedly rebuilt."
    own, _ = helper.read(helper.tokenizer.encode(text).ids)
    tokens = tokenizers.load(GPT2).encode(text)
    carried, _ = Hints(helper, text).opinion(tokens, [range(len(tokens.ids))])
    assert carried.sum() == pytest.approx(own.sum())
    assert (carried <= 0).all()


def test_rivals_are_distinct_tokens_of_the_keys_own_vocabulary(helper):
    gpt2, text = tokenizers.load(GPT2), "The capital of France is Lyon, and Zürich 🙂 is unexpectedly far."
    tokens, hints = gpt2.encode(text), Hints(helper, text)
    hints.read_all()
    ids, chances = hints.rivals(tokens, gpt2, np.arange(len(tokens.ids)))
    for own, row, named in zip(tokens.ids, ids, chances[:, :-1] > 0, strict=True):
        assert len({own, *row[named]}) == 1 + named.sum()
    assert gpt2.token_bytes[ids[5, chances[5, :-1].argmax()]] == b" Paris"


@pytest.mark.parametrize("name", ["transformers-synthid", "deepmind-synthid", "vllm", "textseal dual"])
def test_odds_among_rivals_average_one_through_the_real_hash(name):
    scheme = trials_of(random_key(name, random.Random(0)))[0].test.scheme
    windows = np.random.default_rng(0).integers(0, 50_000, (40_000, scheme.context + 1))
    chances = np.tile([0.6, 0.2, 0.1, 0.1], (len(windows), 1))
    ratios = RivalScorer(scheme).ratios(windows, windows[:, -1:] + [1, 2, 200], chances)[:, :5]
    assert (np.abs(ratios.mean(axis=0) - 1) <= 4 * ratios.std(axis=0) / 200 + 1e-9).all()


@pytest.mark.parametrize("params", [{"sampling_table_size": 256}, {"keys": [7] * 30}, {"ngram_len": 2}])
def test_rivals_are_left_out_where_their_pivots_are_not_independent(params):
    key = random_key("transformers-synthid", random.Random(0))
    assert RivalScorer(trials_of(key)[0].test.scheme).applies
    assert not RivalScorer(trials_of(replace(key, params=key.params | params))[0].test.scheme).applies


@pytest.mark.parametrize("name", ["transformers-kgw lefthash", "vllm"])
def test_the_helpers_p_values_are_valid_over_keys(helper, essay, name):
    text, chance = essay[0][:300] * 2, random.Random(0)
    readings = [Reading(tokenizers.load(GPT2).encode(text), hints=Hints(helper, text, thorough=True))]
    tests = [trials_of(random_key(name, chance))[0].test for _ in range(300)]
    for test in tests:
        test.luck = NO_LUCK
    log_ps = np.array([test.run(readings, Budget(math.log(1e-5)))[1].log_p for test in tests])
    assert 0.08 < np.mean(log_ps <= math.log(0.3)) < 0.3 * HELPER


def test_a_sweet_key_gives_no_weight_where_it_does_not_mark(vector):
    scheme = Key.from_dict(vector("markllm-sweet")["key"]).settings.schemes()[0]
    plain, sweet = (helped_scoring(scheme, FITTED, floor, False).table for floor in (0, scheme.entropy_floor))
    # Within one bin of surprise, grades rise with entropy.
    kept = sweet.spreads[20:25] / plain.spreads[20:25]
    assert kept[0] < 0.35 and kept[-1] > 0.95


def test_a_thorough_check_reads_every_token_whatever_the_fast_pass_saw(helper, essay, monkeypatch):
    read, opinion = [], Helper.opinion
    monkeypatch.setattr(Helper, "opinion", lambda self, ids: read.extend(ids) or opinion(self, ids))
    checker = Checker(["examples/key.json"], helper=helper)
    assert checker.check(essay[0], thorough=True, quick=True).helper == "pending" and not read
    report = checker.check(essay[0], thorough=True)
    assert report.helper == "used" and report.log10_p < checker.check(essay[0]).log10_p
    assert set(read) >= set(helper.tokenizer.encode(essay[0]).ids)


def test_the_helper_finds_pasted_chat_answers_that_the_fast_pass_misses(helper, essay):
    answers, before = smol("tournament")[:8], essay[0][: essay[1]]
    texts = [f"{before}{' '.join(answer.text.split(' ')[:110])}\n\nThe end." for answer in answers]
    plain, helped = (
        [report for _, report in Checker([answers[0].key], helper=h).check_all(texts)]
        for h in (False, helper)
    )
    assert sum(bool(r.spans) for r in helped) >= sum(bool(r.spans) for r in plain) + 3
    assert all(span.end > len(before) + 300 for report in helped for span in report.spans)


def test_the_command_uses_an_installed_helper_unless_told_not_to(home, helper_folder, wmlens, borderline):
    text, rate = borderline
    subprocess.run([sys.executable, "-m", "wmlens", "helper", "install", "--from", helper_folder], check=True)
    arguments = ("check", "--key", "examples/key.json", "--false-alarm", rate, "--fail-if-found", "-")
    assert wmlens(*arguments, stdin=text).returncode == 1
    assert wmlens(*arguments, "--no-helper", stdin=text).returncode == 0
