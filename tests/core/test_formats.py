"""One suite over every format: our values against those that the engine's own code gave."""

import json
from pathlib import Path

import numpy as np
import pytest

from wmcore import Checker, Key
from wmcore.formats.kuditipudi import ExpSequence
from wmcore.formats.registry import FORMATS
from wmcore.formats.scheme import KeySequence, windows_of
from wmcore.text.tokens import tokenizers

TESTS = Path(__file__).parents[1]
VECTORS = {path.stem: json.loads(path.read_bytes()) for path in sorted((TESTS / "vectors").glob("*.json"))}
GPU = json.loads((TESTS / "gpu_values/formats.json").read_bytes())
GPT2 = "openai-community/gpt2"
FOX = [464, 2068, 7586, 21831, 18045, 625, 262, 16931, 3290, 13]


def scheme_of(format, **params):
    return Key("k", format, GPT2, params).settings.schemes()[0]


def values(scheme, ids):
    """From the first token that has a whole context."""
    return scheme.law.classic(
        scheme.pivots(windows_of(np.array(ids), scheme.context)[scheme.context :].copy())
    )


def cost_at_each_offset(scheme, ids):
    """Kuditipudi's cost of matching each token to each row."""
    if isinstance(scheme, ExpSequence):
        return np.log(1 - scheme.uniforms(np.array(ids))).T
    ranks, rows = scheme.key
    return np.abs(ranks[ids][:, None] - rows)


def edit_distance(costs, offset, gamma):
    length, rows = costs.shape
    row = np.arange(length + 1) * gamma
    for a in range(length):
        best = np.minimum(row[1:] + gamma, row[:-1] + costs[a, (offset + np.arange(length)) % rows])
        steps = np.arange(length + 1) * gamma
        row = np.minimum.accumulate(np.r_[(a + 1) * gamma, best] - steps) + steps
    return row[-1]


def test_every_engine_has_vectors():
    assert {vector["key"]["format"] for vector in VECTORS.values()} >= set(FORMATS) - {"publicly-detectable"}


@pytest.mark.parametrize("name", VECTORS)
def test_each_value_equals_the_engines(name):
    key = Key.from_dict(VECTORS[name]["key"])
    scheme = key.settings.schemes()[0]
    for case in VECTORS[name]["cases"]:
        ids = case["token_ids"]
        assert tokenizers.load(key.tokenizer).encode(case["text"]).ids.tolist() == ids
        if isinstance(scheme, KeySequence):
            costs, reference = cost_at_each_offset(scheme, ids), case["reference"]
            ours = [
                edit_distance(costs, s, key.params["gamma"]) for s in (0, 1, 2, 3, reference["best_offset"])
            ]
            assert ours == pytest.approx(
                [*reference["cost_at_offsets_0_to_3"], reference["statistic"]], rel=1e-5
            )
            continue
        pivots = scheme.pivots(windows_of(np.array(ids), scheme.context).copy())
        pairs = [(scheme.law.classic(pivots), case["token_scores"])]
        if name == "markllm-exp":
            pairs = [(pivots[:, 0], case["token_scores"])]
        if "token_scores_b" in case:
            pairs = zip(-np.log1p(-pivots.T), (case["token_scores"], case["token_scores_b"]), strict=True)
        for ours, theirs in pairs:
            scored = [i for i in range(scheme.context, len(ids)) if theirs[i] is not None]
            assert len(scored) >= 40
            assert ours[scored] == pytest.approx([theirs[i] for i in scored], rel=1e-6, abs=2e-6)


@pytest.mark.parametrize("name", VECTORS)
def test_marked_text_is_found_and_plain_text_is_not(name):
    checker = Checker([VECTORS[name]["key"]], helper=False)
    for place, case in enumerate(VECTORS[name]["cases"]):
        report = checker.check(case["text"])
        if not case["watermarked"]:
            assert report.verdict != "found"
            assert report.p_value > 0.01
        elif (name, place) == ("unigram", 0):
            # Its distinct tokens give z = 3.96, which no valid test can call at 1e-5.
            assert report.p_value < 0.01
        else:
            assert report.verdict == "found"
            # In the second half of one text, the engine's own flags are no better than chance.
            least = 0.4 if (name, place) == ("markllm-unbiased", 0) else 0.6
            assert sum(span.end - span.start for span in report.spans) > least * len(case["text"])


@pytest.mark.parametrize(
    "case", GPU["cases"], ids=lambda case: "-".join(map(str, case["params"].values()))[:40]
)
def test_values_equal_transformers_on_a_real_card(case):
    scheme = scheme_of(case["format"], **case["params"], rng="cuda", cuda_threads=GPU["cuda_threads"])
    assert values(scheme, case["ids"]).tolist() == case["values"]


@pytest.mark.parametrize(
    ("prf", "value"),
    [
        ("additive", 494757836987),
        ("multiplicative", 2460879768380511705216),
        ("minfunc", 7185440432),
        ("position", 1775949740566),
        ("skipgram", 944751),
        ("anchored_skipgram", 377781361374),
        ("simple_skip", 538723473228),
        ("minhash", 39157),
        ("anchored_minhash", 119922523072000000),
        ("minskipgram", 15657866218),
        ("noncomm", 1589137148),
    ],
)
def test_every_lm_watermarking_prf(prf, value):
    scheme = scheme_of("lm-watermarking", seeding_scheme=f"ff-{prf}_prf-4-False", vocab_size=50257, rng="cpu")
    assert scheme.seeds(np.array([FOX[:5]])).tolist() == [value % (2**64 - 1)]


