"""Today's code opens, whole, what the release stored."""

import configparser
import json
import os
import shlex
import sqlite3
import struct
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest

from testkit.daemon import serving
from wmcore import Checker, Key
from wmcore.helper.agreement import verify
from wmcore.helper.model import installed
from wmcore.keys import store
from wmlsp.history import Dismissals, StoredHistory, print_of

DRAFT = "file:///drafts/my%20essay.txt"


def lines(text):
    """With times as moments, since they are printed in the machine's zone."""

    def moments(fields):
        times = {"time", "added", "last_seen", "flagged"}
        return {name: datetime.fromisoformat(v) if v and name in times else v for name, v in fields.items()}

    return [moments(json.loads(line)) for line in text.splitlines()]


def holds(today, released):
    """Later releases may add fields."""
    return len(today) == len(released) and all(
        now.items() >= then.items() for now, then in zip(today, released, strict=True)
    )


def read(stored, name):
    return (stored / "work" / name).read_text(encoding="utf-8")


def test_every_key_is_as_it_was_and_can_be_used(stored):
    keys, unreadable = store.load_all()
    shown = json.loads(read(stored, "keys.json"))
    assert not unreadable
    assert {key.name: json.loads(key.to_json(secret=True)) for key in keys} == shown
    assert store.get("vllm").tokenizer.startswith(str(store.folder()))

    report = Checker.for_user(helper=False).check(read(stored, "essay.txt"))
    assert {key.name for key in report.keys if key.tokens_scored} == shown.keys()
    assert {span.key for span in report.spans} == {"example-tutor"}


def test_the_helper_agrees_with_the_model_that_it_came_from(stored, wmlens):
    helper = installed()
    assert helper.manifest.format == 1
    assert verify(helper, helper.manifest.probe).correlation > 0.99
    assert json.loads(wmlens("helper", "status", "--json").stdout)["model"] == "tiny"
    checker = Checker([store.get("example-tutor")])
    assert checker.helper == helper
    assert checker.check(read(stored, "essay.txt")).verdict == "found"


def test_members_and_their_log_are_listed_as_they_were(stored, wmlens):
    for command, name in (("list", "members.jsonl"), ("log", "log.jsonl")):
        released = lines(read(stored, name))
        assert released
        assert holds(lines(wmlens("members", command, "--json").stdout), released)


def test_a_stored_remote_reaches_the_server_and_tokens_keep_their_limits(stored, wmlens):
    home, essay = stored / "home", stored / "work/essay.txt"
    with closing(sqlite3.connect(home / "members.sqlite")) as tables, tables:
        # As if no time had passed since the release wrote it.
        (then,) = tables.execute("SELECT max(minute) * 60 FROM log").fetchone()
        tables.execute("UPDATE members SET spent_until = spent_until + ?", [time.time() - then])
    member = stored / "member"
    member.mkdir()
    remotes = (home / "remotes.json").rename(member / "remotes.json")
    tokens = json.loads(read(stored, "tokens.json"))

    with serving(home, "--shared") as server:
        remotes.write_text(remotes.read_text().replace("@SERVER@", server.url))
        report = json.loads(wmlens("check", "--json", essay, WMLENS_HOME=str(member)).stdout)
        assert report["verdict"] == "found"
        assert "example-tutor" in report["spans"][0]["key"]
        for name, status in (("Teacher B", 429), ("Teacher C", 401)):
            asked = replace(server, token=tokens[name]).request("POST", "/v1/check", {"text": "Some words."})
            assert asked.status == status


@pytest.mark.parametrize("record", ["essay.record.json", "quote.record.json"])
def test_a_record_holds_and_its_signer_is_trusted(stored, wmlens, record):
    work = stored / "work"
    options = ["--key", "examples/key.json", "--require-trusted", "--json"]
    done = wmlens("verify", work / record, work / "essay.txt", *options)
    result = json.loads(done.stdout)
    assert (done.returncode, result["text"], result["signer"]) == (0, "same", "Example Press")
    assert list(result["same_keys"].values()) == ["example-tutor"]


def test_the_identity_signs_and_the_trust_list_vouches(stored, wmlens):
    work = stored / "work"
    assert wmlens("identity", "export").stdout == read(stored, "example-press.pem")
    assert holds(lines(wmlens("trust", "list", "--json").stdout), lines(read(stored, "trust.jsonl")))
    assert wmlens("sign", work / "essay.txt", "--output", work / "today.txt").returncode == 0
    checker = Checker([Key.load("examples/key.json")], helper=False)
    for name, signer in (("today.txt", "Example Press"), ("by-another.txt", "Another Press")):
        signature = checker.check(read(stored, name)).signature
        assert (signature.signer, signature.detail) == (signer, "")


def test_the_editor_remembers_a_dismissal_and_a_sitting(stored):
    text = read(stored, "essay.txt")
    before, _, rest = text.partition("Public libraries offer")
    passage = print_of("Public libraries offer" + rest.partition("\n")[0])
    assert Dismissals(DRAFT).cover(passage)
    assert not Dismissals(DRAFT).cover(print_of(before))
    history = StoredHistory(DRAFT, text + " One more sentence.")
    assert history.sitting == 2
    assert history.was_shown("example-tutor", passage)


@pytest.mark.skipif(sys.platform != "linux", reason="they were installed on Linux")
def test_the_installed_browser_host_and_launcher_reach_the_daemon(stored):
    account = stored / "account"
    browser = stored / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {shlex.quote(str(stored))}/opened\n')
    browser.chmod(0o755)
    env = {"HOME": str(account), "BROWSER": str(browser), "PATH": os.defpath}
    host = json.loads(next(account.rglob("local.wmlens.host.json")).read_bytes())
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(next(account.rglob("wmlens.desktop")))
    assert Path(entry["Desktop Entry"]["Icon"]).is_file()

    with serving(stored / "home") as daemon:
        command, message = [host["path"], host["allowed_origins"][0]], struct.pack("=I", 2) + b"{}"
        said = subprocess.run(command, input=message, env=env, cwd=account, capture_output=True, check=True)
        pairing = json.loads(said.stdout[4:])
        assert (pairing["port"], pairing["token"]) == (daemon.port, daemon.token)

        subprocess.run(shlex.split(entry["Desktop Entry"]["Exec"]), env=env, cwd=account, check=True)
        url, _, ticket = (stored / "opened").read_text().strip().partition("/#ticket=")
        assert url == daemon.url
        assert daemon.call("POST", "/v1/session", {"ticket": ticket})["token"] == daemon.token
