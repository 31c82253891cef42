from django.conf import settings
from django.db import models
from knox.models import AbstractAuthToken

from ..core import limits


class ApiToken(AbstractAuthToken):
    """Knox's hashed token in a table of our own, so that it opens nothing else in a host project."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="brierpatch_tokens")
    bot = models.ForeignKey("Bot", models.CASCADE, null=True, related_name="tokens")  # it acts as this alone
    name = models.CharField(max_length=limits.NAME_LENGTH)

    def __str__(self) -> str:
        return self.name
