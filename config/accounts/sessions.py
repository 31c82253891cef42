from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db.models.signals import pre_delete
from django.dispatch import receiver


@receiver(pre_delete, sender=settings.AUTH_USER_MODEL)
def erase_sessions(instance: Any, **_: Any) -> None:
    """Each holds the address that it signed in with, and nothing else says whose it is."""
    if instance.last_login:
        own = str(instance.pk)
        keys = [each.pk for each in Session.objects.iterator() if each.get_decoded().get(SESSION_KEY) == own]
        Session.objects.filter(pk__in=keys).delete()
