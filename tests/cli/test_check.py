import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from testkit.classroom import ESSAY
from testkit.copies import docx_in_short_runs
from testkit.daemon import home_with_keys, serving

KEY = ("--key", "examples/key.json")


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_example_shows_its_passage_in_the_designs_words(wmlens):
    result = wmlens("check", *KEY, "examples/essay.txt")
    said = " ".join(result.stdout.split())
    assert result.returncode == 0
    assert "Public libraries offer" in said and "The model was involved" in said
    assert "Mill Street" not in said


def test_json_lines_come_in_order_and_a_bad_document_does_not_stop_the_rest(wmlens, essay, tmp_path):
    text, start, end = essay
    (tmp_path / "class").mkdir()
    (tmp_path / "class/a.txt").write_text(text[:start], "utf-8")
    (tmp_path / "rows.jsonl").write_text(f'{json.dumps({"text": "Hi."})}\n{{"other": 1}}\n')
    paths = [tmp_path / "class", tmp_path / "missing.txt", tmp_path / "rows.jsonl", "-"]
    result = wmlens("check", *KEY, "--json", *paths, stdin=text)
    assert [line["verdict"] for line in lines(result)] == [
        "not_found",
        "error",
        "too_short",
        "error",
        "found",
    ]
    assert result.returncode == 2
    found = lines(result)[-1]
    assert found["p_value"] <= found["false_alarm"] == 1e-5
    assert [(span["start"], span["end"], span["key"]) for span in found["spans"]] == [
        (start, end, "example-tutor")
    ]
    assert {"Claude", "Gemini", "ChatGPT"} <= {note["name"] for note in found["not_checked"]}


def test_fail_if_found_and_ignore(wmlens, essay, tmp_path):
    text, start, end = essay
    (tmp_path / "prompt.txt").write_text(text[start:end], "utf-8")
    arguments = ("check", *KEY, "--fail-if-found", "examples/essay.txt")
    assert wmlens(*arguments).returncode == 1
    assert wmlens(*arguments, "--ignore", tmp_path / "prompt.txt").returncode == 0


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (None, "JSON"),
        ({"params": {"ngram_len": 5, "keys": [1], "kees": 1}}, "kees"),
        ({"tokenizer": "absent/tokenizer.json"}, "absent"),
        ({"tokenizer": "key.json"}, "tokenizer"),
    ],
)
def test_a_bad_key_gets_one_line_and_exit_2(wmlens, tmp_path, change, named):
    key = json.loads(Path("examples/key.json").read_bytes())
    (tmp_path / "key.json").write_text(json.dumps(key | change) if change else "{,")
    result = wmlens("check", "--key", tmp_path / "key.json", "examples/essay.txt")
    assert (result.returncode, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert named in line


def test_text_and_file_names_cannot_drive_the_terminal(wmlens, essay, tmp_path):
    path = tmp_path / "a\x1b[31m.txt"
    path.write_text(essay[0].replace("digital age", "digital \x1b]0;x\x07age"), "utf-8")
    for command in "check", "explain":
        result = wmlens(command, *KEY, path)
        assert "digital" in result.stdout
        assert not {"\x1b", "\x07"} & set(result.stdout)


def test_a_cached_tokenizer_needs_no_network_and_no_torch(wmlens):
    wmlens("check", *KEY, "examples/essay.txt")
    with socket.create_server(("127.0.0.1", 0)) as hub:
        env = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}"}
        command = [sys.executable, "-X", "importtime", "-m", "wmlens", "check", *KEY, "examples/essay.txt"]
        result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60, check=True)
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "numba" in imported
    assert not imported & {"torch", "transformers", "huggingface_hub", "aiohttp"}


def test_explain_gives_the_engines_figures(wmlens, vector, tmp_path):
    data = vector("transformers-synthid")
    (tmp_path / "key.json").write_text(json.dumps(data["key"]))
    case = data["cases"][0]
    (seen,) = lines(wmlens("explain", "--key", tmp_path / "key.json", "--json", "-", stdin=case["text"]))
    pairs = zip(seen["tokens"], case["token_scores"], strict=True)
    assert all(token["value"] == score for token, score in pairs if score is not None)
    # We also drop the odd token whose hash falls on the same place in the table as another's.
    assert 0 <= case["reference"]["num_tokens_scored"] - seen["figures"]["tokens"] <= 2
    assert seen["figures"]["mean g-value"] == pytest.approx(case["reference"]["mean_score"], abs=0.003)
    assert seen["figures"]["weighted mean g-value"] == pytest.approx(
        case["reference"]["weighted_mean_score"], abs=0.003
    )


def test_an_unreachable_hub_gets_one_line(wmlens, tmp_path):
    key = {"name": "k", "format": "vllm", "tokenizer": "some/model", "params": {"key": 1}}
    (tmp_path / "key.json").write_text(json.dumps(key))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        result = wmlens("check", "--key", tmp_path / "key.json", "-", HF_ENDPOINT=hub)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 2
    assert "some/model could not be downloaded" in line


def test_output_is_utf_8_under_a_legacy_code_page(wmlens):
    result = wmlens("check", *KEY, "examples/essay.txt", PYTHONIOENCODING="cp1252")
    assert (result.returncode, "│ Public libraries" in result.stdout) == (0, True)


@pytest.mark.parametrize("name", ["essay.html", "essay.docx"])
def test_a_running_daemon_gives_the_same_report_without_the_keys_being_loaded(wmlens, tmp_path, name):
    home, disguised = home_with_keys(tmp_path / "home"), ESSAY.replace("Mill Street", "Mill\u202e Street")
    page = "<h1>Libraries</h1>" + "".join(f"<p>{line}</p>" for line in disguised.splitlines() if line)
    (tmp_path / name).write_bytes(page.encode() if name.endswith("html") else docx_in_short_runs(disguised))
    own = {"WMLENS_HOME": str(home), "WMLENS_CATALOGUE": "off", "PYTHONPROFILEIMPORTTIME": "1"}
    alone = wmlens("check", "--json", tmp_path / name, **own)
    with serving(home):
        helped = wmlens("check", "--json", tmp_path / name, **own)
    assert lines(helped) == lines(alone) and lines(alone)[0]["spans"] and lines(alone)[0]["hidden"]
    assert "numba" in alone.stderr and "numba" not in helped.stderr
