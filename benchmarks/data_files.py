"""A 2 GB data file goes up, is searched for private targets, and comes down. One process does all of it."""

import random
import socket
import time
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import requests

from competitions.core import limits
from tests.servers import wait_for

from .client import Client
from .sites import PATIENCE_SECONDS, embedded_site, step
from .timing import Row, cpu_seconds, format_bytes, format_time, status_bytes

FILE_BYTES, TABLE_BYTES, PICTURE_BYTES = 2 * 2**30, 200 * 10**6, 100_000
TEST_ROWS, COLUMNS = 20_000, 20
MOST_GROWTH = 150 * 10**6
STALLED_READERS = 40  # the server has 8 threads for pages
API = "/api/v1/tournaments/data/"


def rows() -> Iterator[Row]:
    if not Path("/proc/self/status").exists():
        yield Row("A 2 GB data file", "Memory is measured only on Linux", "", None)
        return
    with embedded_site("cpu") as site, requests.Session() as web:
        site.manage("migrate")
        credentials = step(site, "data_file_steps.open_test_set", "data", TEST_ROWS)
        host, server, url = Client(site.port, **credentials), site.serve().pid, site.url + API
        web.trust_env, web.headers["Authorization"] = False, f"Bearer {credentials['token']}"
        checksum = _write_archive(path := site.home / "data.zip")
        host.read(f"{API}files/")
        wait_for(lambda: _is_idle(server))  # it imports torch as it starts
        Path(f"/proc/{server}/clear_refs").write_text("5")  # forgets the peak so far
        before, began = status_bytes("VmRSS", server), time.perf_counter()

        file = _upload(web, url, path)
        arrived = time.perf_counter()
        about = f"{API}uploads/{file}/"
        wait_for(lambda: host.read(about)["state"] != "checking", seconds=PATIENCE_SECONDS, every=0.5)
        assert (host.read(about)["state"], host.read(about)["unread"]) == ("ready", [])
        checked = time.perf_counter()
        with ThreadPoolExecutor(1) as pool:
            download, waits = pool.submit(_download, web, f"{url}files/{file}/"), []
            while not download.done():
                waits.append(host.call("GET", about).expect(200).seconds)
                time.sleep(0.02)
        assert download.result() == checksum
        spans = arrived - began, checked - arrived, time.perf_counter() - checked
        with ExitStack() as readers:
            for _ in range(STALLED_READERS):
                reader = readers.enter_context(socket.create_connection(("127.0.0.1", site.port), 30))
                reader.sendall(
                    f"GET {API}files/{file}/ HTTP/1.1\r\nHost: localhost\r\n{host.as_program}\r\n".encode()
                )
                assert reader.recv(12) == b"HTTP/1.1 200"
            beside = host.call("GET", about).expect(200).seconds
        growth = status_bytes("VmHWM", server) - before

    work = f"The server's growth while a 2 GB zip, with {format_bytes(TABLE_BYTES)} of CSV, goes up and down"
    yield Row(work, format_bytes(growth), f"under {format_bytes(MOST_GROWTH)}", growth < MOST_GROWTH)
    yield Row("Its upload; joining and searching; download", "; ".join(map(format_time, spans)), "none", None)
    yield Row("The slowest request during that download", format_time(max(waits)), "none", None)
    yield Row(f"A request beside {STALLED_READERS} stalled downloads", format_time(beside), "none", None)


def _is_idle(process: int) -> bool:
    before = cpu_seconds(process)
    time.sleep(1)
    return cpu_seconds(process) - before < 0.1


def _write_archive(path: Path) -> int:
    """A simulated table that has every test id, and then pictures of noise. Returns its checksum."""
    dice = random.Random(1)
    features = [",".join(f"{dice.gauss(0, 1):.5f}" for _ in range(COLUMNS)) for _ in range(1_009)]
    picture = b"\xff\xd8\xff\xe0\0" + dice.randbytes(PICTURE_BYTES)
    with zipfile.ZipFile(path, "w") as archive:
        with archive.open("rows.csv", "w") as table:
            table.write(",".join(["id", *(f"x{n}" for n in range(COLUMNS))]).encode())
            for top in range(0, TABLE_BYTES // (len(features[0]) + 8), 1_000):
                table.write("".join(f"\n{n},{features[n % 1_009]}" for n in range(top, top + 1_000)).encode())
        while path.stat().st_size < FILE_BYTES:
            archive.writestr(f"pictures/{len(archive.filelist)}.jpg", picture)
    with path.open("rb") as file:
        return _checksum(iter(lambda: file.read(limits.MEGABYTE), b""))


def _upload(web: requests.Session, url: str, path: Path) -> int:
    about = web.post(f"{url}uploads/", json={"name": path.name, "size": path.stat().st_size}).json()
    with path.open("rb") as file:
        while piece := file.read(limits.PIECE_BYTES):
            about = web.put(f"{url}uploads/{about['id']}/?offset={about['received']}", piece).json()
    return about["id"]


def _download(web: requests.Session, url: str) -> int:
    with web.get(url, stream=True) as answer:
        return _checksum(answer.iter_content(limits.MEGABYTE))


def _checksum(chunks: Iterator[bytes]) -> int:
    total = 0
    for chunk in chunks:
        total = zlib.crc32(chunk, total)
    return total
