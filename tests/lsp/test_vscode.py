"""The packaged extension in real VS Code, in a workspace that is not trusted."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from testkit.browser import chromium
from testkit.daemon import wait_for
from tests.lsp.code_server import Window, code_server, write_settings
from tests.lsp.texts import ESSAY, OTHER_PASSAGE, PASSAGE, TAGGED, UNMARKED

PATIENT = {"timeout": 60_000}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """Its settings name a program of its own, which leaves a trace if it is run."""
    folder = tmp_path_factory.mktemp("workspace")
    files = {
        "essay.txt": f"😀 {ESSAY}",
        "unmarked.md": UNMARKED.replace("council", f"council{TAGGED}", 1),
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
    expect(page.locator(".notifications-toasts")).to_contain_text('pipx install ".[c2pa]"')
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
    expect(window.page.locator('[id="status.problems"] a')).to_have_attribute(
        "aria-label", "Infos: 1", **PATIENT
    )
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
    window.command("Watermark Lens: Dismiss This Passage")
    expect(window.status).to_have_text("Mark found (1 dismissed)", **PATIENT)
    wait_for(lambda: not window.painted())
    assert not (workspace / "ran").exists()


def test_the_full_report_opens_beside_the_text(window):
    window.open("essay.txt")
    expect(window.status).to_have_text("Mark found", **PATIENT)
    window.status.click()
    report = window.page.frame_locator("iframe.webview").last.frame_locator("#active-frame")
    expect(report.locator("body")).to_contain_text("example-tutor", **PATIENT)
    expect(report.locator("blockquote").first).to_have_css("background-color", "rgba(0, 0, 0, 0)")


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
