"""Links were kept under the provider's name, with the claims of the last sign-in or with none."""

from typing import Any

from django.db import migrations


def key_by_issuer(apps: Any, schema_editor: Any) -> None:
    """A link with no claims keeps the name, until `accounts/identities.py` learns its issuer."""
    links = apps.get_model("socialaccount", "SocialAccount").objects
    for link in links.exclude(extra_data={}).order_by("last_login"):
        issuer = link.extra_data.get("id_token", {}).get("iss", link.provider)
        links.filter(provider=issuer, uid=link.uid).exclude(pk=link.pk).delete()  # from before a renaming
        links.filter(pk=link.pk).update(provider=issuer, extra_data={})


class Migration(migrations.Migration):
    dependencies = [("socialaccount", "0006_alter_socialaccount_extra_data")]
    operations = [migrations.RunPython(key_by_issuer, migrations.RunPython.noop)]
