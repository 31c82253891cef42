"""Simulated phones, which request what a browser with live_phone.js does. They all run in one thread."""

import asyncio
import html
import json
import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from tests.system.site import ROOT

SCRIPT = (ROOT / "competitions/static/competitions/live_phone.js").read_text(encoding="utf-8")
EVERY_SECONDS = int(re.findall(r"EVERY_MS = (\d+)", SCRIPT)[0]) / 1000
AS_THE_SCRIPT = "Accept: application/json\r\n"


@dataclass
class Connection:
    port: int
    cookies: dict[str, str]
    streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def request(self, path: str, headers: str = "", form: dict[str, str] | None = None) -> str:
        """The body of the answer, after any redirect. An error status raises."""
        reader, writer = self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        body, cookies = urlencode(form or {}), "; ".join(map("=".join, self.cookies.items()))
        if form:
            headers += f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}\r\n"
        start = f"{'POST' if form else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\n"
        writer.write(f"{start}Cookie: {cookies}\r\n{headers}\r\n{body}".encode())
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        content = await reader.readexactly(sum(map(int, re.findall(r"Content-Length: (\d+)", head))))
        self.cookies.update(re.findall(r"Set-Cookie: *(\w+)=([^;]*)", head))
        if "Connection: close" in head:
            self.close()
        if int(head.split()[1]) >= 400:
            raise RuntimeError(f"{path}: {head}")
        location = re.search(r"Location: (\S+)", head)
        return await self.request(location[1]) if location else content.decode()

    def close(self) -> None:
        if self.streams:
            self.streams[1].close()
            self.streams = None


@dataclass
class Phone:
    port: int
    name: str
    cookies: dict[str, str] = field(default_factory=dict)
    shown: list[tuple[float, dict[str, Any]]] = field(default_factory=list)  # each step, and when it came

    def __post_init__(self) -> None:
        self.polling, self.other = Connection(self.port, self.cookies), Connection(self.port, self.cookies)

    async def join(self, short_path: str, live_path: str) -> None:
        page = await self.other.request(short_path)
        files = await self._load_files(page, set())
        page = await self.other.request(live_path, form=fields_of(page) | {"name": self.name})
        await self._load_files(page, files)
        self.start = json.loads(html.unescape(re.findall(r'data-start="(.*?)"', page)[0]))
        self.poll_path = re.findall('data-poll="(.*?)"', page)[0]
        self.token = fields_of(page)["csrfmiddlewaretoken"]
        self.shown.append((time.time(), self.start))

    async def follow(self) -> None:
        await asyncio.sleep(random.uniform(0, EVERY_SECONDS))
        while True:
            began, seen = time.time(), self.shown[-1][1]["version"]
            if news := await self.polling.request(f"{self.poll_path}?seen={seen}", AS_THE_SCRIPT):
                self.shown.append((time.time(), json.loads(news)))
                assert not self.shown[-1][1]["answeredElsewhere"]  # or the script would ask for its answer
            await asyncio.sleep(max(0.2, began + EVERY_SECONDS - time.time()))

    async def save(self, texts: list[str]) -> bool:
        """Whether the site says that it has these very texts."""
        form = self.shown[-1][1]["html"]
        boxes = dict(zip(re.findall(r'name="(forecast-[\d-]+)"', form), texts, strict=True))
        headers = f"{AS_THE_SCRIPT}X-CSRFToken: {self.token}\r\n"
        path = re.findall('action="(.*?)"', form)[0]
        reply = json.loads(await self.other.request(path, headers, fields_of(form) | boxes))
        return "error" not in reply and reply["saved"] == texts

    def first_had(self, wanted: Callable[[dict[str, Any]], bool]) -> float | None:
        return next((at for at, news in self.shown if wanted(news)), None)

    def close(self) -> None:
        self.polling.close()
        self.other.close()

    async def _load_files(self, page: str, cached: set[str]) -> set[str]:
        files = set(re.findall(r'"(/static/.*?)"', page))
        for path in files - cached:
            await self.other.request(path)
        return files


def fields_of(page: str) -> dict[str, str]:
    return dict(re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', page))
