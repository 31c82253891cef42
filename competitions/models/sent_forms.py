from django.db import models
from django.utils import timezone


class SentForm(models.Model):
    """A browser's latest form, and its answer, kept for a moment in case the same form arrives again."""

    digest = models.CharField(max_length=64, primary_key=True)  # of the browser, the page and its values
    browser = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(default=timezone.now)  # when it began, then when it was answered
    answer = models.JSONField(null=True)  # {"location", "messages"}; None while it is being handled

    def __str__(self) -> str:
        return self.digest
