from typing import Any

from django.core.management import BaseCommand, CommandError

from ...accounts.first_host import first_host_path
from ...settings.environment import SITE_URL


class Command(BaseCommand):
    help = "Print the one-time link that creates the first host account."

    def handle(self, **options: Any) -> None:
        path = first_host_path()
        if path is None:
            raise CommandError("This site already has an administrator.")
        self.stdout.write(f"{SITE_URL}{path}")
