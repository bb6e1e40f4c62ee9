"""What a teacher does, on Windows."""

import asyncio
import json
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import numpy as np
import pythoncom
from lsprotocol import types as lsp
from pytest_lsp import ClientServerConfig
from win32com.shell import shell

from testkit.daemon import Daemon
from testkit.paths import ROOT
from testkit.small_model import small_model
from wmcore.helper.model import installed
from wmcore.home import write_private
from wmlens.install import launcher
from wmlens.install.browser import installation
from wmserver import lifecycle
from wmserver.browser import host

ESSAY = (ROOT / "examples/essay.txt").read_text(encoding="utf-8")


def test_keys_come_and_go_and_a_file_from_notepad_is_checked(account, wmlens):
    assert "example-tutor" in wmlens("keys", "list")
    (account / "Aufsatz é.txt").write_text(ESSAY, encoding="utf-16", newline="\r\n")
    report = json.loads(wmlens("check", "--json", "Aufsatz é.txt"))
    assert (report["verdict"], report["source"]) == ("found", "Aufsatz é.txt")
    wmlens("keys", "remove", "example-tutor")
    wmlens("keys", "add", "key.json")


def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path):
    write_private(tmp_path / "state", b"old")
    reader = (tmp_path / "state").open("rb")
    threading.Timer(0.3, reader.close).start()
    write_private(tmp_path / "state", b"new")
    assert (tmp_path / "state").read_bytes() == b"new"


def test_a_helper_in_use_is_replaced_and_removed(account, wmlens):
    wmlens("helper", "install", "--from", ROOT / "tests/released/70f56b7/home/helper")
    before = installed().read(np.arange(9))
    wmlens("helper", "install", "--model", small_model(account / "modèle"))
    assert not np.allclose(installed().read(np.arange(9)), before)
    assert json.loads(wmlens("check", "--json", "essay.txt"))["verdict"] == "found"
    wmlens("helper", "remove")
    assert not list((account / "lens").glob("*helper*"))


def test_the_daemon_starts_reads_a_class_and_stops(account, wmlens):
    with zipfile.ZipFile(account / "class.zip", "w") as archive:
        archive.writestr("Zoë.txt", ESSAY)
        archive.writestr("Ali.html", f"<p>{ESSAY[:700]}</p>")
    lifecycle.ensure()
    results = Daemon.of(account / "lens").check_file("class.zip", (account / "class.zip").read_bytes())
    assert sorted(result["report"]["verdict"] == "found" for result in results.values()) == [False, True]
    assert "Stopped" in wmlens("stop")
    wmlens("status", status=1)


def test_the_browsers_host_runs_from_a_folder_with_accents(account, wmlens):
    wmlens("install", "browser", "--browser", "edge")
    (registration,) = installation.registrations()
    script = json.loads(Path(registration.manifest).read_bytes())["path"]
    answer = subprocess.run([script], input=host.framed({}), capture_output=True, timeout=300)
    assert host.unframed(answer.stdout)["token"] == Daemon.of(account / "lens").token
    assert "registered with Edge, and answers" in wmlens("doctor")
    wmlens("uninstall", "browser")
    assert not registration.is_in_place()


def test_a_python_beside_the_users_data_needs_no_accent_in_the_host(account, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(account / "uv/tools/wmlens/Scripts/python.exe"))
    assert rb'"%~dp0..\..\uv\tools\wmlens\Scripts\python.exe"' in installation.script("win32")
    assert installation.script("win32").isascii()


def test_the_shortcut_opens_this_installation(account):
    shortcuts = launcher.install()
    link = pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )
    link.QueryInterface(pythoncom.IID_IPersistFile).Load(str(shortcuts[0]))
    assert Path(link.GetPath(0)[0]).samefile(Path(sys.executable).with_name("pythonw.exe"))
    assert link.GetArguments() == f'-P -m wmserver.launcher "{account / "lens"}"'
    assert launcher.uninstall() == shortcuts


def test_the_language_server_underlines_the_marked_paragraph(account):
    async def diagnostics():
        client = await ClientServerConfig(server_command=[sys.executable, "-m", "wmlens", "lsp"]).start()
        await client.initialize_session(lsp.InitializeParams(capabilities=lsp.ClientCapabilities()))
        uri = (account / "essay.txt").as_uri()
        document = lsp.TextDocumentItem(uri, "plaintext", 1, ESSAY.replace("\n", "\r\n"))
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(document))
        while not client.diagnostics.get(uri):
            await asyncio.sleep(0.1)
        await client.shutdown_session()
        await client.stop()
        return client.diagnostics[uri]

    found = asyncio.run(asyncio.wait_for(diagnostics(), 300))[0].range
    marked = ESSAY[: ESSAY.index("Public libraries offer")].count("\n")
    assert found.start.line <= marked <= found.end.line
