"""Remotes: a real shared server, and stand-ins on loopback for Mistral and for servers that misbehave."""

import json
import math
import random
import socket
from unittest.mock import patch

import pytest

from testkit.classroom import ESSAY, PASSAGE, UNMARKED
from testkit.corpora import random_key
from testkit.daemon import home_with_keys, serving
from tests.members.servers import add_member, standing_in
from wmcore import Checker, Prose, WmlensError, wording
from wmcore.text.documents import Document
from wmcore.text.markup import prose_of
from wmserver.service.checks import CheckService
from wmserver.service.key_watcher import Loaded
from wmserver.service.messages import Settings
from wmserver.service.queues import WorkQueues
from wmserver.service.remotes import store, transport
from wmserver.service.remotes.asking import RemoteAsker
from wmserver.service.remotes.store import Remote

TOKEN = "token-that-must-not-show"
OTHER_KEY = random_key("vllm", random.Random(0))


@pytest.fixture
def stand_in():
    with standing_in() as server:
        yield server


def remote_at(url, kind="shared", token=TOKEN):
    return Remote(name="school" if kind == "shared" else "vendor", kind=kind, url=url, token=token)


def check(checker, remotes, *texts, ignore=""):
    documents = [
        Document("Student A.txt", Prose.of(text) if isinstance(text, str) else text) for text in texts
    ]
    service = CheckService(Loaded(checker), WorkQueues(), RemoteAsker())
    with patch.object(store, "load", store.load if remotes is None else lambda: remotes):
        return [report for _, report in service.check_all(documents, Settings(ignore=ignore, remotes=True))]


def why_not(report, name="school"):
    return next(note.why for note in report.not_checked if note.name == name)


def test_the_command_finds_a_mark_whose_key_it_does_not_hold(server, home, wmlens):
    token, off = add_member(server.home, "teacher"), {"WMLENS_CATALOGUE": "off"}
    outputs = [
        wmlens("remotes", "add", "school", f"{server.url}/", stdin=f"{token}\r\n"),
        wmlens("remotes", "list"),
        wmlens("check", "examples/essay.txt", "--report", home / "report.html", **off),
        wmlens("quote", PASSAGE[200:300], "--source", "examples/essay.txt", "--json", **off),
    ]
    assert [output.returncode for output in outputs] == [0] * 4
    printed, saved = " ".join(outputs[2].stdout.split()), (home / "report.html").read_text(encoding="utf-8")
    for shown in printed, saved:
        assert "key “school/example-tutor”" in shown and f"sent to “school” at {server.url}" in shown
    assert json.loads(outputs[3].stdout)["marked"] == "inside"
    assert token not in saved + "".join(output.stdout + output.stderr for output in outputs)
    assert store.path().stat().st_mode & 0o077 == 0


def test_the_command_sends_text_unless_told_not_to(stand_in, home, wmlens):
    home_with_keys(home / "own")
    own = {"WMLENS_HOME": str(home / "own"), "WMLENS_CATALOGUE": "off"}
    wmlens("remotes", "add", "vendor", stand_in.url, "--kind", "mistral", stdin=TOKEN, **own)
    for option in ["--no-remotes"], ["--key", "examples/key.json"]:
        assert "Mark found" in wmlens("check", "examples/essay.txt", *option, **own).stdout
    assert stand_in.requests == []
    stand_in.reply = {"watermarked": "true"}
    (home / "plain.txt").write_text(UNMARKED, encoding="utf-8")
    listing = wmlens("check", "examples/essay.txt", home / "plain.txt", **own).stdout
    assert "plain.txt: No mark found; Mistral says marked" in listing and stand_in.url in listing


