import re

import numpy as np
import pytest

from wmcore import Checker, Key
from wmcore.check.identify import identify
from wmcore.formats.registry import FORMATS
from wmcore.formats.scheme import windows_of
from wmcore.helper.model import Helper
from wmcore.text.tokens import tokenizers

GPT2 = "openai-community/gpt2"


@pytest.fixture(autouse=True)
def _no_catalogue(monkeypatch):
    monkeypatch.setenv("WMLENS_CATALOGUE", "off")


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("transformers-kgw-lefthash", {"rng": "cuda", "vocab_size": 50304, "greenlist_ratio": 0.5}),
        ("vllm-gumbel", {"context_width": 2}),
        ("transformers-synthid", {"ngram_len": 3, "rng": "cuda"}),
    ],
)
def test_identify_mends_wrong_settings(name, wrong, vector):
    right = vector(name)["key"]
    texts = [case["text"] for case in vector(name)["cases"][:3]]
    result = identify(Key.from_dict(right | {"params": right["params"] | wrong}), texts)
    assert result.changed == {field: right["params"][field] for field in wrong}


def test_identify_finds_the_tokenizer_and_admits_a_plain_sample(vector):
    key = Key("k", "vllm", "FacebookAI/roberta-base", {"key": 42})
    marked, *_, plain = (case["text"] for case in vector("vllm-gumbel")["cases"])
    assert identify(key, [marked], more_tokenizers=[GPT2]).changed == {"tokenizer": GPT2}
    assert identify(key, [plain], more_tokenizers=[GPT2]).key is None


@pytest.mark.parametrize(
    ("name", "format", "wrong", "mended"),
    [
        ("vllm-dual-key", "vllm", {"algorithm": "gumbel"}, {"algorithm": "dual_key_gumbel"}),
        ("tensorrt-llm-gumbel", "vllm", {}, {"format": "tensorrt-llm"}),
        ("deepmind-synthid", "transformers-synthid", {}, {"format": "deepmind-synthid"}),
        (
            "transformers-synthid",
            "deepmind-synthid",
            {"sampling_table_size": None, "sampling_table_seed": None},
            {"format": "transformers-synthid"},
        ),
        (
            "lm-watermarking-minhash",
            "lm-watermarking",
            {"seeding_scheme": "selfhash"},
            {"seeding_scheme": "minhash"},
        ),
        (
            "three-bricks-classroom-openai",
            "three-bricks",
            {"variant": "three_bricks"},
            {"variant": "classroom"},
        ),
    ],
)
def test_identify_finds_a_sibling_of_the_key(name, format, wrong, mended, vector):
    right = vector(name)["key"]
    params = {field: value for field, value in (right["params"] | wrong).items() if value is not None}
    known = FORMATS[format].parse(
        right["params"]
        if format == right["format"]
        else {"key": 1}
        if format == "vllm"
        else {"keys": [1], "ngram_len": 5}
    )
    params = {field: value for field, value in params.items() if field in type(known).model_fields}
    texts = [case["text"] for case in vector(name)["cases"][:3]]
    result = identify(Key("k", format, GPT2, params), texts)
    assert mended.items() <= result.changed.items()
    assert Checker([result.key], helper=False).check(texts[0]).verdict == "found"


def written_with(key, count):
    """Words of which each is green for the key."""
    scheme, spelled = key.settings.schemes()[0], tokenizers.load(GPT2).token_bytes
    words = np.array([id for id, raw in enumerate(spelled) if re.fullmatch(rb" [a-z]{4,}", raw)])
    chance, ids = np.random.default_rng(0), [262, 262]
    while len(ids) < count:
        tried = [*ids, chance.choice(words)]
        ids = tried if scheme.pivots(windows_of(np.array(tried), scheme.context)[-1:].copy())[0] else ids
    return b"".join(spelled[id] for id in ids).decode()


def test_identify_finds_a_card_that_is_not_listed():
    params = {"hashing_key": 5, "seeding_scheme": "selfhash", "context_width": 2, "vocab_size": 50257}
    text = written_with(
        Key("k", "transformers-kgw", GPT2, params | {"rng": "cuda", "cuda_threads": 73728}), 150
    )
    assert identify(Key("k", "transformers-kgw", GPT2, params), [text]).changed == {
        "rng": "cuda",
        "cuda_threads": 73728,
    }


def test_a_faint_mark_is_told_from_none_and_the_helper_can_settle_it(vector, helper_folder):
    key, cases = Key.from_dict(vector("vllm-gumbel")["key"]), vector("vllm-gumbel")["cases"]
    plain = identify(key, [cases[-1]["text"]])
    assert (plain.key, plain.faint) == (None, False)
    words = cases[0]["text"].split(" ")
    samples = (" ".join(words[:count]) for count in range(len(words) // 3, 5, -2))
    sample, faint = next((each, result) for each in samples if not (result := identify(key, [each])).key)
    assert faint.faint
    assert "probably right" in faint.advice
    helped = identify(key, [sample], helper=Helper(helper_folder))
    assert helped.log10_p < faint.log10_p
