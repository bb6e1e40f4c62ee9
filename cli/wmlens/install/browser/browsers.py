"""The browsers that the extension runs in, and where each looks for a user's native-messaging hosts."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from wmlens.install.browser.assembly import Family


@dataclass(frozen=True)
class Browser:
    name: str
    title: str
    family: Family
    extensions_page: str
    programs: tuple[str, ...]
    linux: str
    """Its folder, in `~/.config`. Firefox's is in the home folder itself."""
    darwin: str
    """Its folder, in `~/Library/Application Support`."""
    win32: str
    """Its key in the registry, under `Software`, which is also its folder in `AppData`."""

    def folder(self, platform: str) -> Path:
        if platform == "darwin":
            return Path.home() / "Library/Application Support" / self.darwin
        if platform == "win32":
            return Path.home() / "AppData" / ("Roaming" if self.family == "firefox" else "Local") / self.win32
        if self.family == "firefox":
            return Path.home() / self.linux
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / self.linux

    def hosts_folder(self, platform: str, user_data: Path | None = None) -> Path:
        """Not for Windows, where the registry says where each host's manifest is."""
        if self.family == "chromium":
            return (user_data or self.folder(platform)) / "NativeMessagingHosts"
        return self.folder(platform) / (
            "NativeMessagingHosts" if platform == "darwin" else "native-messaging-hosts"
        )

    def is_present(self, platform: str) -> bool:
        folder = self.folder(platform)
        # On macOS, Firefox's own folder is not the one that holds its hosts.
        profiles = folder.with_name("Firefox") if (self.family, platform) == ("firefox", "darwin") else folder
        return profiles.is_dir() or any(map(shutil.which, self.programs))


BROWSERS = {
    browser.name: browser
    for browser in (
        Browser(
            "chrome",
            "Chrome",
            "chromium",
            "chrome://extensions",
            programs=("google-chrome",),
            linux="google-chrome",
            darwin="Google/Chrome",
            win32="Google/Chrome",
        ),
        Browser(
            "chromium",
            "Chromium",
            "chromium",
            "chrome://extensions",
            programs=("chromium", "chromium-browser"),
            linux="chromium",
            darwin="Chromium",
            win32="Chromium",
        ),
        Browser(
            "edge",
            "Edge",
            "chromium",
            "edge://extensions",
            programs=("microsoft-edge",),
            linux="microsoft-edge",
            darwin="Microsoft Edge",
            win32="Microsoft/Edge",
        ),
        Browser(
            "firefox",
            "Firefox",
            "firefox",
            "about:debugging#/runtime/this-firefox",
            programs=("firefox", "firefox-esr"),
            linux=".mozilla",
            darwin="Mozilla",
            win32="Mozilla",
        ),
    )
}
