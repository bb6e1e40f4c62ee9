"""The system's Firefox under Selenium, with the extension, able to reach nothing but loopback."""

import io
import json
import os
import shutil
from contextlib import contextmanager

from PIL import Image
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from testkit.daemon import wait_for
from testkit.extension_user import CHECK, User
from testkit.paths import ROOT
from wmlens.install.browser.assembly import extension_id

GECKODRIVER = ROOT / ".tools/geckodriver/bin/geckodriver"
_PREFERENCES = {
    "network.dns.disabled": True,
    "network.dns.localDomains": "page.test,essay.test,video.test,docs.test,export.test,accounts.test",
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "dom.security.https_first": False,
    "extensions.update.enabled": False,
    "browser.download.folderList": 2,
    "security.dialog_enable_delay": 0,
    "security.notification_enable_delay": 0,
}
_SIDEBAR = """
  const panel = SidebarController.browser.contentDocument?.getElementById("webext-panels-browser");
  const shown = panel?.browsingContext?.currentWindowGlobal;
"""
_EXTENSION = f"const {{extension}} = WebExtensionPolicy.getByID({extension_id('firefox')!r});"


def _as_function(script):
    return f"return (async (...args) => {{{script}\n}})(...arguments)"


class Firefox(User):
    name = "firefox"

    def __init__(self, account, driver):
        self.account, self._driver = account, driver
        self.downloads = account.folder / "Downloads"
        driver.set_script_timeout(120)
        driver.set_window_size(1280, 800)
        driver.install_addon(str(account.home / "browser/firefox"), temporary=True)
        wait_for(lambda: self._in_browser(f"{_EXTENSION} return extension.backgroundState === 'running'"))

    def open(self, url):
        self._driver.get(url)

    def in_page(self, script, *args, framed=False):
        with self._frame(framed):
            return self._driver.execute_script(_as_function(script), *args)

    def in_panel(self, script, *args, **options):
        """WebDriver has no handle for a sidebar, so this goes straight to the actor that runs its scripts."""
        run = 'return shown.getActor("MarionetteCommands").executeScript(...args)'
        return self._in_browser(
            _SIDEBAR + run, _as_function(script), list(args), {"timeout": 120_000, **options}
        )

    def has_panel(self):
        loaded = self._in_browser(f"{_SIDEBAR} return shown?.documentURI.spec.endsWith('panel.html')")
        return loaded and self.in_panel("return document.querySelector('footer p') !== null")

    def click_toolbar(self):
        """Returns the time of the click, as JavaScript counts it."""
        return self._in_browser(f"""{_EXTENSION}
          const {{ExtensionParent}} = ChromeUtils.importESModule("resource://gre/modules/ExtensionParent.sys.mjs");
          const clickedAt = Date.now();
          await ExtensionParent.apiManager.global.browserActionFor(extension).triggerAction(window);
          return clickedAt;
        """)

    def press_shortcut(self):
        with self._driver.context("chrome"):
            keys = ActionChains(self._driver).key_down(Keys.ALT).key_down(Keys.SHIFT).send_keys("k")
            keys.key_up(Keys.SHIFT).key_up(Keys.ALT).perform()

    def click(self, selector, *, framed=False):
        with self._frame(framed):
            self._pointing_at(selector).click().perform()

    def choose_from_menu(self, selector, entry, *, framed=False):
        with self._frame(framed):
            self._pointing_at(selector).context_click().perform()
        wait_for(lambda: self._in_browser(_CHOOSE, entry))

    def select_all_in_pdf_and_check(self):
        wait_for(
            lambda: self.in_page("return document.querySelector('.textLayer .endOfContent') !== null"), 60
        )
        self.select(".textLayer")
        self.choose_from_menu(".textLayer span[role=presentation]", CHECK)

    def allow_site(self):
        click = f"""
          const handling = window.windowUtils.setHandlingUserInput(true);
          ({self.button("Allow")}).click();
          handling.destruct();
        """
        self.in_panel(click, sandboxName="system")
        accept = """
          const prompt = PopupNotifications.panel.state === "open" && PopupNotifications.panel.firstElementChild;
          prompt?.button?.click();
          return Boolean(prompt);
        """
        wait_for(lambda: self._in_browser(accept))

    def drop_on_panel(self, *paths):
        script = """
          const dataTransfer = new DataTransfer();
          for (const [name, bytes] of args) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
          document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
        """
        self.in_panel(script, *([path.name, list(path.read_bytes())] for path in paths))

    def put_background_to_sleep(self):
        self._in_browser(
            f"{_EXTENSION} await extension.terminateBackground({{disableResetIdleForTest: true}})"
        )

    def screenshot(self):
        with self._driver.context("chrome"):
            return Image.open(io.BytesIO(self._driver.get_screenshot_as_png())).convert("RGB")

    def _pointing_at(self, selector):
        element = self._driver.find_element(By.CSS_SELECTOR, selector)
        self._driver.execute_script("arguments[0].scrollIntoView()", element)
        width, height = element.rect["width"], element.rect["height"]
        return ActionChains(self._driver, duration=0).move_to_element_with_offset(
            element, 12 - width / 2, 8 - height / 2
        )

    @contextmanager
    def _frame(self, framed):
        if framed:
            self._driver.switch_to.frame(0)
        try:
            yield
        finally:
            if framed:
                self._driver.switch_to.default_content()

    def _in_browser(self, script, *args):
        with self._driver.context("chrome"):
            return self._driver.execute_script(_as_function(script), *args)


_CHOOSE = """
  const menu = document.getElementById("contentAreaContextMenu");
  const item = menu.state === "open" && menu.querySelector(`menuitem[label="${args[0]}"]`);
  if (!item) return false;
  if (item.parentNode.state !== "open") return void item.parentNode.parentNode.openMenu(true);
  item.parentNode.activateItem(item);
  return true;
"""


@contextmanager
def firefox(account, policy=None):
    if policy:
        stored = account.folder / f".mozilla/managed-storage/{extension_id('firefox')}.json"
        stored.parent.mkdir(parents=True)
        stored.write_text(
            json.dumps({"name": stored.stem, "description": "", "type": "storage", "data": policy})
        )
    executable = shutil.which("firefox-esr") or shutil.which("firefox")
    assert executable, "Firefox is not installed"
    assert GECKODRIVER.exists(), "geckodriver is not installed: run `make extension-setup`"
    os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")
    options = webdriver.FirefoxOptions()
    options.binary_location = executable
    options.add_argument("-headless")
    for name, value in {**_PREFERENCES, "browser.download.dir": str(account.folder / "Downloads")}.items():
        options.set_preference(name, value)
    with account.set_up_for("firefox") as env:
        service = webdriver.FirefoxService(str(GECKODRIVER), service_args=["--allow-system-access"], env=env)
        with webdriver.Firefox(options, service) as driver:
            yield Firefox(account, driver)
