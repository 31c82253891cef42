"""Sealing the inputs."""

import secrets
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from scoring import registry, results
from scoring.results.beacon import LEAD_TIME, Source

from ..core.conf import setting
from ..core.errors import Conflict
from ..core.locks import one_revision, take_lock
from ..jobs.runs import finishing, keep_lease, queue_run, queue_scoring, unfinished_run
from ..models import Archive, AuditEntry, Board, Run, Seal, Tournament, User
from ..people.host_actions import ANY_STAGE, UNSEALED, Stage, host_action
from .archives import new_archive
from .checklist import Checklist
from .draw import queue_fetch
from .sealed_inputs import board_agrees, standing_table, terms_to_seal
from .seals import latest_seal_number, source_of

# The digest covers the beacon's round, so that is chosen before the seal is public. This is time to finish.
HEAD_START = timedelta(minutes=1)
CHANGED = "The tournament changed while it was being sealed. Check it, and seal again."


def request_seal(tournament: Tournament, *, host: User | None) -> Run:
    """Queue the run that seals the tournament. It fails if anything changes first."""
    with host_action(tournament, by=host, action="request seal", stages=ANY_STAGE):
        _require_ready(tournament)
        wanted = _state(tournament)
        waiting = unfinished_run(tournament, Run.Kind.SEAL)
        if waiting and waiting.arguments == wanted:
            return waiting
        return queue_run(Run.Kind.SEAL, tournament, not_before=None, **wanted)


def seal_tournament(run: Run) -> None:
    tournament = run.tournament
    assert tournament
    with one_revision(tournament):
        board, terms = _read(tournament, run)
    try:
        sealed = _seal(tournament, run, board, terms)
    except results.Invalid as error:
        raise Conflict("cannot_seal", str(error)) from None
    with new_archive(tournament, sealed.write) as archive, transaction.atomic():
        take_lock(tournament)  # before the row, as every host action does; it also waits for any forecast
        with finishing(run):
            # An entrant may have asked to join meanwhile, which changes nothing that is sealed.
            if replace(_read(tournament, run)[1], exclusions=terms.exclusions) != terms:
                raise Conflict("changed", CHANGED)
            _store(tournament, board, sealed, archive)


def _state(tournament: Tournament) -> dict[str, int]:
    return {"revision": tournament.revision, "number": latest_seal_number(tournament) + 1}


def _require_ready(tournament: Tournament) -> None:
    if tournament.stage not in UNSEALED:
        raise Conflict("wrong_stage", "This tournament is already sealed.")
    if faults := Checklist(tournament).obstacles:
        raise Conflict(faults[0].code, " ".join(fault.message for fault in faults), faults=faults)


def _read(tournament: Tournament, run: Run) -> tuple[Board, results.Terms]:
    if run.arguments != _state(tournament):
        raise Conflict("changed", CHANGED)
    _require_ready(tournament)
    assert tournament.private_board
    return tournament.private_board, terms_to_seal(tournament, tournament.private_board)


def _seal(tournament: Tournament, run: Run, board: Board, terms: results.Terms) -> results.Seal:
    table = standing_table(tournament, terms, lambda: keep_lease(run))
    keep_lease(run, 0.3)
    rules = replace(terms.rules, source=_source(tournament, run))
    inputs = results.Inputs(replace(terms, rules=rules), *table)
    if not board_agrees(board, rules.mechanism, results.score_inputs(inputs)):
        with host_action(
            tournament, by=None, action="score again", reason="The board differs from the seal."
        ):
            queue_scoring(tournament, public=False)
        raise Conflict("board_differs", "The stored board is not what the inputs give. It is being redone.")
    if rules.source and registry.get(rules.mechanism) not in registry.BUILT_IN:
        results.decide(inputs, bytes(32))  # a plugin's draw must fail now, and not once the value is known
    keep_lease(run, 0.6)
    return results.seal(inputs, secrets.token_bytes(32), first=not tournament.sealed_at)


def _source(tournament: Tournament, run: Run) -> Source | None:
    if tournament.sealed_at or not registry.get(tournament.mechanism).lottery:
        return source_of(tournament)
    if tournament.randomness_source.strip():
        return results.NamedSource(tournament.randomness_source)
    ready_by = timezone.now() + HEAD_START * run.attempts**2
    return results.Beacon.after(ready_by, setting("BEACON_CHAIN") or results.QUICKNET)


def _store(tournament: Tournament, board: Board, sealed: results.Seal, archive: Archive) -> None:
    source, last = sealed.inputs.terms.rules.source, tournament.seals.first()
    beacon = source if isinstance(source, results.Beacon) else None
    now = last.now() if last else timezone.now()
    if last and source:
        # Once its order could be known, a lottery's seal is published whatever follows it.
        version = last.version if last.draw_is_open(now) else last.version + 1
    else:
        version = 1 + tournament.results.count()
    if beacon and not last and beacon.time < now + LEAD_TIME + HEAD_START / 4:
        raise TimeoutError("Sealing took so long that the beacon's round would come too soon after it.")
    seal = Seal.objects.create(
        tournament=tournament,
        number=last.number + 1 if last else 1,
        version=version,
        reason=last.corrections.all()[0].reason if last else "",
        digest=sealed.digest,
        sealed_at=now,
        round=beacon.round if beacon else None,
        round_at=beacon.time if beacon else None,
        source_name=source.name if isinstance(source, results.NamedSource) else "",
        public_part=sealed.public_part(version).to_bytes(),
        inputs=archive,
        board=board,
        public_board_id=tournament.public_board_id,
    )
    tournament.stage, tournament.sealed_at = Stage.SEALED, tournament.sealed_at or now
    tournament.save(update_fields=["stage", "sealed_at"])
    AuditEntry.objects.create(
        tournament=tournament, action="seal", subject=str(seal).lower(), details={"digest": seal.digest}
    )
    if beacon and not last:
        queue_fetch(tournament, beacon)
