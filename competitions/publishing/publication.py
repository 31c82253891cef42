"""Publishing: from seals and randomness to results that never change."""

from contextlib import ExitStack
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.utils import timezone

from scoring import results
from scoring.results.archive import FORMAT

from .. import signals
from ..core.errors import Conflict
from ..jobs.runs import finishing, keep_lease, queue_run, unfinished_run
from ..models import Archive, AuditEntry, Result, Run, Seal, Tournament, User
from ..people.host_actions import ANY_STAGE, Stage, host_action
from .archives import new_archive, open_archive
from .contenders import find_contenders
from .notices import announce_result
from .sealed_inputs import board_agrees
from .seals import latest_seal_number, randomness_of, seals_of

NOT_PUBLISHABLE: dict[str, str] = {
    Stage.RUNNING: "Seal this tournament first.",
    Stage.PUBLISHED: "The result is already published.",
    Stage.CORRECTING: "A correction is open. Seal it first.",
}


@dataclass(frozen=True)
class Decided:
    seal: Seal
    publication: results.bundles.Publication
    bundle: Archive
    contenders: list[dict[str, Any]]


def request_publication(tournament: Tournament, *, host: User | None) -> Run:
    """Queue the run that decides the winners and publishes them. A second request gets the same run."""
    with host_action(tournament, by=host, action="request publication", stages=ANY_STAGE):
        number = latest_seal_number(tournament)
        _require_publishable(tournament, number)
        waiting = unfinished_run(tournament, Run.Kind.PUBLISH)
        if waiting and waiting.arguments == {"seal": number}:
            return waiting
        return queue_run(Run.Kind.PUBLISH, tournament, seal=number)


def publish_result(run: Run) -> None:
    tournament, number = run.tournament, run.arguments["seal"]
    assert tournament
    _require_publishable(tournament, number)
    with ExitStack() as archives:
        try:
            decided = _decide(tournament, run, number, archives)
        except results.Invalid as error:
            raise Conflict("cannot_publish", str(error)) from None
        _publish(tournament, run, number, decided)


def _publish(tournament: Tournament, run: Run, number: int, decided: list[Decided]) -> None:
    with finishing(run):
        _require_publishable(tournament, number)
        stored = [_store(tournament, each) for each in decided]
        tournament.stage = Stage.PUBLISHED
        tournament.published_at = tournament.published_at or stored[0].published_at
        tournament.save(update_fields=["stage", "published_at"])
        announce_result(tournament, stored[-1].version)
        signals.send_on_commit(signals.result_published, tournament, result=stored[-1])


def _require_publishable(tournament: Tournament, number: int) -> None:
    if tournament.stage != Stage.SEALED:
        raise Conflict("wrong_stage", NOT_PUBLISHABLE[tournament.stage])
    seal = tournament.seals.all()[0]
    if seal.number != number:
        raise Conflict("superseded", f"Seal {number} has been superseded.")
    if seal.is_lottery and randomness_of(tournament) is None:
        wanted = f"the signature of beacon round {seal.round}" if seal.round else "the value of its source"
        raise Conflict("no_randomness", f"The draw is waiting for {wanted}.")


def _decide(tournament: Tournament, run: Run, number: int, archives: ExitStack) -> list[Decided]:
    """Decide each version that is not published yet. Only a lottery can have more than one."""
    published, seals = tournament.results.first(), list(seals_of(tournament).reverse())
    bundle = drawn = _bundle_of(published) if published else None
    if bundle and published and published.drawn_from:
        drawn = bundle.drawn or _bundle_of(tournament.results.get(version=published.drawn_from))
    randomness, redrawn = randomness_of(tournament), 0 if published else _last_redrawn(seals)
    waiting = [seal for seal in seals if not published or seal.version > published.version]
    decided = []
    for seal in {seal.version: seal for seal in waiting}.values():
        reasons = [each.reason for each in waiting if each.version == seal.version]
        bundle = results.publish(
            results.Seal.from_bytes(open_archive(seal.inputs_id)),
            randomness.value if randomness else None,
            corrects=bundle,
            reason="\n".join(reasons) if bundle else "",
            drawn=drawn,
            superseded=[
                results.Superseded(old.digest, new.reason)
                for old, new in pairwise(seals)
                if old.version == new.version <= seal.version
            ],
            format=1 if seal.version <= redrawn else FORMAT,
        )
        drawn = drawn if bundle.publication.drawn_from else bundle
        if seal.number == number and not board_agrees(seal.board, bundle.result.mechanism, bundle.board):
            message = "The stored board is not what the sealed inputs give. Open a correction and seal again."
            raise Conflict("board_differs", message)
        keep_lease(run)
        archive = archives.enter_context(new_archive(tournament, bundle.write))
        decided.append(Decided(seal, bundle.publication, archive, find_contenders(seal, bundle)))
    return decided


def _bundle_of(result: Result) -> results.Bundle:
    return results.Bundle.from_bytes(open_archive(result.bundle_id))


def _last_redrawn(seals: list[Seal]) -> int:
    """The last version that must be published in bundle format 1, or 0.

    Release 0.1.0 promised a version and a draw even to a seal that was replaced before the round, and only
    that format allows it.
    """
    version = max((seal.version for seal in seals if seal.draw_is_open(seal.sealed_at)), default=1)
    return version if version > 1 else 0


def _store(tournament: Tournament, decided: Decided) -> Result:
    publication, outcome = decided.publication, decided.publication.result
    result = Result.objects.create(
        tournament=tournament,
        version=publication.version,
        seal=decided.seal,
        bundle=decided.bundle,
        published_at=timezone.now(),
        reason=publication.reason,
        mechanism=outcome.mechanism,
        places=[[place.place, place.entrant, place.cents] for place in outcome.places],
        passed_over=list(outcome.passed_over),
        contenders=decided.contenders,
        drawn_from=publication.drawn_from,
    )
    AuditEntry.objects.create(tournament=tournament, action="publish", subject=str(result).lower())
    return result
