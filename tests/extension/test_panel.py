"""The side panel: its result, its report, and files that are dropped on it."""

from testkit.browser import AXE
from testkit.classroom import submissions_zip
from testkit.copies import docx_in_short_runs
from testkit.daemon import wait_for
from testkit.sites import BODY, OWN, PASSAGE, document, html_of

_IS_IN_VIEW = """
  const {top} = [...CSS.highlights.get("wmlens-mark")][0].getBoundingClientRect();
  const box = document.getElementById("scroller").getBoundingClientRect();
  return Math.max(0, box.top) <= top && top < Math.min(innerHeight, box.bottom);
"""


def saved_report(user):
    user.press("Save report")
    (saved,) = wait_for(lambda: [path for path in user.downloads.glob("*.html") if path.stat().st_size])
    report = saved.read_text(encoding="utf-8")
    saved.unlink()
    return report


def test_a_click_on_a_passage_scrolls_to_it(user, visit):
    """One text node, deep in a box that scrolls inside a page that scrolls."""
    text = "\n" * 80 + BODY + "\n" * 200
    box = f"<div id=scroller style='height: 300px; overflow: auto; white-space: pre-wrap'>{text}</div>"
    visit(f"<div style='height: 2000px'></div>{box}")
    user.check()
    assert "Text from a model using key “example-tutor” is in 1 passage." in user.panel_text("h2")
    assert not user.in_page(_IS_IN_VIEW)
    user.press("Go to passage")
    wait_for(lambda: user.in_page(_IS_IN_VIEW), 10)
    assert user.painted("current") == [PASSAGE]

    user.press("Clear")
    wait_for(lambda: user.painted() == [] and "No page is read until you ask" in user.panel_text(), 10)


def test_the_report_is_saved_and_text_stays_text(user, sites):
    markup = "<img src=x onerror=alert(1)>"
    user.open(sites.add(document(html_of([markup, *OWN, PASSAGE]), title=f"Essay {markup}")))
    user.check()
    user.press("Show the text")
    assert markup in user.panel_text("h1") and markup in user.panel_text(".wm-text")
    assert user.in_panel("return document.images.length") == 0

    report = saved_report(user)
    assert "example-tutor" in report and "Public libraries offer" in report and markup not in report


def test_the_report_of_a_selection_says_what_was_checked(user, sites):
    user.open(address := sites.add(html_of()))
    user.select("p:last-child")
    user.check()
    report = saved_report(user)
    for words in ("Your selection", address, "A fairer test would be"):
        assert words in report


def test_the_result_for_the_users_own_key_comes_before_the_catalogues(user, visit):
    visit(html_of())
    user.check()
    user.account.run("stop")
    with user.account.serving(WMLENS_CATALOGUE="on") as daemon:
        wait_for(lambda: not daemon.call("GET", "/v1/health")["downloading"], 300)
        user.record_panel()
        report = user.check()["result"]["report"]
    *earlier, last = user.recorded()
    assert any("Checking the other keys" in shown and "is in 1 passage" in shown for shown in earlier)
    assert len(report["keys"]) > 1 and not report["preliminary"] and "other keys" not in last


def test_the_next_student_does_not_inherit_a_verdict(user, visit):
    visit(html_of())
    user.check()
    assert "The page has changed" not in user.panel_text()
    user.in_page("document.getElementById('marked').firstChild.data = args[0]", OWN[0])
    wait_for(lambda: "The page has changed" in user.panel_text(), 10)
    assert user.painted() == []

    user.press("Check again")
    assert user.outcome()["result"]["report"]["verdict"] == "not_found"
    assert "The page has changed" not in user.panel_text()


def test_dropped_files(user, visit, tmp_path):
    visit(html_of(OWN))
    user.check()
    (tmp_path / "essay-1.docx").write_bytes(docx_in_short_runs(BODY))
    user.drop_on_panel(tmp_path / "essay-1.docx")
    wait_for(lambda: PASSAGE in user.panel_text("mark"), 60)
    assert user.panel_text("h1") == "essay-1.docx"

    (tmp_path / "class.zip").write_bytes(submissions_zip())
    user.drop_on_panel(tmp_path / "class.zip")
    wait_for(lambda: "Student F:" in user.panel_text(), 60)
    for row in ("A: Mark found", "C: No mark found", "D: Too short", "E: Not checked"):
        assert f"Student {row}" in user.panel_text()

    user.press("Close")
    wait_for(lambda: "The page’s main text" in user.panel_text(), 10)


def test_the_panel_is_accessible(user, visit):
    visit(html_of())
    user.check()
    script = (
        AXE.read_text(encoding="utf-8")
        + "\nreturn (await window.axe.run({preload: false})).violations.map(({id}) => id);"
    )
    assert user.in_panel(script) == []
