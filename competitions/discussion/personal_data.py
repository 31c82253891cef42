"""A person's comments."""

from typing import Any

from ..core.features import PersonalData
from ..models import Comment, Entrant, Mute, ReplyAlert, User


class OwnComments(PersonalData):
    """Erasure takes the words. The rows stay, so that others' replies do."""

    models = (Comment, Mute, ReplyAlert)

    def of_account(self, user: User) -> dict[str, Any]:
        own = Comment.objects.filter(author=user).exclude(text="").order_by("id")
        rows = own.values_list("tournament__slug", "question__key", "text", "made_at")
        return {
            "discussion": [
                {"tournament": slug, "question": key, "text": text, "made_at": made_at.isoformat()}
                for slug, key, text, made_at in rows
            ],
            "muted_in": sorted(Mute.objects.filter(user=user).values_list("tournament__slug", flat=True)),
        }

    def erase_account(self, user: User) -> None:
        own = Comment.objects.filter(author=user)
        Comment.objects.filter(parent__in=own).update(pinned=False)
        own.filter(parent=None).update(pinned=False)
        own.update(text="", author=None)
        for model in Mute, ReplyAlert:
            model.objects.filter(user=user).delete()

    def join_team(self, entrant: Entrant, team: Entrant) -> None:
        entrant.comments.update(entrant=team)

    def leave_team(self, team: Entrant, entrant: Entrant) -> None:
        team.comments.filter(author=entrant.user_id).update(entrant=entrant)
