import json
import re
import shutil
import stat
from pathlib import Path

import pytest
import torch

from wmcore import Checker, Key, WmlensError
from wmcore.check.trials import trials_of
from wmcore.formats.format import PublishedKey
from wmcore.formats.registry import FORMATS
from wmcore.formats.vllm import VllmFormat
from wmcore.home import cache_dir
from wmcore.keys import catalogue, store
from wmcore.keys.exporting import export_for
from wmcore.keys.generating import new_key
from wmcore.keys.importing import import_key
from wmcore.text.tokens import tokenizers

GPT2 = "openai-community/gpt2"
SECRET = 12345678901234567891


@pytest.fixture
def model_folder(tmp_path):
    tokenizers.load(GPT2)
    return shutil.copytree(cache_dir() / "tokenizers/openai-community--gpt2", tmp_path / "tutor")


@pytest.mark.parametrize(
    ("format", "params", "named"),
    [
        ("vllm", {"key": SECRET, "colour": 1}, "colour"),
        ("vllm", {}, "key"),
        ("vllm", {"key": float(SECRET)}, "key"),
        ("vllm", {"key": SECRET * 10}, "key"),
        ("vllm", {"key": True}, "key"),
        ("sglang", {"key": SECRET}, "key"),
        ("transformers-synthid", {"keys": [SECRET // 2], "ngram_len": 1}, "ngram_len"),
        ("transformers-synthid", {"keys": [], "ngram_len": 5}, "keys"),
        ("transformers-kgw", {"hashing_key": SECRET, "greenlist_ratio": 1.0}, "greenlist_ratio"),
        ("transformers-kgw", {"greenlist_ratio": 1e-9}, "greenlist_ratio"),
        ("transformers-kgw", {"bias": 0}, "bias"),
        ("transformers-kgw", {"vocab_size": 32000}, "vocab_size"),
        ("lm-watermarking", {"seeding_scheme": f"ff-no_prf-4-True-{SECRET}"}, "seeding_scheme"),
        ("markllm", {"algorithm_name": "EXPGumbel"}, "EXPGumbel"),
        ("markllm", {"algorithm_name": "Unbiased", "type": "delta"}, "delta"),
        ("markllm", {"algorithm_name": "Unbiased", "type": "gamma"}, "ignore 'key'"),
        ("markllm", {"algorithm_name": "MorphMark", "window_scheme": "self"}, "'self', which is not covered"),
        (
            "three-bricks",
            {"method": "openai", "seed": SECRET, "seeding": "skip"},
            "'skip', which is not covered",
        ),
        ("three-bricks", {"method": "openai", "payload": 3}, "payload"),
        ("three-bricks", {"method": "pf"}, "vllm-watermark"),
        ("sbw", {"seeding_scheme": "gpu-ff-noncomm_prf-4-False"}, "noncomm"),
        ("vllm", {"key": SECRET, "algorithm": "sbw"}, "'sbw', which is not covered"),
        ("vllm", {"key": 1, "algorithm": str(SECRET)}, "algorithm"),
        ("kuditipudi", {"method": "transform"}, "seed"),
        ("gemini", {}, "gemini"),
    ],
)
def test_a_bad_key_names_the_field_and_never_the_secret(format, params, named):
    with pytest.raises(WmlensError, match=named) as caught:
        Checker([Key("k", format, GPT2, params)])
    assert "2345678901" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_file_loads_however_it_was_saved(tmp_path, encoding):
    key = Key("clé", "vllm", GPT2, {"key": SECRET})
    (tmp_path / "k.json").write_text(key.to_json(secret=True), encoding, newline="\r\n")
    assert Key.load(tmp_path / "k.json") == key


def test_a_field_given_twice_is_refused():
    with pytest.raises(WmlensError, match="twice"):
        Key.from_json('{"name": "k", "format": "vllm", "tokenizer": "gpt2", "params": {"key": 1, "key": 2}}')


def test_secrets_stay_out_of_reprs_and_reports(essay):
    key = Key("k", "vllm", GPT2, {"key": SECRET})
    checker = Checker([key])
    shown = [repr(key), repr(key.settings), repr(checker.shares), repr(key.settings.schemes())]
    assert not any(
        str(SECRET) in text for text in [*shown, key.to_json(secret=False), repr(checker.check(essay[0]))]
    )


def test_stored_keys_are_private_exact_and_never_overwritten(home):
    first, second = Key("a/b", "vllm", GPT2, {"key": 2**64 - 1}), Key("a/b", "vllm", GPT2, {"key": 0})
    store.add(first)
    (file,) = store.folder().iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with pytest.raises(store.NameTaken):
        store.add(second)
    assert store.get("a/b") == first
    stamp = store.stamp()
    store.add(second, replace=True)
    assert store.load_all() == ([second], [])
    assert store.stamp() != stamp
    store.remove("a/b")
    assert store.load_all() == ([], [])


def test_a_stored_key_outlives_its_tokenizers_folder(home, model_folder, vector, monkeypatch):
    monkeypatch.setenv("WMLENS_CATALOGUE", "off")
    store.add(Key("k", "vllm", str(model_folder), {"key": 42}))
    shutil.rmtree(model_folder)
    assert Checker.for_user().check(vector("vllm-gumbel")["cases"][0]["text"]).verdict == "found"


def test_a_broken_stored_key_is_listed_and_the_rest_are_used(home, essay, monkeypatch):
    monkeypatch.setenv("WMLENS_CATALOGUE", "off")
    store.add(Key.load("examples/key.json"))
    (store.folder() / "torn.json").write_text("{")
    report = Checker.for_user().check(essay[0])
    assert (report.verdict, report.not_checked[0].name) == ("found", "torn")


def test_a_tokenizer_of_vocabulary_and_merges_equals_the_whole_one(model_folder, essay):
    whole = model_folder / "tokenizer.json"
    tokenizers.tokenizers.Tokenizer.from_file(str(whole)).model.save(str(model_folder))
    whole.unlink()
    assert (
        tokenizers.load(str(model_folder)).encode(essay[0]).ids == tokenizers.load(GPT2).encode(essay[0]).ids
    ).all()


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "publicly-detectable"])
def test_new_keys_are_secret_and_differ(format):
    one, other = (new_key("k", format, GPT2, {}) for _ in range(2))
    assert not one.published
    assert one.settings.secrets() != other.settings.secrets()


def test_a_published_key_is_known_under_any_name(vector):
    assert Key.from_dict(vector("markllm-synthid")["key"] | {"name": "mine"}).published
    assert not Key.load("examples/key.json").published


def test_a_key_travels_in_one_file_with_its_tokenizer_and_width(
    home, model_folder, tmp_path, monkeypatch, vector
):
    (model_folder / "config.json").write_text('{"vocab_size": 50304, "hub_token": "private"}')
    packed = Key("k", "vllm", str(model_folder / "tokenizer.json"), {"key": 42}).to_json(
        secret=True, with_tokenizer=True
    )
    assert str(tmp_path) not in packed
    shutil.rmtree(model_folder)
    monkeypatch.setenv("WMLENS_HOME", str(tmp_path / "offline"))
    monkeypatch.setattr(tokenizers, "download", None)
    store.add(Key.from_json(packed))
    shutil.rmtree(tmp_path / "offline/cache")
    key = store.get("k")
    assert Path(key.tokenizer, "config.json").read_text() == '{"vocab_size": 50304}'
    assert Checker([key], helper=False).check(vector("vllm-gumbel")["cases"][0]["text"]).verdict == "found"


@pytest.mark.parametrize(
    "damage",
    [lambda f: f | {"../../x": ""}, lambda f: f | {"tokenizer.json": f["tokenizer.json"][:4000]}, list],
)
def test_a_damaged_tokenizer_in_a_key_file_is_refused(damage):
    fields = json.loads(Key("k", "vllm", GPT2, {"key": 1}).to_json(secret=True, with_tokenizer=True))
    with pytest.raises(WmlensError, match="damaged"):
        Key.from_dict(fields | {"tokenizer_files": damage(fields["tokenizer_files"])})


def test_a_retired_key_is_checked_and_marks_no_more(home, essay):
    store.add(Key.load("examples/key.json"))
    store.retire("example-tutor")
    retired = Key.from_json(store.get("example-tutor").to_json(secret=True))
    assert Checker([retired], helper=False).check(essay[0]).verdict == "found"
    with pytest.raises(WmlensError, match="retired on 20"):
        export_for(retired, "transformers")
    store.retire("example-tutor", undo=True)
    assert export_for(store.get("example-tutor"), "transformers")


def test_the_catalogue_repeats_no_test_but_tgis_seed_0_list():
    for family in catalogue.families():
        keys = catalogue.keys_of(family)
        names = {}
        for key in keys:
            for scheme in key.settings.schemes():
                names.setdefault(scheme, []).append(key.name)
        # TGI's default key tries the seed-0 list too, and a check gives that test to the first of the two.
        for first, *later in names.values():
            assert not later or (first.startswith("TGI seed-0 list") and len(later) == 1)
        assert len({key.name for key in keys}) == len(keys)
        assert all(key.published and not key.settings.unsettled([0]) for key in keys)


@pytest.mark.parametrize(
    "name",
    [
        "deepmind-synthid",
        "kuditipudi-demo",
        "lm-watermarking-selfhash",
        "markllm-exp",
        "textseal-gumbelmax",
        "tgi",
    ],
)
def test_the_catalogue_finds_default_keys(name, vector):
    checker = Checker([], catalogue=catalogue.keys_of(catalogue.families()[0]))
    report = checker.check(vector(name)["cases"][2]["text"])
    assert report.verdict == "found"
    assert len({span.key for span in report.spans}) == 1


def test_a_tokenizer_that_cannot_be_had_is_asked_for_once(tmp_path, monkeypatch):
    asked = []

    def refuse(name):
        asked.append(name)
        raise WmlensError(f"the tokenizer {name} is gated", "Log in.")

    monkeypatch.setenv("WMLENS_HOME", str(tmp_path))
    monkeypatch.setattr(tokenizers, "download", refuse)
    assert len(catalogue.fetch_tokenizers()) == len(catalogue.families())
    assert catalogue.fetch_tokenizers() == []
    assert len(asked) == len(catalogue.families())
    keys, absent = catalogue.load()
    assert not keys
    assert all("gated" in note.why for note in absent)


def test_tgis_seed_0_list_is_one_entry_and_takes_nothing_from_a_secret_key(home, monkeypatch):
    gpt2 = catalogue.families()[0]
    monkeypatch.setattr(catalogue, "families", lambda: [gpt2])
    settings = {"rng": "cpu", "vocab_size": 50257}
    store.add(Key("yours", "tgi", GPT2, settings | {"hash_key": 918273645}))
    # TGI's own rule, for a request whose previous token is padding.
    green = torch.randperm(50257, generator=torch.Generator().manual_seed(0))[: 50257 // 2].tolist()
    words = tokenizers.tokenizers.Tokenizer.from_file(
        str(cache_dir() / "tokenizers/openai-community--gpt2/tokenizer.json")
    )
    pieces = [
        piece for piece in words.decode_batch([[n] for n in green]) if re.fullmatch(" [a-z]{4,}", piece)
    ]

    checker = Checker.for_user()
    report = checker.check("".join(pieces[:300]))
    assert {span.key for span in report.spans} == {"TGI seed-0 list (GPT-2, CPU)"}
    yours = next(key for key in report.keys if key.name == "yours")
    assert not yours.published
    assert yours.log10_p > -3
    assert len(trials_of(store.get("yours"))) == 1  # So its share is not divided.


def test_a_formats_own_description_is_all_that_keys_needs(monkeypatch):
    class Novel(VllmFormat):
        name = "novel"
        own_fields = ("enforce",)
        secret_bits = 8
        published_keys = (PublishedKey("Novel example", {"key": 42, "context_width": 2}),)

    monkeypatch.setitem(FORMATS, Novel.name, Novel())
    assert new_key("k", "novel", GPT2, {}).params["key"] < 256
    assert import_key('{"key": 7, "enforce": true}', name="k", tokenizer=GPT2).format == "novel"
    assert "Novel example (GPT-2)" in [key.name for key in catalogue.keys_of(catalogue.families()[0])]


@pytest.mark.parametrize(
    "name",
    [
        "three-bricks-openai",
        "three-bricks-maryland",
        "sbw-selfhash",
        "sbw-minhash",
        "markllm-dip",
        "markllm-pf",
        "markllm-morphmark",
        "lm-watermarking-minhash",
    ],
)
def test_the_catalogue_finds_the_newer_default_keys(name, vector):
    key = Key.from_dict(vector(name)["key"])
    assert key.published
    checker = Checker([], catalogue=catalogue.keys_of(catalogue.families()[0]), helper=False)
    assert checker.check(vector(name)["cases"][2]["text"]).verdict == "found"


def test_every_entry_names_real_families():
    names = {family.family for family in catalogue.families()}
    for entry in (entry for format in FORMATS.values() for entry in format.published_keys):
        assert {*entry.families, *entry.on_cpu} <= names
