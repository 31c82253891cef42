"""What the site holds about one person, and deleting it."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth import get_user_model
from django.db import transaction
from django.db.models import Exists, OuterRef, Prefetch, QuerySet

from scoring.kinds.text import plain, unpack

from ..core.conf import setting
from ..core.errors import Conflict
from ..core.locks import take_lock
from ..models import (
    ApiToken,
    Draft,
    Entrant,
    FormerEntrant,
    Host,
    IdempotencyKey,
    Letter,
    Profile,
    Reasoning,
    Run,
    Submission,
    Tournament,
    Upload,
    User,
)
from ..models.forecasts import OLDEST_FIRST
from .access import EXCLUDED_STATUSES, entries_of, is_administrator, profile_of, waiting_entries
from .addresses import address_of, letters_to
from .entrants import entry_as_told, own_entries
from .mentions import replace_mentions
from .names import free_name
from .teams import drop_member


def own_data(user: User) -> dict[str, Any]:
    """It says nothing of outcomes or cutoffs, because a private question's are secret."""
    profile = profile_of(user)
    entries = own_entries(user).prefetch_related(
        "comments__question",
        Prefetch("submissions", Submission.objects.defer("data").order_by("number")),
    )
    return {
        "profile": {
            "name": profile.name,
            "email": address_of(user),
            "timezone": profile.timezone,
            "wants_notices": profile.wants_notices,
            "may_host": profile.may_host,
        },
        "hosting": list(_hosted(user).values_list("slug", flat=True)),
        "bots": [bot.name for bot in user.brierpatch_bots.all()],
        "entries": [_entry(entrant) for entrant in entries],
    }


def deletion_obstacles(user: User) -> list[str]:
    """What the user must do first, in words."""
    others = Host.objects.filter(tournament=OuterRef("pk"), active=True).exclude(user=user)
    obstacles = [
        f"You are the only host of “{tournament.title}”. Add a co-host, publish its result, or delete it."
        for tournament in _hosted(user).filter(~Exists(others), published_at=None)
    ]
    if setting("DELETE_ACCOUNTS") and is_administrator(user) and administrators().count() == 1:
        obstacles.append(
            "You are this site’s only administrator. Add another with the “createsuperuser” command."
        )
    return obstacles


def administrators() -> QuerySet[Any]:
    """Only for a site whose accounts are ours: another's user model may lack these fields."""
    return get_user_model()._default_manager.filter(is_superuser=True, is_active=True).order_by("pk")


@transaction.atomic
def delete_own_data(user: User) -> None:
    # Locked before the check, so that two hosts, or administrators, leaving at once cannot both go.
    if setting("DELETE_ACCOUNTS") and is_administrator(user):
        list(administrators().select_for_update(no_key=True))
    _lock_tournaments_of(user)
    if obstacles := deletion_obstacles(user):
        raise Conflict("still_needed", " ".join(obstacles))
    if setting("DELETE_ACCOUNTS"):
        user.delete()  # which calls `erase_traces`, as deleting any user does
    else:
        entered = entries_of(user).values_list("tournament", flat=True).distinct()
        FormerEntrant.objects.bulk_create(FormerEntrant(tournament_id=pk, user=user) for pk in entered)
        erase_traces(user)


@transaction.atomic
def erase_traces(user: User) -> None:
    """Forecasts, boards and results know an entrant only by number, so they stay as they are."""
    _lock_tournaments_of(user)
    known_as = [profile_of(user).name, address_of(user)]
    Reasoning.objects.filter(author=user).delete()
    for entrant in [*waiting_entries(user), *entries_of(user)]:
        if entrant.teammates.exists():
            _erase_from_team(entrant, user, known_as)
        else:
            _anonymise(entrant, known_as)
    _unsign_invitations(user)
    Host.objects.filter(user=user).update(active=False, observes=False)  # the rows stay, to bar entry
    letters_to(user).delete()
    for model in (ApiToken, Draft, Upload, Profile):
        model.objects.filter(user=user).delete()
    user.brierpatch_bots.all().delete()


