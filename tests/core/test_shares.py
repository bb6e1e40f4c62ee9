"""Every test pays its share of the one false-alarm budget, and the shares add up to no more than the whole."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from testkit.classroom import UNMARKED
from testkit.corpora import random_key
from wmcore import Checker, Key, Prose
from wmcore.check.trials import trials_of
from wmcore.evidence import helped, pivots
from wmcore.evidence.budget import Budget, split
from wmcore.evidence.finding import Reading
from wmcore.evidence.judging import Scored, judge
from wmcore.evidence.luck import NO_LUCK
from wmcore.evidence.passages import STRETCH
from wmcore.helper.hints import Hints
from wmcore.helper.model import Helper
from wmcore.laws.priors import REGIMES
from wmcore.text.readings import readings
from wmcore.text.tokens import tokenizers

GPT2 = "openai-community/gpt2"
BUDGET = Budget(math.log(1e-5))


@pytest.fixture(scope="module")
def helper(helper_folder):
    return Helper(helper_folder)


@pytest.fixture
def judged(monkeypatch):
    """Each judgement with its budget, in order."""
    seen = []

    def watching(scored, budget):
        seen.append((judge(scored, budget), budget))
        return seen[-1][0]

    for module in pivots, helped:
        monkeypatch.setattr(module, "judge", watching)
    return seen


def reading_of(text, helper=None):
    return Reading(tokenizers.load(GPT2).encode(text), hints=helper and Hints(helper, text, thorough=True))


def test_keys_readings_and_the_helper_spend_exactly_one_budget(helper, judged, monkeypatch):
    monkeypatch.setattr(pivots.PivotTest, "luck", NO_LUCK)  # With luck, a reading is judged a second time.
    text, keys = "She said, “It’s late.”", [Key(str(n), "vllm", GPT2, {"key": n}) for n in range(1, 6)]
    Checker(keys[:2], catalogue=keys[2:], helper=helper).check(text, thorough=True)
    assert len(judged) == len(keys) * len(readings(Prose.of(text))) * 2 > len(keys) * 2
    assert sum(math.exp(budget.log_share) for _, budget in judged) == pytest.approx(1)


def test_a_doubtful_reading_pays_under_a_key_sequence_too(vector):
    marked = vector("kuditipudi-exp-edit")
    (trial,) = Checker([marked["key"]], helper=False).shares
    whole = Reading(trial.tokenizer.encode(marked["cases"][1]["text"][:200]))
    sure, doubtful = trial.test.run([whole, replace(whole, share=0.1)], BUDGET)
    assert doubtful.log_p == pytest.approx(sure.log_p + math.log(10))


@pytest.mark.parametrize("tokens", [0, 10, 300, 1000, 10**6])
def test_the_whole_text_and_the_search_share_one_budget(tokens):
    assert sum(math.exp(part.log_share) for part in split(BUDGET, tokens)) <= 1


def scored_evenly(odds, log_p_whole):
    reading = reading_of(UNMARKED[:200])
    count = len(reading.tokens.ids)
    return Scored(
        reading, np.full((count, len(REGIMES)), odds), np.full(count, -1), 0, lambda *_: log_p_whole
    )


def test_the_search_pays_its_share_in_the_p_value_and_in_the_threshold():
    scored = scored_evenly(1.5, 0.0)
    found = judge(scored, Budget(math.log(0.1)))
    log_p = -found.passage_evidence - split(BUDGET, len(scored.odds))[1].log_share
    assert [found.finding.log_p, found.finding.passages[0].log_p] == pytest.approx([log_p] * 2)
    assert [bool(judge(scored, Budget(log_p + off)).finding.passages) for off in (-0.01, 0.01)] == [
        False,
        True,
    ]


def test_the_whole_text_pays_its_share_in_the_p_value_and_in_the_threshold():
    scored = scored_evenly(1.0, -12.0)
    log_p = -12.0 - split(BUDGET, len(scored.odds))[0].log_share
    assert judge(scored, BUDGET).finding.log_p == pytest.approx(log_p)
    assert [bool(judge(scored, Budget(log_p + off)).finding.passages) for off in (-0.01, 0.01)] == [
        False,
        True,
    ]


def test_rivals_are_used_once_for_each_context(helper, judged):
    (trial,) = trials_of(random_key("textseal dual", random.Random(0)))
    reading = reading_of(
        "".join(f" and then we all saw the {seen}" for seen in ("sea", "sky", "sun")), helper
    )
    trial.test.run([reading], BUDGET)
    ids, width = reading.tokens.ids.tolist(), trial.test.scheme.context
    contexts = {tuple(ids[end - width : end]) for end in range(width, len(ids))}
    fast, with_rivals = (judged[at][0].finding.tokens_scored for at in (0, -1))
    assert with_rivals == len(contexts) < fast


@pytest.mark.parametrize("with_helper", [False, True])
def test_a_keys_luck_is_taken_off_the_whole_text_and_off_the_search(helper, judged, with_helper):
    keys = (Key("k", "unigram", GPT2, {"watermark_key": k, "vocab_size": 50257}) for k in range(8))
    test = max((trials_of(key)[0].test for key in keys), key=lambda test: test.luck.earned(STRETCH))
    gpt2, words = tokenizers.load(GPT2), dict.fromkeys(f" {word}" for word in UNMARKED.split())
    green = [word for word in words if test.scheme.pivots(gpt2.encode(word).ids[:, None]).all()]
    reading = reading_of("".join(green[:40]), helper if with_helper else None)
    test.run([reading], BUDGET)
    fair, _ = judged[-1]
    test.luck = NO_LUCK
    test.run([reading], BUDGET)
    lucky, _ = judged[-1]
    assert fair.whole_evidence < lucky.whole_evidence - 0.1
    assert fair.passage_evidence < lucky.passage_evidence - 0.1
