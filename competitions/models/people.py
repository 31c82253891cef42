import secrets
from typing import Any, TypeAlias

from django.conf import settings
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone as clock

from ..core import limits
from ..core.search import searchable
from .tournaments import Tournament

User: TypeAlias = Any  # the project's user model, which may be anyone's


class Profile(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="brierpatch_profile")
    name = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    timezone = models.CharField(max_length=64, blank=True)  # empty: each tournament's own
    wants_notices = models.BooleanField(default=True)
    may_host = models.BooleanField(default=False)  # granted by an administrator

    def __str__(self) -> str:
        return self.name or "Unnamed"


class Host(models.Model):
    """A host or an observer. The row stays when they leave, because they have seen too much ever to enter."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="hosts")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="brierpatch_hosting")
    active = models.BooleanField(default=True)
    observes = models.BooleanField(default=False)  # sees the live crowd, and is not active

    class Meta:
        constraints = [models.UniqueConstraint(name="host_once", fields=["tournament", "user"])]

    def __str__(self) -> str:
        return f"Host {self.pk}"


class Bot(models.Model):  # type: ignore[django-manager-missing]
    """One of an account's programs. It has its own token, and its own entry in each tournament."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="brierpatch_bots")
    name = models.CharField(max_length=limits.NAME_LENGTH)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(name="bot_name", fields=["owner", "name"])]

    def __str__(self) -> str:
        return self.name


class Entrant(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending", "Awaiting approval"
        ACTIVE = "active"
        REMOVED = "removed"
        DISQUALIFIED = "disqualified"
        HOST = "host"  # holds a host's own answers, which are scored but count for nothing else

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="entrants", db_index=False)
    number = models.PositiveIntegerField()  # fixed and nameless: its id in boards, seals and draws
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="brierpatch_entries"
    )
    name = models.CharField(max_length=limits.NAME_LENGTH)
    folded_name = models.TextField(editable=False)  # `searchable(name)`, since SQLite folds only ASCII
    email = models.CharField(max_length=254, blank=True)  # from an imported file, for hosts alone
    claimable = models.BooleanField(default=False)  # imported, and nobody has signed in as it yet
    claim_issued_at = models.DateTimeField(null=True, editable=False)  # only the latest claim link works
    # Of the secret by which a browser holds a walk-in, until it becomes an account's or is erased.
    browser_digest = models.CharField(max_length=64, null=True, editable=False)  # noqa: DJ001
    # Its owner may have made others. Cleared only if an account takes it before any question closes.
    walked_in = models.BooleanField(default=False)
    team_token = models.CharField(max_length=32, blank=True, editable=False)  # in the link that joins it
    is_bot = models.BooleanField(default=False)
    bot = models.ForeignKey(Bot, models.SET_NULL, null=True, blank=True, related_name="entries")  # of `user`
    # The number of its owner's main entry, if that is another. It outlasts the account.
    spare_of = models.PositiveIntegerField(null=True, blank=True)
    # The team that has its members, and a copy of its work. It is then removed, and only keeps the originals.
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="absorbed")
    status = models.CharField(max_length=12, choices=Status, default=Status.ACTIVE)
    reason = models.TextField(max_length=limits.NOTE_LENGTH, blank=True)
    group = models.CharField(max_length=limits.GROUP_LENGTH, blank=True)  # one of the tournament's `groups`
    joined_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="entrant_number", fields=["tournament", "number"]),
            models.UniqueConstraint(
                name="person_enters_once", fields=["tournament", "user"], condition=models.Q(bot=None)
            ),
            models.UniqueConstraint(name="bot_enters_once", fields=["tournament", "user", "bot"]),
            models.UniqueConstraint(name="entrant_name", fields=["tournament", "name"]),
            models.UniqueConstraint(
                name="browser_enters_once",
                fields=["browser_digest", "tournament"],
                condition=models.Q(browser_digest__isnull=False),
            ),
        ]
        indexes = [
            models.Index(name="entrant_folded_name", fields=["tournament", "folded_name"]),
            models.Index(name="entrant_group", fields=["tournament", "group", "number"]),
            models.Index(Lower("email"), name="imported_addresses", condition=models.Q(claimable=True)),
            models.Index(
                name="spare_entries",
                fields=["tournament", "spare_of"],
                condition=models.Q(spare_of__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def save(self, *, update_fields: Any = None, **options: Any) -> None:
        self.folded_name = searchable(self.name)
        if update_fields and "name" in update_fields:
            update_fields = [*update_fields, "folded_name"]
        super().save(update_fields=update_fields, **options)

    @property
    def is_host(self) -> bool:
        return self.status == self.Status.HOST

    @property
    def is_walk_in(self) -> bool:
        return self.browser_digest is not None

    @property
    def main_number(self) -> int:
        """The number of the owner's main entry, which all of that owner's entries share."""
        return self.spare_of or self.number


class Teammate(models.Model):
    """A member of a team, besides the entrant's own `user`. All members are equal."""

    entrant = models.ForeignKey(Entrant, models.CASCADE, related_name="teammates")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    spare_number = models.PositiveIntegerField(
        null=True
    )  # of the entry given up, so that leaving takes no new one

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Teammate {self.pk}"


class FormerEntrant(models.Model):
    """An account that has left an entry that is still ranked, so it can neither enter again nor host."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="former_entrants")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Former entrant {self.pk}"


def new_token() -> str:
    return secrets.token_urlsafe(18)


class Invitation(models.Model):
    class Role(models.TextChoices):
        ENTRANT = "entrant", "Entrants: any number can use it"
        HOST = "host", "A co-host: it works once"
        OBSERVER = "observer", "An observer, who sees the live crowd and is never ranked: it works once"

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="invitations")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    role = models.CharField(max_length=10, choices=Role, default=Role.ENTRANT)
    expires_at = models.DateTimeField()
    revoked = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"Invitation {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("competitions:invitation", args=[self.token])
