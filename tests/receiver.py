"""A real web server on loopback, which keeps what is posted to it."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest


class Posted(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        server.received.append(Posted(self.path, dict(self.headers), body))
        if server.hangs:
            while not server.ended.wait(0.05):  # a byte at a time, which no timeout would notice
                self.wfile.write(b"H")
            return
        self.send_response(server.status)
        self.send_header("Location", server.location)
        if server.retry_after:
            self.send_header("Retry-After", server.retry_after)
        self.end_headers()

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(self.server.page.encode())

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    status, location, retry_after, hangs, page = 204, "", "", False, ""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.received, self.ended = [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def handle_error(self, *_):
        """The site hung up."""

    def take(self):
        received, self.received = self.received, []
        return received

    def __exit__(self, *_):
        self.ended.set()
        self.shutdown()
        self.server_close()


@pytest.fixture
def receiver(settings):
    """On a site whose operator lets webhooks reach it."""
    settings.BRIERPATCH = settings.BRIERPATCH | {"WEBHOOK_NETWORKS": ["127.0.0.1/32"]}
    with Receiver() as server:
        yield server
