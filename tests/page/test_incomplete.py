"""What could not be checked never shows as "No mark found", and can be checked again."""

import json

import pytest
from playwright.sync_api import expect

from testkit.browser import axe_violations
from testkit.classroom import ESSAY, PASSAGE, UNMARKED
from testkit.copies import zipped
from testkit.daemon import EXAMPLE_KEY, Daemon, home_with_keys, serving
from tests.members.servers import add_member, standing_in, unrelated
from tests.page.acts import check_quote, choose, finished, follow, open_page, paste, press, saved
from tests.text.test_pdf import SCAN
from wmserver.service.remotes import store


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A teacher's, with no key in it."""
    home = home_with_keys(tmp_path / "teacher", keys=())
    monkeypatch.setenv("WMLENS_HOME", str(home))
    return home


@pytest.fixture
def page(blank, home):
    with serving(home) as daemon:
        yield open_page(blank, daemon.page_url())


@pytest.fixture
def start_school(tmp_path, home):
    """The teacher's shared server has the example's key, and is stopped until this is called."""
    folder = home_with_keys(tmp_path / "school")
    with serving(folder, "--shared") as server:
        store.add(store.Remote(name="school", kind="shared", url=server.url, token=add_member(folder, "A")))
    return lambda: serving(folder, "--shared", "--port", str(server.port))


def tally(page):
    return page.locator(".tally strong")


def test_only_the_essays_that_a_stopped_server_missed_are_checked_again(start_school, page):
    with start_school():
        choose(page, "Choose files", {"a.txt": unrelated(1, 400), "b.txt": unrelated(2, 400)})
        finished(page)
    later = zipped({"c.txt": ESSAY, "d.docx": "damaged"})
    choose(page, "Add files", {"late.zip": later, "e.txt": unrelated(3, 400)})
    expect(tally(page)).to_have_text(["Incomplete: 2", "Not checked: 1", "No mark found: 2"])
    expect(page.locator(".summary h2")).to_contain_text(
        "2 submissions could not be checked in full. The remote “school” did not check the text."
    )
    press(page, "Result")
    rows = finished(page)
    assert [row[0] for row in rows] == list("cedab")
    assert rows[0][1] == "Incomplete" and "school" in rows[0][2]
    assert saved(page, "Save CSV").count("incomplete") == 2
    assert axe_violations(page) == []

    sent = []
    page.on("request", lambda request: "/v1/check" in request.url and sent.append(request.url))
    with start_school():
        press(page, "Check 2 incomplete submissions again")
        expect(tally(page)).to_have_text(["Mark found: 1", "Not checked: 1", "No mark found: 3"])
    assert len(sent) == 2
    expect(page.get_by_role("button", name="incomplete")).to_be_hidden()
    follow(page, "c")
    expect(page.locator(".wm-sheet")).to_contain_text(PASSAGE)
    assert PASSAGE.split(". ")[1] in " ".join(page.locator("mark").all_text_contents())

    # The server has stopped again, so a new check could not give the mark that is on the screen.
    press(page, "Save signed record")
    expect(page.get_by_role("alert")).to_contain_text("does not give the result that is shown")


def test_a_quote_keeps_its_own_verdict_while_the_server_is_down(start_school, page):
    follow(page, "Quote")
    check_quote(page, PASSAGE.split(". ")[1], ESSAY)
    expect(page.get_by_role("heading", name="word for word")).to_be_visible()
    expect(page.locator(".wm-incomplete")).to_contain_text("The remote “school” did not check the text.")


@pytest.mark.parametrize("as_file", [False, True])
def test_a_damaged_key_is_named_and_the_text_is_checked_again_once_it_is_mended(page, home, as_file):
    (home / "keys/ours.json").write_text("{")
    if as_file:
        choose(page, "Choose files", {"a.txt": ESSAY})
    else:
        paste(page, ESSAY)
    expect(page.locator("[data-verdict=incomplete] > .wm-verdict h2")).to_contain_text("ours.json")
    expect(page.locator(".wm-checked")).to_contain_text("No key could be checked.")
    assert axe_violations(page) == []

    (home / "keys/ours.json").write_bytes(EXAMPLE_KEY.read_bytes())
    press(page, "Check again")
    expect(page.locator("mark")).to_have_text(PASSAGE)


def test_a_vendors_statement_has_its_own_count(page, home):
    (home / "keys/ours.json").write_bytes(EXAMPLE_KEY.read_bytes())
    with standing_in() as vendor:
        store.add(store.Remote(name="vendor", kind="mistral", url=vendor.url, token="token"))
        vendor.reply = {"watermarked": "true"}
        choose(page, "Choose files", {"a.txt": UNMARKED, "b.txt": ESSAY})
        expect(tally(page)).to_have_text(["Mark found: 1", "Mistral says marked: 1"])


def test_stopping_before_the_server_was_asked_leaves_no_result(start_school, page, home):
    """No helper model is installed, so a quick check is given the reply that it could have with one."""
    (home / "keys/ours.json").write_bytes(EXAMPLE_KEY.read_bytes())
    quick = Daemon.of(home).check_file("a.txt", UNMARKED)["a.txt"]
    quick["report"] |= {"helper": "pending", "basis": None}
    assert quick["report"]["verdict"] == "not_found"
    events = [*[{"event": "result", "student": "a", "result": quick}] * 2, {"event": "finished"}]
    page.route("**/v1/check/files", lambda _: None)
    page.route(
        "**/v1/check/files",
        lambda route: route.fulfill(body="".join(f"{json.dumps(event)}\n" for event in events)),
        times=1,
    )
    choose(page, "Choose files", {"class.zip": b""})
    expect(page.get_by_text("Taking a closer look at 2 more.")).to_be_visible()
    press(page, "Stop")
    expect(tally(page)).to_have_text(["Not checked: 2"])
    assert all("shared server has not checked" in row[2] for row in finished(page))


def test_a_partly_scanned_pdf_is_one_incomplete_row_that_is_not_offered_again(page, home):
    (home / "keys/ours.json").write_bytes(EXAMPLE_KEY.read_bytes())
    printer = page.context.new_page()
    printer.set_content(f'<p style="break-after: page">{UNMARKED}</p>{SCAN}')
    page.bring_to_front()
    choose(page, "Choose files", {"a.pdf": printer.pdf(), "b.txt": UNMARKED})
    scanned, typed = finished(page)
    assert (scanned[1], typed[1]) == ("Incomplete", "No mark found")
    assert "Page 2 of the PDF is scanned" in scanned[2]
    expect(page.get_by_role("button", name="incomplete")).to_be_hidden()
