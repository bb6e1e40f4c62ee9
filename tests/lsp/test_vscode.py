"""The packaged extension in real VS Code, in a workspace that is not trusted."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from testkit.browser import chromium
from testkit.daemon import wait_for
from tests.lsp.code_server import Window, code_server, write_settings
from tests.lsp.texts import ESSAY, OTHER_PASSAGE, PASSAGE, SECOND_OTHER_PASSAGE, STORY, TAGGED, UNMARKED

PATIENT = {"timeout": 60_000}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """Its settings name a program of its own, which leaves a trace if it is run."""
    folder = tmp_path_factory.mktemp("workspace")
    files = {
        "essay.txt": f"😀 {ESSAY}",
        "unmarked.md": UNMARKED.replace("council", f"council{TAGGED}", 1),
        "my draft.md": f"# Notes\n\n{OTHER_PASSAGE}",
        "story.md": STORY,
        "short.txt": "Dear Student A,",
        "script.py": f"# {PASSAGE}\n",
        "wmlens": f"#!/bin/sh\ntouch '{folder}/ran'\n",
    }
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
    (folder / "wmlens").chmod(0o755)
    write_settings(
        folder / ".vscode/settings.json",
        {"wmlens.path": str(folder / "wmlens"), "wmlens.checkAsYouType": False},
    )
    return folder


@pytest.fixture(scope="module")
def first_run(built, daemon_env, workspace, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vscode")
    prefix, vsix = built(".tools/code-server"), built("lsp/vscode/wmlens.vsix")
    with code_server(prefix, vsix, folder, daemon_env) as url, chromium() as browser:
        page = browser.new_page(
            viewport={"width": 1300, "height": 900}, permissions=["clipboard-read", "clipboard-write"]
        )
        page.set_default_timeout(PATIENT["timeout"])
        page.goto(f"{url}?folder={workspace}")
        window = Window(page)
        window.open("short.txt")
        expect(window.status).to_contain_text("not running", **PATIENT)
        yield window, folder


@pytest.fixture(scope="module")
def window(first_run, program):
    window, folder = first_run
    write_settings(folder / "Machine/settings.json", {"wmlens.path": str(program)})
    window.open("short.txt")
    expect(window.status).to_have_text("Too short", **PATIENT)
    window.command("Notifications: Clear All Notifications")
    return window


def test_without_wmlens_it_says_how_to_install_it_and_ignores_the_workspaces_program(first_run, workspace):
    page = first_run[0].page
    expect(page.locator(".statusbar")).to_contain_text("Restricted Mode", **PATIENT)
    expect(page.locator(".notifications-toasts")).to_contain_text("uv tool install")
    page.get_by_role("button", name="How to Install").click()
    expect(page.locator(".gettingStartedContainer")).to_contain_text("Install the wmlens program", **PATIENT)
    assert not (workspace / "ran").exists()


def test_open_paste_and_delete(window):
    window.open("essay.txt")
    wait_for(lambda: window.is_highlighted("lifelong"), 60)
    assert not window.is_highlighted("boiler")
    expect(window.status).to_have_text("Mark found")
    expect(window.page.locator(".squiggly-info").first).to_be_attached()
    window.page.mouse.move(*window.point_at("lifelong"))
    expect(window.hover).to_contain_text("The model was involved", **PATIENT)
    window.page.mouse.move(0, 0)

    window.page.keyboard.press("Control+End")
    window.paste(OTHER_PASSAGE)
    wait_for(lambda: window.is_highlighted("fantastic"))
    assert window.is_highlighted("lifelong")
    assert not window.is_highlighted("boiler")
    both = len(window.painted())

    window.page.keyboard.press("Control+Shift+K")
    wait_for(lambda: not window.point_at("fantastic") and len(window.painted()) < both)
    expect(window.problems).to_have_attribute("aria-label", "Infos: 1", **PATIENT)
    assert window.is_highlighted("lifelong")


def test_the_status_bar_and_hidden_characters(window):
    window.open("short.txt")
    expect(window.status).to_have_text("Too short", **PATIENT)
    window.page.keyboard.type("s")
    expect(window.status).to_have_text("Checking")
    window.open("unmarked.md")
    expect(window.status).to_have_text("None of 2 keys; hidden characters", **PATIENT)
    (badge,) = wait_for(window.badges)
    assert "Invisible text" in badge


def test_code_is_checked_on_request_and_a_passage_can_be_dismissed(window, workspace):
    window.open("script.py")
    expect(window.status).to_have_text("Not checked", **PATIENT)
    window.page.keyboard.press("Control+A")
    window.command("Watermark Lens: Check the Selection")
    wait_for(lambda: window.is_highlighted("lifelong"))
    expect(window.page.locator(".notifications-toasts")).to_contain_text("low entropy")
    window.page.keyboard.press("Control+End")
    window.paste("# New words.")
    expect(window.status).to_have_text("Mark found; edited since", **PATIENT)
    window.status.click()
    expect(window.status).to_have_text("Mark found", **PATIENT)
    window.page.keyboard.press("Control+A")
    window.command("Watermark Lens: Dismiss This Passage")
    expect(window.status).to_have_text("Mark found (1 dismissed)", **PATIENT)
    wait_for(lambda: not window.painted())
    assert not (workspace / "ran").exists()


def test_the_full_report_opens_beside_the_text(window):
    window.open("essay.txt")
    expect(window.status).to_have_text("Mark found", **PATIENT)
    window.status.click()
    report = window.beside
    expect(report).to_contain_text("example-tutor", **PATIENT)
    expect(report.locator("blockquote").first).to_have_css("background-color", "rgba(0, 0, 0, 0)")

    window.open("essay.txt")
    window.page.keyboard.press("Control+Home")
    for _ in range(6):
        window.page.keyboard.press("Shift+ArrowDown")
    window.command("Watermark Lens: Open the Full Report")
    expect(report).to_contain_text("The selection, lines 1 to", **PATIENT)
    expect(report).not_to_contain_text("Where the mark is")
    expect(window.tab("Report on")).to_have_text(["Report on a selection of essay.txt"])

    window.page.keyboard.press("Control+End")
    window.page.keyboard.type("s")
    expect(report).to_contain_text("The text has been edited since", **PATIENT)
    expect(window.tab("Out of date")).to_have_count(1)
    window.command("View: Close Editors in Other Groups")


def test_highlights_status_and_report_follow_a_key_that_is_removed(window, daemon_env):
    key = Path(daemon_env["WMLENS_HOME"]) / "keys/0.json"
    window.open("essay.txt")
    expect(window.status).to_have_text("Mark found", **PATIENT)
    window.status.click()
    expect(window.beside).to_contain_text("example-tutor", **PATIENT)
    aside = key.rename(key.parents[1] / "aside")
    try:
        expect(window.beside).to_contain_text("Your keys, remotes or settings have changed", **PATIENT)
        expect(window.status).to_have_text("No mark found", **PATIENT)
        assert not window.painted()
    finally:
        aside.rename(key)
    expect(window.status).to_have_text("Mark found", **PATIENT)
    window.command("View: Close Editors in Other Groups")


def test_the_hover_inserts_a_note_and_dismisses_only_its_own_words_even_after_a_rename(window):
    page = window.page
    window.open("my draft.md")
    wait_for(lambda: window.is_highlighted("fantastic"), 60)
    window.follow_in_hover("fantastic", "Dismiss this marked passage")
    wait_for(lambda: not window.painted())
    window.open("my draft.md")
    page.keyboard.press("Control+End")
    window.paste(f" {SECOND_OTHER_PASSAGE}")
    wait_for(lambda: window.is_highlighted("poreholes"), 60)
    assert not window.is_highlighted("fantastic")

    window.follow_in_hover("poreholes", "Insert a disclosure note")
    wait_for(lambda: window.point_at("Disclosure:"))

    page.keyboard.press("Control+S")
    expect(page.locator(".tab.active.dirty")).to_have_count(0, **PATIENT)
    page.get_by_role("treeitem", name="my draft.md").click()
    page.keyboard.press("F2")
    page.keyboard.type("final\n")
    window.open("final.md")
    expect(window.status).to_have_text("Mark found (1 dismissed)", **PATIENT)
    wait_for(lambda: window.is_highlighted("poreholes"))
    assert not window.is_highlighted("fantastic")


def test_a_dismissal_does_not_pass_to_the_next_untitled_buffer(window):
    for _ in range(2):
        window.command("File: New Untitled Text File")
        expect(window.status).to_have_text("Too short", **PATIENT)
        window.paste(PASSAGE)
        expect(window.status).to_have_text("Mark found", **PATIENT)
        window.page.keyboard.press("ArrowUp")
        window.command("Watermark Lens: Dismiss This Passage")
        expect(window.status).to_have_text("Mark found (1 dismissed)", **PATIENT)
        window.command("View: Revert and Close Editor")
        expect(window.tab("Public libraries")).to_have_count(0)


def test_a_storys_quotations(window):
    page = window.page
    window.open("story.md")
    window.command("Watermark Lens: Check the Quotations")
    page.locator(".quick-input-list .monaco-list-row", has_text="essay.txt").click()
    page.get_by_role("button", name="OK", exact=True).click()
    expect(window.beside.locator("tr")).to_have_count(4, **PATIENT)
    expect(window.beside.locator("tr.warned")).to_contain_text(
        ["closing a school", "<b>We will never sell</b>"]
    )
    expect(window.problems).to_have_attribute("aria-label", re.compile("Warnings: 2"), **PATIENT)
    page.mouse.dblclick(*window.point_at("school"))
    page.keyboard.type("building")
    expect(window.tab("Out of date: Quotations")).to_have_count(1)
    expect(window.problems).to_have_attribute("aria-label", re.compile("Warnings: 1"), **PATIENT)
    window.command("View: Close Editors in Other Groups")


def test_a_damaged_key_shows_as_incomplete_and_a_click_checks_again(window, daemon_env):
    damaged = Path(daemon_env["WMLENS_HOME"]) / "keys/damaged.json"
    window.open("unmarked.md")
    damaged.write_text("{")
    try:
        window.command("Watermark Lens: Check the File")
        expect(window.status).to_have_text("Incomplete; hidden characters", **PATIENT)
        expect(window.page.locator(".notifications-toasts")).to_contain_text("“damaged” was not checked")
    finally:
        damaged.unlink()
    window.status.click()
    expect(window.status).to_have_text("None of 2 keys; hidden characters", **PATIENT)
