import re
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django import forms
from django.utils import timezone

from scoring import metrics, registry
from scoring.kinds.text import BadValue
from scoring.options import MOST_CHECKPOINTS, Option

from ...core import limits
from ...core.times import time_zones
from ...experiments.planning import BestEntrantsOdds, best_entrants_odds
from ...formats.base import pages_of
from ...formats.questions.imports import LOOKING_BACK, UNASKED
from ...models import Tournament
from ...people.addresses import can_verify_addresses
from ...tables.numerals import read_typed
from ...tournaments.presets import PRESETS, Preset
from ...tournaments.settings import (
    SITE_OPTIONS,
    clean_options,
    default_mechanism,
    free_slug,
    scoring_rules,
    settings_of,
)
from .fields import MomentField, TextBox, WholeNumberField, changed, remember_what_was_shown, zone_choices

EXPECTED_SIZE = ("expected_entrants", "expected_questions")
KEPT_IF_EMPTY = ("format", "crowd", "team_size", "daily_submissions", "metric", "finals")
SETTLED_BY_FILES = (
    *KEPT_IF_EMPTY,
    "timezone",
    "closes_at",
    "entry",
    "walk_ins",
    "domains",
    "timing",
    "checkpoints",
    "groups",
)
WALK_INS_AND_PRIZES = (
    "There are prizes, and walk-ins are allowed. One person can enter many times for more chances to win, "
    "and you have no address for a winner who walked in."
)
LAST, EARLY = "last", "early"
USUAL_CHECKPOINTS = 20
UPLOADS = {
    "chances": "Chances",
    "scores": "Any numbers that put Yes above No",
    "labels": "Classes",
    "grades": "Whole grades",
    "numbers": "Numbers",
}


def official_mechanisms(first: str = registry.RECOMMENDED) -> list[Any]:
    official = (mechanism for mechanism in registry.mechanisms().values() if mechanism.can_be_official)
    return sorted(official, key=lambda mechanism: mechanism.name != first)


def options_of_lotteries_alone() -> list[str]:
    plain = (each for each in registry.mechanisms().values() if not each.lottery)
    shared = {"checkpoints", *(option.name for each in plain for option in each.options)}
    return [name for name in registry.all_options() if name not in shared]


def metric_choices() -> list[tuple[str, list[tuple[str, str]]]]:
    every = metrics.all_metrics().values()
    return [
        (label, [(each.name, each.title) for each in every if each.gives == gives])
        for gives, label in UPLOADS.items()
    ]


