import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers

from testkit.paths import ROOT
from wmcore.errors import WmlensError
from wmcore.helper.agreement import compare
from wmcore.helper.export import export
from wmcore.helper.export.checkpoint import Checkpoint
from wmcore.helper.model import BLOCK, Helper
from wmcore.helper.reading import summarise
from wmlab import models


def tiny(folder, kind, saving=None, **settings):
    """A random model whose weights are large enough for every part of it to matter."""
    words = transformers.AutoTokenizer.from_pretrained("distilbert/distilgpt2")
    shape = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "initializer_range": 0.15}
    if kind != "gpt2":
        shape |= {"num_key_value_heads": 2, "intermediate_size": 96}
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(words), **shape, **settings)
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config).requires_grad_(False)
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter += 0.2 * torch.randn_like(parameter)
    model.to(torch.bfloat16).save_pretrained(folder / "model", **saving or {})
    words.save_pretrained(folder / "model")
    (folder / "export").mkdir()
    return Checkpoint("tiny", folder / "model"), folder / "export"


LLAMA_3 = {
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 128,
}


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("gpt2", {}),
        ("llama", {"rope_parameters": {"rope_type": "llama3", "rope_theta": 500.0, **LLAMA_3}}),
        (
            "mistral",
            {"rope_parameters": {"rope_type": "linear", "factor": 2.0}, "saving": {"max_shard_size": "1MB"}},
        ),
        ("qwen2", {"tie_word_embeddings": True}),
        ("qwen3", {}),
    ],
)
def test_each_family_agrees_with_transformers(kind, settings, tmp_path):
    checkpoint, folder = tiny(tmp_path, kind, **settings)
    export(checkpoint, folder)
    helper, ids = Helper(folder), np.random.default_rng(0).integers(50_000, size=100)
    model, start, probe = (
        models.load(checkpoint.folder)[0],
        helper.manifest.start_token,
        helper.manifest.probe,
    )
    recorded = probe.log_probabilities, probe.entropies
    np.testing.assert_allclose(recorded, models.read(model, start, probe.ids), atol=1e-3)
    assert compare(helper.read(ids), models.read(model, start, ids.tolist())).correlation > 0.99


@pytest.fixture(scope="module")
def small_llama(tmp_path_factory):
    return tiny(tmp_path_factory.mktemp("llama"), "llama")[0].folder


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model_type": "gpt_neox"}, "it is a gpt_neox model"),
        ({"sliding_window": 4}, "sliding_window is shorter"),
        ({"hidden_act": "relu"}, "hidden_act of relu"),
        ({"rope_parameters": None, "rope_scaling": {"type": "yarn"}}, "rope_type of yarn"),
        ({"quantization_config": {"bits": 4}}, "already quantised"),
        ({"num_hidden_layers": 3}, "weights lack layers.2"),
        ({"num_attention_heads": 7}, "do not fit together"),
    ],
)
def test_a_model_that_would_be_misread_is_refused(change, cause, small_llama, tmp_path):
    checkpoint = Checkpoint("tiny", small_llama)
    checkpoint.config |= change
    with pytest.raises(WmlensError, match=cause):
        export(checkpoint, tmp_path)


def test_an_export_that_disagrees_is_refused(small_llama, tmp_path, monkeypatch):
    monkeypatch.setattr("wmcore.helper.export.graph._WEIGHT_RANGE", 1)
    with pytest.raises(WmlensError, match="disagrees with the original"):
        export(Checkpoint("tiny", small_llama), tmp_path)


def test_the_summary_is_that_of_a_plain_softmax():
    random = np.random.default_rng(0)
    scores, scales, offsets = (random.normal(size=shape).astype(np.float32) for shape in ((6, 5003), 6, 5003))
    scales[:2], ids = (0.01, 30), random.integers(5003, size=6)
    logs = torch.tensor(scores * scales[:, None] + offsets).double().log_softmax(-1)
    opinion, best = summarise(ids, scores, scales, offsets), logs.topk(25)
    np.testing.assert_allclose(opinion.log_probabilities, logs[range(6), ids], atol=1e-4)
    np.testing.assert_allclose(opinion.entropies, -(logs.exp() * logs).sum(-1), atol=1e-4)
    np.testing.assert_allclose(opinion.favourite_log_probabilities, best.values, atol=1e-4)
    np.testing.assert_array_equal(opinion.favourites, best.indices)


@pytest.mark.parametrize("stored_by", ["this release", "release 0.1"])
def test_favourites_are_what_the_helper_would_say_of_those_tokens(stored_by, helper_folder, essay):
    released = ROOT / "tests/released/70f56b7/home/helper"
    helper = Helper(helper_folder if stored_by == "this release" else released)
    ids = helper.tokenizer.encode(essay[0]).ids[:20]
    opinion = helper.opinion(ids)
    for rank in (0, 24):
        instead = helper.read(np.append(ids[:-1], opinion.favourites[-1, rank]))[0][-1]
        assert instead == pytest.approx(opinion.favourite_log_probabilities[-1, rank], abs=1e-4)


def test_the_default_model_agrees_on_other_text(helper_folder, essay):
    helper = Helper(helper_folder)
    ids = helper.tokenizer.encode(essay[0]).ids[:BLOCK]
    original = models.read(models.load(helper.manifest.model)[0], helper.manifest.start_token, ids.tolist())
    agreement = compare(helper.read(ids), original)
    assert agreement.log_probability_error < 0.2
    assert agreement.entropy_error < 0.2
    assert agreement.correlation > 0.99


def test_a_token_is_read_from_what_precedes_it(helper_folder, essay):
    helper = Helper(helper_folder)
    ids = helper.tokenizer.encode(essay[0]).ids[:30]
    other = np.concatenate([ids[:20], ids[:10]])
    (logs, entropies), (other_logs, other_entropies) = helper.read(ids), helper.read(other)
    np.testing.assert_allclose(logs[:20], other_logs[:20], atol=1e-4)
    np.testing.assert_allclose(entropies[:21], other_entropies[:21], atol=1e-4)
    assert helper.read(ids[:1])[0] == pytest.approx(logs[:1], abs=0.05)
    assert len(helper.read(ids[:0])[0]) == 0
    with pytest.raises(ValueError, match="at most 256"):
        helper.read(np.arange(BLOCK + 1))


def test_threads_and_copies_get_the_same_answers(helper_folder):
    helper, blocks = Helper(helper_folder), [np.arange(500, 510 + n) for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(pickle.loads(pickle.dumps(helper)).read, blocks))
    for block, answer in zip(blocks, together, strict=True):
        np.testing.assert_array_equal(answer, helper.read(block))


def test_onnxruntime_waits_for_the_first_block(helper_folder):
    script = f"""
import sys, pathlib, numpy
from wmcore.helper.export import export
from wmcore.helper.export.checkpoint import Checkpoint
from wmcore.helper.model import Helper
helper = Helper(pathlib.Path({str(helper_folder)!r}))
helper.tokenizer
assert "onnxruntime" not in sys.modules
helper.read(numpy.arange(3))
assert "onnxruntime" in sys.modules and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
