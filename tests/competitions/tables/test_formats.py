"""Compressed files, and workbooks that cannot be read as they are."""

import gzip
import io
import zipfile

import pytest

from competitions.core import limits
from tests.competitions.formats.questions.files.samples import LONG, refusal, tournament, units, workbook

SHEET = "xl/worksheets/sheet1.xml"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def with_formula(cell, *, calculated):
    archive = zipfile.ZipFile(io.BytesIO(workbook(F=[["Name", "rain", "tour"], ["Ann", "=90/100", 0.2]])))
    members = {name: archive.read(name) for name in archive.namelist()}
    start = members[SHEET].index(b'<c r="B2"')
    members[SHEET] = members[SHEET][:start] + cell + members[SHEET][start:].partition(b"</c>")[2]
    if calculated:
        members["xl/workbook.xml"] = members["xl/workbook.xml"].replace(b'fullCalcOnLoad="1"', b"")
    return zipped(members)


@pytest.mark.parametrize(
    ("value", "calculated"),
    [(b"<v/>", False), (b"", True), (b"<v>0</v>", False)],
    ids=["empty", "none", "zero"],
)
def test_a_formula_that_was_never_calculated_is_refused(value, calculated):
    data = with_formula(b'<c r="B2"><f>90/100</f>' + value + b"</c>", calculated=calculated)
    assert "cell B2 has no saved value" in str(refusal(tournament, data))


@pytest.mark.parametrize(
    ("cell", "rain"),
    [(b'<c r="B2"><f>1-1</f><v>0</v></c>', [(0,)]), (b'<c r="B2" t="str"><f>""</f><v/></c>', [])],
)
def test_a_calculated_formula_is_its_value(cell, rain):
    assert units(tournament(with_formula(cell, calculated=True))) == [*rain, (200000,)]


@pytest.mark.parametrize(
    "data",
    [gzip.compress(LONG.encode()), zipped({"f.csv": LONG, "__MACOSX/._f.csv": "x"})],
    ids=["gz", "zip"],
)
def test_a_compressed_table_is_read(data):
    assert list(tournament(data).forecasts) == list(tournament(LONG).forecasts)


REFUSED = {
    "an ODS workbook": zipped({"mimetype": "", "content.xml": ""}),
    "an XLSB workbook": zipped({"xl/workbook.bin": ""}),
    "an XLS workbook": b"\xd0\xcf\x11\xe0\x00\x00",
    "Give each a file of their own": zipped({"a.csv": LONG, "b.csv": LONG}),
    "not a plain ZIP": zipped({"a.csv": LONG}, zipfile.ZIP_BZIP2),
    "compressed twice": gzip.compress(gzip.compress(LONG.encode())),
    "damaged": gzip.compress(LONG.encode())[:-20],
    "larger than the limit": gzip.compress(b"\n" * (limits.UPLOAD_BYTES + 1)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_other_kinds_of_file_are_refused_by_name(cause):
    assert cause in str(refusal(tournament, REFUSED[cause]))