class TournamentForm(forms.Form):
    """Creates a tournament, or changes the one given. Each registered scoring option gets a field."""

    title = forms.CharField(max_length=200)
    slug = forms.SlugField(
        label="Address",
        max_length=60,
        required=False,
        help_text="Letters, digits and hyphens, as in /t/spring-2027/. It is permanent. "
        "Leave it empty to make one from the title.",
    )
    # The preset chooses it, so that the defaults on the page are always the format's own.
    format = forms.ChoiceField(required=False, choices=Tournament.Format, widget=forms.HiddenInput)
    description = TextBox(required=False, max_length=limits.TEXT_LENGTH, help_text="Markdown works here.")
    timezone = forms.ChoiceField(label="Time zone", choices=zone_choices)
    closes_at = MomentField(
        label="Forecasting deadline",
        help_text="Set it well before the outcomes are known, or it rewards whoever answers last.",
    )
    visibility = forms.ChoiceField(
        label="Who can see it", choices=Tournament.Visibility, widget=forms.RadioSelect
    )
    entry = forms.ChoiceField(
        label="Who can enter",
        choices=Tournament.Entry,
        widget=forms.RadioSelect,
        help_text="A members-only tournament needs your approval or an invitation link. With approval, "
        "anyone who has its address can ask to join, and sees nothing else.",
    )
    walk_ins = forms.BooleanField(
        label="Walk-ins can join with a nickname",
        required=False,
        help_text="They need no account, so one person can make several. That needs open entry, Standard, "
        "neutral scores for missed questions, and a crowd that answering does not reveal.",
    )
    domains = forms.CharField(
        label="Only addresses at these domains can enter",
        required=False,
        max_length=limits.NOTE_LENGTH,
        help_text="Such as example.edu, which includes the domains under it. Entrants must have confirmed "
        "their address. Leave it empty for any address.",
    )
    team_size = forms.IntegerField(
        label="Largest team",
        required=False,
        min_value=1,
        max_value=limits.TEAM_SIZE,
        help_text="A team is one entrant, with one name and one prize. With 1, there are no teams.",
    )
    allow_proposals = forms.BooleanField(
        label="Entrants can propose questions",
        required=False,
        help_text="You edit and accept each one, or decline it. Others see only those that you accept.",
    )
    group_label = forms.CharField(
        label="What a group is called",
        required=False,
        max_length=limits.GROUP_LENGTH,
        help_text="Such as Section or Department.",
    )
    groups = TextBox(
        label="The groups",
        required=False,
        max_length=limits.GROUPS * (limits.GROUP_LENGTH + 1),
        help_text="One on each line. Change one line at a time to rename a group. "
        "Emptying the list takes everyone out of their group.",
    )
    entrants_choose_group = forms.BooleanField(
        label="Entrants choose their own group",
        required=False,
        help_text="They choose once. A group that you give them comes first.",
    )
    daily_submissions = forms.IntegerField(
        label="Submissions a day", required=False, min_value=1, max_value=limits.DAILY_SUBMISSIONS
    )
    late_submissions = forms.BooleanField(
        label="Allow late submissions",
        required=False,
        help_text="After the deadline, files are still scored, but never ranked.",
    )
    metric = forms.ChoiceField(
        required=False,
        choices=metric_choices,
        help_text="It scores each submission. The list is grouped by what entrants upload. "
        "If you change it after uploading the solution, you upload that again.",
    )
    finals = forms.IntegerField(
        label="Finals for each entrant",
        required=False,
        min_value=1,
        max_value=limits.FINALS,
        help_text="The best of them on the private rows counts.",
    )
    secret_targets = forms.BooleanField(
        label="Keep the targets secret",
        required=False,
        help_text="So that you can use them again. Only hosts can then check the result.",
    )
    targets_in_rounds = forms.BooleanField(
        label="Targets arrive in rounds",
        required=False,
        help_text="After the deadline you release each round's targets, for good, and the board follows.",
    )

    mechanism = forms.ChoiceField(
        choices=lambda: [(mechanism.name, mechanism.title) for mechanism in official_mechanisms()],
        error_messages={"required": "Choose the mechanism that will pick the winner."},
    )
    timing = forms.ChoiceField(
        label="Which forecasts count?",
        required=False,
        widget=forms.RadioSelect,
        choices=[
            (LAST, "The last forecast counts"),
            (EARLY, "Being right early counts: the forecast that stands is scored at each checkpoint"),
        ],
    )
    crowd = forms.ChoiceField(
        label="When do entrants see the crowd's forecast?",
        required=False,
        choices=Tournament.Crowd,
        widget=forms.RadioSelect,
        help_text="The last two show it on open questions, so they need Standard or Peer log. Under other "
        "mechanisms, copying it would raise an entrant's chance of winning.",
    )
    prizes = TextBox(
        rows=3, required=False, max_length=2000, help_text="One amount a line, first place first."
    )
    currency = forms.CharField(required=False, max_length=10)
    bots_can_win = forms.BooleanField(label="Bots can be ranked and win", required=False)
    final_scope = forms.ChoiceField(label="The winner is decided on", choices=Tournament.FinalScope)
    randomness_source = forms.CharField(
        label="Randomness for a lottery",
        required=False,
        max_length=200,
        help_text="Leave it empty for the public drand beacon, which anyone can check. With no network, "
        "name another public source, such as “ten dice rolled in class”.",
    )

    expected_entrants = WholeNumberField(
        label="Entrants you expect", min_value=1, initial=100, required=False
    )
    expected_questions = WholeNumberField(
        label="Questions you expect", min_value=1, initial=30, required=False
    )

    def __init__(
        self,
        data: Any,
        *,
        tournament: Tournament | None = None,
        locked: bool = False,
        preset: Preset = PRESETS["class"],
    ) -> None:
        self.tournament = tournament
        self.asks = ["title", *(("closes_at", "metric") if tournament else preset.asks)]
        current = tournament or Tournament(options=registry.clean_options(SITE_OPTIONS))
        initial = settings_of(current) | {"format": current.format}
        initial |= registry.clean_options(current.installed_options)  # with any option newer than it
        initial["prizes"] = "\n".join(f"{Decimal(cents) / 100}" for cents in current.prizes)
        initial["domains"] = ", ".join(current.domains)
        initial["groups"] = "\n".join(current.groups)
        early = current.checkpoints > 1
        initial |= {
            "timing": EARLY if early else LAST,
            "checkpoints": current.checkpoints if early else USUAL_CHECKPOINTS,
        }
        usual = default_mechanism(preset.settings.get("format", current.format))
        self.recommended = preset.settings.get("mechanism", usual)
        if tournament is None:
            initial |= {"timezone": timezone.get_current_timezone_name(), "mechanism": self.recommended}
            if preset.days:
                last_day = timezone.localtime() + timedelta(days=preset.days)
                initial["closes_at"] = last_day.replace(hour=23, minute=59)
            initial |= preset.settings
        super().__init__(data, initial=initial)
        self.fields |= {name: _option_field(option) for name, option in registry.all_options().items()}
        self.fields["checkpoints"] = forms.IntegerField(
            min_value=1,
            max_value=MOST_CHECKPOINTS,
            required=False,
            help_text="How many times each question is scored, evenly spaced from its opening to its close.",
        )
        if not (current.domains or can_verify_addresses()):
            del self.fields["domains"]
        self.planned = tournament or Tournament(format=self._format())
        self.unused = self._unused_fields()
        for name in self.unused & self.fields.keys():
            del self.fields[name]
        _reword(self, self.planned)
        if not preset.days:
            self.fields[
                "closes_at"
            ].help_text = "You can leave it empty, and give each question its own close."
        if tournament:
            remember_what_was_shown(self)
        if locked:
            rules = scoring_rules(current) | {"timing"} | registry.all_options().keys()
            for name in rules & self.fields.keys():
                self.fields[name].disabled = True

    def _format(self) -> str:
        sent = self.data.get("format")
        return sent if sent in Tournament.Format.values else self.initial["format"]

    def _unused_fields(self) -> set[str]:
        unasked = ("slug", "format") if self.tournament else pages_of(self.planned).unasked_at_first
        return _fields_of_other_formats(self.planned) | set(unasked)

    @property
    def first_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.asks if name in self.fields]

    @property
    def other_fields(self) -> dict[str, forms.BoundField]:
        """By name. A new tournament's form folds these away."""
        return {name: self[name] for name in self.fields if name not in self.asks}

    @property
    def has_folded_errors(self) -> bool:
        return bool(self.errors.keys() - set(self.asks))

    @property
    def walk_in_warning(self) -> str:
        has_both = "walk_ins" in self.fields and self["walk_ins"].value() and self["prizes"].value()
        return WALK_INS_AND_PRIZES if has_both else ""

    @property
    def option_fields(self) -> list[forms.BoundField]:
        shown = self.fields.keys() - {"checkpoints", *options_of_lotteries_alone()}
        return [self[name] for name in registry.all_options() if name in shown]

    @property
    def lottery_fields(self) -> list[forms.BoundField]:
        names = [*EXPECTED_SIZE, "randomness_source", *options_of_lotteries_alone()]
        return [self[name] for name in names if name in self.fields]

    @property
    def mechanisms(self) -> list[Any]:
        """The mechanisms that can be official, apart from the lotteries. The recommended one is first."""
        return [each for each in official_mechanisms(self.recommended) if not each.lottery]

    @property
    def lottery_mechanisms(self) -> list[Any]:
        return [each for each in official_mechanisms() if each.lottery]

    @property
    def shows_lotteries(self) -> bool:
        picked = any(each.name == self["mechanism"].value() for each in self.lottery_mechanisms)
        return picked or any(field.errors for field in self.lottery_fields)

    @property
    def mechanism_shown(self) -> str:
        """The mechanism that the page first showed.

        The template draws this field, and its hidden twin, itself.
        """
        return self.data.get("initial-mechanism", self.initial["mechanism"])

    def full_clean(self) -> None:
        zone = self.data.get("timezone")
        with timezone.override(zone if zone in time_zones() else timezone.get_current_timezone()):
            super().full_clean()

    def clean_prizes(self) -> list[int]:
        try:
            amounts = [
                read_typed(line)[0] for line in self.cleaned_data["prizes"].splitlines() if line.strip()
            ]
        except BadValue as error:
            raise forms.ValidationError(f"{error} Write amounts like 1,000 or 12.50.") from None
        if any(int(amount.as_tuple().exponent) < -2 for amount in amounts):
            raise forms.ValidationError("An amount has at most two decimals. Write a thousand as 1000.")
        return [int(amount * 100) for amount in amounts]

    def clean_groups(self) -> list[str]:
        return self.cleaned_data["groups"].splitlines()

    def clean_domains(self) -> list[str]:
        return re.findall(r"[^\s,;]+", self.cleaned_data["domains"])

    def clean(self) -> None:
        values = self.cleaned_data
        values |= {name: self.initial[name] for name in KEPT_IF_EMPTY if not values.get(name)}
        if (
            values["metric"] != metrics.BRIER
        ):  # the stylesheet then hides the mechanisms, but one is still sent
            values["mechanism"] = "standard"

    def unseen_odds(self) -> BestEntrantsOdds | None:
        """The odds of a newly picked lottery, which a host must see before it is saved.

        None once `odds_key` shows that they have.
        """
        values = self.cleaned_data
        mechanism = registry.get(values["mechanism"])
        picked = "mechanism" in self.changed_data and mechanism.lottery
        will_be_refused = mechanism.copying_pays and Tournament(crowd=values["crowd"]).shows_open_crowd
        if not picked or will_be_refused or self.data.get("odds_seen") == self.odds_key:
            return None
        options = clean_options(self._lottery_options())
        sizes = (values[name] or self.fields[name].initial for name in EXPECTED_SIZE)
        return best_entrants_odds(values["mechanism"], options, *sizes)

    @property
    def odds_key(self) -> str:
        sizes = [self.cleaned_data[name] for name in EXPECTED_SIZE]
        return " ".join(map(str, [self.cleaned_data["mechanism"], *self._lottery_options().values(), *sizes]))

    def _lottery_options(self) -> dict[str, Any]:
        options = registry.get(self.cleaned_data["mechanism"]).options
        return {each.name: self.cleaned_data.get(each.name, self.initial[each.name]) for each in options}

    def settings(self) -> dict[str, Any]:
        """The settings for `create_tournament` or, for an existing tournament, just those that changed."""
        values = changed(self) if self.tournament else dict(self.cleaned_data)
        values = {name: value for name, value in values.items() if name not in self.unused}
        if "metric" in values:
            values["mechanism"] = self.cleaned_data["mechanism"]
        if values.get("mechanism", "standard") != "standard" and "finals" in self.fields:
            values["finals"] = 1  # it is hidden, as the other mechanisms allow one
        if not (self.tournament or values["slug"]):
            values["slug"] = free_slug(values["title"])
        deadline = self.initial["closes_at"]
        if "timezone" in values and deadline and deadline > timezone.now():
            values["closes_at"] = self.cleaned_data["closes_at"]  # the same digits now mean another moment
        if values.pop("timing", None) is not None or "checkpoints" in values:
            early = self.cleaned_data["timing"] == EARLY
            values["checkpoints"] = (self.cleaned_data["checkpoints"] or USUAL_CHECKPOINTS) if early else 1
        options = {name: values.pop(name) for name in registry.all_options() if name in values}
        values = {name: value for name, value in values.items() if name not in EXPECTED_SIZE}
        return values | ({"options": options} if options else {})


