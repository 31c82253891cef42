"""What each notice says to each reader."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any

from django.db.models import Min
from django.utils import timezone

from competitions.boards.reading import LoadedRanking, load_board
from competitions.models import Entrant, Forecast, Letter, Notice, Scope, Submission, Tournament, User
from competitions.people.access import profile_of
from competitions.people.addresses import address_of, digest_of, opt_out_path, willing_invitees
from competitions.people.bots import OWNER
from competitions.publishing.results import final_places
from scoring import registry

from .due import closing_questions, closing_test_sets, resolved_questions
from .letters import write_letter
from .outbox import KEPT_FOR

LISTED = 20  # questions named in one letter


def notice_letters(notice: Notice, entrants: Sequence[Entrant]) -> list[Letter]:
    if notice.kind == Notice.Kind.IMPORTED:
        return list(_imported(notice, entrants))
    readers = [entrant for entrant in entrants if entrant.user and _reachable(entrant.user)]
    return list(WRITERS[notice.kind](notice, readers))


def _closing(notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
    closing = closing_questions(*_span(notice), timezone.now()).filter(tournament=notice.tournament)
    questions = list(closing.only("title", "closes_at").order_by("closes_at", "number"))
    forecasts = Forecast.objects.filter(entrant__in=readers, question__in=closing)
    answered = set(forecasts.values_list("entrant", "question").distinct())
    for entrant in readers:
        if missing := [question for question in questions if (entrant.pk, question.pk) not in answered]:
            letter = _to_entrant(notice, entrant, **_listing(missing))
            letter.expires_at = missing[-1].closes_at or letter.expires_at
            yield letter


def _deadline(notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
    if closing_test_sets(_span(notice)[1], timezone.now()).filter(pk=notice.tournament_id).exists():
        submitted = _owners_who_submitted(notice.tournament)
        for entrant in readers:
            if (entrant.spare_of or entrant.number) not in submitted:
                letter = _to_entrant(notice, entrant)
                letter.expires_at = notice.tournament.closes_at or letter.expires_at
                yield letter


def _resolved(notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
    resolved = resolved_questions(*_span(notice)).filter(tournament=notice.tournament)
    if questions := list(resolved.select_related("resolution").defer("description")):
        first = resolved.aggregate(at=Min("resolution__resolved_at"))["at"]
        now, before = _public_rankings(notice.tournament, first)
        lottery = registry.get(notice.tournament.mechanism).lottery
        for entrant in readers:
            rank, was = (each.rank_of(entrant.number) if each else None for each in (now, before))
            standing = {"rank": rank, "ranked": now and now.ranked, "was": was, "lottery": lottery}
            yield _to_entrant(notice, entrant, **_listing(questions), **standing)


def _public_rankings(tournament: Tournament, since: datetime) -> list[LoadedRanking | None]:
    """The current one, and the one that stood at `since`. A board that is out of date gives no rank."""
    boards = tournament.boards.filter(scope=Scope.PUBLIC).order_by("revision").values_list("pk", flat=True)
    ids = (
        boards.filter(revision=tournament.public_revision).last(),
        boards.filter(created_at__lt=since).last(),
    )
    loaded = (load_board(pk) if pk else None for pk in ids)
    return [
        board.rankings[board.shown_mechanism(tournament.mechanism)] if board else None for board in loaded
    ]


def _result(notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
    return (_to_entrant(notice, entrant, version=notice.version) for entrant in readers)


def _clarified(notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
    clarification = notice.clarification
    assert clarification
    forecasts = clarification.question.forecasts.filter(entrant__in=readers)
    answered = set(forecasts.values_list("entrant", flat=True))
    return (_to_entrant(notice, each, clarification=clarification) for each in readers if each.pk in answered)


def _rescored(notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
    tournament, submitted = notice.tournament, _owners_who_submitted(notice.tournament)
    fixed = bool(tournament.closes_at and tournament.closes_at <= notice.created_at)
    for entrant in readers:
        if (entrant.spare_of or entrant.number) in submitted:
            yield _to_entrant(notice, entrant, finals_are_fixed=fixed)


def _owners_who_submitted(tournament: Tournament) -> set[int]:
    """By the number of their main entry, since a person and their bots share one final."""
    return set(
        Submission.objects.filter(entrant__tournament=tournament).values_list(OWNER, flat=True).distinct()
    )


def _announced(notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
    return (_to_entrant(notice, each, subject=notice.subject, text=notice.text) for each in readers)


def _imported(notice: Notice, entrants: Sequence[Entrant]) -> Iterator[Letter]:
    willing = set(willing_invitees([entrant.email.lower() for entrant in entrants]))
    tournament = notice.tournament
    place_of = final_places(tournament)
    for entrant in entrants:
        if (address := entrant.email.lower()) in willing and place_of:
            opt_out = opt_out_path("address", digest_of(address))
            context = {"tournament": tournament, "name": entrant.name, "final": place_of(entrant.number)}
            yield write_letter(notice.kind, address, opt_out, tournament.timezone, **context)


WRITERS: dict[str, Callable[[Notice, Sequence[Entrant]], Iterator[Letter]]] = {
    Notice.Kind.CLOSING: _closing,
    Notice.Kind.DEADLINE: _deadline,
    Notice.Kind.RESOLVED: _resolved,
    Notice.Kind.RESULT: _result,
    Notice.Kind.CLARIFIED: _clarified,
    Notice.Kind.RESCORED: _rescored,
    Notice.Kind.ANNOUNCED: _announced,
}


def _to_entrant(notice: Notice, entrant: Entrant, **context: Any) -> Letter:
    user, tournament = entrant.user, notice.tournament
    letter = write_letter(
        notice.kind,
        address_of(user),
        opt_out_path("user", entrant.user_id),
        profile_of(user).timezone or tournament.timezone,
        tournament=tournament,
        name=profile_of(user).name if tournament.team_size > 1 else entrant.name,  # not a teammate's name
        **context,
    )
    letter.user, letter.expires_at = user, notice.created_at + KEPT_FOR
    return letter


def _listing(questions: Sequence[Any]) -> dict[str, Any]:
    return {"count": len(questions), "questions": questions[:LISTED], "more": len(questions[LISTED:])}


def _span(notice: Notice) -> tuple[datetime, datetime]:
    assert notice.since and notice.through
    return notice.since, notice.through


def _reachable(user: User) -> bool:
    return user.is_active and bool(address_of(user))
