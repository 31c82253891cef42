from datetime import datetime
from typing import Any

from django.db import migrations
from django.db.models import F, Q
from django.utils import timezone

from scoring.cutoffs import Schedule

OLD_DEFAULT = 0.25


def move_to_auto(apps: Any, schema_editor: Any) -> None:
    """Blend's least weight becomes auto, except under rules that have locked, which keep their number."""
    now = timezone.now()
    tournaments = apps.get_model("competitions", "Tournament").objects.using(schema_editor.connection.alias)
    for tournament in tournaments:
        before = {"least_weight": OLD_DEFAULT} | tournament.options  # an older tournament lacks it
        moves = before["least_weight"] == OLD_DEFAULT and not _is_locked(apps, tournament, now)
        tournament.options = before | {"least_weight": "auto"} if moves else before
        tournament.save(update_fields=["options"])
        if moves and tournament.mechanism == "blend":
            changes = {"options": [before, tournament.options]}
            version = tournament.amendments.filter(question=None).count() + 2
            tournament.amendments.create(version=version, changes=changes)
            reason = "An upgrade of the site changed Blend's default."
            tournament.audit_log.create(action="change settings", reason=reason, details=changes)


def _is_locked(apps: Any, tournament: Any, now: datetime) -> bool:
    checkpoints = tournament.options.get("checkpoints", 1)
    passed = Q(had_cutoff=True) | Q(close_passed=True) | Q(draft=False, closes_at__lte=now) | Q(begun=True)
    times = tournament.questions.filter(draft=False).values_list("opens_at", "shown_at", "closes_at")
    firsts = (Schedule(checkpoints, opens or shown, closes).first() for opens, shown, closes in times)
    submissions = apps.get_model("competitions", "Submission").objects.using(tournament._state.db)
    return (
        bool(tournament.sealed_at)
        or tournament.questions.filter(passed).exists()
        or any(first and first <= now for first in firsts)
        or submissions.filter(entrant__tournament=tournament).exists()
    )


def score_seasons_again(apps: Any, schema_editor: Any) -> None:
    """A question that ended before its first checkpoint may have moved a running season's ranks."""
    tournaments = apps.get_model("competitions", "Tournament").objects.using(schema_editor.connection.alias)
    seasons = tournaments.filter(sealed_at=None, options__checkpoints__gt=1, revision__gt=0)
    seasons.update(revision=F("revision") + 1)
    seasons.filter(public_revision__gt=0).update(public_revision=F("public_revision") + 1)
    for season in seasons:
        season.runs.create(kind="scoring", revision=season.revision)


class Migration(migrations.Migration):
    dependencies = [("competitions", "0015_rescored_submissions")]
    operations = [migrations.RunPython(move_to_auto), migrations.RunPython(score_seasons_again)]
