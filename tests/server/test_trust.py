import os
import socket
import stat
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from testkit.classroom import ESSAY
from testkit.copies import docx_in_short_runs
from testkit.daemon import home_with_keys, serving
from wmserver.daemon.problems import explained

PUBLIC = {"/v1/hello", "/v1/session"}


def test_it_listens_on_loopback_alone(daemon):
    sockets = psutil.Process(daemon.pid).net_connections()
    listening = [tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", daemon.port)]


def test_only_the_user_can_read_the_token(daemon):
    assert stat.S_IMODE((daemon.home / "daemon.json").stat().st_mode) == 0o600
    assert daemon.token not in " ".join(psutil.Process(daemon.pid).cmdline())
    assert daemon.token not in (daemon.home / "daemon.log").read_text()


@pytest.mark.parametrize("authorization", [None, "", "Bearer", "Bearer wrong", "Bearer é", "Basic {token}"])
def test_every_endpoint_wants_the_token(daemon, authorization):
    paths = daemon.call("GET", "/v1/openapi.json")["paths"]
    headers = {"Authorization": authorization and authorization.format(token=daemon.token)}
    statuses = {
        daemon.request(method.upper(), path.format(name="example-tutor"), headers=headers).status
        for path in paths.keys() - PUBLIC
        for method in paths[path]
    }
    assert statuses == {401}


@pytest.mark.parametrize(
    "host", ["page.test:{port}", "127.0.0.1.page.test:{port}", "127.0.0.1", "localhost:1"]
)
@pytest.mark.parametrize("path", ["/", "/v1/health", "/v1/hello"])
def test_another_host_is_refused_even_with_the_token(daemon, host, path):
    assert daemon.request("GET", path, headers={"Host": host.format(port=daemon.port)}).status == 403


@pytest.mark.parametrize("origin", ["https://page.test", "http://127.0.0.1:1", "null"])
@pytest.mark.parametrize("method", ["POST", "OPTIONS"])
def test_another_origin_is_refused_even_with_the_token(daemon, origin, method):
    reply = daemon.request(method, "/v1/check", {"text": ""}, headers={"Origin": origin})
    assert reply.status == 403
    assert "Access-Control-Allow-Origin" not in reply.headers


@pytest.mark.parametrize("origin", ["chrome-extension://" + "a" * 32, "moz-extension://0b1c-44d2"])
def test_an_extension_gets_cors_but_still_needs_the_token(daemon, origin):
    unsigned = {"Origin": origin, "Authorization": None}
    preflight = daemon.request("OPTIONS", "/v1/check", headers=unsigned)
    assert (preflight.status, preflight.headers["Access-Control-Allow-Origin"]) == (204, origin)
    assert daemon.request("POST", "/v1/check", {"text": ""}, headers=unsigned).status == 401
    assert daemon.request("POST", "/v1/check", {"text": ""}, headers={"Origin": origin}).status == 200


def test_a_ticket_works_once_and_is_not_the_token(daemon):
    url = daemon.page_url()
    assert daemon.token not in url
    ticket, unsigned = {"ticket": url.partition("=")[2]}, {"Authorization": None}
    assert daemon.request("POST", "/v1/session", ticket, headers=unsigned).json()["token"] == daemon.token
    assert daemon.request("POST", "/v1/session", ticket, headers=unsigned).status == 401


def test_the_page_is_served_and_nothing_beside_it(daemon):
    page = daemon.request("GET", "/", headers={"Authorization": None})
    assert (page.status, page.headers["Cache-Control"]) == (200, "no-store")
    assert daemon.token.encode() not in page.body
    assert {daemon.request("GET", path).status for path in ("/../state.py", "/%2e%2e/sample/key.json")} == {
        404
    }


def test_no_text_reaches_the_disk_or_the_log(tmp_path):
    scratch, canary = tmp_path / "tmp", "quillwort-heliotrope"
    scratch.mkdir()
    untouched = scratch.stat().st_mtime_ns
    text = f"{canary} {ESSAY}"
    with serving(home_with_keys(tmp_path / "home"), TMPDIR=str(scratch)) as daemon:
        daemon.check(text, ignore=canary)
        daemon.page_url(check={"text": text})
        results = [*daemon.check_file(f"{canary}.docx", docx_in_short_runs(text)).values()]
        daemon.check_file(f"{canary}.pdf", f"%PDF-1.4 {text * 1000}")
        for path in ("/v1/class", "/v1/class/csv", "/v1/class/report"):
            assert canary.encode() in daemon.request("POST", path, {"results": results}).body
        daemon.request("POST", f"/v1/check?{canary}", body=f'{{"text": "{canary}')
        with closing(socket.create_connection(("127.0.0.1", daemon.port))) as raw:
            raw.sendall(f"POST /v1/check HTTP/1.1\r\n{canary} is no header\r\n\r\n".encode())
            assert b"400" in raw.recv(100)
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert tmp_path / "home/daemon.log" in written
    assert not [path for path in written if canary in path.name or canary.encode() in path.read_bytes()]
    # Even a file that was deleted at once would have changed this.
    assert scratch.stat().st_mtime_ns == untouched


def test_an_unforeseen_error_is_logged_without_its_message(capsys):
    try:
        int(ESSAY)
    except ValueError as error:
        told = str(explained(error))
    logged = capsys.readouterr().err
    assert "ValueError" in logged
    assert ESSAY[:20] not in logged + told


def test_the_client_stays_light():
    code = (
        "import sys, wmserver.client; print({'aiohttp', 'numba', 'numpy', 'tokenizers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], env=os.environ, text=True).strip() == "set()"
