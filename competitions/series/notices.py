"""Mail about a series. It names no tournament, and goes once to someone who has entered several."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..models import Entrant, Letter, Notice, SeriesChange, SeriesConsent, SeriesPart, Teammate
from ..notifications.mail.notices import NoticeKind, letter_to
from .changes import change_text
from .parts import part_of, seen_from


class SeriesNotice(NoticeKind):
    """Each tournament has a copy. Copies share their `subject`, the series' slug, and their `through`."""

    def letters(self, notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
        part = part_of(notice.tournament)
        if part and part.series.slug == notice.subject:
            told = self.already_told(notice, [each.user_id for each in readers])
            for entrant in readers:
                if entrant.user_id not in told:
                    yield letter_to(notice, entrant, series=part.series, text=notice.text)

    def already_told(self, notice: Notice, users: list[Any]) -> set[Any]:
        copies = Notice.objects.filter(kind=self.name, subject=notice.subject, through=notice.through)
        earlier = list(copies.filter(pk__lt=notice.pk).values_list("tournament", flat=True))
        entries = Entrant.objects.filter(tournament__in=earlier, status=Entrant.Status.ACTIVE)
        groups = entries, Teammate.objects.filter(entrant__in=entries)
        return {
            user for rows in groups for user in rows.filter(user__in=users).values_list("user", flat=True)
        }


class BestChanged(SeriesNotice):
    name = "series_best"


class AskedToLink(SeriesNotice):
    name = "series_ask"

    def already_told(self, notice: Notice, users: list[Any]) -> set[Any]:
        answers = SeriesConsent.objects.filter(
            series__slug=notice.subject, tournament=notice.tournament, user__in=users
        )
        return super().already_told(notice, users) | set(answers.values_list("user", flat=True))


def ask_entrants(part: SeriesPart) -> None:
    """Ask those who entered before the tournament was in the series. Putting it back asks nobody again."""
    tournament, slug = part.tournament, part.series.slug
    asked = tournament.notices.filter(kind=AskedToLink.name, subject=slug)
    if tournament.entrants.exclude(user=None).exists() and not asked.exists():
        AskedToLink.announce(tournament, subject=slug, through=part.added_at)


def announce_best(change: SeriesChange, parts: list[SeriesPart]) -> None:
    """Tell the entrants of each tournament, unless that would give a hidden result away."""
    published = [part for part in parts if part.tournament.published_at]
    for part in parts:
        if not part.removed_at and (
            part in published or seen_from(part.tournament, published, change.series)
        ):
            news = {"subject": change.series.slug, "through": change.at, "text": change_text(change)}
            BestChanged.announce(part.tournament, **news)
