"""Mail that is waiting to go to a person, or that they signed."""

from ..core.features import PersonalData
from ..models import Entrant, Host, Letter, Run, User
from ..people.access import profile_of
from ..people.addresses import letters_to
from ..people.mentions import replace_mentions


class OwnMail(PersonalData):
    models = (Letter,)

    def erase_account(self, user: User) -> None:
        _unsign_invitations(user)
        letters_to(user).delete()

    def erase_entry(self, entrant: Entrant) -> None:
        Letter.objects.filter(address=entrant.email.lower(), user=None).delete()


def _unsign_invitations(user: User) -> None:
    """Take this host's name out of their invitations that are waiting. Those still go out."""
    hosted = list(Host.objects.filter(user=user).values_list("tournament", flat=True))
    runs = Run.objects.filter(kind=Run.Kind.MAIL, arguments__inviting__in=hosted)
    letters = Letter.objects.filter(batch__in=[run.arguments["batch"] for run in runs])
    replace_mentions(letters, "body", [profile_of(user).name], "A host", count=1)
