from django.contrib.auth.hashers import make_password
from django.core.management import BaseCommand, call_command

from ...models import Member


class Command(BaseCommand):
    help = "Migrate, then add members, whose password is their handle. The first two are staff."

    def add_arguments(self, parser):
        parser.add_argument("handles", nargs="+")

    def handle(self, *, handles, **options):
        call_command("migrate")
        for handle in handles:
            Member.objects.create(
                handle=handle, password=make_password(handle), is_staff=handle in handles[:2]
            )
