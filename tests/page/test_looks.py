"""Accessibility, and the printed report."""

import copy

import pypdfium2
import pytest
from playwright.sync_api import expect

from testkit.browser import axe_violations
from testkit.classroom import ESSAY, UNMARKED, submissions_zip
from tests.page.acts import choose, finished, follow, paste, press
from wmcore import Prose, Report
from wmcore.report import Failure
from wmserver.classroom.printable import printable_report
from wmserver.classroom.submission import Submission


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 320)])
def test_no_view_breaks_an_axe_rule_or_scrolls_sideways(page, scheme, width):
    def inspect(heading):
        expect(page.get_by_role("heading", level=1)).to_have_text(heading)
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        assert axe_violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    inspect("Check writing for a watermark")
    choose(page, "Choose files", {"submissions.zip": submissions_zip()})
    finished(page)
    inspect("Results")
    follow(page, "Student B")
    for student in ("Student B", "Student C", "Student D", "Student E"):
        inspect(student)
        follow(page, "Next")
    follow(page, "Keys")
    inspect("Keys")


def test_the_keyboard_alone_reaches_a_passage_and_returns_to_its_row(page):
    def tab_to(target):
        for _ in range(30):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail("Tab never reached it")

    tab_to(page.get_by_role("button", name="Choose files"))
    with page.expect_file_chooser() as dialog:
        page.keyboard.press("Enter")
    dialog.value.set_files({"name": "class.zip", "mimeType": "", "buffer": submissions_zip()})
    finished(page)
    expect(page.locator("#status")).to_contain_text("A mark was found in 2")
    tab_to(row := page.get_by_role("link", name="Student B"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Student B")).to_be_focused()
    tab_to(page.get_by_role("button", name="Go to passage 1"))
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_be_focused()
    expect(page.locator("mark")).to_be_in_viewport()
    page.go_back()
    expect(row).to_be_focused()


def test_a_highlight_is_more_than_a_colour(page):
    paste(page, ESSAY)
    expect(page.locator("mark")).to_have_css("text-decoration-line", "underline")
    heard = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    names = " ".join(str(node.get("name", {}).get("value")) for node in heard)
    assert "Start of marked passage 1" in names and "End of marked passage" in names


def test_printing_shows_the_report_with_its_style(page):
    paste(page, UNMARKED)
    press(page, "Print report")
    verdict = page.frame_locator(".wm-printing").locator(".verdict")
    expect(verdict).to_contain_text("says nothing about who wrote")
    expect(verdict).to_have_css("border-left-style", "solid")


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_even_the_fullest_report_takes_one_page(blank, daemon, paper):
    def fullest(passages):
        result = copy.deepcopy(found)
        report = result["report"]
        report["source"] = f"{'Long name ' * 30}{passages}.docx"
        report["spans"] = [report["spans"][0] | {"start": 0, "end": len(ESSAY), "quoted": True}] * passages
        report["not_checked"] += [
            {"kind": "published", "name": "Published keys for some other model", "why": ""}
        ] * 9
        report["keys"][0]["published"] = True
        return Submission.of(Prose.of(result["text"]), Report.model_validate(report))

    found = daemon.check_file("a.txt", f"{ESSAY}\u200b\u034f\u2060\u200b")["a.txt"]
    results = [*map(fullest, (1, 2, 3, 40)), Failure(source="b.pdf", error="Damaged.")]
    blank.set_content(printable_report(results, ignored=True))
    assert len(pypdfium2.PdfDocument(blank.pdf(format=paper))) == len(results)
    assert axe_violations(blank) == []
