"""Chromium with the extension, on a screen of its own, so that its menus, shortcuts and prompts are the real ones.

It is driven over the DevTools protocol directly: Playwright neither sees a side panel nor lets a worker sleep.
"""

import json
import os
import re
import select
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from itertools import count

from PIL import ImageGrab

from testkit.browser import launch_options
from testkit.daemon import wait_for
from testkit.extension_user import CHECK, User
from wmlens.install.browser.assembly import extension_id

SIZE = (1280, 800)
ORIGIN = f"chrome-extension://{extension_id('chromium')}"
_ARGUMENTS = [
    "--remote-debugging-pipe",
    "--enable-unsafe-extension-debugging",
    "--no-sandbox",
    "--test-type",
    "--no-proxy-server",
    "--no-default-browser-check",
    "--password-store=basic",
    "--disable-dev-shm-usage",
    "--window-position=0,0",
    "--window-size={},{}".format(*SIZE),
]


class DevToolsError(Exception):
    pass


class Chromium(User):
    name = "chromium"

    def __init__(self, account, process, display):
        self.account, self._process, self._display = account, process, display
        self._numbers, self._unread, self._sessions = count(1), b"", {}
        self._page = wait_for(lambda: self._target("page", "about:blank"))
        self.downloads = account.folder / "Downloads"
        self._send("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self.downloads))
        worker = wait_for(lambda: self._target("service_worker", ORIGIN))
        wait_for(lambda: self._evaluate(worker, "return globalThis.chrome?.action?.onClicked.hasListeners()"))
        self._send("Target.detachFromTarget", sessionId=self._sessions.pop(worker))

    def open(self, url):
        self.in_page("window.left = true")
        self._send("Page.navigate", self._page, url=url)
        wait_for(
            lambda: self._quietly(self.in_page, "return !window.left && document.readyState === 'complete'")
        )

    def in_page(self, script, *args, framed=False):
        return self._evaluate(self._frame(framed), script, *args)

    def in_panel(self, script, *args):
        return self._evaluate(self._panel(), script, *args)

    def has_panel(self):
        return self._panel() and self._quietly(
            self.in_panel, "return document.querySelector('footer p') !== null"
        )

    def click_toolbar(self):
        """Returns the time of the click, as JavaScript counts it."""
        tabs = self._send("Target.getTargets", filter=[{"type": "tab"}])["targetInfos"]
        (tab,) = (tab for tab in tabs if tab.get("embedderData", {}).get("tabActive"))
        clicked_at = 1000 * time.time()
        self._send("Extensions.triggerAction", id=extension_id("chromium"), targetId=tab["targetId"])
        return clicked_at

    def press_shortcut(self):
        self._xdotool("mousemove 300 400 key alt+shift+k")

    def click(self, selector, *, framed=False):
        self._mouse(self._frame(framed), selector, "left")

    def choose_from_menu(self, selector, entry, *, framed=False):
        is_bare = self.in_page(_IS_BARE, selector, framed=framed)
        # Below ours stand "Inspect", and on bare page "View page source" and two entries for a frame.
        below = 1 + is_bare * (1 + 2 * framed)
        self._choose(lambda: self._mouse(self._frame(framed), selector, "right"), entry, below)

    def select_all_in_pdf_and_check(self):
        def selected():
            self._xdotool("mousemove 590 390 mousemove 600 400 click 1 sleep 0.3 key ctrl+a sleep 0.2")
            return self._quietly(
                self._evaluate, self._target("iframe", "chrome-extension://mhj"), _PDF_SELECTION
            )

        # What is selected while the viewer is still loading can fail to reach the menu, so it is selected afresh.
        for _ in range(2):
            wait_for(selected, 60)
        self._choose(lambda: self._xdotool("click 3"), CHECK, 1)

    def allow_site(self):
        def is_dimmed():
            return sum(self.screenshot().getpixel((600, 20))) < 450

        self.press("Allow")
        wait_for(is_dimmed)
        # The prompt ignores the user for half a second, lest a page trick them into it.
        time.sleep(1)
        self._xdotool("mousemove 600 200 key Tab Return")
        wait_for(lambda: not is_dimmed())

    def drop_on_panel(self, *paths):
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            self._send("Input.dispatchDragEvent", self._panel(), type=step, x=100, y=100, data=data)

    def put_background_to_sleep(self):
        if worker := self._target("service_worker", ORIGIN):
            self._send("Target.closeTarget", targetId=worker)
            wait_for(lambda: self._target("service_worker", ORIGIN) != worker)

    def screenshot(self):
        return ImageGrab.grab(xdisplay=self._display)

    def _choose(self, right_click, entry, below):
        """The menu cannot be read, so it is steered by keys. `below` entries stand under ours."""
        before = len(self._windows())
        right_click()
        wait_for(lambda: len(self._windows()) > before)

        def reaches_submenu():
            self._xdotool(f"mousemove 900 20 sleep 0.2 key --delay 30 End {'Up ' * below} Right sleep 0.2")
            return len(self._windows()) > before + 1

        # A menu that is still being filled in drops keys. Ours has a submenu only if it offers several entries.
        any(reaches_submenu() for _ in range(3))
        self._xdotool("key Return" if entry == CHECK else "key --delay 60 Down Return")
        wait_for(lambda: len(self._windows()) <= before)

    def _windows(self):
        """Their heights. Tooltips and the status bubble are windows too, of one line, and are left out."""
        geometry = self._xdotool("search --onlyvisible --maxdepth 1 --name ^ getwindowgeometry %@")
        return [height for height in map(int, re.findall(r"Geometry: \d+x(\d+)", geometry)) if height > 45]

    def _mouse(self, target, selector, button):
        x, y = self._evaluate(target, _POINT, selector)
        for step in ("mousePressed", "mouseReleased"):
            self._send("Input.dispatchMouseEvent", target, type=step, x=x, y=y, button=button, clickCount=1)

    def _xdotool(self, commands):
        command, env = ["xdotool", *commands.split()], os.environ | {"DISPLAY": self._display}
        return subprocess.run(command, env=env, capture_output=True, text=True).stdout

    def _frame(self, framed):
        return wait_for(lambda: self._target("iframe", "http")) if framed else self._page

    def _panel(self):
        return self._target("page", f"{ORIGIN}/panel/")

    def _target(self, kind, url):
        targets = self._send("Target.getTargets")["targetInfos"]
        return next((t["targetId"] for t in targets if t["type"] == kind and t["url"].startswith(url)), None)

    @staticmethod
    def _quietly(evaluate, *arguments):
        """While a document is being replaced, there is nothing to evaluate in."""
        with suppress(DevToolsError):
            return evaluate(*arguments)

    def _evaluate(self, target, script, *args):
        expression = f"(async (...args) => {{{script}\n}})(...{json.dumps(args)})"
        options = {"awaitPromise": True, "returnByValue": True, "userGesture": True}
        reply = self._send("Runtime.evaluate", target, expression=expression, **options)
        if "exceptionDetails" in reply:
            raise DevToolsError(reply["result"].get("description"))
        return reply["result"].get("value")

    def _send(self, method, target=False, /, **params):
        message = {"id": next(self._numbers), "method": method, "params": params}
        if target is not False:
            if target not in self._sessions:
                self._sessions[target] = self._send("Target.attachToTarget", targetId=target, flatten=True)[
                    "sessionId"
                ]
            message["sessionId"] = self._sessions[target]
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (reply := self._receive()).get("id") != message["id"]:
            pass
        if "error" in reply:
            raise DevToolsError(reply["error"])
        return reply["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], 120)[0], "Chromium does not answer"
            chunk = os.read(self._process.stdout.fileno(), 1 << 20)
            assert chunk, "Chromium has ended"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)


_IS_BARE = "return getSelection().isCollapsed && !document.querySelector(args[0]).matches(':read-write')"
_POINT = """
  const element = document.querySelector(args[0]);
  element.scrollIntoView();
  await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  const {left, top} = element.getBoundingClientRect();
  return [left + 12, top + 10];
"""
_PDF_SELECTION = """
  const viewer = document.querySelector("pdf-viewer");
  const wasClicked = viewer.shadowRoot.activeElement?.id === "plugin" && document.hasFocus();
  return wasClicked && (await viewer.pluginController_.getSelectedText()).selectedText;
"""


@contextmanager
def _screen():
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "{}x{}x24".format(*SIZE)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def _managed(account, policy):
    """Chromium reads policy from /etc alone, so this one gets a view of /etc/chromium that is its own."""
    if not policy:
        return []
    stored = account.folder / "etc/policies/managed/wmlens.json"
    stored.parent.mkdir(parents=True)
    stored.write_text(json.dumps({"3rdparty": {"extensions": {extension_id("chromium"): policy}}}))
    mount = 'mount --bind "$0" /etc/chromium && exec "$@"'
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, account.folder / "etc"]


@contextmanager
def chromium(account, policy=None):
    """In the account's usual profile, where `wmlens install browser` registers the host."""
    with account.set_up_for("chromium") as env, _screen() as display:
        options = launch_options(
            *_ARGUMENTS,
            f"--user-data-dir={account.folder}/.config/chromium",
            f"--load-extension={account.home}/browser/chromium",
        )
        # The protocol is spoken on descriptors 3 and 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        command = [
            *_managed(account, policy),
            *shell,
            options["executable_path"],
            *options["args"],
            "about:blank",
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(
            command, env=env | {"DISPLAY": display}, start_new_session=True, **pipes
        ) as process:
            try:
                yield Chromium(account, process, display)
            finally:
                os.killpg(process.pid, signal.SIGKILL)
