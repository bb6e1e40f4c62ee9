"""Pages that imitate where essays live. Every name under .test is this one server, on loopback."""

import threading
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple

from testkit.classroom import ESSAY, PASSAGE

TITLE, *PARAGRAPHS = ESSAY.strip().split("\n\n")
OWN = [paragraph for paragraph in PARAGRAPHS if paragraph != PASSAGE]
BODY = "\n\n".join(PARAGRAPHS)


def html_of(paragraphs=PARAGRAPHS):
    return "".join(f"<p{' id=marked' * (each == PASSAGE)}>{escape(each)}</p>" for each in paragraphs)


class Reply(NamedTuple):
    body: bytes = b""
    headers: tuple = (("Content-Type", "text/html; charset=utf-8"),)
    status: int = 200


def redirect(url):
    return Reply(headers=(("Location", url),), status=302)


def document(body, *headers, title="Essay"):
    html = f"<!doctype html><html lang=en><title>{escape(title)}</title>{body}"
    return Reply(html.encode(), Reply().headers + headers)


class Sites:
    def __init__(self, port):
        self._port, self._numbers = port, count()
        self.replies = {}
        self.seen = []
        """Each request's host, address and headers."""

    def add(self, reply, host="page.test", path=None):
        """The address of a `Reply`, of a page's body, or of a function from a request's headers to a `Reply`."""
        path = path or f"/{next(self._numbers)}"
        self.replies[host, path] = document(reply) if isinstance(reply, str) else reply
        return f"http://{host}:{self._port}{path}"

    def grading_tool(self, frame_url, attributes="", host="page.test"):
        page = f"""
            <body style="margin: 0; display: flex; height: 100vh">
            <iframe src="{frame_url}" style="flex: 3" {attributes}></iframe>
            <div style="flex: 1"><h1>Student A</h1>{html_of(OWN[:2])}<textarea>Well argued.</textarea></div>
        """
        return self.add(page, host)

    def google_doc(self, export, account="/u/1"):
        """As in the real editor, the text is on a canvas, and the export wants the cookie that the page set."""
        path = f"/document{account}/d/1Example-{next(self._numbers)}_id"
        sign_in = self.add("<h1>Sign in</h1>" + html_of(OWN), "accounts.test")
        self.add(
            lambda headers: export if "session=1" in headers.get("Cookie", "") else redirect(sign_in),
            "docs.test",
            f"{path}/export?format=txt&tab=t.0",
        )
        editor = (
            "<div>File Edit View Insert Format</div><div class=kix-appview-editor><canvas></canvas></div>"
        )
        page = document(editor, ("Set-Cookie", "session=1; Path=/; HttpOnly"), title="Essay - Google Docs")
        return self.add(page, "docs.test", f"{path}/edit?tab=t.0")

    def exported(self, text):
        """A redirect to another host, which sends the text with a byte-order mark and CRLF."""
        body = ("\ufeff" + text.replace("\n\n", "\r\n\r\n\r\n")).encode()
        headers = (("Content-Type", "text/plain; charset=utf-8"), ("Access-Control-Allow-Origin", "*"))
        return redirect(self.add(Reply(body, headers), "export.test"))


@contextmanager
def serving_sites():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            host = self.headers["Host"].partition(":")[0]
            sites.seen.append((host, self.path, str(self.headers)))
            reply = sites.replies.get((host, self.path), Reply(status=404))
            reply = reply(self.headers) if callable(reply) else reply
            self.send_response(reply.status)
            for header in (*reply.headers, ("Content-Length", len(reply.body))):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        sites = Sites(server.server_port)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield sites
        finally:
            server.shutdown()