@pytest.mark.parametrize(
    ("f_scheme", "flags"),
    [("time", "0100010"), ("additive", "1010110"), ("skip", "0001111"), ("min", "0011111")],
)
def test_every_markllm_kgw_seed(f_scheme, flags):
    params = {
        "algorithm_name": "KGW",
        "f_scheme": f_scheme,
        "prefix_length": 3,
        "vocab_size": 50257,
        "rng": "cpu",
    }
    assert values(scheme_of("markllm", **params), FOX).tolist() == list(map(int, flags))


def test_markllm_self_salted_kgw():
    scheme = scheme_of("markllm", algorithm_name="KGW", window_scheme="self", vocab_size=100, rng="cpu")
    assert values(scheme, [3, 14, 15, 92, 65, 35, 89, 79]).tolist() == [0, 1, 1, 0, 0, 0, 0]


def test_red_lists_and_tail_lists_are_complements_of_the_head():
    common = {"vocab_size": 50258, "rng": "cpu"}
    head = values(scheme_of("lm-watermarking", seeding_scheme="simple_1", gamma=0.5, **common), FOX)
    for other in (
        {"bl_type": "hard"},
        {"seeding_scheme": "simple_1", "gamma": 0.5, "select_green_tokens": False},
    ):
        assert (values(scheme_of("lm-watermarking", **other, **common), FOX) == 1 - head).all()


def test_tgi_is_found_when_batching_fixes_its_list(essay):
    key = Key("tgi", "tgi", GPT2, {"vocab_size": 50257, "rng": "cpu"})
    batched = key.settings.schemes()[1]
    assert values(batched, range(10)).tolist() == [1, 0, 0, 1, 1, 1, 1, 1, 0, 1]
    tokens = tokenizers.load(GPT2).encode(essay[0])
    green = tokens.bounds[values(batched, tokens.ids) == 1]
    report = Checker([key], helper=False).check(
        "".join(essay[0][a:b] for a, b in green if essay[0][a] == " ")
    )
    assert report.verdict == "found"


@pytest.mark.parametrize(
    ("format", "key", "window", "score"),
    [
        ("vllm", 2**64 - 1, [10, 20, 30, 40, 50, 60, 7], 1.028483497373979),
        ("tensorrt-llm", 2**64 - 1, [0xFFFFFFFF, 464, 50256], 2.3006239978277825),
    ],
)
def test_the_largest_keys_and_odd_context_widths(format, key, window, score):
    assert values(scheme_of(format, key=key, context_width=len(window) - 1), window) == pytest.approx([score])


def test_markllm_edit_keys_are_kuditipudis():
    width = {"vocab_size": 50257}
    demo, package = (
        scheme_of("kuditipudi", rng="mersenne", **width),
        scheme_of("kuditipudi", seed=3421126067, **width),
    )
    assert scheme_of("markllm", algorithm_name="EXPEdit", **width) == demo
    assert scheme_of("markllm", algorithm_name="ITSEdit", **width) == package


def test_remembered_colours_equal_fresh_ones():
    ids = np.random.default_rng(0).integers(0, 300, 150_000)
    used = scheme_of("tgi", vocab_size=300, rng="cpu")
    values(used, ids[::-1])
    windows = windows_of(ids, 1)[1:]
    fresh = used.generator.among_first(used.seeds(windows), windows[:, 1].copy(), 300, 150)
    assert (values(used, ids) == fresh).all()


@pytest.mark.parametrize(
    ("scheme", "flags"),
    [
        ("gpu-selfhash-cpuhash", "0111011"),
        ("gpu-simple_1", "101010101"),
        ("gpu-skipgram", "01101"),
        ("gpu-fused-selfhash-40", "1011001"),
        ("gpu-ff-additive_prf-4-False", "011000"),
    ],
)
def test_sbws_other_names(scheme, flags):
    assert values(scheme_of("sbw", seeding_scheme=scheme), FOX).tolist() == list(map(int, flags))


@pytest.mark.parametrize(
    ("seed", "printed"),
    [
        (0, [0.3990, 0.5167, 0.0249, 0.9401, 0.9459, 0.7967]),
        (42, [0.6130, 0.0101, 0.3984, 0.0403, 0.1563, 0.4825]),
    ],
)
def test_uniforms_on_a_card_are_those_that_torch_prints(seed, printed):
    scheme = scheme_of("three-bricks", variant="vllm-watermark", method="openai", rng="cuda")
    windows = np.array([[seed, token] for token in range(len(printed))])
    assert scheme.pivots(windows)[:, 0] == pytest.approx(printed, abs=5e-5)


@pytest.mark.parametrize(("variant", "modulus"), [("three_bricks", 2**64 - 1), ("classroom", 2**63 - 1)])
def test_three_bricks_hash_is_exact_for_the_largest_numbers(variant, modulus):
    seed, salt = 2**63 - 2, 2**63 - 7
    scheme = scheme_of("three-bricks", variant=variant, method="openai", seed=seed, salt_key=salt, ngram=9)
    for token in FOX[:9]:
        seed = (seed * salt + token) % modulus
    assert scheme.hash(np.array([FOX])).tolist() == [seed]
