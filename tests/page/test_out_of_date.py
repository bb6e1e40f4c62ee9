"""A result that no longer holds says so, and cannot be saved. Text leaves only after a word."""

import csv
import io
import json

import pytest
from playwright.sync_api import expect

from testkit.browser import axe_violations
from testkit.classroom import ESSAY, PASSAGE, UNMARKED
from testkit.copies import zipped
from testkit.daemon import EXAMPLE_KEY, home_with_keys, serving
from tests.members.servers import standing_in
from tests.page.acts import (
    check_quote,
    choose,
    come_back,
    finished,
    follow,
    ignore,
    outcomes,
    paste,
    press,
    saved,
)
from wmserver.service.remotes import store

KEY = json.loads(EXAMPLE_KEY.read_bytes())
OTHER_KEY = json.dumps(KEY | {"params": KEY["params"] | {"ngram_len": 3}})
CLASS = {"a.txt": ESSAY, "b.txt": UNMARKED}


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with serving(home_with_keys(tmp_path_factory.mktemp("changing"))) as running:
        yield running


@pytest.fixture(autouse=True)
def key_file(daemon, monkeypatch):
    monkeypatch.setenv("WMLENS_HOME", str(daemon.home))
    yield (path := daemon.home / "keys/0.json")
    path.write_bytes(EXAMPLE_KEY.read_bytes())
    for remote in store.load():
        store.remove(remote.name)


def expect_no_export(page, *buttons):
    expect(page.locator(".outdated-notice")).to_contain_text("out of date")
    for name in buttons:
        expect(page.get_by_role("button", name=name)).to_be_disabled()


def test_a_prompt_entered_later_puts_the_table_and_each_essay_out_of_date(page):
    choose(page, "Choose files", CLASS)
    finished(page)
    ignore(page, PASSAGE)
    expect(outcomes(page)).to_have_text(["Out of date"] * 2)
    expect(page.locator(".summary h2")).to_have_text("These results are out of date.")
    expect_no_export(page, "Save CSV", "Print all reports")
    follow(page, "a")
    expect_no_export(page, "Save report", "Print report", "Save signed record")
    assert axe_violations(page) == []

    press(page, "Check again")
    expect(page.locator(".wm-document")).to_have_attribute("data-verdict", "not_found")
    assert "was left out" in saved(page, "Save report")
    follow(page, "All results")
    assert [row["text_ignored"] for row in csv.DictReader(io.StringIO(saved(page, "Save CSV")))] == [
        "yes"
    ] * 2


def test_a_key_replaced_elsewhere_is_noticed_and_adding_the_file_again_checks_it(page, key_file, tmp_path):
    (archive := tmp_path / "class.zip").write_bytes(zipped(CLASS))
    choose(page, "Choose files", archive)
    finished(page)
    key_file.write_text(OTHER_KEY)
    come_back(page)
    expect_no_export(page, "Save CSV")
    choose(page, "Add files", archive)
    expect(outcomes(page)).to_have_text(["No mark found"] * 2)


@pytest.mark.parametrize("button", ["Save signed record", "Save report"])
def test_nothing_is_saved_that_is_not_on_the_screen_even_before_the_page_has_noticed(page, key_file, button):
    downloads, questions = [], []
    page.on("download", lambda download: downloads.append(download))
    page.route("**/v1/basis", lambda route: questions.append(route))
    paste(page, ESSAY)
    key_file.write_text(OTHER_KEY)
    press(page, button)
    expect(page.get_by_role("alert")).to_contain_text("Check again")
    assert downloads == []
    page.unroute("**/v1/basis")
    expect_no_export(page, button)


def test_a_quote_is_out_of_date_when_its_key_has_gone(page, key_file):
    follow(page, "Quote")
    check_quote(page, PASSAGE.split(". ")[1], ESSAY)
    expect(page.get_by_role("button", name="Save signed record")).to_be_enabled()
    key_file.unlink()
    come_back(page)
    expect_no_export(page, "Save signed record")


def test_checking_again_after_the_zip_was_moved_keeps_the_results(page, tmp_path):
    (archive := tmp_path / "class.zip").write_bytes(zipped(CLASS))
    choose(page, "Choose files", archive)
    before = finished(page)
    archive.rename(tmp_path / "elsewhere.zip")
    ignore(page, PASSAGE)
    press(page, "Check again")
    expect(page.get_by_role("alert")).to_contain_text("was moved or changed")
    ignore(page, "")
    assert finished(page) == before


def test_a_remote_that_was_added_meanwhile_gets_nothing_until_she_agrees(page):
    questions, answers = [], ["dismiss", "accept"]

    def answer(dialog):
        questions.append(dialog.message)
        getattr(dialog, answers.pop(0))()

    page.context.on_dialog = answer
    with standing_in() as vendor:
        vendor.reply = {"watermarked": "false"}
        store.add(store.Remote(name="vendor", kind="mistral", url=vendor.url, token="token"))
        choose(page, "Choose files", CLASS)
        expect(outcomes(page)).to_have_text(["Not checked"] * 2)
        assert vendor.requests == [] and vendor.url in questions[0]
        follow(page, "Quote")
        expect(page.locator(".destination")).to_contain_text(f"sent to “vendor” at {vendor.url}")
        follow(page, "Results")
        press(page, "Check again")
        expect(outcomes(page)).to_have_text(["Mark found", "No mark found"])
        assert (len(vendor.requests), len(questions)) == (2, 2)
