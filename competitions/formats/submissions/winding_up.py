"""What “Finish” does about a test set's deadline and private board. For hosts alone."""

from collections.abc import Iterator

from competitions.core.errors import Fault
from competitions.models import Tournament, User
from competitions.tables.problems import counted

from .checklist import SolutionChecklist
from .deadline import bring_deadline_to_now, open_private_board


class SolutionWindingUp:
    def __init__(self, tournament: Tournament) -> None:
        self.tournament, self.checklist = tournament, SolutionChecklist(tournament)

    def obstacles(self) -> Iterator[Fault]:
        return self.checklist.target_faults()

    def notes(self) -> Iterator[Fault]:
        if not self.tournament.is_past_deadline:
            message = (
                "The deadline has not come yet, and will be moved to now. Nobody can then make another "
                "submission that counts, or change their finals."
            )
            yield Fault("solution", "ends_early", message)
        if blank := (self.checklist.rows or {}).get("blank"):
            message = f"{counted(blank, 'private row')} with a blank target will not be scored."
            yield Fault("solution", "blank_targets", message)

    def carry_out(self, host: User) -> None:
        if not self.tournament.test_set.deadline_passed:
            bring_deadline_to_now(self.tournament)
        open_private_board(self.tournament, host=host)
