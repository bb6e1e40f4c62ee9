"""A result is never taken for that of another student, and the next check reads only what is shown."""

import shutil

import pytest

from testkit.daemon import EXAMPLE_KEY, wait_for
from testkit.sites import BODY, OWN, PASSAGE, Reply, html_of

SECOND = "\n\n".join(OWN)
_HEADING = "<h1>Persuasive essays</h1>"
_PANES = f"<div id=first>{html_of()}</div><div id=second>{html_of(OWN)}</div>"
_TRACK = f"{_HEADING}<div id=window><div id=track>{_PANES}</div></div>"
_STACKED = "#track { display: grid } #track > * { grid-area: 1 / 1; background: white }"
_SIDE_BY_SIDE = "#track { display: flex } #track > * { flex: 0 0 100% }"
# The style with the first student shown, and the style that is added to show the second.
SWAPS = {
    "hidden": ("#second { display: none }", "#first { display: none } #second { display: block }"),
    "visibility": (
        "#second { visibility: hidden }",
        "#first { visibility: hidden } #second { visibility: visible }",
    ),
    "slid": (_SIDE_BY_SIDE + "#window { overflow: hidden }", "#track { transform: translateX(-100%) }"),
    "slid in a scroller": (
        _SIDE_BY_SIDE + "#window { overflow: auto }",
        "#first { order: 2 }",
    ),
    "slid upwards": (
        "#window, #track > * { height: 300px; overflow: hidden }",
        "#track { transform: translateY(-300px) }",
    ),
    "stacked": (_STACKED + "#first { z-index: 1 }", "#second { z-index: 2 }"),
}


def restyle(user, style):
    user.in_page("document.querySelector('style').append(args[0])", style)


def checked_again(user):
    user.press("Check again")
    return user.outcome()["result"]["text"].removeprefix("Persuasive essays\n\n")


def test_essays_that_are_swapped_under_a_lasting_heading(user, visit):
    for name, (before, after) in SWAPS.items():
        visit(f"<style>{before}</style>{_TRACK}")
        assert user.check()["result"]["text"].endswith(BODY), name
        assert "Out of date" not in user.panel_text() and "left out" not in user.panel_text(), name
        restyle(user, after)
        assert user.is_told_of_a_change(), name
        assert checked_again(user) == SECOND, name


def test_a_link_to_the_next_student(user, sites, visit):
    visit(f"<a href={sites.add(html_of(OWN))}>Next student</a>{html_of()}")
    user.check()
    user.click("a")
    assert user.is_told_of_a_change()


@pytest.mark.parametrize("swap", ["hidden", "slid"])
def test_a_frame_for_each_student(user, sites, visit, swap):
    first, second = sites.add(html_of()), sites.add(html_of(OWN))
    frames = f"<iframe id=first src={first}></iframe><iframe id=second src={second}></iframe>"
    before, after = SWAPS[swap]
    style = f"iframe {{ width: 100%; height: 400px; border: 0 }} {before}"
    visit(f"<style>{style}</style>{_HEADING}<div id=window><div id=track>{frames}</div></div>")
    assert user.check()["result"]["text"] == BODY
    restyle(user, after)
    assert user.is_told_of_a_change()
    assert checked_again(user) == SECOND


def test_a_frame_that_cannot_be_read_shows_the_next_student(user, sites):
    second = sites.add(html_of(OWN), "essay.test")
    user.open(sites.grading_tool(sites.add(f"<a href={second}>Next student</a>{html_of()}", "essay.test")))
    user.select("#marked", framed=True)
    assert user.check_by_menu("#marked", framed=True)["reading"]["part"] == "copied"
    assert "Out of date" not in user.panel_text()
    user.click("a", framed=True)
    assert user.is_told_of_a_change()


def test_a_pdf_takes_the_place_of_the_essay_in_a_frame(user, sites):
    user.open(sites.grading_tool(sites.add(html_of())))
    user.check()
    pdf = sites.add(Reply(b"%PDF-1.7", (("Content-Type", "application/pdf"),)))
    user.in_page("document.querySelector('iframe').src = args[0]", pdf)
    assert user.is_told_of_a_change()


def test_a_change_just_before_saving_is_noticed_but_a_comment_is_no_change(user, visit):
    visit(f"{html_of()}<textarea></textarea>")
    user.check()
    user.in_page("document.querySelector('textarea').value = 'Well argued.'")
    user.in_panel("window.saved = 0; HTMLAnchorElement.prototype.click = () => window.saved++")
    try:
        user.press("Save report")
        wait_for(lambda: user.in_panel("return window.saved"), 15)
        user.in_page("document.getElementById('marked').hidden = true")
        user.press("Save report")
        assert user.is_told_of_a_change()
        assert user.in_panel("return window.saved") == 1
    finally:
        user.in_panel("delete HTMLAnchorElement.prototype.click")


def test_a_result_goes_out_of_date_with_the_keys(user, visit, tmp_path):
    key = user.account.home / "keys/0.json"
    (essay := tmp_path / "essay.txt").write_text(BODY, encoding="utf-8")
    visit(html_of())
    user.check()
    shutil.copyfile(EXAMPLE_KEY, key)
    assert user.is_told_of_a_change("keys or remotes have changed")

    user.drop_on_panel(essay)
    wait_for(lambda: PASSAGE in user.panel_text("mark") and "Save report" in user.panel_text(), 60)
    assert "Out of date" not in user.panel_text()
    shutil.copyfile(EXAMPLE_KEY, key)
    assert user.is_told_of_a_change("keys or remotes have changed")
    user.press("Close")
