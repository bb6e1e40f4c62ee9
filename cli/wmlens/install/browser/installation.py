"""Installs the extension's files and its host for this user, and takes them away again."""

import json
import os
import shlex
import shutil
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from wmcore.home import data_dir, write_private
from wmlens.install.browser import assembly
from wmlens.install.browser.browsers import BROWSERS, Browser
from wmlens.install.browser.registration import Registration, folder, script_path
from wmserver.browser import host


def extension_folder(family: assembly.Family) -> Path:
    return folder() / family


def firefox_archive() -> Path:
    return folder() / "watermark-lens.xpi"


def install(
    browsers: list[Browser],
    *,
    user_data: Path | None = None,
    extension_ids: tuple[str, ...] = (),
    platform: str = sys.platform,
) -> None:
    """Whatever was installed before stays, and is brought up to date."""
    kept = {earlier.manifest: earlier for earlier in registrations()}
    for browser in browsers:
        added = Registration.of(browser, user_data, list(extension_ids), platform)
        kept[added.manifest] = added if extension_ids else kept.get(added.manifest, added)
    _record(list(kept.values()))
    write_private(script_path(platform), script(platform))
    script_path(platform).chmod(0o700)
    for family in {registration.browser.family for registration in kept.values()}:
        _write_extension(family)
    for registration in kept.values():
        registration.write()


def uninstall(browsers: list[Browser], platform: str = sys.platform) -> list[Browser]:
    """The browsers that had it. The files go with the last of them. Keys are kept elsewhere, and stay."""
    recorded = registrations()
    usual = [Registration.of(browser, None, [], platform) for browser in browsers]
    going = [registration for registration in recorded + usual if registration.browser in browsers]
    removed = {registration.name for registration in going if registration.remove()}
    if staying := [registration for registration in recorded if registration not in going]:
        _record(staying)
    elif folder().exists():
        shutil.rmtree(folder())
    return [BROWSERS[name] for name in sorted(removed)]


def registrations() -> list[Registration]:
    """None if the record is missing or damaged: installing again writes a new one."""
    try:
        entries = json.loads(_record_path().read_bytes())["registrations"]
        return [Registration(**entry) for entry in entries if entry["name"] in BROWSERS]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return []


def script(platform: str) -> bytes:
    """A browser has neither the shell's PATH nor its variables, so Python and the home folder are spelled out."""
    home = str(data_dir()) if os.environ.get("WMLENS_HOME") else ""
    if platform != "win32":
        run = shlex.join([sys.executable, "-P", "-m", host.__name__])
        return os.fsencode(f'#!/bin/sh\nWMLENS_HOME={shlex.quote(home)} exec {run} "$@"\n')
    # A batch file is read in the console's code page, which can garble the accents in a user's name.
    # So paths start from the file's own folder, %~dp0, whose name need not be written down.
    python = sys.executable.replace("%", "%%")
    if not python.isascii():
        with suppress(ValueError):  # They may be on different drives.
            python = "%~dp0" + os.path.relpath(sys.executable, folder()).replace("%", "%%")
    lines = [
        "@echo off",
        *([] if python.isascii() else ["chcp 65001 >nul <nul"]),
        'for %%H in ("%~dp0..") do set "WMLENS_HOME=%%~fH"' if home else 'set "WMLENS_HOME="',
        f'"{python}" -P -m {host.__name__} %*',
    ]
    return "\r\n".join([*lines, ""]).encode()


def remaining_clicks(browser: Browser) -> list[str]:
    place = extension_folder(browser.family)
    if browser.family == "firefox":
        return [
            f"Go to {browser.extensions_page}",
            f"Click “Load Temporary Add-on…” and choose {place / 'manifest.json'}",
            "Firefox forgets an unsigned add-on when it closes. To keep it in Firefox ESR, set "
            f"xpinstall.signatures.required to false in about:config, and open {firefox_archive()}",
        ]
    return [
        f"Go to {browser.extensions_page} and turn on “Developer mode”.",
        f"Click “Load unpacked” and choose {place}",
        "Click the jigsaw piece in the toolbar, and pin Watermark Lens.",
    ]


def _write_extension(family: assembly.Family) -> None:
    assembled, place = assembly.files(family), extension_folder(family)
    shutil.rmtree(place, ignore_errors=True)
    for name, content in assembled.items():
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        (place / name).write_bytes(content)
    if family == "firefox":
        firefox_archive().write_bytes(assembly.archive(assembled))


def _record_path() -> Path:
    return folder() / "installed.json"


def _record(kept: list[Registration]) -> None:
    write_private(_record_path(), json.dumps({"registrations": list(map(asdict, kept))}, indent=2).encode())
