from playwright.sync_api import expect

from testkit.browser import axe_violations
from testkit.classroom import ESSAY, UNMARKED
from testkit.copies import docx_in_short_runs, zipped
from tests.page.acts import check_quote, choose, finished, follow, press, saved
from wmcore.provenance import identity
from wmcore.provenance.records.verifying import verify, verify_files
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
    check_quote(page, "the boiler is older than the librarian", ESSAY)
    expect(page.get_by_role("heading", name="word for word")).to_be_visible()
    (checked,) = verify(
        saved(page, "Save signed record"), [ESSAY], quote="the boiler is older than the librarian"
    )
    assert (checked.text, checked.quote) == ("same", "same")


def test_a_story_and_a_zip_of_sources_give_one_table_and_one_record(page):
    story = (
        "“The roof leaks,” she said, “the boiler is older than the librarian.” The mayor said “we will close the "
        "branch in the spring”, and later “nobody has ever asked me about the goats”."
    )
    speech = "1\n00:12:05,000 --> 00:12:09,000\nFriends, we will not close the branch in the spring.\n"
    follow(page, "Story")
    page.get_by_label("The story").fill(story)
    choose(page, "Add sources or a ZIP", {"notes.zip": zipped({"essay.txt": ESSAY, "other.txt": "Nothing."})})
    choose(page, "Add sources or a ZIP", {"speech.srt": speech})
    press(page, "Check the story")
    rows = page.locator(".story-table tr[data-verdict]")
    expect(rows).to_contain_text(["notes.zip/essay.txt", "00:12:05", "goats"])
    assert rows.evaluate_all("all => all.map(row => row.dataset.verdict)") == ["exact", "altered", "absent"]
    press(page, "Compare quotation 2")
    expect(page.locator("del.alters")).to_have_text("not")
    assert axe_violations(page) == []
    (checked,) = verify_files(saved(page, "Save signed record"), [([ESSAY], None)])
    assert checked.text == "same"

    press(page, "Remove speech.srt")
    expect(rows).to_have_count(0)


def test_a_sidecar_travels_with_its_file_whose_record_verifies(page):
    signature = sidecar_for("a.txt", ESSAY.encode(), signer=identity.for_records())
    choose(page, "Choose files", {"a.txt": ESSAY, "a.txt.c2pa": signature, "b.txt": UNMARKED})
    assert ["Signed by someone unknown" in row[2] for row in finished(page)] == [True, False]
    follow(page, "a")
    expect(page.get_by_role("heading", name="Signed by someone unknown")).to_be_visible()
    (checked,) = verify(saved(page, "Save signed record"), [ESSAY])
    assert (checked.text, checked.record.verdict) == ("same", "found")
