"""What the helper does for a check."""

import math
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from testkit.corpora import random_key
from wmcore import Checker, Key
from wmcore.check.trials import trials_of
from wmcore.evidence import whole_text
from wmcore.evidence.extraction import extract
from wmcore.evidence.finding import Reading
from wmcore.evidence.scores import ScoreTable
from wmcore.helper.hints import Hints
from wmcore.helper.model import Helper
from wmcore.laws.priors import UNREAD, graded_priors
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
    assert (quick.verdict, quick.helper) == ("not_found", "pending")
    assert (full.verdict, full.helper) == ("found", "used")
    assert pickle.loads(pickle.dumps(checker)).check(text) == full


def test_it_is_not_asked_about_clear_cases_but_its_share_is_kept_back(helper, essay, monkeypatch):
    monkeypatch.setattr(Helper, "read", None)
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


@pytest.mark.parametrize("name", ["transformers-kgw lefthash", "vllm"])
def test_graded_p_values_are_valid_over_keys(helper, essay, name):
    text = essay[0][:500] * 3
    tokens = tokenizers.load(GPT2).encode(text)
    grades, chance, log_ps = (
        Hints(helper, text).grades(tokens, [range(len(tokens.ids))]),
        random.Random(0),
        [],
    )
    for _ in range(400):
        scheme = trials_of(random_key(name, chance))[0].test.scheme
        table, (pivots,) = (
            ScoreTable(scheme.law, scheme.null(), graded_priors(0)),
            extract(scheme, [Reading(tokens)]),
        )
        levels, counted = table.levels(pivots.distinct[pivots.which], grades), pivots.previous < 0
        if "kgw" in name:
            log_ps.append(whole_text.pooled(table, levels, grades, pivots, 0.0, counted))
        else:
            log_ps.append(whole_text.graded(table, levels, grades, 0.0, counted))
    for rate in 0.3, 0.05:
        assert stats.binomtest(int(np.sum(np.array(log_ps) <= math.log(rate))), 400, rate).pvalue > 1e-3


def test_a_sweet_key_gives_no_weight_where_it_does_not_mark(vector):
    scheme = Key.from_dict(vector("markllm-sweet")["key"]).settings.schemes()[0]
    plain, sweet = (
        ScoreTable(scheme.law, scheme.null(), graded_priors(f)) for f in (0, scheme.entropy_floor)
    )
    # Within one bin of surprise, grades rise with entropy.
    kept = sweet.spreads[21:26] / plain.spreads[21:26]
    assert kept[0] < 0.35 and kept[-1] > 0.95


def test_the_command_uses_an_installed_helper_unless_told_not_to(home, helper_folder, wmlens, borderline):
    text, rate = borderline
    subprocess.run([sys.executable, "-m", "wmlens", "helper", "install", "--from", helper_folder], check=True)
    arguments = ("check", "--key", "examples/key.json", "--false-alarm", rate, "--fail-if-found", "-")
    assert wmlens(*arguments, stdin=text).returncode == 1
    assert wmlens(*arguments, "--no-helper", stdin=text).returncode == 0
