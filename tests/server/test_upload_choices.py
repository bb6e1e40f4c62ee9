"""The fields of an upload that say which of its documents to check, and which column."""

import json

from testkit.classroom import ESSAY
from testkit.copies import zipped
from testkit.daemon import form

POSTS = json.dumps([{"who": 1, "a": ESSAY, "b": ESSAY[::-1]}, {"who": 2, "a": "Short.", "b": ""}, {"who": 3}])
PACKED = zipped({"a.txt": "One.", "b.txt": "Two.", "c.jsonl": '{"text": "Three."}\n{"text": "Four."}'})


def results(daemon, *parts):
    lines = daemon.request("POST", "/v1/check/files", **form(*parts)).body.splitlines()
    sent = [event["result"] for event in map(json.loads, lines) if event["event"] == "result"]
    return sorted((each.get("report", each) for each in sent), key=lambda report: report["source"])


def test_a_table_takes_its_fields(daemon):
    table = ("name", "p.json"), ("file", POSTS)
    rows = results(daemon, ("text_field", "a"), ("id_field", "who"), *table)
    assert [(row["id"], row["verdict"]) for row in rows] == [(1, "found"), (2, "too_short"), (3, "error")]
    (failure,) = results(daemon, *table)
    assert '"who", "a", "b"' in failure["error"]


def test_only_and_skip_choose_among_the_documents_of_a_zip(daemon):
    def checked(*choices):
        reports = results(daemon, *choices, ("name", "s.zip"), ("file", PACKED))
        return [each["source"].removeprefix("s.zip/") + "!" * ("error" in each) for each in reports]

    assert checked(("only", "s.zip/b.txt"), ("only", "s.zip/c.jsonl:2")) == ["b.txt", "c.jsonl:2"]
    assert checked(("skip", "s.zip/a.txt"), ("skip", "s.zip/c.jsonl:2")) == ["b.txt", "c.jsonl:1"]
    assert checked(("only", "s.zip/a.txt"), ("only", "s.zip/z.txt"), ("skip", "s.zip/a.txt")) == ["z.txt!"]


def test_latex_finds_its_chapters_among_the_uploaded_files(daemon):
    files = ("name", "t/main.tex"), ("file", r"\input{one}"), ("name", "t/one.tex"), ("file", ESSAY)
    assert [each["verdict"] for each in results(daemon, *files)] == ["found", "found"]
    assert [each["verdict"] for each in results(daemon, *files[:2])] == ["incomplete"]
