from argparse import ArgumentParser
from typing import Any

from django.contrib.auth import get_user_model
from django.core.management import BaseCommand, CommandError

from competitions.core.conf import setting

from ...accounts.links import reset_path


class Command(BaseCommand):
    help = "Print a link that sets a new password for an account. It works once, for a day."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", help="The address that the account signs in with.")

    def handle(self, *, email: str, **options: Any) -> None:
        user = get_user_model().objects.filter(email__iexact=email.strip()).order_by("pk").first()
        if user is None:
            raise CommandError(f"No account has the address {email!r}.")
        if not setting("SITE_URL"):
            self.stderr.write("SITE_URL is not set, so put the site’s address in front of this:")
        self.stdout.write(setting("SITE_URL") + reset_path(user))
