from django.db import models
from django.utils import timezone


class UnansweredMail(models.Model):
    """Mail that a visitor asked for, until its reader signs in or a day passes. It holds only digests."""

    address = models.CharField(max_length=64, db_index=True)
    network = models.CharField(max_length=64, db_index=True)
    asked_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Unanswered mail {self.pk}"
