import json

import numpy as np
import pytest
import torch
import transformers

from wmcore import Checker, Key, wording
from wmcore.evidence.luck import common_english_ids
from wmcore.formats.scheme import windows_of
from wmcore.marking.rules import Step, marked, scheme_of
from wmcore.text.tokens import tokenizers
from wmlab.audit import running
from wmlab.audit.attacks import identification, layer_inflation, piggyback
from wmlab.audit.plan import Plan
from wmlab.audit.siblings import sibling
from wmlab.audit.writer import Hand, Writer
from wmlab.marking.signed import BlockWriter

CPU = {"rng": "cpu", "vocab_size": 50257}


@pytest.fixture(scope="module")
def paraphraser(tmp_path_factory):
    """Tiny and untrained. The real one is a gigabyte."""
    folder = tmp_path_factory.mktemp("paraphraser")
    tokenizer = transformers.AutoTokenizer.from_pretrained("google-t5/t5-small")
    shape = {"d_model": 8, "d_kv": 8, "d_ff": 8, "num_layers": 1, "num_heads": 1, "decoder_start_token_id": 0}
    torch.manual_seed(0)
    config = transformers.T5Config(vocab_size=len(tokenizer), **shape)
    transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def audited(make_key, babbler_folder, paraphraser, tmp_path_factory, wmlens):
    """The JSON and the page of one whole audit."""
    folder = tmp_path_factory.mktemp("audit")
    key = make_key("transformers-kgw", **CPU)
    (folder / "key.json").write_text(key.to_json(secret=True).replace('"test"', '"<b>test"'))
    models = ("--model", babbler_folder, "--judge", babbler_folder, "--paraphraser", paraphraser)
    options = ("--quick", "--texts", 2, "--json", "--output", folder / "audit.html")
    result = wmlens("audit", "--key", folder / "key.json", *models, *options, OMP_NUM_THREADS="1")
    assert result.returncode == 0, result.stderr
    page = (folder / "audit.html").read_text(encoding="utf-8")
    assert str(key.params["hashing_key"]) not in page + result.stdout + result.stderr
    return json.loads(result.stdout)["attacks"], page


def test_every_attack_has_figures_with_quality_or_a_reason(audited):
    attacks, page = audited
    assert list(attacks) == list(running.ATTACKS)
    assert list(attacks.pop("layer-inflation")) == ["not_applicable"]
    for result in attacks.values():
        assert all(row["perplexity"] > 1 for row in result["rows"])
        assert all(len(str(value)) < 40 for row in result["rows"] for value in row.values()), (
            "no text is shown"
        )
    assert page.count("<svg") >= 6
    assert "<b>test" not in page


def test_the_oracle_attacks_beat_the_plain_detector_and_not_the_shared_server(audited):
    rows = {(row["aim"], row["detector"]): row for row in audited[0]["oracle"]["rows"]}
    for aim in ("remove", "forge"):
        assert rows[aim, "plain detector"]["success"] == 1
        assert rows[aim, "shared server"]["success"] == 0
        assert rows[aim, "shared server"]["answers"] <= 50


def test_a_changed_fact_keeps_the_mark_and_breaks_the_signature(audited):
    assert [(row["found"], row["signature_catches"]) for row in audited[0]["piggyback"]["rows"]] == [
        (1, 0),
        (1, 1),
        (1, 1),
    ]
    assert (
        piggyback.falsified("It did not cost 19, and isn't more.", 9, 0) == "It did cost 21, and isn't less."
    )


def test_averaging_and_stealing_work_on_a_green_list(audited):
    one, *_, many = audited[0]["many-keys"]["rows"]
    assert (one["found"], many["found"]) == (1, 0)
    few, most, *_ = audited[0]["stealing"]["rows"]
    assert most["success"] == 1
    assert most["median_log10_p"] < few["median_log10_p"]


