import json
import random
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from wmcore import Checker, Key, WmlensError
from wmcore.formats.scheme import windows_of
from wmcore.keys.generating import new_key
from wmcore.marking.rules import Step, marked, scheme_of
from wmcore.provenance.wording import SELECTORS
from wmlab.marking import Sampling, WatermarkProcessor, mark

CPU = {"rng": "cpu", "vocab_size": 50257}
CHANCES = np.array([0.55, 0.25, 0.12, 0.06, 0.02])


@pytest.mark.parametrize(
    ("format", "params"),
    [
        ("transformers-kgw", {}),
        ("transformers-kgw", {"rng": "cuda"}),
        ("lm-watermarking", {"rng": "cpu"}),
        ("unigram", {}),
        ("transformers-synthid", {"rng": "cpu"}),
        ("deepmind-synthid", {}),
        ("vllm", {"algorithm": "dual_key_gumbel"}),
        ("sglang", {}),
        ("tensorrt-llm", {}),
        ("textseal", {}),
        ("tgi", CPU),
        ("markllm", {"algorithm_name": "SWEET"} | CPU),
        ("markllm", {"algorithm_name": "EXP"}),
        ("three-bricks", {"method": "openai"}),
        ("three-bricks", {"method": "maryland"}),
        ("sbw", {}),
        ("kuditipudi", {"method": "gumbel"}),
        ("kuditipudi", {"method": "transform"}),
    ],
)
def test_only_its_own_key_finds_the_text(format, params, make_key, babbler):
    key = make_key(format, **params)
    text = mark(key, *babbler, "Once", tokens=120, seed=0)
    assert Checker([key], helper=False).check(text).verdict == "found"
    assert Checker([make_key(format, 1, **params)], helper=False).check(text).verdict != "found"


@pytest.mark.parametrize("seeding", [{}, {"seeding_scheme": "selfhash", "context_width": 3}])
def test_transformers_finds_our_green_list(seeding, make_key, babbler):
    key = make_key("transformers-kgw", **seeding)
    ids = babbler[1](mark(key, *babbler, "Once", tokens=80, seed=0), return_tensors="pt").input_ids
    detector = transformers.WatermarkDetector(
        babbler[0].config, "cpu", transformers.WatermarkingConfig(**key.params)
    )
    assert detector(ids, return_dict=True).z_score[0] > 6


def test_transformers_finds_our_tournament(make_key, babbler):
    key = make_key("transformers-synthid")
    ids = babbler[1](mark(key, *babbler, "Once", tokens=80, seed=0), return_tensors="pt").input_ids
    g_values = (
        transformers.SynthIDTextWatermarkingConfig(**key.params)
        .construct_processor(50257, "cpu")
        .compute_g_values(ids)
    )
    assert (g_values.float().mean() - 0.5) * 2 * g_values.numel() ** 0.5 > 6


def greatest_shift(format, params, keys=1500):
    """In standard errors, of any token's chance averaged over keys."""
    source, coins, step = (
        random.Random(0),
        np.random.default_rng(0),
        Step(np.arange(1, 7), 0, np.arange(5), CHANCES),
    )
    schemes = (new_key("k", format, "any", params, source).settings.schemes()[0] for _ in range(keys))
    every = np.array([marked(scheme, step, coins) for scheme in schemes])
    assert np.abs(every - CHANCES).mean() > 0.05, "under any one key, the mark must do something"
    return np.max(np.abs(every.mean(axis=0) - CHANCES) / every.std(axis=0) * keys**0.5)


@pytest.mark.parametrize(
    ("format", "params"),
    [
        ("transformers-synthid", {"rng": "cpu"}),
        ("vllm", {}),
        ("vllm", {"algorithm": "dual_key_gumbel"}),
        ("kuditipudi", {"method": "gumbel", "rng": "cpu", "vocab_size": 64}),
        ("kuditipudi", {"method": "transform", "vocab_size": 64}),
    ],
)
def test_distortion_free_marks_keep_the_distribution(format, params):
    assert greatest_shift(format, params) < 3.5


def test_the_same_measure_sees_a_green_list_distort():
    assert greatest_shift("unigram", {"vocab_size": 64, "strength": 4.0}) > 5


def test_a_repeated_context_is_left_unmarked(make_key):
    scheme, coins = scheme_of(make_key("vllm", context_width=2), 50257), np.random.default_rng(0)
    ids = np.array([1, 2, 3, 1, 2])
    assert (marked(scheme, Step(ids, 3, np.arange(5), CHANCES), coins) == CHANCES).all()
    assert marked(scheme, Step(ids, 2, np.arange(5), CHANCES), coins).max() == 1


def test_a_hard_list_writes_no_red_token_however_few_are_kept(babbler):
    key = Key("hard", "lm-watermarking", "openai-community/gpt2", {"bl_type": "hard"} | CPU)
    ids = babbler[1].encode(mark(key, *babbler, "Once", tokens=60, sampling=Sampling(top_k=1)))
    assert scheme_of(key, 50257).pivots(windows_of(np.array(ids), 1).copy())[1:].all()


def test_one_processor_marks_batch_after_batch(make_key, babbler):
    (model, tokenizer), key = babbler, make_key("kuditipudi", method="transform", vocab_size=50257)
    processor, prompts = WatermarkProcessor(key, Sampling(temperature=0.8), seed=0), torch.tensor([[464]] * 2)
    texts = [
        text
        for _ in range(2)
        for text in tokenizer.batch_decode(model.generate(prompts, max_new_tokens=60, **processor.arguments))
    ]
    assert len(set(texts)) == 4
    assert {Checker([key], helper=False).check(text).verdict for text in texts} == {"found"}


def test_a_key_with_no_chance_of_its_own_still_gives_another_reply_each_time(make_key, babbler):
    assert len({mark(make_key("vllm"), *babbler, "Once", tokens=8, seed=seed) for seed in range(4)}) == 4


def test_what_could_not_be_found_is_refused(make_key, babbler):
    with pytest.raises(WmlensError, match="DIP mark can be checked, but not written"):
        mark(make_key("markllm", algorithm_name="DIP"), *babbler, "Once")
    with pytest.raises(WmlensError, match="retired"):
        mark(replace(make_key("vllm"), retired="2026-07-01"), *babbler, "Once")
    with pytest.raises(WmlensError, match="does not use the key's tokenizer"):
        mark(Key.load("examples/key.json"), *babbler, "Once")
    with pytest.raises(WmlensError, match="holds 1,024 tokens"):
        mark(make_key("vllm"), *babbler, "Once", tokens=1024)


def test_the_command_marks_and_signs_with_a_real_model(home, make_key, tmp_path, wmlens):
    key = tmp_path / "key.json"
    key.write_text(make_key("vllm").to_json(secret=True))
    arguments = ("--key", key, "--model", "distilbert/distilgpt2", "--tokens", 50, "--seed", 1, "--sign")
    assert "no signing identity" in wmlens("mark", *arguments, "The harbour").stderr
    assert wmlens("identity", "new", "Operator A").returncode == 0
    written = wmlens("mark", *arguments, "The harbour")
    assert written.stderr == f"{SELECTORS}\n"
    report = json.loads(wmlens("check", "--key", key, "--json", "-", stdin=written.stdout).stdout)
    assert (report["verdict"], report["signature"]["state"]) == ("found", "trusted")
    assert report["signature"]["declares_model"]
