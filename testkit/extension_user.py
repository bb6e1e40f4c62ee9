"""Someone who uses the extension. Each browser's driver supplies the clicks; what they lead to is read here."""

import os
import subprocess
import sys
from contextlib import contextmanager

from testkit.daemon import home_with_keys, serving, wait_for

CHECK, QUOTE, HELD_QUOTE = (
    "Check for a watermark",
    "Check this quote against the page",
    "Look for the last quote in this page",
)
_LATEST = """
  const [tab] = await chrome.tabs.query({active: true, currentWindow: true});
  const check = (await chrome.storage.session.get(`check-${tab.id}`))[`check-${tab.id}`];
  return {check, shown: document.querySelector("main")?.dataset.check, busy: !!document.querySelector(".working")};
"""
_PAINTED = """
  const {CSS} = args[1] === null ? window : frames[args[1]];
  const field = () => document.querySelector("textarea").value;
  return [...(CSS.highlights.get(args[0]) ?? [])].map(
    (range) => (range.startContainer ? range.toString() : field().slice(range.startOffset, range.endOffset)));
"""
_RECORD = """
  const main = document.querySelector("main");
  window.recorder?.disconnect();
  window.shown = [];
  window.recorder = new MutationObserver(() => window.shown.push([main.textContent, Date.now()]));
  window.recorder.observe(main, {childList: true});
"""


class Account:
    """A home folder in which nothing has been set up yet, but for the example's key."""

    def __init__(self, folder, **env):
        self.folder = folder
        self.home = home_with_keys(folder / "wmlens")
        own = {"HOME": str(folder), "WMLENS_HOME": str(self.home), "WMLENS_CATALOGUE": "off"}
        self.env = (
            {name: value for name, value in os.environ.items() if not name.startswith("XDG_")} | own | env
        )

    def run(self, *arguments, stdin="", **env):
        command = [sys.executable, "-m", "wmlens", *map(str, arguments)]
        options = {"input": stdin, "env": self.env | env, "encoding": "utf-8", "timeout": 120}
        return subprocess.run(command, capture_output=True, **options)

    def serving(self, **env):
        """A daemon with settings of its own, which the extension then finds running."""
        return serving(self.home, **env)

    @contextmanager
    def set_up_for(self, browser):
        """Yields the environment for the browser, which is not told where `WMLENS_HOME` is."""
        installed = self.run("install", "browser", "--browser", browser)
        assert installed.returncode == 0, installed.stderr
        try:
            yield {name: value for name, value in self.env.items() if name != "WMLENS_HOME"}
        finally:
            self.run("stop")


class User:
    """Scripts are the bodies of async functions, with their arguments in `args`."""

    account: Account
    _seen = None

    def outcome(self, seconds=45):
        """The next check, once it is over and the panel shows it."""

        def finished():
            state = self.has_panel() and self.in_panel(_LATEST)
            check = state and state.get("check")
            is_new = check and check["id"] != self._seen and check["id"] == state.get("shown")
            return is_new and not check.get("doing") and not state["busy"] and check

        check = wait_for(finished, seconds)
        self._seen = check["id"]
        return check

    def check(self):
        self.click_toolbar()
        return self.outcome()

    def check_by_menu(self, selector, entry=CHECK, **where):
        self.choose_from_menu(selector, entry, **where)
        return self.outcome()

    def painted(self, name="mark", *, child=None, framed=False):
        """The text of each painted range, in the page, in its `child` frame, or in a frame from another site."""
        return self.in_page(_PAINTED, f"wmlens-{name}", child, framed=framed)

    def select(self, selector, **where):
        self.in_page("getSelection().selectAllChildren(document.querySelector(args[0]))", selector, **where)

    def panel_text(self, selector="main"):
        return self.in_panel("return document.querySelector(args[0])?.innerText ?? ''", selector)

    def record_panel(self):
        self.in_panel(_RECORD)

    def recorded(self):
        """The text of each screen since `record_panel`, with the time at which it showed."""
        return dict(self.in_panel("return window.shown"))

    def is_told_of_a_change(self, what="The page has changed"):
        """Waits until the panel calls its result out of date, and says whether saving it is refused."""
        wait_for(lambda: what in self.panel_text(), 15)
        return self.in_panel(f"return ({self.button('Save report')}).disabled")

    def press(self, label):
        self.in_panel(f"({self.button(label)}).click()")

    @staticmethod
    def button(label):
        return (
            f"[...document.querySelectorAll('button')].find((each) => each.textContent.includes({label!r}))"
        )
