from django.conf import settings
from django.db import models
from django.urls import reverse

from ..core import limits
from .people import Entrant, new_token


class SharedRecord(models.Model):
    """The link to a person's track record. Withdrawing it deletes this row."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    name = models.CharField(max_length=limits.NAME_LENGTH)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("competitions:shared_record", args=[self.token])


class SharedEntry(models.Model):
    """A person's consent to link one entry. It counts only while the entry is theirs."""

    record = models.ForeignKey(SharedRecord, models.CASCADE, related_name="entries", db_index=False)
    entrant = models.ForeignKey(Entrant, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(name="entry_shared_once", fields=["record", "entrant"])]

    def __str__(self) -> str:
        return f"Shared entry {self.pk}"
