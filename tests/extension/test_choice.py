"""Which of a page's texts is checked, and what the panel says of the others."""

from testkit.sites import BODY, OWN, PASSAGE, html_of

RUBRIC = html_of(OWN * 2)


def test_the_caret_in_the_comment_box_does_not_make_the_comment_the_essay(user, sites, visit):
    for comment in ("Well argued.", " ".join(OWN[:3])):
        box = f"<textarea rows=5 cols=50>{comment}</textarea>"
        for essay in (html_of(), f"<iframe width=400 height=200 src={sites.add(html_of())}></iframe>"):
            visit(box + essay)
            user.click("textarea")
            assert user.check()["result"]["text"] == BODY


def test_an_essay_in_a_modal_dialog(user, visit):
    visit(f"<main>{RUBRIC}</main><dialog>{html_of()}</dialog>")
    user.check()
    user.in_page("document.querySelector('dialog').showModal()")
    assert user.is_told_of_a_change()
    assert user.check()["result"]["text"] == BODY
    assert "was left out: “Last spring the council" in user.panel_text()
    user.press("Check the whole page")
    assert user.outcome()["result"]["text"].count(OWN[0]) == 3
    assert "left out" not in user.panel_text()


def test_an_essay_in_a_frame_beside_a_longer_rubric(user, sites, visit):
    visit(f"<iframe width=300 height=200 src={sites.add(html_of([PASSAGE]))}></iframe>{RUBRIC}")
    assert user.check()["result"]["report"]["verdict"] == "not_found"
    assert "was left out: “Public libraries offer" in user.panel_text()
    user.press("Check that instead")
    assert user.outcome()["result"]["text"] == PASSAGE
    assert user.painted(child=0) == [PASSAGE]


def test_text_that_is_only_scrolled_away_or_cut_off_is_read(user, visit):
    cells = "".join(f"<td style='min-width: 900px'><p>{each}" for each in OWN[:2])
    visit(f"""
        <div style="overflow: auto"><table><tr>{cells}</table></div>
        <div style="overflow: hidden; height: 30px">{html_of([PASSAGE, OWN[2]])}</div>
        <div style="margin-left: 2000px; width: 600px">{html_of(OWN[3:])}</div>
    """)
    assert user.check()["result"]["text"].split() == BODY.split()