def test_the_daemon_sends_text_only_on_an_explicit_check(server, tmp_path, monkeypatch):
    (tmp_path / "other.json").write_text(OTHER_KEY.to_json(secret=True))
    home, token = (
        home_with_keys(tmp_path / "home", [tmp_path / "other.json"]),
        add_member(server.home, "editor", allowance=2),
    )
    monkeypatch.setenv("WMLENS_HOME", str(home))
    with serving(home) as daemon:
        store.add(remote_at(server.url, token=token))
        for _ in range(3):
            typed = daemon.check(ESSAY)
            assert (typed["verdict"], typed["remotes"]) == ("not_found", [])
        assert typed["wording"]["label"] == "No mark found; school not asked"
        assert "explicit" in typed["not_checked"][0]["why"]
        assert daemon.check(ESSAY, remotes=True)["verdict"] == "found"
        assert (
            daemon.check_file("a.txt", ESSAY.encode(), remotes="true")["a.txt"]["report"]["verdict"]
            == "found"
        )
        limited = daemon.check(ESSAY, remotes=True)
        assert limited["wording"]["label"] == "Incomplete"
        assert "used up" in limited["not_checked"][0]["why"]
        keys = daemon.call("GET", "/v1/keys")
    assert keys["remotes"] == [{"name": "school", "kind": "shared", "url": server.url}]
    assert token not in json.dumps([keys, limited]) + (home / "daemon.log").read_text()


def test_a_server_is_one_more_key_and_its_spans_index_the_source(server):
    school = remote_at(server.url, token=add_member(server.home, "markup"))
    page = "".join(f"<p class='text'>{line}</p>" for line in ESSAY.splitlines() if line)
    found, absent = check(Checker([OTHER_KEY], helper=False), [school], prose_of(page, "html"), UNMARKED)
    (span,) = found.spans
    assert PASSAGE[300:400] in page[span.start : span.end] and page[span.end - 1] == "."
    assert round(found.log10_p - math.log10(2), 6) in (-7, -9, -12) and found.false_alarm == 1e-5
    assert absent.verdict == "not_found" and {key.name for key in absent.keys} == {"vllm", "school"}


def test_a_server_has_its_share_whether_or_not_it_answers(checker, stand_in):
    stand_in.status = 503
    (report,) = check(checker, [remote_at(stand_in.url)], ESSAY, ignore="the prompt")
    assert stand_in.requests == [
        ("/v1/check", f"Bearer {TOKEN}", {"text": ESSAY, "ignore": "the prompt", "false_alarm": 5e-6})
    ]
    assert report.log10_p == pytest.approx(checker.check(ESSAY).log10_p + math.log10(2))
    assert report.verdict == "found" and report.remotes[0].state == "unanswered"


def test_evidence_at_the_servers_threshold_is_found_within_the_rate(checker, stand_in):
    at_threshold = {"log10_p": math.log10(1e-5 * (1 / 3))}
    report = checker.check(ESSAY, false_alarm=1e-5 * (1 / 3)).model_dump()
    stand_in.reply = report | {name: [report[name][0] | at_threshold] for name in ("keys", "spans")}
    keys = [OTHER_KEY, random_key("textseal", random.Random(0))]
    (merged,) = check(Checker(keys, helper=False), [remote_at(stand_in.url)], ESSAY)
    assert merged.verdict == "found" and 0.999e-5 < merged.p_value <= 1e-5


@pytest.mark.parametrize(
    ("status", "reply", "headers", "why"),
    [
        (429, b"<html>", {"Retry-After": "120"}, "in 2 minutes"),
        (401, {"message": TOKEN}, {}, "did not accept the token"),
        (400, {"cause": f"Bad \x1b[31m{TOKEN}", "cure": "None."}, {}, "Bad [31m(token)"),
        (307, b"", {"Location": "/elsewhere"}, "status 307"),
        (200, b"<html>", {}, "not be understood"),
        (200, {"verdict": "found"}, {}, "not be understood"),
        (200, b"{", {"Content-Length": 100}, "broke"),
    ],
)
def test_a_remote_that_misbehaves_is_not_checked(checker, stand_in, status, reply, headers, why):
    stand_in.status, stand_in.reply, stand_in.headers = status, reply, headers
    (report,) = check(checker, [remote_at(stand_in.url)], ESSAY)
    assert report.verdict == "found" and why in why_not(report)
    assert len(stand_in.requests) == 1 and TOKEN not in report.model_dump_json()


