"""`wmlens install browser`, `uninstall browser` and `doctor`, and the archives for the stores."""

import json
import os
import re
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import pytest

from testkit.extension_user import Account
from testkit.paths import ROOT
from tools.bundle import bundled
from wmcore.errors import WmlensError
from wmlens.install.browser import assembly, installation
from wmlens.install.browser.browsers import BROWSERS
from wmserver.browser import host

MANIFEST = f"{host.NAME}.json"


@pytest.fixture
def account(tmp_path):
    """Its path needs quoting in a shell."""
    return Account(tmp_path / "it's a $HOME é")


@pytest.fixture
def user_folder(home, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return tmp_path


def manifests(folder):
    return sorted(path.parent.relative_to(folder).as_posix() for path in folder.rglob(MANIFEST))


def test_install_doctor_and_uninstall(account):
    (account.folder / ".config/microsoft-edge").mkdir(parents=True)
    account.env["PATH"] = ""
    installed = account.run("install", "browser")
    assert (
        "edge://extensions" in installed.stdout and str(account.home / "browser/chromium") in installed.stdout
    )
    assert manifests(account.folder) == [".config/microsoft-edge/NativeMessagingHosts"]

    healthy = account.run("doctor")
    assert healthy.returncode == 0, healthy.stdout
    assert "registered with Edge, and answers" in healthy.stdout and "has not been used yet" in healthy.stdout
    assert account.run("status").returncode == 1

    assert "Removed for Edge" in account.run("uninstall", "browser").stdout
    assert manifests(account.folder) == [] and not (account.home / "browser").exists()
    assert (account.home / "keys/0.json").exists()


def test_doctor_names_each_fault_and_its_cure(account):
    account.run("install", "browser", "--browser", "chromium", "--browser", "firefox")
    (account.folder / ".mozilla/native-messaging-hosts" / MANIFEST).unlink()
    (account.home / "browser/chromium/content.js").write_text("")
    (account.home / "browser/host").write_text("#!/bin/sh\nexec /moved/python\n")
    (account.home / "keys/damaged.json").write_text("{")
    sick = account.run("doctor")
    assert sick.returncode == 1 and sick.stdout.endswith("4 to mend.\n")
    for words in ("Firefox is not told", "is incomplete", "does not run", "“damaged” cannot be used"):
        assert words in sick.stdout
    assert sick.stdout.count("Run `wmlens install browser`.") == 3


def test_doctor_accepts_a_remote_in_place_of_any_key(account):
    (account.home / "keys/0.json").unlink()
    assert "There is no key to check with" in account.run("doctor").stdout
    remote = {"name": "school", "kind": "shared", "url": "https://lens.test", "token": "secret-token"}
    (account.home / "remotes.json").write_text(json.dumps({"remotes": [remote]}))
    examined = account.run("doctor")
    assert examined.returncode == 0 and "also go to school" in examined.stdout
    assert "secret-token" not in examined.stdout


def test_bad_requests_change_nothing(account):
    account.env["PATH"] = ""
    for arguments, words in ([], "--browser"), (["--browser", "chrome", "--extension-id", "*"], "32 letters"):
        refused = account.run("install", "browser", *arguments)
        assert refused.returncode == 2 and words in refused.stderr
    assert not (account.home / "browser").exists()


def test_where_each_browser_looks_on_linux_and_macos(user_folder):
    installation.install(list(BROWSERS.values()), platform="linux")
    assert manifests(user_folder) == [
        *(f".config/{name}/NativeMessagingHosts" for name in ("chromium", "google-chrome", "microsoft-edge")),
        ".mozilla/native-messaging-hosts",
    ]
    installation.uninstall(list(BROWSERS.values()), "linux")
    installation.install(list(BROWSERS.values()), platform="darwin")
    assert manifests(user_folder) == [
        f"Library/Application Support/{name}/NativeMessagingHosts"
        for name in ("Chromium", "Google/Chrome", "Microsoft Edge", "Mozilla")
    ]


def test_windows_is_told_through_the_registry(user_folder, home, monkeypatch):
    keys = {}

    def query(_, key):
        if key not in keys:
            raise FileNotFoundError(key)
        return keys[key]

    registry = SimpleNamespace(
        HKEY_CURRENT_USER=1,
        REG_SZ=1,
        SetValue=lambda _, key, __, value: keys.update({key: value}),
        QueryValue=query,
        DeleteKey=lambda _, key: keys.pop(key),
    )
    monkeypatch.setitem(sys.modules, "winreg", registry)
    installation.install([BROWSERS["edge"], BROWSERS["firefox"]], platform="win32")
    assert keys == {
        rf"Software\Microsoft\Edge\NativeMessagingHosts\{host.NAME}": str(
            home / "browser/hosts/edge" / MANIFEST
        ),
        rf"Software\Mozilla\NativeMessagingHosts\{host.NAME}": str(home / "browser/hosts/firefox" / MANIFEST),
    }
    assert (home / "browser/host.bat").read_bytes().startswith(b"@echo off\r\n")
    installation.uninstall(list(BROWSERS.values()), "win32")
    assert keys == {}


def test_a_later_install_keeps_the_store_id_and_the_custom_profile(user_folder):
    chrome, firefox = BROWSERS["chrome"], BROWSERS["firefox"]
    installation.install(
        [chrome], user_data=user_folder / "work", extension_ids=("a" * 32,), platform="linux"
    )
    path = user_folder / "work/NativeMessagingHosts" / MANIFEST
    path.unlink()
    installation.install([firefox], platform="linux")
    ids = [assembly.extension_id("chromium"), "a" * 32]
    assert json.loads(path.read_bytes())["allowed_origins"] == [f"chrome-extension://{each}/" for each in ids]

    assert installation.uninstall([chrome], "linux") == [chrome]
    assert manifests(user_folder) == [".mozilla/native-messaging-hosts"]
    assert installation.extension_folder("firefox").is_dir()


def test_uninstall_leaves_the_host_of_another_home(user_folder, monkeypatch):
    installation.install([BROWSERS["chrome"]], platform="linux")
    monkeypatch.setenv("WMLENS_HOME", str(user_folder / "another"))
    assert installation.uninstall(list(BROWSERS.values()), "linux") == []
    assert len(manifests(user_folder)) == 1


@pytest.mark.parametrize("family", ["chromium", "firefox"])
def test_the_extension_is_whole_and_asks_for_no_site(family):
    files = assembly.files(family, for_store=True)
    manifest = json.loads(files["manifest.json"])
    assert not {"key", "host_permissions", "content_scripts", "web_accessible_resources"} & manifest.keys()
    for name in (name for name in files if name.endswith(".js") and name != "content.js"):
        for imported in re.findall(r'^(?:import .*|\}) from "(.*)";', files[name].decode(), re.MULTILINE):
            assert os.path.normpath(f"{name}/../{imported}") in files


def test_the_committed_bundle_is_what_esbuild_makes_and_a_stale_one_is_refused(monkeypatch):
    assert assembly.files("chromium")["content.js"] == bundled(), "run `make bundle`"
    monkeypatch.setattr(assembly, "bundle_heading", lambda: "// of other sources")
    with pytest.raises(WmlensError, match="make bundle"):
        assembly.files("chromium")


def test_the_wheel_carries_the_extension(tmp_path, account):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "a/b/site")
    command = [sys.executable, "-P", "-m", "wmlens.install.browser", tmp_path / "dist"]
    subprocess.run(command, env=account.env | {"PYTHONPATH": str(tmp_path / "a/b/site")}, check=True)
    assert (tmp_path / "a/b/site/wmlens/install/browser/extension/manifest.json").exists()
    built = (tmp_path / "dist/watermark-lens-chromium.zip").read_bytes()
    assert built == assembly.archive(assembly.files("chromium", for_store=True))
