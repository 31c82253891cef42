from typing import Any
from urllib.parse import urlencode

from django import forms
from django.utils.timezone import get_current_timezone_name

from scoring.kinds.text import BadValue
from scoring.options import MOST_CHECKPOINTS

from ...core import limits
from ...core.options_and_ranges import read_range
from ...tables.columns import read_column_choice
from ...tables.source import ReadOptions
from .fields import zone_choices

UNDECIDED = ("", "Work it out from the file")
ENCODINGS = {
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "utf-16-le": "UTF-16",
}


FORECAST_ROLES = {
    "name": "The column of names",
    "email": "The column of e-mail addresses",
    "group": "The column of groups, such as sections",
    "made_at": "The column of times",
    "question": "The column of questions, if each row is one forecast",
    "probability": "The column of probabilities, if each row is one forecast",
}
QUESTION_ROLES = {"title": "The column of the questions' wording", "outcome": "The column of outcomes"}
MOST_OFFERED = 200  # headings
TABLES = f"CSV, TSV or XLSX, up to {limits.UPLOAD_BYTES // limits.MEGABYTE} MB."
TABLE_INPUT = forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.zip,.gz"})


class FileForm(forms.Form):
    file = forms.FileField(help_text=TABLES, max_length=255, widget=TABLE_INPUT)


class ReadingForm(forms.Form):
    """Settles what a file leaves open. Its fields are named as in `files.ReadOptions`."""

    scale = forms.ChoiceField(
        label="Probabilities without a % sign",
        required=False,
        choices=[UNDECIDED, ("fraction", "Run from 0 to 1"), ("percent", "Run from 0 to 100")],
    )
    decimal = forms.ChoiceField(
        label="The decimal mark",
        required=False,
        choices=[UNDECIDED, ("point", "A point: 1,234.5"), ("comma", "A comma: 1.234,5")],
    )
    date_order = forms.ChoiceField(
        label="Dates such as 8/9/2027 or 27-09-08",
        required=False,
        choices=[
            UNDECIDED,
            ("dmy", "Have the day first"),
            ("mdy", "Have the month first"),
            ("ymd", "Have the year first"),
        ],
    )
    date_alone = forms.ChoiceField(
        label="A date with no time",
        required=False,
        choices=[
            ("", "Ask me"),
            ("start", "Means the start of that day"),
            ("end", "Means the end of that day"),
        ],
    )
    encoding = forms.ChoiceField(
        label="The encoding, if letters are garbled",
        required=False,
        choices=[("", "Unicode or Western"), *ENCODINGS.items()],
    )
    columns = forms.CharField(
        label="Which column is which",
        required=False,
        max_length=limits.NOTE_LENGTH,
        widget=forms.Textarea({"rows": 2}),
        help_text="One on each line: question=Task reads the column headed Task as the question, "
        "question=Place+Week joins two columns, and ignore=Created drops the column Created.",
    )

    @property
    def query(self) -> str:
        """The query string of the preview that reads the file this way."""
        return urlencode({field.html_name: field.data for field in self if field.data})

    def clean_columns(self) -> tuple[tuple[str, str], ...]:
        try:
            return tuple(
                read_column_choice(line) for line in self.cleaned_data["columns"].splitlines() if line.strip()
            )
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class ImportFilesForm(forms.Form):
    forecasts = forms.FileField(
        label="The forecasts",
        help_text="A form's responses as they were saved, any table of forecasts, or a zip with a file "
        f"for each entrant. {TABLES}",
        max_length=255,
        widget=TABLE_INPUT,
    )
    questions = forms.FileField(
        label="The questions, if you have a file of them",
        required=False,
        help_text="It can give outcomes, options and closes. Without it, the questions are those that the "
        "forecasts name, with any outcomes that are beside them.",
        max_length=255,
        widget=TABLE_INPUT,
    )
    timezone = forms.ChoiceField(
        label="Your time zone",
        required=False,
        choices=zone_choices,
        initial=get_current_timezone_name,
        help_text="Times in the files are read in it, unless they name another.",
    )


class ImportReadingForm(ReadingForm):
    """How to read an import. It offers the files' own headings for the columns that matter most."""

    timezone = forms.ChoiceField(label="Times that name no zone are in", required=False, choices=zone_choices)
    same_name = forms.ChoiceField(
        label="Several rows with one name",
        required=False,
        choices=[("", "Ask me"), ("updates", "Are one person's updates"), ("people", "Are different people")],
    )
    lowest = forms.CharField(
        label="Numbers whose question has no range run from", required=False, max_length=50
    )
    highest = forms.CharField(label="Up to", required=False, max_length=50)
    checkpoints = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=MOST_CHECKPOINTS,
        help_text="More than 1 makes being right early count. Each question then needs an opening and a "
        "close.",
    )

    def __init__(self, data: Any, *, forecasts: list[str], questions: list[str]) -> None:
        """They are the two files' headings. With no file of questions, the forecasts' can hold those too."""
        super().__init__(data, auto_id="read_%s")
        self.fields["columns"].label = "Any other columns"
        roles = {
            name: forms.ChoiceField(
                label=label,
                required=False,
                choices=[
                    ("", "Go by the headings"),
                    *((each, each[:80]) for each in headings[:MOST_OFFERED]),
                ],
            )
            for labels, headings in ((FORECAST_ROLES, forecasts), (QUESTION_ROLES, questions or forecasts))
            for name, label in labels.items()
            if headings
        }
        self.fields = roles | {"columns": self.fields.pop("columns")} | self.fields

    def add_prefix(self, field_name: str) -> str:
        return "title_column" if field_name == "title" else field_name  # the tournament has a title too

    def clean(self) -> None:
        bounds = [self.cleaned_data.pop(name, "") for name in ("lowest", "highest")]
        try:
            self.cleaned_data["range"] = read_range(*bounds) if any(bounds) else ()
        except BadValue as error:
            self.add_error("lowest", str(error))

    def options(self) -> ReadOptions:
        chosen = {name: value for name, value in self.cleaned_data.items() if value and name != "checkpoints"}
        roles = [(name, chosen.pop(name)) for name in (*FORECAST_ROLES, *QUESTION_ROLES) if name in chosen]
        columns = (*roles, *chosen.pop("columns", ()))
        return ReadOptions(**chosen, columns=columns)
