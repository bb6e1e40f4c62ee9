"""Her work and her place survive a reload, another tab and a restart, and no essay reaches a disk."""

from playwright.sync_api import expect

from testkit.browser import launch_options
from testkit.classroom import ESSAY, PASSAGE, UNMARKED, submissions_zip
from testkit.daemon import home_with_keys, serving
from tests.page.acts import (
    choose,
    come_back,
    finished,
    follow,
    ignore,
    kept,
    open_page,
    outcomes,
    press,
    saved,
)

PROMPT = "Write about the town library, and say whether it should stay."


def heading(page):
    return page.get_by_role("heading", level=1)


def test_a_reload_keeps_the_prompt_the_results_the_place_and_the_files(page):
    ignore(page, PROMPT)
    choose(page, "Choose files", {"submissions.zip": submissions_zip()})
    press(page, "Result")
    rows = finished(page)
    follow(page, "Student B")
    kept(page)
    page.reload()
    expect(heading(page)).to_have_text("Student B")
    expect(page.locator("mark").first).to_be_visible()
    page.go_back()
    assert finished(page) == rows
    expect(page.get_by_label("Text to ignore")).to_have_value(PROMPT)
    ignore(page, PASSAGE)
    press(page, "Check again")
    assert "Mark found" not in [row[1] for row in finished(page)]


def test_back_never_opens_another_student(page):
    choose(page, "Choose files", {"a.txt": ESSAY})
    expect(heading(page)).to_have_text("a")
    address = page.url
    follow(page, "All results")
    press(page, "Clear")
    kept(page)
    page.reload()
    choose(page, "Choose files", {"b.txt": UNMARKED})
    expect(heading(page)).to_have_text("b")
    page.goto(address)
    expect(page.get_by_role("alert")).to_contain_text("no longer here")
    expect(heading(page)).to_have_text("Results")


def test_a_row_opens_in_a_new_tab_with_the_whole_class(page):
    choose(page, "Choose files", {"a.txt": ESSAY, "b.txt": UNMARKED})
    finished(page)
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="a", exact=True).click(modifiers=["Control"])
    tab = opened.value
    tab.bring_to_front()
    expect(tab.locator("mark")).to_have_text(PASSAGE)
    assert "Public libraries" in saved(tab, "Save report")
    follow(tab, "All results")
    press(tab, "Remove b")
    kept(tab)
    page.bring_to_front()
    page.reload()
    assert len(finished(page)) == 2


def test_the_tab_carries_on_when_the_daemon_has_started_again(blank, tmp_path):
    home, left = home_with_keys(tmp_path), blank.context.new_page()
    with serving(home) as first:
        open_page(left, first.page_url())
        choose(open_page(blank, first.page_url()), "Choose files", {"a.txt": ESSAY, "b.txt": UNMARKED})
        rows = finished(blank)
        with blank.expect_response("**/v1/basis"):
            come_back(blank)
        left.goto("about:blank")
    come_back(blank)
    expect(blank.locator("#banner")).to_contain_text("has stopped")
    ignore(blank, PROMPT)
    press(blank, "Check again")
    expect(blank.get_by_role("alert")).to_contain_text("has stopped")
    choose(blank, "Add files", {"c.txt": UNMARKED})
    expect(outcomes(blank)).to_have_text(["Out of date", "Out of date", "Not checked"])

    with serving(home) as second:
        assert second.token != first.token
        expect(blank.locator("#banner")).to_be_empty()
        press(blank, "Check again")
        expect(outcomes(blank).last).to_have_text("No mark found")
        assert finished(blank)[:2] == rows
        assert saved(blank, "Save CSV").count("not_found") == 2
        kept(blank)
        blank.reload()
        assert len(finished(blank)) == 3
        # This tab still holds the first token.
        left.goto(f"{second.url}/#/keys")
        expect(left.locator(".key-list")).to_contain_text("example-tutor")


def test_neither_the_browser_nor_the_daemon_writes_or_can_read_what_is_kept(browser, daemon, tmp_path):
    word, parcels = "Quarrelsomeness", []
    context = browser.browser_type.launch_persistent_context(tmp_path, **launch_options())
    page = open_page(context.new_page(), daemon.page_url())
    page.on(
        "request",
        lambda sent: "/v1/parcel?" in sent.url and parcels.append(sent.url.removeprefix(daemon.url)),
    )
    ignore(page, word)
    choose(page, "Choose files", {f"{word}.txt": f"{word} {ESSAY}"})
    expect(heading(page)).to_have_text(word)
    kept(page)
    page.reload()
    expect(heading(page)).to_have_text(word)
    held = [daemon.request("GET", path).body for path in set(parcels)]
    context.close()

    files = [path for folder in (tmp_path, daemon.home) for path in folder.rglob("*") if path.is_file()]
    assert len(held) == 3 and any("Session Storage" in str(path) for path in files)
    for content in [*held, *(path.read_bytes() for path in files)]:
        assert word.encode() not in content and word.encode("utf-16-le") not in content
