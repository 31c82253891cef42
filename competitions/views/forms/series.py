from typing import Any

from django import forms
from django.http import HttpRequest

from ...core import limits
from ...models import Series, Tournament
from ...people.access import Access
from ...series.access import SeriesAccess
from ...series.consent import answer_on_entering
from ...series.parts import part_of
from ...tournaments.settings import free_slug
from .fields import TextBox, WholeNumberField, remember_what_was_shown


class SeriesFields(forms.Form):
    title = forms.CharField(max_length=200)
    description = TextBox(required=False, max_length=limits.TEXT_LENGTH, help_text="Markdown works here.")
    best = WholeNumberField(
        label="Count only each person's best",
        required=False,
        min_value=1,
        max_value=limits.SERIES_TOURNAMENTS,
        help_text="A number of results, such as 3. Leave it empty to count them all. "
        "Once the series has shown a result, a change is dated on its page and mailed to its entrants.",
    )


class SeriesForm(SeriesFields):
    def __init__(self, data: Any, *, series: Series) -> None:
        super().__init__(data, initial={name: getattr(series, name) for name in self.base_fields})
        remember_what_was_shown(self)


class NewSeriesForm(SeriesFields):
    tournaments = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    slug = forms.SlugField(
        label="Address",
        max_length=60,
        required=False,
        help_text="Letters, digits and hyphens, as in /series/stats-101/. It is permanent. "
        "Leave it empty to make one from the title.",
    )
    field_order = ["title", "tournaments"]

    def __init__(self, data: Any, *, free: list[Tournament], chosen: list[str]) -> None:
        super().__init__(data, initial={"tournaments": chosen})
        self.free = {each.slug: each for each in free}
        self.fields["tournaments"].choices = [  # type: ignore[attr-defined]
            (each.slug, f"{each.title} ({each.slug})") for each in free
        ]

    def clean_tournaments(self) -> list[Tournament]:
        return [self.free[slug] for slug in self.cleaned_data["tournaments"]]

    def clean_slug(self) -> str:
        return self.cleaned_data["slug"] or free_slug(self.cleaned_data.get("title", ""))


def offer_series(form: forms.Form, access: Access) -> Series | None:
    """Let the form that copies a tournament put the copy in its series, if this host may add to that."""
    part = part_of(access.tournament)
    if part is None or not SeriesAccess(part.series, access.user).may_add:
        return None
    label = f"Put the copy in the series “{part.series}”"
    form.fields["in_series"] = forms.BooleanField(label=label, required=False, initial=True)
    return part.series


def linking_text(tournament: Tournament) -> str:
    """What every way in says. It does not name the series, which one who asks to join may not see."""
    text = "Unless you keep it apart, people can link this entry to your others in the same series."
    return text if part_of(tournament) else ""


def offer_linking(form: forms.Form, tournament: Tournament) -> str:
    """Let a form by which someone enters keep the entry apart, and return what its page must say."""
    if text := linking_text(tournament):
        if "name" in form.fields:
            form.fields["name"].help_text = "It can be a pseudonym. To keep it secret, keep this entry apart."
        form.fields["apart"] = forms.BooleanField(
            label="Keep this entry apart from my others", required=False
        )
    else:
        form.fields["before_series"] = forms.CharField(widget=forms.HiddenInput, required=False, initial="1")
    return text


def record_linking(request: HttpRequest, tournament: Tournament) -> None:
    """A page from before the tournament was in a series said nothing, so its sender is asked later."""
    if "before_series" not in request.POST:
        answer_on_entering(tournament, request.user, linked="apart" not in request.POST)
