"""From launch files to keys, and from keys to the engines' configurations."""

# ruff: noqa: E501 - a launch file is easiest to read whole

import json

import pytest

from wmcore import WmlensError
from wmcore.keys.exporting import export_for
from wmcore.keys.generating import new_key
from wmcore.keys.importing import Ambiguous, import_key
from wmcore.text.tokens import tokenizers

GPT2 = "openai-community/gpt2"
SECRET = 12345678901234567891


@pytest.mark.parametrize(
    ("content", "format"),
    [
        ('{"do_sample": true, "watermarking_config": {"hashing_key": 7, "bias": 2.5}}', "transformers-kgw"),
        ('{"watermarking_config": {"ngram_len": 5, "keys": [1, 2]}}', "transformers-synthid"),
        ('{"algorithm": "dual_key_gumbel", "key": 7}', "vllm"),
        ('{"algorithm": "gumbel_dual_key", "key": 7}', "tensorrt-llm"),
        ('{"key": "0x7", "key_b": null, "default_enabled": true}', "sglang"),
        ('{"algorithm_name": "EXP", "hash_key": 7}', "markllm"),
        ("max_batch_size: 8\nwatermark_config:\n  key: 7\n  allow_request_opt_out: false\n", "tensorrt-llm"),
        ("""vllm serve x \\\n --watermark-config '{"algorithm":"gumbel","key":7}'""", "vllm"),
    ],
)
def test_import_knows_each_engines_configuration(content, format):
    assert import_key(content, name="k", tokenizer=GPT2).format == format


def test_import_asks_when_engines_would_mark_differently():
    content = json.dumps({"algorithm": "gumbel", "key": SECRET})
    with pytest.raises(Ambiguous) as caught:
        import_key(content, name="k", tokenizer=GPT2)
    assert caught.value.choices == ["vllm", "tensorrt-llm"]
    assert import_key(content, name="k", tokenizer=GPT2, format="tensorrt-llm").params["key"] == SECRET


def test_import_takes_the_tokenizer_and_width_from_a_models_folder(tmp_path):
    (tmp_path / "tokenizer.json").write_bytes(tokenizers.files_of(GPT2)["tokenizer.json"])
    (tmp_path / "config.json").write_text('{"vocab_size": 50304}')
    key = import_key('{"watermarking_config": {"hashing_key": 7}}', name="k", folder=tmp_path)
    assert (key.tokenizer, key.params["vocab_size"]) == (str(tmp_path), 50304)


def test_import_reads_vllms_key_file(tmp_path):
    (tmp_path / "secret").write_text(f" {SECRET}\n")
    key = import_key('{"key_file": "secret"}', name="k", tokenizer=GPT2, folder=tmp_path)
    assert (key.format, key.params) == ("vllm", {"key": SECRET})


@pytest.mark.parametrize(
    "content", ['{"eos_token_id": 2}', '{"watermarking_config": null}', "words", "a: [", "{"]
)
def test_import_refuses_what_holds_no_key(content):
    with pytest.raises(WmlensError):
        import_key(content, name="k", tokenizer=GPT2)


