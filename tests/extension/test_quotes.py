"""A quote is checked against the page."""

from testkit.extension_user import HELD_QUOTE, QUOTE
from testkit.sites import OWN, PASSAGE, html_of

WORDS = "Public libraries provide the resources and environment needed to stimulate a lifelong learning habit"


def test_a_pull_quote_is_compared_with_the_article_and_not_with_itself(user, visit):
    visit(f"<blockquote>“{WORDS.replace('provide', 'never provide')}”</blockquote><p>😀😀</p>{html_of()}")
    user.select("blockquote")
    quoted = user.check_by_menu("blockquote", QUOTE)["quoted"]
    assert (quoted["verdict"], quoted["marked"]) == ("altered", "inside")
    assert user.panel_text("ins").strip() == "never"
    assert (user.painted("quote"), user.painted()) == ([WORDS], [PASSAGE])


def test_a_quote_is_carried_to_its_source(user, sites, visit):
    visit(f"<textarea rows=5 cols=70>{WORDS}</textarea>{html_of(OWN)}")
    user.in_page("document.querySelector('textarea').focus(); document.querySelector('textarea').select()")
    assert user.check_by_menu("textarea", QUOTE)["quoted"]["verdict"] == "absent"

    user.open(sites.add(html_of(), "essay.test"))
    assert user.check_by_menu("p", HELD_QUOTE)["quoted"]["verdict"] == "exact"
    assert user.painted("quote") == [WORDS]

    user.in_panel(
        "document.querySelector('footer textarea').value = args[0]", "The roof leaks … the librarian"
    )
    user.press("Look for it")
    assert (
        user.outcome()["quoted"]["location"]["text"]
        == "The roof leaks, the boiler is older than the librarian"
    )
