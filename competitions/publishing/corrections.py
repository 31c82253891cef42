"""Reopening a seal for a correction, and withdrawing one."""

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from scoring import results

from ..boards.reading import load_board
from ..core.errors import Conflict
from ..formats.base import format_of
from ..models import Correction, Seal, Tournament, User
from ..people.entrants import barred_numbers, excluded_numbers
from ..people.host_actions import ANY_STAGE, Stage, host_action, require_reason
from .archives import open_archive
from .checklist import NAMED, Checklist


def open_correction(tournament: Tournament, *, host: User, reason: str) -> Correction:
    """Let outcomes and entrants change again, until the next seal. Everyone can read the reason."""
    reason = require_reason(reason)
    with host_action(tournament, by=host, action="open correction", reason=reason, stages=ANY_STAGE) as entry:
        if tournament.stage == Stage.RUNNING:
            raise Conflict("wrong_stage", "Nothing is sealed yet, so there is nothing to correct.")
        if tournament.stage == Stage.CORRECTING:
            raise Conflict("wrong_stage", "A correction is already open.")
        seal = tournament.seals.all()[0]
        entry.subject = str(seal).lower()
        tournament.stage = Stage.CORRECTING
        tournament.save(update_fields=["stage"])
        return tournament.corrections.create(seal=seal, reason=reason, opened_at=timezone.now())


def withdraw_correction(tournament: Tournament, *, host: User) -> Correction:
    """Let the last seal stand again. The correction stays on the public list, marked as withdrawn."""
    with host_action(tournament, by=host, action="withdraw correction", stages=ANY_STAGE) as entry:
        if tournament.stage != Stage.CORRECTING:
            raise Conflict("wrong_stage", "No correction is open.")
        correction = tournament.corrections.all()[0]
        if changed := changes_since(correction.seal):
            listed = ", ".join(changed[:NAMED]) + ", …" * bool(changed[NAMED:])
            raise Conflict("changed", f"Put back what the correction has changed, or seal it: {listed}.")
        if Checklist(tournament).scoring != "current":
            raise Conflict(
                "scoring_pending", "The boards still show the changes. Wait for scoring to finish."
            )
        entry.subject = str(correction.seal).lower()
        correction.withdrawn_at = timezone.now()
        correction.save(update_fields=["withdrawn_at"])
        published = tournament.results.filter(seal=correction.seal).exists()
        tournament.stage = Stage.PUBLISHED if published else Stage.SEALED
        tournament.save(update_fields=["stage"])
        return correction


def open_corrections(tournament: Tournament) -> list[Correction]:
    """The corrections that no published result has answered yet, oldest first."""
    published = tournament.results.values_list("seal__number", flat=True).first() or 0
    return list(tournament.corrections.filter(seal__number__gte=published, withdrawn_at=None).order_by("id"))


def withdrawn_corrections(tournament: Tournament) -> QuerySet[Correction]:
    return tournament.corrections.exclude(withdrawn_at=None)


def changes_since(seal: Seal) -> list[str]:
    """The outcomes and entrants that a correction has changed and not put back."""
    tournament, terms = seal.tournament, results.read_terms(open_archive(seal.inputs_id))
    entrants = {*terms.excluded, *terms.passed_over} ^ set(excluded_numbers(tournament))
    scored = np.flatnonzero(
        load_board(seal.board_id).answered
    ).tolist()  # one may have joined since that board
    entrants |= (set(terms.barred) ^ set(barred_numbers(tournament))).intersection(scored)
    return format_of(tournament).changes_since(terms) + [f"entrant {number}" for number in sorted(entrants)]
