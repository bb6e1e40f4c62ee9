"""What the panel says when there is no ordinary result."""

import os
import signal
from contextlib import contextmanager

from testkit.browser import site
from testkit.daemon import Daemon, wait_for
from testkit.sites import OWN, PASSAGE, html_of
from wmserver.browser.host import NAME


def forget_the_daemon(user):
    user.in_panel("await chrome.storage.session.remove('pairing')")


@contextmanager
def moved_away(path):
    aside = path.rename(path.with_name("aside"))
    try:
        yield
    finally:
        aside.replace(path)


def test_too_short_and_not_found_paint_nothing(user, visit):
    visit(f"<h1>I will finish this soon.</h1>{html_of(OWN)}")
    user.select("h1")
    assert user.check()["result"]["report"]["verdict"] == "too_short"
    assert "more words" in user.panel_text("h2")

    user.in_page("getSelection().removeAllRanges()")
    assert user.check()["result"]["report"]["verdict"] == "not_found"
    assert "This says nothing about who wrote the text" in user.panel_text()
    assert user.painted() == []


def test_pages_that_cannot_be_read(user, visit):
    visit("<canvas></canvas>")
    assert user.check()["trouble"]["kind"] == "empty"

    visit(f"<div style='height: 99px; overflow: hidden; white-space: pre'>{'a' * 2_000_001}</div>")
    assert user.check()["trouble"]["kind"] == "too-long"

    user.open({"chromium": "chrome://version", "firefox": "about:license"}[user.name])
    assert user.check()["trouble"]["kind"] == "protected"
    assert "This page cannot be read" in user.panel_text()


def test_the_host_is_missing_or_broken(user, visit):
    visit(html_of())
    user.check()
    forget_the_daemon(user)
    (manifest,) = user.account.folder.glob(f".*/**/{NAME}.json")
    with moved_away(manifest):
        assert user.check()["trouble"]["kind"] == "not-installed"
        assert user.panel_text("code") == "wmlens install browser"
        assert user.painted() == []

    script = user.account.home / "browser/host"
    with moved_away(script):
        script.write_text("#!/bin/sh\nexit 1\n")
        script.chmod(0o700)
        assert user.check()["trouble"]["kind"] == "no-daemon"
        assert user.panel_text("code") == "wmlens doctor"

    user.press("Check again")
    user.outcome()
    assert user.painted() == [PASSAGE]


def test_a_daemon_that_died_is_started_again_and_its_port_gets_no_text(user, visit):
    visit(html_of())
    user.check()
    old = Daemon.of(user.account.home)
    user.account.run("stop")
    with site({"/v1/hello": '{"proof": ""}'}, old.port) as newcomer:
        user.check()
    assert user.painted() == [PASSAGE]
    assert "was started again" in user.panel_text()
    assert newcomer.seen and not any(old.token in seen or "librar" in seen for seen in newcomer.seen)


def test_the_result_outlives_the_background_script(user, visit):
    visit(html_of())
    user.check()
    user.put_background_to_sleep()
    user.press("Go to passage")
    wait_for(lambda: user.painted("current") == [PASSAGE], 10)
    user.press("Check again")
    assert user.outcome()["result"]["report"]["verdict"] == "found"


def test_a_check_that_sleep_interrupts_says_so(user, visit):
    visit(html_of())
    user.check()
    daemon = Daemon.of(user.account.home)
    os.kill(daemon.pid, signal.SIGSTOP)
    try:
        user.click_toolbar()
        wait_for(lambda: "Checking…" in user.panel_text())
        user.put_background_to_sleep()
        assert user.outcome()["trouble"]["kind"] == "interrupted"
    finally:
        os.kill(daemon.pid, signal.SIGCONT)
    user.press("Check again")
    user.outcome()
    assert user.painted() == [PASSAGE]
