"""Small made-up files, and ways to save them again."""

import csv
import io

import openpyxl
import pytest

from competitions.formats.questions.files.tournament import read_tournament
from competitions.tables.problems import FileError
from competitions.tables.source import ReadOptions, Source

QUESTIONS = """\
question,title,outcome,options,lower,upper,closes_at
rain,Will it rain in Zürich?,yes,,,,2025-03-20 12:00
cup,Who wins the café's cup?,Red,Red|Green|Blue,,,2025-03-20 12:00
7,Visitors,1250.5,,0,5000,2025-03-20 12:00
tour,Will the band tour?,,,,,
"""
LONG = """\
forecaster,question,option,probability,value,made_at
Zoë,rain,,0.75,,2025-03-04 10:15
Zoë,rain,,0.125,,2025-03-14 16:45
Zoë,cup,Red,0.5,,2025-03-04 10:15
Zoë,cup,Green,0.3,,2025-03-04 10:15
Zoë,cup,Blue,0.2,,2025-03-04 10:15
"O'Neil, Pat",7,,,1000.5,2025-03-05 08:00
"O'Neil, Pat",rain,,1,,2025-03-20 12:00
Sam,tour,,0,,2025-03-06 23:59
"""


def source(content, name="file.csv"):
    return Source(name, content.encode() if isinstance(content, str) else content)


def tournament(forecasts, questions=QUESTIONS, **options):
    return read_tournament(source(forecasts, "f.csv"), source(questions, "q.csv"), ReadOptions(**options))


def refusal(read, *arguments, **options):
    with pytest.raises(FileError) as caught:
        read(*arguments, **options)
    return caught.value


def places(error):
    return [(problem.line, problem.column) for problem in error.problems]


def units(files):
    return [forecast.units for forecast in files.forecasts]


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


def text_of(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def formatted(sheet, number, number_format):
    cell = openpyxl.cell.Cell(sheet, value=number)
    cell.number_format = number_format
    return cell


def workbook(**sheets):
    """A cell is a value, or a number with its format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([formatted(sheet, *cell) if isinstance(cell, tuple) else cell for cell in row])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
