"""How this format answers what the rest of the app asks of it."""

from typing import Any

from competitions.models import TestSet, Tournament
from competitions.tournaments.amendments import apply_changes, check_fields

from ..base import Format
from .pages import SubmissionsPages


class SubmissionsFormat(Format):
    name = Tournament.Format.TEST_SET
    pages = SubmissionsPages
    own_defaults = {"daily_submissions": TestSet().daily_submissions}

    def own_settings(self) -> dict[str, Any]:
        return {name: getattr(self.tournament.test_set, name) for name in self.own_defaults}

    def save_own_settings(self, values: dict[str, Any]) -> dict[str, list[Any]]:
        test_set = getattr(self.tournament, "test_set", None) or TestSet(tournament=self.tournament)
        changes = apply_changes(
            test_set, {name: values[name] for name in self.own_defaults if name in values}
        )
        check_fields(test_set)
        test_set.save()
        return changes
