"""The runs that were made for a person."""

from ..core.features import PersonalData
from ..models import Run, User


class OwnRuns(PersonalData):
    models = (Run,)

    def erase_account(self, user: User) -> None:
        Run.objects.filter(user=user).update(user=None)
