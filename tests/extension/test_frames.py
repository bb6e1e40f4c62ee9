"""Essays in frames, as grading tools show them."""

from html import escape

import pytest

from testkit.daemon import wait_for
from testkit.sites import BODY, OWN, PASSAGE, html_of, redirect


@pytest.fixture
def no_site_allowed(user):
    yield
    user.in_panel("await chrome.permissions.remove({origins: (await chrome.permissions.getAll()).origins})")


def test_a_frame_of_the_same_site_needs_no_permission(user, sites):
    user.open(sites.grading_tool(sites.add(html_of()), "sandbox=allow-same-origin"))
    assert user.check()["result"]["text"] == BODY
    assert user.painted(child=0) == [PASSAGE]


@pytest.mark.usefixtures("no_site_allowed")
def test_a_sandboxed_frame(user, sites):
    user.open(sites.grading_tool(sites.add(html_of()), "sandbox"))
    check = user.check()
    # Firefox always wants the site allowed by name. Chromium does too, though not on every page load.
    if user.name == "firefox" or "trouble" in check:
        assert check["trouble"]["site"] == "http://page.test"
        user.allow_site()
        check = user.outcome()
    assert (check["result"]["text"], check["painted"]) == (BODY, True)


def test_google_docs_in_a_grading_tool(user, sites):
    user.open(sites.grading_tool(sites.google_doc(sites.exported(BODY)), host="docs.test"))
    assert user.check()["result"]["text"] == BODY
    user.in_page("document.querySelector('iframe').src = args[0]", sites.google_doc(sites.exported(OWN[0])))
    wait_for(lambda: "The page has changed" in user.panel_text(), 10)


def test_an_editor_in_a_frame_without_an_address(user, visit):
    visit(
        f'<p>{OWN[0]}</p><iframe width=500 height=300 srcdoc="{escape("<body contenteditable>" + html_of())}"></iframe>'
    )
    assert user.check()["result"]["text"] == BODY
    assert user.painted(child=0) == [PASSAGE]


@pytest.mark.usefixtures("no_site_allowed")
def test_a_frame_from_another_site_is_asked_for(user, sites):
    user.open(sites.grading_tool(sites.add(html_of(), "essay.test")))
    check = user.check()
    assert (check["trouble"]["site"], check.get("result")) == ("http://essay.test", None)

    user.allow_site()
    assert user.outcome()["result"]["text"] == BODY
    assert user.painted(framed=True) == [PASSAGE]
    assert user.in_panel("return (await chrome.permissions.getAll()).origins") == ["http://essay.test/*"]

    user.click("#marked", framed=True)
    user.select("#marked", framed=True)
    assert user.check()["result"]["text"] == PASSAGE

    next_student = sites.add(html_of(OWN), "essay.test")
    user.in_page("document.querySelector('iframe').src = args[0]", next_student)
    wait_for(lambda: "The page has changed" in user.panel_text(), 10)


def test_a_selection_in_a_closed_frame_is_checked_from_the_menu(user, sites):
    """The frame was sent elsewhere, so the page's markup does not say which site to ask for."""
    user.open(sites.grading_tool(sites.add(redirect(sites.add(html_of(), "essay.test")))))
    assert "Right-click inside it" in user.check()["trouble"]["advice"]

    assert user.check_by_menu("#marked", framed=True)["trouble"]["site"] == "http://essay.test"

    user.select("#marked", framed=True)
    check = user.check_by_menu("#marked", framed=True)
    assert (check["result"]["text"], check["result"]["report"]["verdict"]) == (PASSAGE, "found")
    assert "Allow essay.test" in user.panel_text()


def test_an_embedded_video_does_not_hide_the_article_round_it(user, sites, visit):
    visit(f"<iframe width=480 height=270 src={sites.add('A film', 'video.test')}></iframe>{html_of()}")
    assert user.check()["result"]["text"] == BODY
    assert "A frame from another site was not read" in user.panel_text()
