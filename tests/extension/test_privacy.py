"""What the extension may reach, and what a page can learn from it."""

from testkit.daemon import Daemon
from testkit.sites import PASSAGE, html_of

_LISTEN = """
  window.heard = [];
  addEventListener("message", (event) => window.heard.push(event.data));
"""
_ALL_THAT_THE_PAGE_SEES = """
  return {
    heard: window.heard,
    reader: typeof window[Symbol.for("wmlens")],
    highlights: [...CSS.highlights.keys()],
    fetched: performance.getEntriesByType("resource").map(({name}) => name).filter((name) => !name.endsWith(".ico")),
    sheets: document.styleSheets.length + document.adoptedStyleSheets.length,
    stored: localStorage.length + sessionStorage.length,
  };
"""


def test_a_page_sees_the_paint_and_nothing_else(user, sites, visit):
    visit(html_of())
    user.in_page(_LISTEN)
    user.check()
    assert user.painted() == [PASSAGE]
    seen = user.in_page(_ALL_THAT_THE_PAGE_SEES)
    assert seen == {
        "heard": [],
        "reader": "undefined",
        "highlights": ["wmlens-mark"],
        "fetched": [],
        "sheets": 0,
        "stored": 0,
    }
    assert Daemon.of(user.account.home).token not in str(sites.seen)


def test_a_page_is_not_read_until_the_user_asks_from_it(user, sites, visit):
    visit(html_of())
    user.check()
    assert user.in_panel("return (await chrome.permissions.getAll()).origins") == []

    user.open(sites.add(html_of(), "essay.test"))
    user.press("Check again")
    check = user.outcome()
    assert (check["trouble"]["kind"], check.get("result")) == ("not-allowed", None)
