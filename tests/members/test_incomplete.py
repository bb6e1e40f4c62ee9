"""What could not be checked is never "No mark found". Every text here is marked with the school's key."""

import csv
import json
import random
from dataclasses import replace

import pytest

from testkit.classroom import ESSAY, PASSAGE, UNMARKED
from testkit.corpora import random_key
from testkit.daemon import EXAMPLE_KEY, home_with_keys, serving, wait_for
from tests.members.servers import add_member, as_member, standing_in, unrelated
from wmcore import Checker, Key, wording
from wmcore.provenance.records.verifying import verify
from wmserver.service.remotes import store
from wmserver.service.remotes.store import Remote

OTHER_KEY = random_key("vllm", random.Random(0))


@pytest.fixture
def teacher(home, monkeypatch):
    """She has a key of her own, which finds nothing here."""
    monkeypatch.setenv("WMLENS_CATALOGUE", "off")
    (home / "keys").mkdir()
    (home / "keys/other.json").write_text(OTHER_KEY.to_json(secret=True))
    return home


@pytest.fixture
def essays(tmp_path):
    (folder := tmp_path / "class").mkdir()
    for number in range(3):
        (folder / f"{number}.txt").write_text(f"{unrelated(number, 300)}\n\n{PASSAGE}", "utf-8")
    return folder


@pytest.fixture
def stopped_server():
    with standing_in() as server:
        return server.url


def use(url, token="wml_token", kind="shared"):
    store.add(Remote(name="school", kind=kind, url=url, token=token), replace=True)


def said(result):
    return " ".join(result.stdout.split())


def gaps(report):
    return [(note["kind"], note["name"]) for note in report["not_checked"] if note["kind"] != "vendor"]


@pytest.mark.parametrize(
    ("fault", "incomplete", "cure"),
    [
        ("down", 3, "could not be reached. Check your connection"),
        ("revoked", 3, "did not accept the token. Ask for a new one"),
        ("allowance", 2, "used up"),
    ],
)
def test_a_class_that_the_server_did_not_check_is_incomplete_and_can_be_checked_again(
    server, teacher, essays, wmlens, stopped_server, fault, incomplete, cure
):
    token = add_member(server.home, fault, allowance=1)
    if fault == "revoked":
        wmlens("members", "revoke", fault, WMLENS_HOME=str(server.home))
    use(stopped_server if fault == "down" else server.url, token)
    saved = {name: teacher / name for name in ("csv", "report", "record")}
    result = wmlens("check", essays, *(word for name, path in saved.items() for word in (f"--{name}", path)))
    assert result.returncode == 2 and "no mark found" not in said(result).lower()
    assert f"incomplete: {incomplete}" in said(result) and cure in said(result)
    rows = [
        row for row in csv.DictReader(saved["csv"].open(encoding="utf-8-sig")) if row["verdict"] != "found"
    ]
    assert [row["verdict"] for row in rows] == ["incomplete"] * incomplete
    assert all(cure in row["result"] and "remote" in row["not_checked_kinds"] for row in rows)
    assert saved["report"].read_text("utf-8").count("This check is incomplete.") == incomplete
    records = [each.record for each in verify(saved["record"].read_bytes(), [])]
    assert [r.not_checked_kinds[0] for r in records if r.verdict == "incomplete"] == ["remote"] * incomplete

    use(server.url, add_member(server.home, f"{fault} again"))
    again = wmlens("check", essays)
    assert again.returncode == 0 and "3 documents; mark found: 3" in said(again)


@pytest.mark.parametrize(("file", "kind"), [("keys/tutor.json", "key"), ("remotes.json", "remote")])
@pytest.mark.parametrize("other_key", [True, False])
def test_a_damaged_file_is_named_in_the_headline(teacher, wmlens, file, kind, other_key):
    (teacher / file).write_bytes(EXAMPLE_KEY.read_bytes()[:40])
    if not other_key:
        (teacher / "keys/other.json").unlink()
    result = wmlens("check", "--json", "examples/essay.txt", "--record", teacher / "record")
    report = json.loads(result.stdout)
    assert (result.returncode, report["verdict"], gaps(report)[0][0]) == (2, "incomplete", kind)
    assert str(teacher / file) in report["not_checked"][0]["why"]
    record = verify((teacher / "record").read_bytes(), [])[0].record
    assert file in record.sentences[0] and str(teacher) not in record.model_dump_json()


