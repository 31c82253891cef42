from django.db import models
from django.utils import timezone


class Outgoing(models.Model):
    """Something in the outbox. `jobs/outbox.py` keeps these fields."""

    class State(models.TextChoices):
        PENDING = "pending", "Waiting"
        DONE = "done", "Delivered"
        FAILED = "failed"

    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)  # of the latest try
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)  # it is not tried before this
    expires_at = models.DateTimeField(null=True, db_index=True)  # then it is deleted, sent or not

    class Meta:
        abstract = True
