"""`make texts`, against local repositories whose files have the authors' shapes and made-up content."""

import json
import os
import subprocess
from dataclasses import replace

import pytest

from testkit import corpora
from tools.text_sets import SETS
from tools.texts import digest, fetch
from wmcore import Checker, Key


def lines(entries):
    return "".join(f"{json.dumps(entry, ensure_ascii=False)}\n" for entry in entries)


def authors_files():
    four = range(4)
    kinds = "wm_T1.0", "nowm_T1.0", "wm_T0.7", "nowm_T0.7"
    files = {
        "data/diversity.jsonl": lines(
            {"prompt": f"p{n}"} | {kind: [f"{kind} {n}a", f"{kind} {n}b"] for kind in kinds} for n in range(2)
        ),
        "watermark/synthid/generated_texts/watermarked_texts.json": json.dumps(
            [{"prompt": "p", "watermarked_text": f"t{n}"} for n in four]
        ),
        "dataset/cnn_dailymail/test-00000-of-00001.jsonl": lines([{"article": "é\u2028a"}, {"article": "b"}]),
    }
    for name in "en", "es", "long", "low":
        files[f"data/gen3_{name}.jsonl"] = lines(
            {"idx": n, "prompt": f"p{n}", "wm": f"wm {name}{n}", "nowm": f"nowm {name}{n}"} for n in four
        )
        files[f"data/attacks3_{name}.jsonl"] = lines({"idx": n, "paraphrase": f"q{n}"} for n in four[::-1])
    for name in "KGW", "Unigram":
        columns = {
            "is_watermarked": {n: n > 1 for n in four},
            "score": {n: n / 2 for n in four},
            "generated_text": {n: f"{name} {n}" for n in four},
            "paraphrase": {n: f"q{n}" for n in four},
        }
        files[f"data/{name}_paraphrase.json"] = json.dumps(columns)
    for name in "TOEFL_real_91", "HewlettStudentEssay_real_88", "CollegeEssay_real_70", "CS224N_real_145":
        files[f"Data_and_Results/Human_Data/{name}/data.json"] = json.dumps([{"document": name}])
    return files


@pytest.fixture(scope="module")
def authors(tmp_path_factory):
    """The sets, pinned to a commit whose files were later overwritten, and the address of their host."""
    host = tmp_path_factory.mktemp("host")
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}

    def git(*arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
        return subprocess.check_output(command, cwd=host / "texts", env=env, text=True).strip()

    def commit(files):
        for path, content in files.items():
            (host / "texts" / path).parent.mkdir(parents=True, exist_ok=True)
            (host / "texts" / path).write_text(content, encoding="utf-8")
        git("add", ".")
        git("commit", "--message", "Publish")
        return git("rev-parse", "HEAD")

    (host / "texts").mkdir()
    git("init", "--quiet")
    git("config", "uploadpack.allowFilter", "true")
    pinned = commit(authors_files())
    commit(dict.fromkeys(authors_files(), "[]"))
    return {texts.name: replace(texts, repository="texts", commit=pinned) for texts in SETS}, host.as_uri()


@pytest.fixture(scope="module")
def fetched(authors, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fetched")
    assert fetch(authors[0].values(), authors[1], folder) == []
    return folder


def rows(folder, name):
    return [json.loads(line) for line in (folder / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def test_chat_answers_keep_their_prompt_temperature_and_paraphrase(fetched):
    chat = [tuple(row.values()) for row in rows(fetched, "qwen-chat")]
    assert chat[:9] == [
        (True, "repeated", 0.7, "p0", "wm_T0.7 0a"),
        (True, "repeated", 0.7, "p0", "wm_T0.7 0b"),
        (True, "repeated", 1.0, "p0", "wm_T1.0 0a"),
        (True, "repeated", 1.0, "p0", "wm_T1.0 0b"),
        (False, "repeated", 0.7, "p0", "nowm_T0.7 0a"),
        (True, "en", 1.0, "p0", "wm en0", "q0"),
        (False, "en", 1.0, "p0", "nowm en0"),
        (True, "en", 1.0, "p2", "wm en2", "q2"),
        (False, "en", 1.0, "p2", "nowm en2"),
    ]
    assert chat[9::4] == [
        (True, "es", 1.0, "p0", "wm es0", "q0"),
        (True, "long", 1.0, "p0", "wm long0"),
        (True, "low", 1.0, "p0", "wm low0"),
    ]


def test_the_other_sets_are_converted(fetched):
    assert rows(fetched, "mistral-kgw") == [
        {"watermarked": True, "text": "KGW 0", "published_z": 0, "paraphrase": "q0"},
        {"watermarked": False, "text": "KGW 2", "published_z": 1, "paraphrase": "q2"},
    ]
    assert [row["text"] for row in rows(fetched, "mistral-unigram")] == ["Unigram 0", "Unigram 2"]
    assert [row["text"] for row in rows(fetched, "opt-synthid")] == ["t0", "t2"]
    assert [row["text"] for row in rows(fetched, "human-news")] == ["é\u2028a", "b"]
    essays = rows(fetched, "human-essays")
    assert [row["set"] for row in essays] == ["TOEFL", "HewlettStudentEssay", "CollegeEssay", "CS224N"]


@pytest.mark.parametrize("name", [texts.name for texts in SETS if texts.key])
def test_each_key_works_with_the_tokenizer_that_came_with_it(fetched, essay, name):
    report = Checker([Key.load(fetched / f"{name}.key.json")], helper=False).check(essay[0])
    assert report.verdict not in ("found", "incomplete")


def test_a_set_that_fails_is_named_and_the_rest_are_kept(authors, tmp_path, capsys):
    sets, host = authors
    broken = [
        replace(sets["qwen-chat"], commit="1" * 40),
        replace(sets["mistral-kgw"], repository="gone"),
        replace(sets["opt-synthid"], rows=lambda read: read("moved.json")),
    ]
    assert fetch([*broken, sets["human-news"]], host, tmp_path) == ["qwen-chat", "mistral-kgw", "opt-synthid"]
    assert [file.name for file in tmp_path.iterdir()] == ["human-news.jsonl"]
    said = capsys.readouterr().out
    assert said.count("left out") == 3
    assert "moved.json" in said


def test_other_rows_are_reported_and_the_right_ones_are_fetched_once(authors, tmp_path, capsys):
    news, host = authors[0]["human-news"], authors[1]
    fetch([news], host, tmp_path)
    assert "NOT exactly" in capsys.readouterr().out
    right = replace(news, digest=digest(rows(tmp_path, news.name)), repository="gone")
    assert fetch([right], host, tmp_path) == []
    assert "already here" in capsys.readouterr().out


@pytest.mark.parametrize("texts", SETS, ids=lambda texts: texts.name)
def test_the_rows_in_use_are_those_that_the_figures_were_measured_on(real, texts):
    assert digest(corpora.rows(texts.name)) == texts.digest


def test_a_benchmark_without_its_texts_names_the_command(monkeypatch, tmp_path):
    monkeypatch.setattr(corpora, "REAL", tmp_path)
    with pytest.raises(SystemExit, match="make texts"):
        corpora.real_key("qwen-chat")
