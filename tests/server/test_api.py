import json
from html import escape

import pytest
from openapi_spec_validator import validate

from testkit.classroom import ESSAY, PASSAGE, UNMARKED, submissions_zip
from testkit.copies import zipped
from testkit.daemon import EXAMPLE_KEY, form


def marked(text, report):
    (span,) = report["spans"]
    return text[span["start"] : span["end"]]


def test_a_check_gives_the_commands_report_and_its_wording(daemon, wmlens):
    printed = json.loads(wmlens("check", "--json", "--key", EXAMPLE_KEY, "-", stdin=ESSAY).stdout)
    report = daemon.check(ESSAY, source="-")
    assert "example-tutor" in report.pop("wording")["headline"]
    assert report.pop("basis") and report == printed


def test_options_are_heeded(daemon):
    assert daemon.check(ESSAY, ignore=PASSAGE)["verdict"] == "not_found"
    assert daemon.check(ESSAY, false_alarm=1e-40)["verdict"] != "found"


@pytest.mark.parametrize("padding", [0, 300_000])
def test_offsets_index_the_markup_or_the_prose_as_asked(daemon, padding):
    page = f"<!--{'x' * padding}-->" + "".join(
        f"<p>{escape(line)}</p>" for line in f"😀 {ESSAY}".split("\n\n")
    )
    assert marked(page, daemon.check(page, kind="html")) == escape(PASSAGE)
    shown = daemon.call("POST", "/v1/check/prose", {"text": page, "kind": "html"})
    assert "<" not in shown["text"]
    assert marked(shown["text"], shown["report"]) == PASSAGE


def test_half_an_emoji_moves_no_offset(daemon):
    text = f"\ude00 {ESSAY}"
    assert marked(text, daemon.check(text)) == PASSAGE


def test_a_batch_keeps_its_order_and_a_bad_text_fails_alone(daemon):
    texts = [ESSAY, "", "a" * 10_000_001, UNMARKED]
    reports = daemon.call("POST", "/v1/check/batch", {"texts": texts})["reports"]
    assert [report["verdict"] for report in reports] == ["found", "too_short", "error", "not_found"]
    assert "limit" in reports[2]["error"]


def test_each_file_of_a_zip_gets_its_own_result(daemon):
    results = dict(sorted(daemon.check_file("submissions.zip", submissions_zip()).items()))
    verdicts = [result.get("report", result)["verdict"] for result in results.values()]
    assert verdicts == ["found", "found", "not_found", "too_short", "error", "not_found"]
    first = next(iter(results.values()))
    assert marked(first["text"], first["report"]) == PASSAGE


def test_an_upload_heeds_ignore_and_leaves_out_litter(daemon):
    (result,) = daemon.check_file(
        "c.zip", zipped({"a.txt": ESSAY, ".DS_Store": "x"}), ignore=PASSAGE
    ).values()
    assert result["report"]["verdict"] == "not_found"
    assert daemon.check_file("class/~$essay.docx", b"lock", from_folder="true") == {}
    assert daemon.check_file("../.drafts/essay.txt", ESSAY)


def test_several_files_in_one_request_report_progress(daemon):
    parts = form(("name", "a.txt"), ("file", ESSAY), ("name", "b.txt"), ("file", UNMARKED))
    events = map(json.loads, daemon.request("POST", "/v1/check/files", **parts).body.splitlines())
    assert {event["source"] for event in events if event["event"] == "progress"} == {"a.txt", "b.txt"}


@pytest.mark.parametrize(
    ("method", "path", "options", "status", "cause"),
    [
        ("POST", "/v1/check", {"body": b"{"}, 400, "JSON"),
        ("POST", "/v1/check", {"body": b"\xff\xfe\xfd"}, 400, "JSON"),
        ("POST", "/v1/check", {"body": b"[" * 200_000}, 400, "JSON"),
        ("POST", "/v1/check", {"message": []}, 400, "request"),
        ("POST", "/v1/check", {"message": {}}, 400, "text"),
        ("POST", "/v1/check", {"message": {"text": 5}}, 400, "text"),
        ("POST", "/v1/check", {"message": {"text": "", "ignored": ""}}, 400, "ignored"),
        ("POST", "/v1/check", {"message": {"text": "", "kind": "pdf"}}, 400, "kind"),
        ("POST", "/v1/check", {"message": {"text": "", "false_alarm": float("nan")}}, 400, "false_alarm"),
        ("POST", "/v1/check", {"message": {"text": "a" * 10_000_001}}, 422, "limit"),
        ("POST", "/v1/check", {"headers": {"Content-Length": str(10**9)}}, 413, "limit"),
        ("POST", "/v1/check/files", {"headers": {"Content-Length": str(10**10)}}, 413, "limit"),
        ("POST", "/v1/check/files", {"message": {}}, 400, "multipart"),
        ("POST", "/v1/check/files", form(("name", "a.txt")), 400, "file"),
        ("POST", "/v1/check/files", form(("false_alarm", "x"), ("file", "a")), 400, "false_alarm"),
        ("POST", "/v1/check/files", form(("file", "a")) | {"body": b"--edge\r\n\r\ncut"}, 400, "cut short"),
        ("POST", "/v1/class/report", {"message": {"results": [], "only": 0}}, 400, "only"),
        ("DELETE", "/v1/keys/none", {}, 404, "none"),
        ("GET", "/v1/check", {}, 405, "Not Allowed"),
        ("GET", "/v2/check", {}, 404, "Not Found"),
    ],
)
def test_errors_are_json_with_a_cause_and_a_cure(daemon, method, path, options, status, cause):
    reply = daemon.request(method, path, **options)
    assert (reply.status, reply.headers.get_content_type()) == (status, "application/json")
    assert cause in reply.json()["cause"]
    assert reply.json()["cure"]


def test_the_openapi_description_is_valid(daemon):
    description = daemon.call("GET", "/v1/openapi.json")
    validate(description)
    assert {"/v1/check", "/v1/check/files", "/v1/keys", "/v1/health"} <= description["paths"].keys()
    assert all(each["summary"] for path in description["paths"].values() for each in path.values())


def test_the_sample_is_found(daemon):
    sample = daemon.call("POST", "/v1/sample")
    assert 0 < len(marked(sample["text"], sample["report"])) < len(sample["text"]) / 2


def test_a_text_that_is_all_ignored_is_not_called_too_short(daemon):
    assert daemon.check(ESSAY, ignore=ESSAY)["wording"]["label"] == "All ignored"
    assert daemon.check("A few words.", ignore=ESSAY)["wording"]["label"] == "Too short"
    assert daemon.check(PASSAGE[:90], ignore="Something else.")["wording"]["label"] == "Too short"