def _anonymise(entrant: Entrant, known_as: list[str]) -> None:
    known_as = [*known_as, entrant.name, entrant.email]
    entrant.submissions.update(file_name="")
    entrant.forecasts.exclude(note="").update(note="")
    Reasoning.objects.filter(forecast__entrant=entrant).delete()
    entrant.comments.all().delete()
    IdempotencyKey.objects.filter(entrant=entrant).delete()
    Letter.objects.filter(address=entrant.email.lower(), user=None).delete()
    entrant.user, entrant.email, entrant.reason, entrant.team_token = None, "", "", ""
    entrant.bot, entrant.claimable = None, False
    entrant.name = free_name(entrant, f"Anonymous {entrant.number}")
    entrant.save()
    _erase_from_reasons(entrant.tournament, known_as, entrant.name)


def _erase_from_team(team: Entrant, user: User, known_as: list[str]) -> None:
    imported_address = team.email if team.user_id == user.pk else ""
    drop_member(team, user)
    _erase_from_reasons(team.tournament, [*known_as, imported_address], "a former member")


def _erase_from_reasons(tournament: Tournament, names: list[str], by: str) -> None:
    """Those that hosts gave for their decisions about entrants."""
    others = list(tournament.entrants.values_list("name", flat=True))
    for rows in tournament.audit_log.filter(subject__startswith="entrant"), tournament.entrants.all():
        replace_mentions(rows, "reason", names, by, others=others)


def _unsign_invitations(user: User) -> None:
    """Those that are waiting still go out."""
    hosted = list(Host.objects.filter(user=user).values_list("tournament", flat=True))
    runs = Run.objects.filter(kind=Run.Kind.MAIL, arguments__inviting__in=hosted)
    letters = Letter.objects.filter(batch__in=[run.arguments["batch"] for run in runs])
    replace_mentions(letters, "body", [profile_of(user).name], "A host", count=1)


def _hosted(user: User) -> QuerySet[Tournament]:
    return Tournament.objects.filter(hosts__user=user, hosts__active=True).order_by("slug")


def _entry(entrant: Entrant) -> dict[str, Any]:
    return {
        **entry_as_told(entrant),
        "email": entrant.email,
        "is_bot": entrant.is_bot,
        "status": entrant.status,
        "reason": entrant.reason if entrant.status in EXCLUDED_STATUSES else "",  # any other is for hosts
        "joined_at": entrant.joined_at.isoformat(),
        "forecasts": list(_forecasts(entrant)),
        "comments": [
            {"question": each.question.key, "text": each.text, "made_at": each.made_at.isoformat()}
            for each in entrant.comments.all()
        ],
        "submissions": [
            {
                "number": each.number,
                "file": each.file_name,
                "made_at": each.made_at.isoformat(),
                "public_score": each.public_score,
            }
            for each in entrant.submissions.all()
        ],
    }


def _forecasts(entrant: Entrant) -> Iterator[dict[str, Any]]:
    questions = entrant.tournament.questions.defer("description").in_bulk()
    rows = entrant.forecasts.order_by(*OLDEST_FIRST).values_list(
        "question", "packed", "made_at", "note", "reasoning__text"
    )
    for pk, packed, made_at, note, reasoning in rows:
        yield {
            "question": questions[pk].key,
            "title": questions[pk].title,
            **questions[pk].shape.as_json(unpack(packed), plain),
            "made_at": made_at and made_at.isoformat(),
            "note": note,
            "reasoning": reasoning or "",
        }


def _lock_tournaments_of(user: User) -> None:
    parts = entries_of(user), waiting_entries(user), Host.objects.filter(user=user)
    ids = {pk for rows in parts for pk in rows.values_list("tournament", flat=True)}
    for tournament in Tournament.objects.filter(pk__in=ids).order_by("pk"):
        take_lock(tournament)
