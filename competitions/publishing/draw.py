"""The one value that seeds a tournament's draws: fetched from the beacon, or given by a host."""

import json
from http.client import HTTPException
from urllib.request import Request, urlopen

from django.utils import timezone

from scoring import results

from ..core import limits
from ..core.errors import Conflict, Invalid
from ..jobs.retries import SHORT_WAIT, retry_wait
from ..jobs.runs import finishing, postpone, queue_run
from ..models import Randomness, Run, Tournament, User
from ..people.host_actions import Stage, host_action
from .seals import beacon_address, randomness_of, source_of

SEALED_ONCE = (Stage.SEALED, Stage.PUBLISHED, Stage.CORRECTING)
TIMEOUT_SECONDS = 5
ANSWER_BYTES = 4096  # a real one has about 200
MOST_TRIES = 300  # about a day of them


def record_randomness(tournament: Tournament, value: str, *, host: User) -> Randomness:
    """Store the round's signature, or what the named source showed. It can be repeated, but not replaced."""
    with host_action(tournament, by=host, action="record randomness", stages=SEALED_ONCE) as entry:
        value = _checked(tournament, value)
        entry.details = {"value": value}
        recorded = _record(tournament, value)
        if recorded.value != value:
            raise Conflict("already_drawn", "The draw already has its value, for good.", item="value")
        return recorded


def queue_fetch(tournament: Tournament, beacon: results.Beacon) -> None:
    if beacon_address(beacon):
        queue_run(Run.Kind.BEACON, tournament, not_before=beacon.time)


def fetch_signature(run: Run) -> None:
    tournament = run.tournament
    assert tournament
    signature = None
    if randomness_of(tournament) is None:
        try:
            signature = _checked(tournament, _download(tournament))
        except (OSError, HTTPException, ValueError, LookupError, TypeError, RecursionError, Invalid) as error:
            _try_later(run, f"The beacon gave no valid signature ({str(error)[:200]}).")
            return
    with finishing(run):
        if signature:
            _record(tournament, signature)


def _download(tournament: Tournament) -> str:
    beacon = source_of(tournament)
    assert isinstance(beacon, results.Beacon)
    address = beacon_address(beacon)
    if not address:
        raise Conflict("no_beacon", "This site is set not to fetch from the beacon. Paste the signature.")
    with urlopen(Request(address, headers={"User-Agent": "Brierpatch"}), timeout=TIMEOUT_SECONDS) as answer:
        return str(json.loads(answer.read(ANSWER_BYTES))["signature"])


def _try_later(run: Run, error: str) -> None:
    if run.attempts >= MOST_TRIES:
        raise Conflict("no_beacon", f"{error} Paste the signature, or retry this run.")
    postpone(run, error, timezone.now() + retry_wait(run.attempts, at_most=SHORT_WAIT))


def _checked(tournament: Tournament, value: str) -> str:
    """Check the draw's value, and return it with its spacing and case in the form that is stored."""
    source = source_of(tournament)
    if source is None:
        raise Conflict("no_draw", "This tournament's mechanism has no draw.", item="value")
    if len(value) > limits.TITLE_LENGTH:
        raise Invalid("too_long", f"Use at most {limits.TITLE_LENGTH} characters.", item="value")
    words = value.split()
    value = "".join(words).lower() if isinstance(source, results.Beacon) else " ".join(words)
    if isinstance(source, results.Beacon) and timezone.now() < source.time:
        message = f"Round {source.round} does not appear until {source.time:%Y-%m-%d %H:%M:%S} UTC."
        raise Conflict("too_early", message, item="value")
    try:
        source.randomness(value)
    except results.Invalid as error:
        raise Invalid("bad_randomness", str(error), item="value") from None
    return value


def _record(tournament: Tournament, value: str) -> Randomness:
    """Store the draw's value, unless it has one. Call it with the tournament's row locked."""
    return randomness_of(tournament) or Randomness.objects.create(
        tournament=tournament, value=value, recorded_at=timezone.now()
    )
