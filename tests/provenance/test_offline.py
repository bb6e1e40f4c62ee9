"""Reading a file makes no request. Each address here is a server on loopback that the test starts."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO

import c2pa
import pytest
from cryptography import x509
from cryptography.x509.oid import AuthorityInformationAccessOID

from tests.provenance import makers
from wmcore.provenance import trust
from wmcore.provenance.signatures import signature_of
from wmcore.text.documents import read_bytes
from wmcore.text.files.sidecars import Sidecar


@pytest.fixture
def listener(monkeypatch):
    """Its address, and the paths that it was asked for."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def signature(name, data, sidecar=None):
    return signature_of(next(read_bytes(name, data, sidecar)).prose)


def test_a_remote_manifest_is_not_fetched(listener, publisher):
    address, asked = listener
    store, pdf = makers.sign(publisher, "pdf", makers.pdf(), embed=False, remote=f"{address}/a.c2pa")
    found = signature("a.pdf", pdf)
    assert (found.state, "web address" in found.detail, asked) == ("unchecked", True, [])
    assert (signature("a.pdf", pdf, Sidecar(store)).state, asked) == ("trusted", [])
    with suppress(c2pa.C2paError):  # Left to itself the library does ask, so the server can hear it.
        c2pa.Reader("pdf", BytesIO(pdf))
    assert asked == ["/a.c2pa"]


def test_a_certificate_s_revocation_service_is_not_asked(listener):
    address, asked = listener
    service = x509.AccessDescription(
        AuthorityInformationAccessOID.OCSP, x509.UniformResourceIdentifier(address)
    )
    root = makers.issue("Authority", authority=True)
    trust.add(root.certificates[0])
    signer = makers.issue("Example Press", root, extensions=[x509.AuthorityInformationAccess([service])])
    signer.certificates.append(root.certificates[0])
    pdf = makers.sign(signer, "pdf", makers.pdf())[1]
    assert (signature("a.pdf", pdf).state, asked) == ("trusted", [])


def test_addresses_in_text_are_not_followed(listener, publisher):
    address, asked = listener
    page = f'<html><head><link rel="c2pa-manifest" href="{address}/a.c2pa"></head><body>Words.</body></html>'
    notes = f"# -----BEGIN C2PA MANIFEST----- {address}/b.c2pa -----END C2PA MANIFEST-----\nWords.\n"
    assert signature("a.html", page.encode()).state == signature("b.md", notes.encode()).state == "unchecked"
    saved = makers.sign(publisher, "text/plain", page.encode(), embed=False)[0]
    assert signature("a.html", page.encode(), Sidecar(saved)).state == "trusted"
    saved = makers.store_for(publisher, "Words.\n", 0, notes.index("Words"))
    assert signature("b.md", notes.encode(), Sidecar(saved)).state == "trusted"
    assert asked == []
