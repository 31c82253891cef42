"""HTTP clients for a site on loopback.

They share the machine with the server, and what they spend on each request would draw any two throughputs
together. So they speak just enough HTTP/1.1, on one connection each.
"""

import json
import socket
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlencode

T = TypeVar("T")

CSRF_TOKEN = "x" * 32
PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    sent_at: float  # Unix time, by the server's own clock
    received_at: float
    location: str = ""

    @property
    def seconds(self) -> float:
        return self.received_at - self.sent_at

    def expect(self, status: int) -> "Reply":
        if self.status != status:
            raise RuntimeError(f"Expected status {status}, and got {self.status}: {self.body[:500]!r}")
        return self

    def json(self) -> Any:
        return json.loads(self.body)


class Client:
    """One person, who calls the API with a token and opens pages with a session."""

    def __init__(self, port: int, token: str, session: str) -> None:
        self.port = port
        self.as_program = f"Authorization: Bearer {token}\r\nContent-Type: application/json\r\n"
        self.as_browser = f"Cookie: sessionid={session}; csrftoken={CSRF_TOKEN}\r\n"
        self.connection: socket.socket | None = None
        self.used_at = 0.0

    def call(self, method: str, path: str, body: Any = None) -> Reply:
        return self._send(method, path, self.as_program, "" if body is None else json.dumps(body))

    def send_csv(self, path: str, text: str, method: str = "POST") -> Reply:
        return self._send(method, path, self.as_program.replace("application/json", "text/csv"), text)

    def read(self, path: str) -> Any:
        return self.call("GET", path).expect(200).json()

    def read_all(self, path: str) -> Iterator[Any]:
        """The results on every page of a list."""
        page = self.read(f"{path}?page_size=1000")
        yield from page["results"]
        while page["next"]:
            page = self.read(page["next"].partition(f":{self.port}")[2])
            yield from page["results"]

    def open(self, path: str, *, signed_in: bool = True) -> Reply:
        return self._send("GET", path, self.as_browser if signed_in else "", "")

    def submit(self, path: str, **fields: str) -> Reply:
        headers = f"{self.as_browser}Content-Type: application/x-www-form-urlencoded\r\n"
        return self._send("POST", path, headers, urlencode(fields | {"csrfmiddlewaretoken": CSRF_TOKEN}))

    def upload(self, path: str, field: str, text: str) -> Reply:
        parts = {'name="csrfmiddlewaretoken"': CSRF_TOKEN, f'name="{field}"; filename="file.csv"': text}
        body = "".join(
            f"--=\r\nContent-Disposition: form-data; {name}\r\n\r\n{value}\r\n"
            for name, value in parts.items()
        )
        headers = f'{self.as_browser}Content-Type: multipart/form-data; boundary="="\r\n'
        return self._send("POST", path, headers, f"{body}--=--\r\n")

    def twin(self) -> "Client":
        """The same person, on a connection of their own."""
        twin = copy(self)
        twin.connection = None
        return twin

    def close(self) -> None:
        if self.connection:
            self.incoming.close()
            self.connection.close()
            self.connection = None

    def _send(self, method: str, path: str, headers: str, body: str) -> Reply:
        connection, sent_at = self._connected(), time.time()
        start = f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\n"
        connection.sendall(f"{start}{headers}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        status, answer = int(self.incoming.readline().split()[1]), {}
        while line := self.incoming.readline().rstrip():
            name, _, value = line.partition(b": ")
            answer[name] = value
        is_chunked = b"Transfer-Encoding" in answer
        content = (
            b"".join(self._chunks())
            if is_chunked
            else self.incoming.read(int(answer.get(b"Content-Length", 0)))
        )
        if answer.get(b"Connection") == b"close":
            self.close()
        self.used_at = time.time()
        return Reply(status, content, sent_at, self.used_at, answer.get(b"Location", b"").decode())

    def _chunks(self) -> Iterator[bytes]:
        while size := int(self.incoming.readline(), 16):
            yield self.incoming.read(size + 2)[:-2]
        self.incoming.readline()

    def _connected(self) -> socket.socket:
        if self.connection is None or time.time() - self.used_at > 60:  # the server closes idle ones
            self.close()
            self.connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE_SECONDS)
            self.incoming = self.connection.makefile("rb")
        return self.connection


def together(works: Iterable[Callable[[], T]]) -> list[T]:
    """Each in a thread of its own."""
    works = list(works)
    with ThreadPoolExecutor(len(works)) as pool:
        return [future.result() for future in [pool.submit(work) for work in works]]


def repeat_until(end: float, request: Callable[[], T]) -> list[T]:
    results = []
    while time.time() < end:
        results.append(request())
    return results


def throughput(clients: Iterable[Client], request: Callable[[Client], object], seconds: float) -> float:
    """Requests a second, when each client sends its next as soon as it has an answer."""

    def count(client: Client) -> int:
        return len(repeat_until(started + seconds, lambda: bool(request(client))))

    started = time.time()
    return sum(together(partial(count, client) for client in clients)) / (time.time() - started)
