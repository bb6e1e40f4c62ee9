"""Tells one browser where the host is: by a file in the browser's folder, or on Windows by the registry."""

import json
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from wmcore.home import data_dir, write_private
from wmlens.install.browser.assembly import extension_id
from wmlens.install.browser.browsers import BROWSERS, Browser
from wmserver.browser import host


def folder() -> Path:
    return data_dir() / "browser"


def script_path(platform: str) -> Path:
    return folder() / ("host.bat" if platform == "win32" else "host")


@dataclass(frozen=True)
class Registration:
    name: str
    """The browser's."""
    manifest: str
    """The path of the host's manifest."""
    extension_ids: list[str] = field(default_factory=list)
    """Of copies from a store. The unpacked extension is always allowed."""
    platform: str = sys.platform

    @classmethod
    def of(
        cls, browser: Browser, user_data: Path | None, extension_ids: list[str], platform: str
    ) -> "Registration":
        place = (
            folder() / "hosts" / browser.name
            if platform == "win32"
            else browser.hosts_folder(platform, user_data)
        )
        return cls(browser.name, str(place.absolute() / f"{host.NAME}.json"), extension_ids, platform)

    @property
    def browser(self) -> Browser:
        return BROWSERS[self.name]

    def write(self) -> None:
        write_private(Path(self.manifest), json.dumps(self._described(), indent=2).encode())
        if self.platform == "win32":
            registry = _registry()
            registry.SetValue(registry.HKEY_CURRENT_USER, self._key, registry.REG_SZ, self.manifest)

    def is_in_place(self) -> bool:
        return self._stored() == self._described() and (self.platform != "win32" or self._is_in_registry())

    def remove(self) -> bool:
        """It leaves alone what another installation has registered since."""
        if self.platform == "win32" and self._is_in_registry():
            _registry().DeleteKey(_registry().HKEY_CURRENT_USER, self._key)
        if self._stored().get("path") != str(script_path(self.platform)):
            return False
        Path(self.manifest).unlink()
        return True

    def _described(self) -> dict[str, Any]:
        family = self.browser.family
        described = {
            "name": host.NAME,
            "description": "Starts Watermark Lens for its browser extension",
            "path": str(script_path(self.platform)),
            "type": "stdio",
        }
        if family == "firefox":
            return {**described, "allowed_extensions": [extension_id(family)]}
        ids = [extension_id(family), *self.extension_ids]
        return {**described, "allowed_origins": [f"chrome-extension://{allowed}/" for allowed in ids]}

    def _stored(self) -> dict[str, Any]:
        with suppress(FileNotFoundError, ValueError, TypeError):
            return dict(json.loads(Path(self.manifest).read_bytes()))
        return {}

    @property
    def _key(self) -> str:
        return "\\".join(["Software", *self.browser.win32.split("/"), "NativeMessagingHosts", host.NAME])

    def _is_in_registry(self) -> bool:
        with suppress(FileNotFoundError):
            return bool(_registry().QueryValue(_registry().HKEY_CURRENT_USER, self._key) == self.manifest)
        return False


def _registry() -> Any:
    return import_module("winreg")
