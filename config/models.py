from typing import Any

from django.conf import settings
from django.db import models
from django.dispatch import receiver
from django.utils import timezone


class UnansweredMail(models.Model):
    """Mail that a visitor asked for, until its reader signs in or a day passes. It holds only digests."""

    address = models.CharField(max_length=64, db_index=True)
    network = models.CharField(max_length=64, db_index=True)
    asked_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Unanswered mail {self.pk}"


@receiver(models.signals.pre_save, sender=settings.AUTH_USER_MODEL)
def lower_administrators_address(instance: Any, **_: Any) -> None:
    """Signing in looks for it in lower case, and `createsuperuser` stores it as it was typed."""
    if instance.is_superuser:
        instance.email = instance.email.lower()