class ImportForm(TournamentForm):
    """The settings of an imported tournament, without those that its files settle."""

    def __init__(self, data: Any, *, title: str) -> None:
        super().__init__(data)
        self.initial.update(UNASKED, title=title)
        self.initial.update(LOOKING_BACK)
        self.asks = ["title", "visibility"]
        for name in SETTLED_BY_FILES:
            self.fields.pop(name, None)

    def clean(self) -> None:
        self.cleaned_data["crowd"] = self.initial["crowd"]


class CopyForm(forms.Form):
    title = TournamentForm.base_fields["title"]
    slug = TournamentForm.base_fields["slug"]
    closes_at = MomentField(label="Forecasting deadline", required=True)
    as_drafts = forms.BooleanField(label="Keep the questions as drafts until I open each one", required=False)

    def __init__(self, data: Any, *, tournament: Tournament) -> None:
        super().__init__(data, initial={"title": tournament.title, "as_drafts": tournament.is_live_round})
        self.fields["closes_at"].help_text = pages_of(tournament).words.copy_deadline
        if tournament.closes_at is None:
            self.fields["closes_at"].required = False
            self.fields["closes_at"].help_text += " Leave it empty to have none, as now."
        _reword(self, tournament)
        for name in _fields_of_other_formats(tournament) & self.fields.keys():
            self.fields[name].widget = forms.HiddenInput()

    def clean_slug(self) -> str:
        return self.cleaned_data["slug"] or free_slug(self.cleaned_data.get("title", ""))


def _reword(form: forms.Form, tournament: Tournament) -> None:
    reword = pages_of(tournament).words.reword
    for field in form.fields.values():
        field.label, field.help_text = field.label and reword(str(field.label)), reword(str(field.help_text))
    if isinstance(scope := form.fields.get("final_scope"), forms.ChoiceField):
        scope.choices = [(value, reword(str(label))) for value, label in Tournament.FinalScope.choices]


def _fields_of_other_formats(tournament: Tournament) -> set[str]:
    every = {name for each in Tournament.Format for name in pages_of(Tournament(format=each)).form_fields}
    return every - set(pages_of(tournament).form_fields)


def _option_field(option: Option) -> forms.Field:
    described: dict[str, Any] = {"label": option.label, "help_text": option.help}
    if isinstance(option.default, bool):
        return forms.BooleanField(required=False, **described)
    if option.choices:
        return forms.ChoiceField(choices=[(choice, choice) for choice in option.choices], **described)
    return forms.CharField(max_length=50, **described)
