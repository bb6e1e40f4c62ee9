from playwright.sync_api import expect

from testkit.browser import axe_violations
from testkit.classroom import ESSAY, UNMARKED
from testkit.copies import docx_in_short_runs
from tests.page.acts import choose, finished, follow, press, saved
from wmcore.provenance import identity
from wmcore.provenance.records.verifying import verify
from wmcore.provenance.signing import sidecar_for


def test_a_changed_word_shows_on_both_sides_and_an_edit_takes_the_result_away(page):
    follow(page, "Quote")
    page.get_by_label("The quote").fill("😀 The roof leaks, the boiler is <b>newer</b> than the librarian")
    choose(page, "Choose the source’s file", {"source.docx": docx_in_short_runs(f"😀 {ESSAY}")})
    press(page, "Check the quote")
    expect(page.locator("ins.alters").last).to_contain_text("newer")
    expect(page.locator("del.alters")).to_have_text("older")
    expect(page.get_by_text("Source marked elsewhere")).to_be_visible()
    assert page.locator("main b").count() == 0
    assert axe_violations(page) == []

    press(page, "Paste a text instead")
    expect(page.locator(".wm-quote")).to_have_count(0)
    page.get_by_label("The quote").fill("the boiler is older than the librarian")
    page.get_by_label("Its source").fill(ESSAY)
    press(page, "Check the quote")
    expect(page.get_by_role("heading", name="word for word")).to_be_visible()
    (checked,) = verify(
        saved(page, "Save signed record"), [ESSAY], quote="the boiler is older than the librarian"
    )
    assert (checked.text, checked.quote) == ("same", "same")


def test_a_sidecar_travels_with_its_file_whose_record_verifies(page):
    signature = sidecar_for("a.txt", ESSAY.encode(), signer=identity.for_records())
    choose(page, "Choose files", {"a.txt": ESSAY, "a.txt.c2pa": signature, "b.txt": UNMARKED})
    assert ["Signed by someone unknown" in row[2] for row in finished(page)] == [True, False]
    follow(page, "a")
    expect(page.get_by_role("heading", name="Signed by someone unknown")).to_be_visible()
    (checked,) = verify(saved(page, "Save signed record"), [ESSAY])
    assert (checked.text, checked.record.verdict) == ("same", "found")
