"""Asking for a sign-in code made an empty account for the address, whether or not anyone used the code."""

from hashlib import sha256
from typing import Any

from django.conf import settings
from django.db import migrations


def remove_unused_accounts(apps: Any, schema_editor: Any) -> None:
    users = apps.get_model(settings.AUTH_USER_MODEL).objects
    unused = users.filter(last_login=None, password__startswith="!", is_superuser=False, is_active=True)
    for user in unused.filter(emailaddress=None, brierpatch_profile=None):
        if user.username == sha256(user.email.encode()).hexdigest():
            user.delete()


class Migration(migrations.Migration):
    dependencies = [
        ("account", "0009_emailaddress_unique_primary_email"),
        ("brierpatch_site", "0002_unanswered_mail"),
        ("competitions", "0014_own_history"),
    ]
    operations = [migrations.RunPython(remove_unused_accounts, migrations.RunPython.noop)]
