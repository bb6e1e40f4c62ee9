import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import wmserver
from testkit.browser import site
from testkit.classroom import ESSAY, submissions_zip
from testkit.daemon import Daemon, home_with_keys, serving, wait_for
from wmcore.errors import WmlensError
from wmserver import lifecycle, link
from wmserver.client import Client


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WMLENS_HOME", str(home_with_keys(tmp_path / "home")))
    monkeypatch.setenv("WMLENS_CATALOGUE", "off")
    yield tmp_path / "home"
    lifecycle.stop()


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_clients_that_start_at_once_get_one_daemon_which_status_and_stop_see(home, wmlens):
    assert (wmlens("status").returncode, wmlens("stop").returncode) == (1, 0)
    command = [sys.executable, "-c", "from wmserver.lifecycle import ensure; print(ensure().pid)"]
    clients = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    (pid,) = {int(client.communicate(timeout=60)[0]) for client in clients}
    assert json.loads(wmlens("status", "--json").stdout)["pid"] == pid
    second = wmlens("serve")
    assert (second.returncode, "already running" in second.stderr) == (2, True)
    assert "Stopped" in wmlens("stop").stdout
    wait_for(lambda: has_ended(pid))
    assert not (home / "daemon.json").exists()


def test_a_killed_daemon_is_replaced_and_whoever_took_its_port_learns_nothing(home):
    client = Client()
    events = list(client.check_file("class.zip", submissions_zip()))
    assert sum(event.event == "result" for event in events) == 6
    old = Daemon.of(home)
    readers = psutil.Process(old.pid).children()
    os.kill(old.pid, signal.SIGKILL)
    wait_for(lambda: all(has_ended(pid) for pid in [old.pid, *(reader.pid for reader in readers)]))
    hello = json.dumps({"proof": "0" * 64, "version": "99.0.0", "outdated": False})
    with site({"/v1/hello": hello}, port=old.port) as stranger:
        assert [report.verdict for report in client.check_many([ESSAY, ""])] == ["found", "too_short"]
    assert readers and stranger.seen
    assert all(seen.startswith("GET /v1/hello") and old.token not in seen for seen in stranger.seen)


def test_the_next_daemon_takes_the_same_port_but_a_new_token(home):
    first = lifecycle.ensure()
    lifecycle.stop()
    second = lifecycle.ensure()
    assert second.port == first.port and second.token != first.token


def test_a_damaged_state_file_heals_with_or_without_a_daemon(home):
    (home / "daemon.json").write_text('{"port": ')
    first = lifecycle.ensure()
    (home / "daemon.json").unlink()
    assert lifecycle.ensure() == first


def test_stop_never_signals_the_pid_in_a_stale_file(home):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        (home / "daemon.json").write_text(json.dumps({"port": 99_999, "token": "old", "pid": bystander.pid}))
        (home / "daemon.lock").touch()
        assert not lifecycle.stop()
        bystander.communicate(b"\n")
    assert bystander.returncode == 0


def test_stop_ends_a_daemon_that_hangs(home, monkeypatch):
    pid = lifecycle.ensure().pid
    monkeypatch.setattr(link, "_GREETING_SECONDS", 0.2)
    os.kill(pid, signal.SIGSTOP)
    assert lifecycle.stop()
    wait_for(lambda: has_ended(pid))


def test_an_upgraded_package_replaces_the_daemon(home, tmp_path, monkeypatch):
    installed = shutil.copytree(Path(wmserver.__file__).parent, tmp_path / "site/wmserver")
    monkeypatch.setenv("PYTHONPATH", str(installed.parent))
    before = lifecycle.ensure().pid
    os.utime(installed / "__init__.py")
    after = lifecycle.ensure().pid
    assert before != after == lifecycle.ensure().pid
    monkeypatch.setattr(link, "own_version", lambda: "99.0.0")
    assert lifecycle.ensure().pid != after


def test_a_daemon_that_cannot_start_is_an_error_that_names_its_log(home, tmp_path, monkeypatch):
    (tmp_path / "aiohttp.py").write_text("raise ImportError('a broken installation')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(WmlensError, match=r"daemon\.log"):
        Client().check("text")
    assert "a broken installation" in (home / "daemon.log").read_text()


def test_a_taken_port_gives_way_and_an_idle_daemon_leaves(home):
    with site({}) as other, serving(home, "--port", str(other.server_port), "--idle", "0.02") as daemon:
        assert daemon.port != other.server_port
        assert daemon.check(ESSAY)["verdict"] == "found"
        wait_for(lambda: has_ended(daemon.pid))
    assert not (home / "daemon.json").exists()
