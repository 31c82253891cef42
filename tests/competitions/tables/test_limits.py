"""Files that are small on disk and huge once read, tried in a process with little memory and time."""

import io
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest

from competitions.core import limits
from competitions.formats.questions.files.questions import read_questions
from competitions.formats.questions.files.upload import read_upload
from scoring.kinds import Binary
from tests.competitions.formats.questions.files.samples import refusal, source, tournament, workbook

READ_UNDER_A_CAP = """
import resource, sys
from competitions.formats.questions.files.questions import read_questions
from competitions.tables.problems import FileError
for limit, most in (resource.RLIMIT_AS, 1200 * 2**20), (resource.RLIMIT_CPU, 20):
    resource.setrlimit(limit, (most, most))
for path in sys.argv[1:]:
    try:
        print(read_questions(path))
    except FileError as error:
        print(error.problems[0].cause)
"""
SHEET = "xl/worksheets/sheet1.xml"


def with_member(name, content, compression=zipfile.ZIP_DEFLATED):
    """A sound workbook with one member replaced, and put last."""
    buffer = io.BytesIO()
    sound = zipfile.ZipFile(io.BytesIO(workbook(Sheet=[["question"], ["a"]])))
    with zipfile.ZipFile(buffer, "w") as archive:
        for member in sound.namelist():
            if member != name:
                archive.writestr(member, sound.read(member))
        archive.writestr(name, content, compression)
    return buffer.getvalue()


def with_cells(*references):
    cells = "".join(f'<row><c r="{reference}"><v>1</v></c></row>' for reference in references)
    return with_member(SHEET, f"<worksheet><sheetData>{cells}</sheetData></worksheet>")


def three_gigabytes(claimed_size):
    """A workbook whose sheet is one compressed megabyte of spaces, 3,072 times over."""
    packer = zlib.compressobj(wbits=-15)
    megabyte = packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH)
    data = bytearray(with_member(SHEET, megabyte * 3072 + packer.flush(), zipfile.ZIP_STORED))
    for header, method_at in ((data.rindex(b"PK\3\4"), 8), (data.rindex(b"PK\1\2"), 10)):
        struct.pack_into("<H", data, header + method_at, zipfile.ZIP_DEFLATED)
        struct.pack_into("<I", data, header + method_at + 14, claimed_size)
    return bytes(data)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")
def test_huge_files_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    cases = [
        (three_gigabytes(claimed_size=3 * 2**30), "too large once unpacked"),
        (three_gigabytes(claimed_size=1000), "damaged"),
        (with_cells("A1", "XFD1048576"), "too large once unpacked"),
        (with_cells("A1", "CC1000000"), "too large once unpacked"),
        (with_cells("A1", "K1000000"), "too large once unpacked"),
        (b"question\n" + b"a\n" * 1_000_000, "at most 5,000 questions"),
        (b"a," * 1_000_000, "more than 20,000 columns"),
        (b"question\n" + b"a" * 9_000_000, "far too long"),
        (b"", "larger than the limit of 1,024 MB"),
    ]
    paths = [tmp_path / str(number) for number in range(len(cases))]
    for path, (data, _) in zip(paths, cases, strict=True):
        path.write_bytes(data)
    with paths[-1].open("wb") as sparse:
        sparse.truncate(4 * limits.IMPORT_BYTES)
    command = [sys.executable, "-X", "utf8", "-c", READ_UNDER_A_CAP, *paths]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    assert done.stderr == ""
    for printed, (_, cause) in zip(done.stdout.splitlines(), cases, strict=True):
        assert cause in printed


def test_a_workbook_that_takes_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_SECONDS", 0.001)
    assert "takes too long" in str(refusal(read_questions, source(workbook(Sheet=[["question"], ["a"]]))))


def test_too_many_entrants(monkeypatch):
    monkeypatch.setattr(limits, "ENTRANTS", 2)
    assert tournament("name,rain\nA,1\nB,1\n").forecasters == ["A", "B"]
    assert "line 4: A tournament can have at most 2" in str(refusal(tournament, "name,rain\nA,1\nB,1\nC,1\n"))


def test_too_many_rows_in_an_upload(monkeypatch):
    monkeypatch.setattr(limits, "BATCH", 1)
    error = refusal(read_upload, source("id,pred\n" + "a,1\n" * 99), [("a", "a", Binary())])
    assert str(error) == "file.csv, line 52: One entrant's file can have at most 50 rows."
