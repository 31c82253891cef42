from django import forms

from .. import limits

UNDECIDED = ("", "Work it out from the file")


class FileForm(forms.Form):
    file = forms.FileField(
        help_text=f"CSV, TSV or XLSX, up to {limits.UPLOAD_BYTES // limits.MEGABYTE} MB.",
        max_length=255,
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}),
    )


class ReadingForm(forms.Form):
    """Settles what a file leaves open. Its fields are those of `files.ReadOptions`."""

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
        label="Dates such as 8/9/2027",
        required=False,
        choices=[UNDECIDED, ("dmy", "Have the day first"), ("mdy", "Have the month first")],
    )