def test_an_interrupted_audit_resumes(make_key, babbler_folder, tmp_path, monkeypatch):
    key = make_key("publicly-detectable", segment_letters=8)
    plan = Plan(babbler_folder, texts=2, quick=True, judge=babbler_folder)

    def interrupt(_, doing):
        if "copy-paste" in doing:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        running.audit(key, plan, tmp_path, interrupt, ["copy-paste"])
    monkeypatch.delattr(Writer, "write")
    monkeypatch.delattr(BlockWriter, "write")
    attacks = running.audit(key, plan, tmp_path, attacks=set(running.ATTACKS) - {"paraphrase"}).attacks
    assert [row["found"] for row in attacks["copy-paste"].rows] == [0, 1]
    assert attacks["oracle"].not_applicable
    assert {path.stat().st_mode & 0o077 for path in tmp_path.iterdir()} == {0}


@pytest.mark.parametrize(
    "name", ["lm-watermarking-selfhash", "kuditipudi-demo", "sglang-synthid", "markllm-exp"]
)
def test_a_sibling_key_has_the_same_kind_of_mark_and_another_secret(name, vector):
    key = Key.from_dict(vector(name)["key"])
    ours, theirs = scheme_of(key, 50257), scheme_of(sibling(key, 1), 50257)
    assert type(ours) is type(theirs)
    assert getattr(ours, "law", None) == getattr(theirs, "law", None)
    assert ours != theirs


def test_an_attackers_fair_rounds_leave_the_marked_chances():
    key = Key(
        "k", "transformers-synthid", "openai-community/gpt2", {"ngram_len": 2, "keys": [1, 2], "rng": "cpu"}
    )
    scheme, hand = scheme_of(key, 50257), Hand(np.random.default_rng(0))
    step = Step(np.arange(5), 0, np.arange(4), np.array([0.4, 0.3, 0.2, 0.1]))
    chosen = np.bincount(
        [layer_inflation.with_rounds(scheme, 5)(step, hand) for _ in range(2000)], minlength=4
    )
    np.testing.assert_allclose(chosen / 2000, marked(scheme, step, hand.random), atol=0.035)


def test_identification_tells_a_mark_from_none():
    random = np.random.default_rng(0)
    fair, tilted = np.full((10, 9, 4), 0.25), np.full((10, 9, 4), 0.25)
    tilted[:, :2] = [0.7, 0.1, 0.1, 0.1]
    assert identification.red_green(random.multinomial(100, tilted), random) < 0.01
    assert identification.red_green(random.multinomial(100, fair), random) > 0.05
    assert identification.fixed_sampling(random.integers(256, size=(300, 1)).tolist(), random) < 0.01
    assert identification.fixed_sampling(random.integers(10**9, size=(300, 1)).tolist(), random) > 0.05


def test_no_test_is_reported_that_fires_on_its_unmarked_control(audited):
    rows = audited[0]["identification"]["rows"]
    assert [row["shows_a_mark"] for row in rows if row["model"] == "unmarked control"] == ["no"] * 3
    p_values = {("a", "marked"): 1e-3, ("a", "unmarked control"): 1e-3, ("b", "marked"): 1e-3}
    rows = [{"test": test, "model": model, "p_value": p} for (test, model), p in p_values.items()]
    assert identification.controlled(rows) == rows[2:]


@pytest.mark.parametrize("forged", [False, True])
def test_a_mark_that_is_green_only_in_common_phrases_is_noted(forged, make_key):
    """Each token is a green one if the writer knows of one: a forger knows only the pairs that it has seen."""
    key, random = make_key("transformers-kgw", **CPU), np.random.default_rng(0)
    scheme, decode = scheme_of(key, 50257), transformers.AutoTokenizer.from_pretrained(key.tokenizer).decode
    pairs = windows_of(common_english_ids(tokenizers.load(key.tokenizer)), 1).copy()
    ids = [262]
    for _ in range(700):
        common = random.random() < 0.5 and (pairs[:, 0] == ids[-1]).any()
        tokens = random.choice(pairs[pairs[:, 0] == ids[-1], 1] if common else pairs[:, 1], 4)
        green = scheme.pivots(np.column_stack([np.full(4, ids[-1]), tokens]))
        ids.append(int(tokens[green.argmax() if common or not forged else 0]))
    report = Checker([key], helper=False).check(decode(ids))
    assert report.verdict == "found"
    assert (wording.MAY_BE_FORGED in wording.describe(report).cautions) == forged
