"""Real nginx with TLS in front of a shared server, configured as the operators' guide says."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager

from testkit.daemon import wait_for
from testkit.paths import ROOT

_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _is_open(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def _documented(**changes):
    """The guide's `server` block. Each change must apply, so that the guide cannot drift from the test."""
    (block,) = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/operators.md").read_text("utf-8"), re.DOTALL)
    for directive, value in changes.items():
        block, count = re.subn(rf"(?<=\s{directive} ) *[^\s;]+", str(value), block)
        assert count == 1, directive
    return block


@contextmanager
def nginx(upstream_port, folder, certificate, private_key):
    """Yields its port on loopback. It logs to `folder`, and would buffer requests under it."""
    program = shutil.which(
        "nginx", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin", f"{ROOT}/.tools/nginx/bin"])
    )
    assert program, "nginx is not installed"
    port = free_port()
    server = _documented(
        listen=f"127.0.0.1:{port}",
        ssl_certificate=certificate,
        ssl_certificate_key=private_key,
        proxy_pass=f"http://127.0.0.1:{upstream_port}",
    )
    paths = "".join(f"{name}_temp_path {folder}/{name};\n" for name in _TEMPORARY)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; error_log {folder}/error.log warn;\n"
        f"events {{}}\nhttp {{\naccess_log {folder}/access.log;\n{paths}{server}}}\n"
    )
    command = [program, "-p", folder, "-c", folder / "nginx.conf", "-e", folder / "error.log"]
    with subprocess.Popen(command) as process:
        try:
            wait_for(lambda: _is_open(port) or process.poll() is not None)
            assert process.poll() is None, (folder / "error.log").read_text()
            yield port
        finally:
            process.terminate()
