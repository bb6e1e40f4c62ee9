"""A desktop icon that does what `wmlens open` does, for Linux, macOS and Windows."""

import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_data_path, user_desktop_path

import wmserver.launcher
from wmcore.errors import WmlensError
from wmcore.home import data_dir

NAME = "Watermark Lens"
_PURPOSE = "Check essays for language models' watermarks"
_PACKAGE = Path(wmserver.launcher.__file__).parent


def install(platform: str = sys.platform) -> list[Path]:
    write = {"darwin": _write_app, "win32": _write_shortcut}.get(platform, _write_desktop_entry)
    places = _places(platform)
    for place in places:
        place.parent.mkdir(parents=True, exist_ok=True)
        write(place)
    return places


def uninstall(platform: str = sys.platform) -> list[Path]:
    places = [place for place in _places(platform) if place.exists()]
    for place in places:
        if place.is_dir():
            shutil.rmtree(place)
        else:
            place.unlink()
    return places


def _places(platform: str) -> list[Path]:
    """The list of applications, and the desktop if there is one."""
    if platform == "darwin":
        return [Path.home() / "Applications" / f"{NAME}.app"]
    if platform == "win32":
        menu = user_data_path(roaming=True) / "Microsoft/Windows/Start Menu/Programs" / f"{NAME}.lnk"
    else:
        menu = user_data_path() / "applications" / "wmlens.desktop"
    desktop = user_desktop_path()
    return [menu, desktop / menu.name] if desktop.is_dir() and desktop != Path.home() else [menu]


def _arguments() -> list[str]:
    """A desktop has neither the shell's PATH nor its variables, so the home folder is spelled out."""
    home = [str(data_dir())] if os.environ.get("WMLENS_HOME") else []
    return ["-P", "-m", wmserver.launcher.__name__, *home]


def _write_desktop_entry(path: Path) -> None:
    fields = {
        "Type": "Application",
        "Name": NAME,
        "Comment": _PURPOSE,
        "Exec": " ".join(map(_desktop_argument, [sys.executable, *_arguments()])),
        "Icon": str(_PACKAGE.parent / "page" / "icon.svg"),
        "Terminal": "false",
        "Categories": "Education;",
    }
    lines = [f"{key}={value}".replace("\\", r"\\").replace("\n", r"\n") for key, value in fields.items()]
    path.write_text("\n".join(["[Desktop Entry]", *lines, ""]), encoding="utf-8")
    path.chmod(0o755)


def _desktop_argument(argument: str) -> str:
    """Quoted as the Desktop Entry Specification asks of the Exec key."""
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", argument).replace("%", "%%") + '"'


def _write_app(bundle: Path) -> None:
    contents = bundle / "Contents"
    script, icon = contents / "MacOS" / "wmlens", contents / "Resources" / "icon.icns"
    for file in (script, icon):
        file.parent.mkdir(parents=True, exist_ok=True)
    script.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, *_arguments()])}\n", encoding="utf-8")
    script.chmod(0o755)
    shutil.copyfile(_PACKAGE / icon.name, icon)
    description = {
        "CFBundleName": NAME,
        "CFBundleIdentifier": "local.wmlens.launcher",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": script.name,
        "CFBundleIconFile": icon.name,
        "LSUIElement": True,
    }
    (contents / "Info.plist").write_bytes(plistlib.dumps(description))


def _write_shortcut(path: Path) -> None:
    """Through the shell's own interface, since schools often lock PowerShell down."""
    import pythoncom
    from win32com.shell import shell

    link = pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )
    link.SetPath(str(Path(sys.executable).with_name("pythonw.exe")))
    link.SetArguments(subprocess.list2cmdline(_arguments()))
    link.SetIconLocation(str(_PACKAGE / "icon.ico"), 0)
    link.SetDescription(_PURPOSE)
    try:
        link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(path), True)
    except pythoncom.com_error as error:
        raise WmlensError(f"Windows did not let {path} be made", "Use `wmlens open` instead.") from error
