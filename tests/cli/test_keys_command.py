import json

import pytest


@pytest.fixture(autouse=True)
def _no_catalogue(home, monkeypatch):
    monkeypatch.setenv("WMLENS_CATALOGUE", "off")


def test_a_key_is_added_used_shown_and_removed(wmlens):
    assert wmlens("keys", "add", "examples/key.json").returncode == 0
    again = wmlens("keys", "add", "examples/key.json")
    assert again.returncode == 2
    assert "--replace" in again.stderr
    assert json.loads(wmlens("check", "--json", "examples/essay.txt").stdout)["verdict"] == "found"
    assert json.loads(wmlens("keys", "show", "example-tutor").stdout)["params"]["keys"] == "(secret)"
    assert len(json.loads(wmlens("keys", "show", "--secret", "example-tutor").stdout)["params"]["keys"]) == 20
    assert wmlens("keys", "remove", "example-tutor").returncode == 0
    assert "no keys" in wmlens("keys", "list").stdout


def test_import_wants_the_format_when_it_cannot_ask(wmlens):
    arguments = (
        "keys",
        "import",
        '{"algorithm": "gumbel", "key": 0}',
        "--tokenizer",
        "openai-community/gpt2",
    )
    refused = wmlens(*arguments)
    assert refused.returncode == 2
    assert "vllm and tensorrt-llm" in refused.stderr
    assert wmlens(*arguments, "--format", "vllm").returncode == 0
    assert json.loads(wmlens("keys", "list", "--json").stdout)["format"] == "vllm"


def test_identify_writes_a_key_that_finds_the_sample(wmlens, vector, tmp_path):
    data = vector("vllm-gumbel")
    (tmp_path / "vague.json").write_text(
        json.dumps(data["key"] | {"params": {"key": 42, "context_width": 1}})
    )
    arguments = ("keys", "identify", tmp_path / "vague.json", "-", "--output", tmp_path / "whole.json")
    assert wmlens(*arguments, stdin=data["cases"][3]["text"]).returncode == 1
    assert "context_width: 4" in wmlens(*arguments, stdin=data["cases"][0]["text"]).stdout
    assert json.loads((tmp_path / "whole.json").read_bytes())["params"] == {"key": 42, "context_width": 4}


def test_a_new_key_is_exported_handed_on_and_retired(wmlens, tmp_path):
    assert wmlens("keys", "new", "tutor", "--tokenizer", "openai-community/gpt2").returncode == 0
    config = json.loads(wmlens("keys", "export", "tutor", "--for", "vllm").stdout)
    assert wmlens("keys", "retire", "tutor").returncode == 0
    assert "retired" in wmlens("keys", "export", "tutor", "--for", "vllm").stderr
    assert wmlens("keys", "export", "tutor", "--output", tmp_path / "tutor.json").returncode == 0
    offline = {
        "WMLENS_HOME": str(tmp_path / "teacher"),
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path / "hub"),
    }
    assert wmlens("keys", "add", tmp_path / "tutor.json", **offline).returncode == 0
    shown = wmlens("keys", "show", "--secret", "tutor", **offline).stdout
    assert str(tmp_path) not in shown
    assert (json.loads(shown)["params"]["key"], bool(json.loads(shown)["retired"])) == (config["key"], True)
