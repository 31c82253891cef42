from django.db import models

from ..core import limits
from .tournaments import Tournament


class ListedAddress(models.Model):
    """An address on a host's list, with the group that its owner gets on joining."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="listed_addresses")
    digest = models.CharField(max_length=64)  # of the address, which is not kept
    group = models.CharField(max_length=limits.GROUP_LENGTH)

    class Meta:
        constraints = [models.UniqueConstraint(name="listed_once", fields=["digest", "tournament"])]

    def __str__(self) -> str:
        return f"Listed address {self.pk}"
