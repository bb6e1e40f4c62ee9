"""A real daemon for a test, in a home of its own, and plain HTTP to it."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from testkit.paths import ROOT, make_home

EXAMPLE_KEY = ROOT / "examples/key.json"


def wait_for(condition, seconds=30):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def home_with_keys(folder, keys=(EXAMPLE_KEY,)):
    home = make_home(folder)
    (home / "keys").mkdir(exist_ok=True)
    for number, key in enumerate(keys):
        shutil.copyfile(key, home / f"keys/{number}.json")
    return home


@dataclass
class Reply:
    status: int
    headers: object
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Daemon:
    home: Path
    port: int
    token: str
    pid: int

    @classmethod
    def of(cls, home):
        return cls(home, **json.loads((home / "daemon.json").read_bytes()))

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start_request(self, method, path, message=None, *, body=None, headers=None):
        """The connection, with the request sent. A header whose value is None is left out."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        body = body if message is None else json.dumps(message)
        connection.request(method, path, body, {name: v for name, v in headers.items() if v is not None})
        return connection

    def request(self, *arguments, **options):
        with closing(self.start_request(*arguments, **options)) as connection:
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def call(self, method, path, message=None):
        reply = self.request(method, path, message)
        assert reply.status == 200, reply.body
        return reply.json()

    def check(self, text, **options):
        return self.call("POST", "/v1/check", {"text": text, **options})

    def check_file(self, name, content, **fields):
        """The results, by source."""
        parts = form(*fields.items(), ("name", name), ("file", content))
        events = [
            json.loads(line) for line in self.request("POST", "/v1/check/files", **parts).body.splitlines()
        ]
        assert events[-1] == {"event": "finished"}
        results = [event["result"] for event in events if event["event"] == "result"]
        return {result.get("report", result)["source"]: result for result in results}

    def page_url(self, **ticket):
        return self.call("POST", "/v1/tickets", ticket)["url"]


@contextmanager
def serving(home, *arguments, **env):
    """Runs `wmlens serve`, without the catalogue unless `env` says otherwise. Its output goes to daemon.log."""
    environment = os.environ | {"WMLENS_HOME": str(home), "WMLENS_CATALOGUE": "off"} | env
    command = [sys.executable, "-m", "wmlens", "serve", *arguments]
    with (home / "daemon.log").open("wb") as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        wait_for(lambda: (home / "daemon.json").exists() or process.poll() is not None)
        assert process.poll() is None, (home / "daemon.log").read_text()
        yield Daemon.of(home)
    finally:
        process.terminate()
        try:
            process.wait(10)
        finally:
            process.kill()


def form(*parts):
    """`body` and `headers` of a multipart request, from (field, value) pairs."""
    body = b"".join(
        f'--edge\r\nContent-Disposition: form-data; name="{field}"\r\n\r\n'.encode()
        + (value.encode() if isinstance(value, str) else value)
        + b"\r\n"
        for field, value in parts
    )
    return {"body": body + b"--edge--\r\n", "headers": {"Content-Type": "multipart/form-data; boundary=edge"}}