LIVE, OLD = '{"algorithm": "gumbel", "key": 7}', '{"algorithm": "gumbel", "key": 1}'
LAUNCHES = {
    "an old command below": f"vllm serve org/m --watermark-config '{LIVE}'\n# vllm serve old/m --watermark-config '{OLD}'",
    "an apostrophe": f"#!/bin/sh\n# the tutor's server\nvllm serve org/m --watermark-config='{LIVE}' # don't touch",
    "a fence": f"```sh\nvllm serve org/m --watermark-config '{LIVE}'\n```",
    "underscores": f"vllm serve org/m --watermark_config '{LIVE}'",
    "dots": "vllm serve org/m --watermark-config.key 7 --watermark_config.algorithm=gumbel",
    "the flag twice": f"vllm serve org/m --watermark-config '{OLD}' --watermark-config '{LIVE}'",
    "a tokenizer": f"vllm serve ./weights --tokenizer org/m --watermark-config '{LIVE}' > log 2>&1 &",
    "escapes": 'vllm serve org/m \\\r\n  --watermark-config "{\\"algorithm\\":\\"gumbel\\",\\"key\\":7}"',
    "variables": 'M=org/m\nK=1\nexport K=7\nW="{\\"algorithm\\": \\"gumbel\\", \\"key\\": ${K}}"\nexec vllm serve $M --watermark-config "$W"',
    "an array": f"ARGS=(\n  --port 1 # it's free\n  --watermark-config '{LIVE}'\n)\nvllm serve org/m \"${{ARGS[@]}}\"",
    "an echo": f"echo was --watermark-config '{OLD}'\ncd /srv && vllm serve org/m --watermark-config '{LIVE}'",
    "cat": 'vllm serve org/m --watermark-config "$(cat /etc/vllm/mark.json)"',
    "an options file": "vllm serve org/m --config options.yaml",
    "systemd": f"[Unit]\nDescription=The tutor's\n[Service]\nExecStart=/bin/vllm serve org/m \\\n# --port 1 \\\n --watermark-config '{LIVE}'",
    "docker": f"docker run -v a#b:/c vllm/vllm-openai --model org/m --watermark-config '{LIVE}'",
    "a Dockerfile": "FROM x\nCMD " + json.dumps(["vllm", "serve", "org/m", "--watermark-config", LIVE]),
    "compose": f"services:\n  tutor:\n    image: vllm/vllm-openai\n    command: >\n      --model org/m\n      --watermark-config '{LIVE}'",
    "kubernetes": f"kind: Service\n---\nspec:\n  containers:\n  - command: [sh, -c]\n    args:\n    - >\n      vllm serve org/m --watermark-config '{LIVE}'",
    "YAML with a tokenizer": f"model: other/m\ntokenizer: org/m\nwatermark-config: '{LIVE}'",
    "YAML with a path": "model: org/m\nwatermark-config: mark.json",
}


@pytest.fixture
def beside(tmp_path):
    (tmp_path / "mark.json").write_text(LIVE)
    (tmp_path / "hex.json").write_text('{"key": "0x7"}')
    (tmp_path / "options.yaml").write_text(
        "model: other/m\nwatermark_config:\n  algorithm: gumbel\n  key: 7\n"
    )
    return tmp_path


@pytest.mark.parametrize("launch", LAUNCHES)
def test_a_launch_file_is_read_as_vllm_would_get_it(launch, beside):
    key = import_key(LAUNCHES[launch], name="k", folder=beside, fallback_tokenizer="wrong/m")
    assert (key.format, key.tokenizer, key.params) == ("vllm", "org/m", json.loads(LIVE))


@pytest.mark.parametrize(
    ("content", "format", "params"),
    [
        (
            "python -m sglang.launch_server --model-path a/b --tokenizer-path org/m --watermark-config hex.json",
            "sglang",
            {"key": "0x7"},
        ),
        ("model-path: org/m\nwatermark-config: hex.json", "sglang", {"key": "0x7"}),
        ("trtllm-serve org/m --extra_llm_api_options options.yaml", "tensorrt-llm", json.loads(LIVE)),
        (
            "llama-server -hf org/m:Q8_0 --synthid-keys 5,6",
            "transformers-synthid",
            {"keys": [5, 6], "ngram_len": 5, "rng": "cpu"},
        ),
    ],
)
def test_the_other_engines_launch_files(content, format, params, beside):
    key = import_key(content, name="k", folder=beside)
    assert (key.format, key.tokenizer, key.params) == (format, "org/m", params)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"vllm serve m\n# vllm serve m --watermark-config '{OLD}'\nvllm --help", "switches no watermark on"),
        (
            f"vllm serve m --watermark-config '{OLD}'\nvllm serve m --watermark-config '{LIVE}'",
            "different watermarks",
        ),
        (f"vllm serve m \\\n # --port 1 \\\n --watermark-config '{LIVE}'", "runs without it"),
        ('vllm serve m --watermark-config "$MARK"', r"depends on \$MARK"),
        ("vllm serve m --watermark-config absent.json", "absent.json cannot be read"),
        (f'vllm serve m --watermark-config \'{{"key": {SECRET}}}', "line 1 is never closed"),
        (f"vllm serve m --watermark-config key={SECRET}", "another file"),
        (f"model: m\nwatermark_config:\n  key: {SECRET}\n alpha: [", "line 4"),
        (f"vllm serve /srv/absent --watermark-config '{LIVE}'", "not on this machine"),
        ("A=xx\n" + "A=$A$A\n" * 40, "too long"),
        ("a: &a [*a, *a]", "too many"),
    ],
)
def test_a_doubtful_launch_file_is_refused_with_its_cause(content, cause, beside):
    with pytest.raises(WmlensError, match=cause) as caught:
        import_key(content, name="k", folder=beside)
    assert str(SECRET) not in str(caught.value)


