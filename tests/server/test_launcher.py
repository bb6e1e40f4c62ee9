import configparser
import os
import plistlib
import shlex
import subprocess
import sys

import pytest

from wmlens.install import launcher


@pytest.fixture
def desktop(daemon, tmp_path, monkeypatch):
    """A user's folder, and a browser that writes down the address it is given."""
    (tmp_path / "Desktop").mkdir()
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {shlex.quote(str(tmp_path))}/opened\n')
    browser.chmod(0o755)
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    for name, value in {"HOME": tmp_path, "BROWSER": browser, "WMLENS_HOME": daemon.home}.items():
        monkeypatch.setenv(name, str(value))
    return tmp_path


def signs_in(daemon, desktop):
    url, _, ticket = (desktop / "opened").read_text().strip().partition("/#ticket=")
    return (
        url == daemon.url and daemon.call("POST", "/v1/session", {"ticket": ticket})["token"] == daemon.token
    )


def click(command):
    """A desktop passes on none of the shell's variables."""
    subprocess.run(command, env={name: os.environ[name] for name in ("HOME", "BROWSER")}, check=True)


def test_open_gives_the_browser_a_ticket(daemon, desktop, wmlens):
    assert wmlens("open").returncode == 0
    assert signs_in(daemon, desktop)


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")
def test_the_linux_icon_is_valid_opens_the_page_and_can_be_removed(daemon, desktop, wmlens):
    assert wmlens("install", "launcher").returncode == 0
    files = [desktop / ".local/share/applications/wmlens.desktop", desktop / "Desktop/wmlens.desktop"]
    subprocess.run(["desktop-file-validate", *files], check=True)
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(files[0])
    click(shlex.split(entry["Desktop Entry"]["Exec"]))
    assert signs_in(daemon, desktop)
    assert wmlens("uninstall", "launcher").returncode == 0
    assert not any(file.exists() for file in files)


def test_an_awkward_folder_name_still_makes_a_valid_entry(desktop, monkeypatch):
    monkeypatch.setenv("WMLENS_HOME", str(desktop / 'a "b" $c 100% \\ `d`'))
    subprocess.run(["desktop-file-validate", *launcher.install("linux")], check=True)


def test_the_macos_bundle_opens_the_page(daemon, desktop):
    (bundle,) = launcher.install("darwin")
    description = plistlib.loads((bundle / "Contents/Info.plist").read_bytes())
    assert (bundle / "Contents/Resources" / description["CFBundleIconFile"]).exists()
    click([bundle / "Contents/MacOS" / description["CFBundleExecutable"]])
    assert signs_in(daemon, desktop)
    assert launcher.uninstall("darwin") == [bundle]
    assert not bundle.exists()