def test_a_keys_folder_that_cannot_be_listed_is_not_an_empty_one(home):
    (home / "keys").symlink_to(home / "unplugged drive")
    report = Checker.for_user(helper=False).check(ESSAY)
    assert report.verdict == "incomplete" and str(home / "keys") in wording.describe(report).headline


@pytest.mark.parametrize("fault", ["damaged", "gone"])
def test_a_server_without_its_key_tells_members_and_its_operator(tmp_path, teacher, wmlens, fault):
    home = home_with_keys(tmp_path / "school")
    key = home / "keys/0.json"
    key.write_text("{") if fault == "damaged" else key.unlink()
    with serving(home, "--shared", WMLENS_CATALOGUE="on") as server:
        told = wait_for(
            lambda: "checks are incomplete" in (log := (home / "daemon.log").read_text()) and log, 90
        )
        assert (str(key) if fault == "damaged" else "no key of your own") in told
        member = as_member(server, "teacher")
        direct = member.check(ESSAY)
        assert direct["verdict"] == "incomplete" and "operator" in direct["wording"]["headline"]
        assert direct["keys"] and str(home) not in json.dumps(direct)
        use(server.url, member.token)
        result = wmlens("check", "examples/essay.txt")
        assert result.returncode == 2 and "has no key that works. Tell its operator." in said(result)

        key.write_bytes(EXAMPLE_KEY.read_bytes())
        assert member.check(ESSAY)["verdict"] == "found"
        assert "can be used again" in (home / "daemon.log").read_text()


def test_a_members_files_and_quotes_past_the_allowance_are_incomplete(server):
    member = as_member(server, "uploads", allowance=1)
    member.check(UNMARKED)
    report = member.check_file("a.txt", ESSAY.encode())["a.txt"]["report"]
    assert report["verdict"] == "incomplete" and "used up" in report["wording"]["headline"]
    quote = member.call("POST", "/v1/quote", {"text": ESSAY, "quote": " ".join(PASSAGE.split()[:12])})
    assert (quote["verdict"], quote["marked"]) == ("exact", "incomplete")


def test_a_quote_is_not_cleared_by_a_key_that_was_not_checked(teacher, wmlens, stopped_server, vector):
    other = vector("vllm-gumbel")
    (teacher / "keys/other.json").write_text(json.dumps(other["key"]))
    (source := teacher / "source.txt").write_text(f"{ESSAY}\n\n{other['cases'][0]['text']}", "utf-8")
    use(stopped_server)
    asked = ("quote", " ".join(PASSAGE.split()[20:35]), "--source", source)
    result = json.loads(wmlens(*asked, "--json").stdout)
    assert (result["verdict"], result["marked"], result["report"]["verdict"]) == (
        "exact",
        "incomplete",
        "found",
    )
    shown = wmlens(*asked)
    assert shown.returncode == 2 and "“school” did not check" in said(shown)
    assert "not where the quote lies" not in said(shown)

    (teacher / "keys/other.json").unlink()
    assert json.loads(wmlens(*asked, "--json").stdout)["verdict"] == "exact"


def test_a_vendors_statement_has_its_own_count_and_its_failure_changes_no_verdict(teacher, essays, wmlens):
    with standing_in() as mistral:
        use(mistral.url, kind="mistral")
        mistral.reply = {"watermarked": "true"}
        result = wmlens("check", essays, "--csv", teacher / "class.csv")
        assert "3 documents; Mistral says marked: 3 " in said(result)
        rows = csv.DictReader((teacher / "class.csv").open(encoding="utf-8-sig"))
        assert [row["vendor_says_marked"] for row in rows] == ["Mistral"] * 3
        mistral.status = 500
        result = wmlens("check", essays)
    assert result.returncode == 0 and "no mark found: 3" in said(result) and "status 500" in said(result)


def test_a_published_key_does_not_make_a_text_long_enough_for_the_users_own(vector):
    own = Key.from_dict(vector("transformers-kgw-lefthash")["key"])
    published = replace(OTHER_KEY, name="published")
    text = " ".join(UNMARKED.split()[:90])
    alone = Checker([own], helper=False).check(text)
    both = Checker([own], catalogue=[published], helper=False).check(text)
    assert alone.verdict == both.verdict == "too_short" and both.words_needed >= alone.words_needed
    assert any(key.tokens_scored >= key.tokens_needed for key in both.keys)