def test_pasted_content_can_name_no_file(beside):
    with pytest.raises(WmlensError, match="another file"):
        import_key(f"vllm serve m --watermark-config {beside}/mark.json", name="k")


def test_a_field_that_is_only_named_like_a_section_is_an_ordinary_one():
    assert (
        import_key('{"watermark": "zhao", "fraction": 0.5, "wm_key": 3}', name="k", tokenizer=GPT2).format
        == "unigram"
    )
    with pytest.raises(WmlensError, match="unknown parameter 'watermark'"):
        import_key('{"watermark": "kgw", "hash_key": 3}', name="k", tokenizer=GPT2, format="tgi")


@pytest.mark.parametrize(
    ("engine", "format", "params", "enforced"),
    [
        ("vllm", "", {}, '"enforce": true'),
        ("vllm", "vllm", {"algorithm": "dual_key_gumbel", "alpha": 0.3, "enforce": False}, '"enforce": true'),
        ("tensorrt-llm", "tensorrt-llm", {"context_width": 3}, '"allow_request_opt_out": false'),
        ("sglang", "sglang", {"key_b": "ff", "mixing_probability": 0.3}, '"enforce_all": true'),
        ("sglang", "sglang", {"algorithm": "synthid"}, '"enforce_all": true'),
        ("transformers", "transformers-synthid", {"rng": "cpu"}, '"do_sample": true'),
        (
            "transformers",
            "transformers-kgw",
            {"seeding_scheme": "selfhash", "vocab_size": 50257},
            '"do_sample": true',
        ),
    ],
)
def test_an_exported_configuration_imports_as_the_same_mark(engine, format, params, enforced):
    key = new_key("k", format, GPT2, params)
    exported = json.dumps(export_for(key, engine).config)
    assert enforced in exported
    back = import_key(exported, name="k", tokenizer=GPT2)
    device = {"rng": "cpu", "vocab_size": 50257} if engine == "transformers" else {}
    assert back.format == key.format
    assert (
        back.settings.model_copy(update=device).schemes() == key.settings.model_copy(update=device).schemes()
    )


@pytest.mark.parametrize("format", ["transformers-kgw", "transformers-synthid"])
def test_transformers_loads_what_is_exported_for_it(format, tmp_path):
    from transformers import GenerationConfig

    key = new_key("k", format, GPT2, {})
    (tmp_path / "generation_config.json").write_text(json.dumps(export_for(key, "transformers").config))
    secret = key.settings.secret_fields[0]
    assert (
        getattr(GenerationConfig.from_pretrained(tmp_path).watermarking_config, secret) == key.params[secret]
    )


def test_an_engine_is_given_no_key_that_it_cannot_mark_with():
    with pytest.raises(WmlensError, match="cannot make the mark"):
        export_for(new_key("k", "vllm", GPT2, {}), "tensorrt-llm")
    with pytest.raises(WmlensError, match="over 64"):
        export_for(new_key("k", "sglang", GPT2, {"context_window": 65}), "sglang")
