"""A school's shared server: as a remote of the daemon, and in the daemon's place under a managed policy."""

import subprocess

import pytest

from testkit.chromium import chromium
from testkit.classroom import UNMARKED
from testkit.daemon import home_with_keys, serving, wait_for
from testkit.extension_user import Account
from testkit.firefox import firefox
from testkit.sites import PASSAGE, html_of
from tests.members.servers import add_member


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    with serving(home_with_keys(tmp_path_factory.mktemp("school")), "--shared") as server:
        yield server


def test_a_check_from_the_browser_asks_the_remotes(user, visit, school):
    token = add_member(school.home, f"remote in {user.name}")
    assert user.account.run("remotes", "add", "school", school.url, stdin=token).returncode == 0
    try:
        visit(html_of())
        (remote,) = user.check()["result"]["report"]["remotes"]
    finally:
        user.account.run("remotes", "remove", "school")
    assert (remote["name"], remote["state"]) == ("school", "answered")
    assert remote["address"] in user.panel_text()


def enter_token(user, token):
    user.in_panel("document.querySelector('input[type=password]').value = args[0]", token)
    user.press("Use this token")


@pytest.mark.parametrize("browser", [chromium, firefox])
def test_under_a_policy_the_server_takes_the_place_of_the_daemon(browser, school, sites, tmp_path):
    if browser is chromium and subprocess.run(["unshare", "--map-root-user", "--mount", "true"]).returncode:
        pytest.skip("this system allows no mount namespace, and Chromium reads policy from /etc alone")
    name = f"teacher in {browser.__name__}"
    token, account = add_member(school.home, name), Account(tmp_path)
    with browser(account, policy={"server": school.url}) as user:
        user.open(sites.add(html_of()))
        assert user.check()["trouble"]["kind"] == "token-needed"
        enter_token(user, "not-a-token")
        wait_for(lambda: "does not accept" in user.panel_text("[role=alert]"), 10)

        enter_token(user, f" {token}\n")
        assert user.outcome()["result"]["report"]["verdict"] == "found"
        # A member's passages are whole sentences, with noise at their edges.
        assert PASSAGE.split(". ")[1] in " ".join(user.painted())
        assert f"go to 127.0.0.1:{school.port}, as {name}" in user.panel_text("footer")

        assert account.run("members", "revoke", name, WMLENS_HOME=str(school.home)).returncode == 0
        assert user.check()["trouble"]["kind"] == "token-refused"
        assert not (account.home / "daemon.json").exists()


def test_a_stopped_server_makes_the_result_incomplete_until_it_is_back(user, visit, tmp_path):
    home = home_with_keys(tmp_path)
    with serving(home, "--shared") as server:
        added = user.account.run("remotes", "add", "school", server.url, stdin=add_member(home, "teacher"))
        assert added.returncode == 0
    try:
        visit(f"<article><p>{UNMARKED}</article>")
        assert user.check()["result"]["report"]["verdict"] == "incomplete"
        assert user.panel_text("h2").startswith("The remote “school” did not check the text.")
        with serving(home, "--shared", "--port", str(server.port)):
            user.press("Check again")
            assert user.outcome()["result"]["report"]["verdict"] == "not_found"
    finally:
        user.account.run("remotes", "remove", "school")


def test_a_damaged_key_file_is_named_in_the_headline(user, visit):
    damaged = user.account.home / "keys/damaged.json"
    damaged.write_text("{")
    try:
        visit(f"<article><p>{UNMARKED}</article>")
        user.check()
    finally:
        damaged.unlink()
    assert "damaged.json" in user.panel_text("[data-verdict=incomplete] h2")
