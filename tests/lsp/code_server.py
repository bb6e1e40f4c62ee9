"""Real VS Code (code-server) with the packaged extension, in Chromium."""

import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import quote

from testkit.daemon import wait_for

_QUIET = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "editor.wordWrap": "on",
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
    "remote.autoForwardPorts": False,
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
}


def write_settings(path, settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings))


@contextmanager
def code_server(prefix, vsix, folder, env, settings=None):
    """Yields its address. Workspace trust is on, and no workspace is trusted. `wmlens` is not on its PATH."""
    write_settings(folder / "User/settings.json", _QUIET | (settings or {}))
    write_settings(folder / "Machine/settings.json", {})
    # The launcher takes the first `node` that it finds, and under an older one no extension runs.
    env = (
        os.environ
        | env
        | {"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(folder), "EXTENSIONS_GALLERY": "{}"}
    )
    command = [prefix / "bin/code-server", "--config", folder / "config.yaml", "--user-data-dir", folder]
    command += ["--extensions-dir", folder / "extensions"]
    subprocess.run([*command, "--install-extension", vsix], env=env, check=True, capture_output=True)
    command += [
        "--auth",
        "none",
        "--bind-addr",
        "127.0.0.1:0",
        "--disable-telemetry",
        "--disable-update-check",
    ]
    log = folder / "code-server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(command, env=env, stdout=output, stderr=output, start_new_session=True)
    try:
        yield wait_for(lambda: re.search(r"listening on (http://\S+)", log.read_text()), 60)[1]
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Window:
    def __init__(self, page):
        self.page = page
        self.status = page.locator('[id="wmlens.wmlens.status"]')
        self.hover = page.locator(".monaco-hover:not(.hidden)").filter(visible=True)
        self.problems = page.locator('[id="status.problems"] a')
        self.beside = page.frame_locator("iframe.webview").last.frame_locator("#active-frame").locator("body")
        """The page that was last opened beside the text."""

    def tab(self, title):
        return self.page.locator(".tab", has_text=title)

    def follow_in_hover(self, word, link):
        self.page.mouse.move(0, 0)
        self.page.mouse.move(*self.point_at(word))
        self.hover.get_by_text(link).first.click()

    def open(self, name):
        self.page.get_by_role("treeitem", name=name).click()
        self.page.locator(f'.monaco-editor[data-uri$="{quote(name)}"] .overflow-guard').first.click(
            position={"x": 99, "y": 8}
        )

    def command(self, title):
        self.page.keyboard.press("F1")
        self.page.locator(".quick-input-box input").fill(f">{title}")
        self.page.locator(".quick-input-list .monaco-list-row", has_text=title).first.click()

    def paste(self, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.page.keyboard.press("Control+V")

    def point_at(self, word):
        """The middle of a word's first occurrence on the screen, or None."""
        return self.page.evaluate(
            """word => {
              const line = [...document.querySelectorAll(".view-line")].find((l) => l.textContent.includes(word));
              if (!line) return null;
              const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
              let at = line.textContent.indexOf(word) + (word.length >> 1);
              while (at >= walker.nextNode().length) at -= walker.currentNode.length;
              const range = new Range();
              range.setStart(walker.currentNode, at);
              range.setEnd(walker.currentNode, at + 1);
              const box = range.getBoundingClientRect();
              return [box.x + box.width / 2, box.y + box.height / 2];
            }""",
            word,
        )

    def painted(self):
        """The boxes that have a highlight's background, each as left, top, right and bottom."""
        return self.page.evaluate(
            """[...document.querySelectorAll('.view-overlays [class*="TextEditorDecorationType"]')]
              .filter((box) => getComputedStyle(box).backgroundColor !== "rgba(0, 0, 0, 0)")
              .map((box) => box.getBoundingClientRect())
              .map(({ left, top, right, bottom }) => [left, top, right, bottom])"""
        )

    def is_highlighted(self, word):
        at = self.point_at(word)
        return bool(at) and any(a <= at[0] <= c and b <= at[1] <= d for a, b, c, d in self.painted())

    def badges(self):
        return self.page.evaluate(
            """[...document.querySelectorAll('.view-lines [class*="TextEditorDecorationType"]')]
              .map((span) => getComputedStyle(span, "::before").content).filter((content) => content !== "none")"""
        )
