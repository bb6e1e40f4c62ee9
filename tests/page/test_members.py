"""The page on a shared server, for a teacher who has only a link."""

import json
from contextlib import closing

import pytest
from playwright.sync_api import expect

from testkit.browser import axe_violations
from testkit.classroom import ESSAY, PASSAGE
from testkit.copies import zipped
from testkit.daemon import home_with_keys, serving
from tests.members.servers import add_member, unrelated
from tests.page.acts import (
    check_quote,
    choose,
    come_back,
    finished,
    follow,
    kept,
    open_page,
    outcomes,
    press,
    saved,
)
from wmserver.members.database import Database
from wmserver.members.roster import Members

CLASS = {f"Student {number}.txt": unrelated(number, 400) for number in range(1, 6)}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(home_with_keys(tmp_path_factory.mktemp("school")), "--shared") as running:
        yield running


@pytest.fixture
def members(server):
    with closing(Database(server.home / "members.sqlite")) as database:
        yield Members(database)


def link(server, name, **options):
    return f"{server.url}/#token={add_member(server.home, name, **options)}"


def test_a_link_gives_the_class_a_report_and_a_quote_but_no_keys(blank, server):
    page = open_page(blank, link(server, "Teacher A"))
    assert "token" not in page.url
    expect(page.locator(".destination")).to_contain_text(f"sent to 127.0.0.1:{server.port}")
    expect(page.get_by_role("link", name="key")).to_have_count(0)
    assert axe_violations(page) == []
    choose(page, "Choose files", {"a.txt": ESSAY, "b.txt": CLASS["Student 1.txt"]})
    assert [row[1] for row in finished(page)] == ["Mark found", "No mark found"]
    assert "example-tutor" in saved(page, "Save CSV")
    follow(page, "a")
    kept(page)
    page.reload()
    assert "Where the mark is" in saved(page, "Save report")
    expect(page.get_by_role("button", name="Save signed record")).to_have_count(0)
    follow(page, "Quote")
    check_quote(page, PASSAGE.split(". ")[1], PASSAGE)
    expect(page.get_by_role("heading", name="word for word")).to_be_visible()


def test_revoking_keeps_the_screen_and_a_new_link_carries_on(blank, server, members):
    old = link(server, "Teacher B")
    choose(open_page(blank, old), "Choose files", CLASS)
    rows = finished(blank)
    members.revoke("Teacher B")
    come_back(blank)
    expect(blank.locator("#banner")).to_contain_text("no longer works")
    other = blank.context.new_page()
    other.goto(old)
    expect(other.get_by_role("heading", name="Open your link to sign in")).to_be_visible()

    open_page(other, link(server, "Teacher B"))
    blank.bring_to_front()
    expect(blank.locator("#banner")).to_be_empty()
    assert finished(blank) == rows
    assert saved(blank, "Save CSV").count("not_found") == len(CLASS)


def test_what_is_over_the_allowance_is_incomplete_and_is_alone_checked_again(blank, server, members):
    choose(open_page(blank, link(server, "Teacher C", allowance=3)), "Choose files", {"c.zip": zipped(CLASS)})
    assert sorted(row[1] for row in finished(blank)) == ["Incomplete"] * 2 + ["No mark found"] * 3
    members.reset("Teacher C", 2)
    press(blank, "Check 2 incomplete submissions again")
    expect(outcomes(blank)).to_have_text(["No mark found"] * 5)


def test_a_zip_that_broke_off_goes_on_where_it_was(blank, server, members):
    """The server's own answers, cut after the third. The allowance then leaves room for only the other two."""
    page = open_page(blank, link(server, "Teacher D"))
    first = zipped(dict(list(CLASS.items())[:3]))
    results = server.check_file("c.zip", first).values()
    lines = "".join(f"{json.dumps({'event': 'result', 'student': '', 'result': each})}\n" for each in results)
    page.route("**/v1/check/files", lambda route: route.fulfill(body=lines), times=1)
    choose(page, "Choose files", {"c.zip": zipped(CLASS)})
    expect(page.get_by_role("alert")).to_contain_text("could not be reached")
    expect(page.get_by_text("The rest of this file was not checked")).to_be_visible()
    members.reset("Teacher D", 2)
    press(page, "Check again")
    expect(outcomes(page)).to_have_text(["No mark found"] * 5)


def test_a_class_carries_on_by_itself_when_the_server_is_back(blank, server):
    page = open_page(blank, link(server, "Teacher E"))
    page.route("**/v1/**", lambda route: route.abort())
    choose(page, "Choose files", {"c.zip": zipped(CLASS)})
    expect(page.get_by_text("This check did not finish.")).to_be_visible()
    follow(page, "All results")
    expect(page.get_by_text("some essays have no result yet")).to_be_visible()
    expect(page.get_by_text("it carries on by itself")).to_be_visible()
    page.unroute("**/v1/**")
    expect(outcomes(page)).to_have_text(["No mark found"] * 5)
    expect(page.get_by_text("could not be reached")).to_have_count(0)