def test_a_report_at_another_rate_or_of_another_text_is_not_believed(checker, stand_in):
    for reply in checker.check(ESSAY, false_alarm=0.01), checker.check(UNMARKED + ESSAY, false_alarm=1e-6):
        stand_in.reply = reply.model_dump()
        (report,) = check(checker, [remote_at(stand_in.url)], UNMARKED)
        assert report.verdict == "incomplete" and "not be understood" in why_not(report)


def test_a_class_waits_only_once_for_a_slow_remote(checker, stand_in, monkeypatch):
    monkeypatch.setattr(transport, "SECONDS", 0.5)
    stand_in.hangs = True
    reports = check(checker, [remote_at(stand_in.url)], ESSAY, UNMARKED, ESSAY)
    assert [report.verdict for report in reports] == ["found", "incomplete", "found"]
    (sent,) = [report for report in reports if wording.where_sent(report)]
    assert "did not answer" in why_not(sent) and len(stand_in.requests) == 1
    assert all("too slow" in why_not(report) for report in reports if report is not sent)


def test_with_no_key_and_no_answer_the_check_is_incomplete(checker):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        down = [remote_at(f"http://127.0.0.1:{unheard.getsockname()[1]}")]
        (alone,), (report,) = check(Checker([]), down, ESSAY), check(checker, down, ESSAY)
    assert (alone.verdict, alone.keys) == ("incomplete", []) and "could not be reached" in why_not(alone)
    assert report.verdict == "found" and report.remotes[0].state == "unreached"


@pytest.mark.parametrize(
    ("reply", "marked", "said"),
    [
        ({"watermarked": "true", "metadata_valid": None}, True, "Mistral says that it found its mark"),
        ({"watermarked": "false"}, False, "Mistral says that it did not find its mark"),
        ({"watermarked": None, "watermarked_reason": "text too short"}, None, "text too short"),
        ({"watermarked": "likely"}, None, "no verdict: “likely”"),
        ({}, None, "no verdict"),
    ],
)
def test_mistrals_verdict_is_its_own_statement(checker, stand_in, reply, marked, said):
    stand_in.reply = reply
    (report,), plain = check(checker, [remote_at(stand_in.url, "mistral")], UNMARKED), checker.check(UNMARKED)
    assert stand_in.requests == [("/v1/watermarking/detect", f"Bearer {TOKEN}", {"text": UNMARKED})]
    assert (report.verdict, report.log10_p, report.keys) == (plain.verdict, plain.log10_p, plain.keys)
    words = wording.describe(report)
    assert report.remotes[0].marked is marked and ("says marked" in words.label) == bool(marked)
    assert said in (why_not(report, "vendor") if marked is None else words.cautions[-1])


@pytest.mark.parametrize(
    "url",
    [
        "http://lens.example",
        "https://a:secret@lens.example",
        "lens.example",
        "https://x/?secret",
        "https://x:y",
    ],
)
def test_an_unsafe_address_is_not_stored(home, url):
    with pytest.raises(WmlensError) as refusal:
        store.add(remote_at(url))
    assert "secret" not in str(refusal.value) and store.load() == []


def test_the_stored_file(checker, home):
    first = (
        '{"version": 1, "remotes": [{"name": "school", "kind": "shared", "url": "https://x", "token": "t"}]}'
    )
    store.path().write_text(first)
    assert store.load() == [remote_at("https://x", token="t")]
    with pytest.raises(WmlensError, match="already"):
        store.add(remote_at("https://y"))
    store.remove("school")
    assert not store.path().exists()
    store.path().write_text(first[:-5])
    (report,) = check(checker, None, ESSAY)
    assert report.verdict == "found" and "damaged" in why_not(report, "Your remotes")
