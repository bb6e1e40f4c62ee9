"""A shared server with members, stand-ins for other remotes, and texts."""

import json
import random
import threading
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from testkit.classroom import UNMARKED
from wmserver.members.database import Database
from wmserver.members.roster import Members


def add_member(home, name, **options):
    with closing(Database(home / "members.sqlite")) as database:
        return Members(database).add(name, **options)


def as_member(server, name, **options):
    return replace(server, token=add_member(server.home, name, **options))


def unrelated(seed, words=120):
    """Unmarked, and with next to no phrase in common with that of another seed."""
    return " ".join(random.Random(seed).choices(UNMARKED.split(), k=words))


def certificate_for_loopback(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test server")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    (folder / "cert.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "key.pem").write_bytes(key.private_bytes(pem, pkcs8, serialization.NoEncryption()))
    return folder / "cert.pem", folder / "key.pem"


class StandIn(ThreadingHTTPServer):
    """Answers every POST with `reply`, and keeps what it was sent."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.status, self.reply, self.headers, self.hangs = 200, {}, {}, False
        self.requests = []
        self.closing = threading.Event()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append((self.path, self.headers["Authorization"], body))
        if server.hangs:
            server.closing.wait()
            return
        content = server.reply if isinstance(server.reply, bytes) else json.dumps(server.reply).encode()
        self.send_response(server.status)
        for name, value in {"Content-Length": len(content), **server.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def standing_in():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
