"""A test set's uploads."""

from typing import Any

from django import forms
from django.template.defaultfilters import filesizeformat

from scoring.kinds import Shape
from scoring.metric import Metric
from scoring.metrics import BRIER

from ...core import limits
from ...core.conf import setting
from ...formats.submissions.solutions import stated_shape
from ...tables.source import ReadOptions, Source
from ...tournaments.uploads import read_uploaded
from ..forms.fields import NumberField, TextBox
from ..forms.uploads import FileForm, ReadingForm


class ColumnsForm(forms.Form):
    """Which of a solution's columns is which."""

    target = forms.CharField(
        label="The column of targets",
        required=False,
        max_length=limits.TITLE_LENGTH,
        help_text="Its heading. Needed if the file has other columns too.",
    )
    id = forms.CharField(
        label="The column of ids",
        required=False,
        max_length=limits.TITLE_LENGTH,
        help_text="Its heading. Needed only if the wrong column is taken.",
    )

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        headings = {name: given.pop(name, "") for name in ("id", "target")}
        return given | {"columns": tuple(each for each in headings.items() if each[1])}


class SolutionReadingForm(ColumnsForm, ReadingForm):
    pass


class SubmissionForm(FileForm):
    decimal = ReadingForm.base_fields["decimal"]
    encoding = ReadingForm.base_fields["encoding"]

    def __init__(self, *arguments: Any, most_bytes: int) -> None:
        super().__init__(*arguments)
        self.most_bytes, megabytes = most_bytes, most_bytes // limits.MEGABYTE
        self.fields["file"].help_text = f"CSV, TSV or XLSX, up to {megabytes} MB. It can be zipped."

    def source(self) -> Source:
        return read_uploaded(self.cleaned_data["file"], self.most_bytes)

    def options(self) -> ReadOptions:
        given = self.cleaned_data
        return ReadOptions(
            **{name: given[name] for name in ("decimal", "encoding", "columns") if given.get(name)}
        )


class DescribedSubmissionForm(SubmissionForm):
    description = forms.CharField(
        required=False,
        max_length=limits.DESCRIPTION_LENGTH,
        help_text="Optional: what you tried. Only your team and the hosts see it.",
    )


class BaselineForm(SubmissionForm):
    name = forms.CharField(max_length=limits.NAME_LENGTH, help_text="As the boards will show it.")


class SolutionForm(ColumnsForm, SubmissionForm):
    classes = TextBox(
        rows=3,
        required=False,
        max_length=limits.CLASS_LIST_LENGTH,
        help_text="One a line. Needed if they are numbers, or if the public rows lack one.",
    )
    lower = NumberField(label="Lowest possible number", required=False, max_length=50)
    upper = NumberField(label="Highest possible number", required=False, max_length=50)

    yes = forms.CharField(
        label="The class that is Yes",
        required=False,
        max_length=limits.OPTION_LENGTH,
        help_text="Needed if the targets are two named classes, such as spam and ham.",
    )

    field_order = ["file", "target", "id", "classes", "lower", "upper"]

    def __init__(self, *arguments: Any, metric: Metric) -> None:
        """It asks only what this metric can use."""
        super().__init__(*arguments, most_bytes=limits.TEST_SET_FILE_BYTES)
        self.metric = metric
        if not metric.needs_yes:
            del self.fields["yes"]
        if metric.name == BRIER:
            return
        self.fields["target"].help_text += " Separate several with |."
        if metric.gives == "numbers":
            del self.fields["classes"]
        elif metric.gives == "grades":
            self.fields["classes"].label = "Grades that are words"
            self.fields["classes"].help_text = "One a line, from the lowest."
            self.fields["lower"].label, self.fields["upper"].label = "Lowest grade", "Highest grade"
        else:
            self.fields["classes"].help_text = "One a line. Needed if the public rows lack one."
        if metric.gives != "grades":
            del self.fields["lower"], self.fields["upper"]

    def shape(self) -> Shape | None:
        classes, lower, upper = (self.cleaned_data.get(name, "") for name in ("classes", "lower", "upper"))
        return stated_shape(classes, lower, upper, self.metric.name)


class DataFileForm(forms.Form):
    piece_bytes = limits.PIECE_BYTES
    file = forms.FileField(label="Data file", max_length=limits.KEY_LENGTH)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        most = filesizeformat(setting("DATA_FILE_MEGABYTES") * limits.MEGABYTE)
        self.fields["file"].help_text = f"Any kind, up to {most}. Pack a folder into a zip."
