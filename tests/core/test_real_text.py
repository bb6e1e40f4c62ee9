"""Text that others marked on GPUs, and essays by people."""

from dataclasses import replace

import pytest

from testkit.corpora import rows
from wmcore import Checker, Key, Prose
from wmcore.check.explain import explain
from wmcore.check.identify import identify
from wmcore.check.trials import trials_of
from wmcore.keys import catalogue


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
