"""Links and downloads that both the pages and the API send."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from tempfile import TemporaryFile
from typing import Any

from django.http import FileResponse, HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header

from ..tables.writing import write_csv
from .conf import setting
from .costly_work import COMPUTING

PAGE_SIZE = 50
CSV = "text/csv; charset=utf-8"
LINES_A_PIECE = 1_000


def full_url(request: HttpRequest, path: str) -> str:
    """An absolute link to share. It prefers SITE_URL, because the sender chooses the Host header."""
    return f"{setting('SITE_URL')}{path}" if setting("SITE_URL") else request.build_absolute_uri(path)


def csv_download(name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> StreamingHttpResponse:
    return StreamingHttpResponse(_pieces(header, rows), content_type=CSV, headers=attachment(name))


def public_csv_download(
    name: str, header: Sequence[str], rows: Iterable[Sequence[Any]], count: int
) -> StreamingHttpResponse:
    return public_download(name, _pieces(header, rows), count)


def public_download(name: str, pieces: Iterator[bytes], count: int) -> StreamingHttpResponse:
    """A CSV of `count` rows that anyone can ask for.

    A long one is first written to a temporary file, so that a slow reader does not hold the gate for costly
    work.
    """
    if count <= LINES_A_PIECE:
        return StreamingHttpResponse(pieces, content_type=CSV, headers=attachment(name))
    with COMPUTING.admit():
        file = TemporaryFile()  # noqa: SIM115 (the response closes it)
        file.writelines(pieces)
    file.seek(0)
    return FileResponse(file, content_type=CSV, as_attachment=True, filename=name)


def _pieces(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    lines = write_csv(header, rows)
    while piece := "".join(islice(lines, LINES_A_PIECE)):
        yield piece.encode()


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(as_attachment=True, filename=name) or ""}
