"""The files that a person has uploaded and not yet confirmed."""

from ..core.features import PersonalData
from ..models import Upload, User


class OwnUploads(PersonalData):
    models = (Upload,)

    def erase_account(self, user: User) -> None:
        Upload.objects.filter(user=user).delete()
