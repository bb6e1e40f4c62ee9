"""Our own marked chat answers; text that others marked on GPUs; and essays by people."""

from dataclasses import replace

import numpy as np
import pytest

from testkit.chat import qwen, smol
from testkit.corpora import rows
from wmcore import Checker, Key, Prose
from wmcore.check.explain import explain
from wmcore.check.identify import identify
from wmcore.check.trials import trials_of
from wmcore.keys import catalogue


@pytest.mark.parametrize(("law", "least"), [("tournament", 28), ("gumbel", 30), ("green", 5)])
def test_chat_answers_are_found_in_an_essay_without_the_helper(essay, law, least):
    answers, before = smol(law), essay[0][: essay[1]]
    check = Checker([answers[0].key], helper=False).check
    reports = [check(f"{before}{answer.text}\n\n{before}") for answer in answers]
    starts = [report.spans[0].start for report in reports if report.spans]
    assert len(starts) >= least
    assert np.median(np.abs(np.array(starts) - len(before))) < 100


@pytest.mark.parametrize("law", ["tournament", "gumbel", "green"])
def test_about_half_of_chat_answers_are_found_at_the_length_that_is_said_to_be_needed(law):
    answers = smol(law)
    check = Checker([answers[0].key], helper=False).check
    words = [answer.text.split(" ") for answer in answers]
    needed = [check(" ".join(own[:30])).words_needed for own in words]
    found = [
        check(" ".join(own[:count])).verdict == "found" for own, count in zip(words, needed, strict=True)
    ]
    assert 0.25 <= np.mean(found) <= 0.75


def test_chat_answers_are_not_found_under_another_key_or_generator():
    tournament, gumbel = smol("tournament"), smol("gumbel")
    key = tournament[0].key
    on_gpu = replace(key, params=key.params | {"rng": "cuda"})
    for keys, answers in ([on_gpu, gumbel[0].key], tournament), ([key], gumbel):
        check = Checker(keys, helper=False).check
        assert not any(check(answer.text).verdict == "found" for answer in answers)


def test_identify_corrects_the_generator_from_chat_answers(monkeypatch):
    monkeypatch.setenv("WMLENS_CATALOGUE", "off")
    answers = smol("tournament")[:6]
    wrong = replace(answers[0].key, params=answers[0].key.params | {"rng": "cuda"})
    assert identify(wrong, [answer.text for answer in answers], helper=False).changed == {"rng": "cpu"}


def test_a_larger_models_answers_are_found_too(real, essay):
    answers, before = qwen(), essay[0][: essay[1]]
    check = Checker([answers[0].key], helper=False).check
    assert sum(bool(check(f"{before}{answer.text}\n\n{before}").spans) for answer in answers) >= 70


def test_synthid_from_a_gpu_is_found_only_with_the_cuda_generator(real):
    key, texts = Key.load(real / "opt-synthid.key.json"), [row["text"] for row in rows("opt-synthid")]
    on_gpu = Checker([key], helper=False)
    on_cpu = Checker([replace(key, params=key.params | {"rng": "cpu"})], helper=False)
    assert sum(on_gpu.check(text).verdict == "found" for text in texts) >= 497
    assert not any(on_cpu.check(text).verdict == "found" for text in texts)


@pytest.mark.parametrize("name", ["mistral-kgw", "mistral-unigram"])
def test_explain_gives_the_published_z(real, name):
    trials = trials_of(Key.load(real / f"{name}.key.json"))
    sample = [row for row in rows(name)[::5] if row["text"].isascii()]
    ours = [explain(trials, Prose.of(row["text"])).figures_with_repeats["z"] for row in sample]
    assert sum(abs(z - row["published_z"]) > 1e-4 for z, row in zip(ours, sample, strict=True)) <= 1


@pytest.mark.parametrize("name", ["opt-synthid", "mistral-kgw"])
def test_identify_recovers_the_generator(real, name, monkeypatch):
    monkeypatch.setenv("WMLENS_CATALOGUE", "off")
    key = Key.load(real / f"{name}.key.json")
    unknown = replace(key, params={field: value for field, value in key.params.items() if field != "rng"})
    assert identify(unknown, [row["text"] for row in rows(name)]).settings["rng"] == "cuda"


def test_the_catalogue_finds_opt_and_leaves_essays_alone(real):
    checker = Checker([], catalogue=catalogue.keys_of(catalogue.families()[1]), helper=False)
    assert all(checker.check(row["text"]).verdict == "found" for row in rows("opt-synthid")[::25])
    assert not any(checker.check(row["text"]).verdict == "found" for row in rows("human-essays")[::8])
