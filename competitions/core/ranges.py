"""A file as a download that can be resumed, or fetched in parts."""

import io
import re
from collections.abc import Callable
from typing import IO

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase

from . import limits
from .http import attachment

ONE_RANGE = re.compile(r"bytes=(\d{0,30})-(\d{0,30})", re.ASCII | re.IGNORECASE)


def ranged_download(
    request: HttpRequest, opener: Callable[[], IO[bytes]], *, name: str, size: int, version: str
) -> HttpResponseBase:
    """The file, or the range of it that was asked for. No browser shows it as a page of this site.

    The web server is handed the open file, so it neither copies it nor keeps a thread for a slow reader.
    """
    tag = f'"{version}"'
    asked = _asked(request, size) if request.headers.get("If-Range", tag) == tag else None
    if asked is not None and not asked:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    part = asked or range(size)
    response: HttpResponse | FileResponse = HttpResponse()
    if request.method != "HEAD":
        response = FileResponse(_Part(opener(), part))
        response.block_size = limits.MEGABYTE
    headers = attachment(name) | {
        "Content-Type": "application/octet-stream",
        "Content-Length": str(len(part)),
        "X-Content-Type-Options": "nosniff",
        "Accept-Ranges": "bytes",
        "ETag": tag,
    }
    if asked:
        response.status_code = 206
        headers["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
    for header, value in headers.items():
        response[header] = value
    return response


def _asked(request: HttpRequest, size: int) -> range | None:
    """Empty if it lies outside the file. None for a bad range or several, which HTTP lets us ignore."""
    found = ONE_RANGE.fullmatch(request.headers.get("Range", "")) if request.method == "GET" else None
    first, last = found.groups() if found else ("", "")
    if not first:
        return range(max(size - int(last), 0), size) if last else None
    if last and int(last) < int(first):
        return None
    return range(min(int(first), size), min(int(last or size) + 1, size))


class _Part(io.RawIOBase):
    """Some bytes of a file, as a file. Not every web server stops at the Content-Length by itself."""

    def __init__(self, file: IO[bytes], part: range) -> None:
        self.file, self.part = file, part
        file.seek(part.start)

    def read(self, size: int = -1) -> bytes:
        left = max(self.part.stop - self.file.tell(), 0)
        return self.file.read(left if size < 0 else min(size, left))

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = self.part.start, self.file.tell(), self.part.stop
        return self.file.seek(origin[whence] + offset) - self.part.start

    def close(self) -> None:
        # Django swaps this for its end of the request. Were the file not marked as closed, the garbage
        # collector would call that again in any thread, and so drop the transaction that it was in.
        super().close()
        self.file.close()
